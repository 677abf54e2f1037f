package answer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// The parts of a sentence: amounts, people, filters and times.

// measured names the measure, unless the noun already does.
func (c *computation) measured() string {
	if c.measure == "value" {
		return ""
	}
	return c.table.noun.measure + " "
}

func (c *computation) amount(number float64) string { return c.amountIn(number, c.table.unit) }

func (c *computation) amountIn(number float64, unit string) string {
	if isTimeOfDay(c.measure) {
		return time.Unix(int64(number), 0).UTC().Format("15:04")
	}
	said := sayAmount(number, unit, c.Unit)
	switch {
	case c.query.Op == "count" && c.query.Above == nil && c.query.Below == nil:
	case unit == "" && (c.table.daily || c.measure == "steps"):
		said += " " + c.table.noun.measure
	case c.table.daily:
		said += " of " + c.table.noun.measure
	}
	return said
}

// things adds the query's filters to a noun.
func (c *computation) things(noun string) string {
	if device := c.table.noun.device; device != "" {
		noun += " of " + device
	}
	return noun + c.sayFilters()
}

func (c *computation) sayFilters() string {
	q := c.query
	var said string
	if q.Of == "scenes" && q.Name != "" {
		said += " called " + quote(q.Name)
	}
	if asksStage(q) {
		said += " in the stage " + quote(q.State)
	}
	said += saySite("from", c.origin) + saySite(c.table.noun.to, c.place)
	if q.With != "" {
		said += " with " + c.sayCompany(c.companions)
	}
	if q.Source != "" && q.Of != "states" {
		said += " recorded by " + quote(q.Source)
	}
	if q.Of == "messages" && q.Name != "" {
		said += " in " + quote(q.Name)
	}
	if q.Above != nil {
		said += " of over " + c.amount(*q.Above)
	}
	if q.Below != nil {
		said += " of under " + c.amount(*q.Below)
	}
	if c.after != nil {
		said += " after " + sayMoment(c.after.end)
	}
	if c.before != nil {
		said += " before " + sayMoment(c.before.start)
	}
	return said
}

// saySite puts a preposition and a space before a site, if there is one.
func saySite(preposition string, s *site) string {
	switch {
	case s == nil:
		return ""
	case s.role != "":
		return " " + preposition + " " + s.label
	case s.area && preposition == "at":
		preposition = "in"
	}
	return " " + preposition + " " + quote(s.label)
}

// names lists members for a sentence.
func (c *computation) names(people []string, fallback string) string {
	names := make([]string, len(people))
	for i, handle := range people {
		names[i] = c.people().called(handle)
		if handle == c.Viewer {
			names[i] = "you"
		}
	}
	return cmp.Or(strings.Join(names, " and "), fallback)
}

func (c *computation) who() string { return c.names(c.persons, "the household") }

func (c *computation) was() string {
	if len(c.persons) > 1 || c.who() == "you" {
		return "were"
	}
	return "was"
}

// sayWere is some members, with "was" or "were".
func (c *computation) sayWere(people []string) string {
	who := c.names(people, "someone")
	if len(people) > 1 || who == "you" {
		return who + " were"
	}
	return who + " was"
}

func (c *computation) possessive() string {
	switch {
	case c.query.Of == "states", len(c.persons) > 1:
		return "the"
	case c.who() == "you":
		return "your"
	}
	return c.who() + "'s"
}

func sayAt(p *event.Place) string {
	if p.Name != "" {
		return "at " + quote(p.Name)
	}
	return towns.AtPlace(*p)
}

func sayDate(d measure.Date) string { return d.Midnight().Format("Monday 2 January 2006") }

func sayMoment(t time.Time) string { return t.Format("Monday 2 January 2006 at 15:04") }

func sayStretch(s stretch) string {
	if date := measure.DateOf(s.start); date == measure.DateOf(s.end) {
		return "on " + sayDate(date) + ", from " + s.start.Format("15:04") + " to " + s.end.Format("15:04")
	}
	return "from " + sayMoment(s.start) + " to " + sayMoment(s.end)
}

func sayAgo(seconds float64, asked string) string {
	if asked == "" && seconds >= 2*daySeconds {
		return model.SayCount(int(seconds/daySeconds), "day") + " ago"
	}
	return sayAmount(seconds, "s", asked) + " ago"
}

// sayWhen says the window, after a space, or nothing if there is none.
func (c *computation) sayWhen() string {
	q := c.query
	said := c.sayRange()
	if len(q.Weekdays) > 0 {
		var days []string
		for i, day := range event.QueryWeekdays {
			if slices.Contains(q.Weekdays, day) {
				days = append(days, weekdayNames[i]+"s")
			}
		}
		said += " on " + strings.Join(days, ", ")
	}
	if q.Hours != "" {
		said += " between " + strings.Replace(q.Hours, "-", " and ", 1)
	}
	return said
}

func (c *computation) sayRange() string {
	q, w := c.query, c.window
	from, _ := readBound("from", q.From)
	to, _ := readBound("to", q.To)
	first, last := sayBound(from, w.first), sayBound(to, w.last)
	whole := atMidnight(from) && atMidnight(to)
	switch {
	case q.From == "" && q.To == "":
		return ""
	case q.To == "":
		return " since " + first
	case q.From == "":
		return " up to " + last
	case w.moment:
		return " on " + sayMoment(from.Time)
	case w.first == w.last && !whole:
		until := strings.Replace(to.Format("15:04"), "00:00", "24:00", 1)
		return fmt.Sprintf(" between %s and %s on %s", from.Format("15:04"), until, sayDate(w.first))
	case w.first == w.last && q.Kind == "sleep":
		return " in the night to " + sayDate(w.first)
	case w.first == w.last:
		return " on " + sayDate(w.first)
	case whole && from.Day() == 1 && from.AddDate(0, 1, 0).Equal(to.Time):
		return from.Format(" in January 2006")
	case whole && from.YearDay() == 1 && from.AddDate(1, 0, 0).Equal(to.Time):
		return from.Format(" in 2006")
	}
	return " from " + first + " to " + last
}

func atMidnight(b bound) bool { return b.Hour() == 0 && b.Minute() == 0 }

// sayBound gives a midnight as the date that the window takes in.
func sayBound(b bound, date measure.Date) string {
	if atMidnight(b) {
		return date.Midnight().Format("2 January 2006")
	}
	return b.Format("2 January 2006 at 15:04")
}
