package querylang

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/rank"
)

const (
	// maxValueRunes bounds a recorded name or state that is given as a value.
	maxValueRunes = 100
	// maxGroups is the most that the engine gives.
	maxGroups = 1000
)

// AnswerLine gives a result's value and its sentence.
func AnswerLine(a event.Answer) rank.Line {
	return rank.Line{Cite: "answer", About: "value " + Amount(a.Value, a.Unit), Text: a.Text}
}

// GroupLines gives each group's value. Its key is the quoted text, since it may be a recorded name.
func GroupLines(r *event.QueryResult) []rank.Line {
	lines := make([]rank.Line, len(r.Groups))
	for i, g := range r.Groups {
		lines[i] = rank.Line{Cite: "group", About: Amount(g.Value, GroupUnit(r)) + ", from " + model.SayCount(g.Count, "row"), Text: g.Key}
	}
	return lines
}

// RowLines cites each row by the first scene or event that it was made from.
func RowLines(r *event.QueryResult) []rank.Line {
	lines := make([]rank.Line, len(r.Rows))
	for i, row := range r.Rows {
		when := Stamp(row.Start)
		if row.End.After(row.Start) {
			when += " to " + Stamp(row.End)
		}
		about := append([]string{when}, row.People...)
		if _, measured := row.Value.(float64); measured {
			about = append(about, Amount(row.Value, RowUnit(r)))
		}
		lines[i] = rank.Line{Cite: "row", About: strings.Join(about, ", "), Text: row.Summary}
		if len(row.Cites) > 0 {
			lines[i].Cite = row.Cites[0]
		}
	}
	return lines
}

// Stamp writes a time for a model, with its weekday and offset.
func Stamp(t time.Time) string { return t.Format("Mon 2006-01-02T15:04Z07:00") }

var measureUnits = map[string]string{"duration": "s", "distance": "m", "energy": "kcal", "heart_rate": "bpm", "max_heart_rate": "bpm", "max_speed": "m/s"}

// RowUnit is the unit of the rows' values, or "" if the result does not tell it.
func RowUnit(r *event.QueryResult) string {
	if r.Query.Of == "calls" {
		return measureUnits["duration"]
	}
	return cmp.Or(measureUnits[r.Query.Measure], r.Unit)
}

// GroupUnit is the unit of the groups' values, likewise.
func GroupUnit(r *event.QueryResult) string {
	if r.Query.Op == "count" {
		return ""
	}
	return RowUnit(r)
}

var plainUnit = regexp.MustCompile(`^[\pL\pN%°/·]{0,12}$`)

// Amount writes a value with its unit. What a device or a person wrote is quoted.
func Amount(value any, unit string) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case float64:
		if !plainUnit.MatchString(unit) {
			unit = strconv.Quote(text.Clip(unit, maxValueRunes))
		}
		return strings.TrimSpace(sayNumber(v) + " " + unit)
	case bool:
		return strconv.FormatBool(v)
	}
	return strconv.Quote(text.Clip(fmt.Sprint(value), maxValueRunes))
}

// sayNumber drops the noise that a device's 32-bit float has from its eighth digit on, but no whole digit.
func sayNumber(v float64) string {
	const digits = 7
	if math.Abs(v) >= math.Pow10(digits) {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64) // It has just been formatted.
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// Remarks says whether a result's lists are cut, and what it covered.
func Remarks(r *event.QueryResult) []string {
	remarks := []string{sayGroupsCut(r), sayRowsCut(r), sayCovered(r.Covered)}
	return slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" })
}

// sayCovered says which dates and devices a result rests on, and which dates had no evidence.
func sayCovered(c event.Coverage) string {
	if c.Days == 0 {
		return "No day with evidence was covered."
	}
	said := fmt.Sprintf("Covered %s, with evidence on %d of %s", sayDates(event.DateRange{From: c.From, To: c.To}), c.DaysSeen, model.SayCount(c.Days, "day"))
	if len(c.Sources) > 0 {
		said += ", from " + strings.Join(c.Sources, ", ")
	}
	if len(c.Missing) == 0 {
		return said + "."
	}
	missing := make([]string, len(c.Missing))
	for i, dates := range c.Missing {
		missing[i] = sayDates(dates)
	}
	return said + ". Evidence is missing for " + strings.Join(missing, ", ") + "."
}

func sayDates(dates event.DateRange) string {
	if dates.From == dates.To {
		return dates.From
	}
	return dates.From + " to " + dates.To
}

// sayRowsCut is empty unless a result shows fewer rows than it counted.
func sayRowsCut(r *event.QueryResult) string {
	if len(r.Rows) >= r.Count {
		return ""
	}
	shown := fmt.Sprintf("%d of %s", len(r.Rows), model.SayCount(r.Count, "row"))
	if r.Query.Op == "list" {
		return "The list is cut: it shows the first " + shown + ". To see more, raise limit or ask from a later time."
	}
	return "This cites " + shown + ", and the answer counts them all. The op list gives them in order."
}

// sayGroupsCut is empty unless a result has as many groups as one can.
func sayGroupsCut(r *event.QueryResult) string {
	if !r.Cut || len(r.Groups) < maxGroups {
		return ""
	}
	return fmt.Sprintf("The list is cut: it stops at %d groups, and the figures count them all. To see more, ask about a shorter time.", maxGroups)
}
