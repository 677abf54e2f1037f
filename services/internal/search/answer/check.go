package answer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
)

const (
	maxLimit, listLimit, citedLimit = 1000, 100, 10
	maxFieldBytes                   = 500
	maxAmong                        = 50
	// maxNesting is how deep after and before may go.
	maxNesting = 2
	// maxNameRunes bounds a recorded name in a sentence.
	maxNameRunes = 60
)

// Mistake is what is wrong with a query. Its reason gives the choices.
type Mistake struct{ Field, Reason string }

func (m *Mistake) Error() string { return m.Field + ": " + m.Reason }

func mistake(field, format string, args ...any) error {
	return &Mistake{field, fmt.Sprintf(format, args...)}
}

func quoted(s string) string { return strconv.Quote(text.Clip(s, maxNameRunes)) }

// choices lists the first few of some names.
func choices(names []string) string {
	const most = 30
	if len(names) == 0 {
		return "none"
	}
	listed := make([]string, min(len(names), most))
	for i := range listed {
		listed[i] = quoted(names[i])
	}
	if len(names) > most {
		listed = append(listed, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(listed, ", ")
}

// nearestFirst puts the names that share most runs of three letters with one first, since only a few are shown.
func nearestFirst(name string, names []string) []string {
	key := keyOf(name)
	shared := make(map[string]int, len(names))
	for _, other := range names {
		folded, n := keyOf(other), 0
		for i := 0; i+3 <= len(key); i++ {
			if strings.Contains(folded, key[i:i+3]) {
				n++
			}
		}
		shared[other] = n
	}
	sorted := slices.Clone(names)
	slices.SortStableFunc(sorted, func(a, b string) int { return cmp.Compare(shared[b], shared[a]) })
	return sorted
}

func oneOf(field, value string, allowed []string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return mistake(field, "%s is not one of %s", quoted(value), strings.Join(allowed, ", "))
}

// Picks reports whether an op chooses one row or group.
func Picks(op string) bool { return op == "least" || op == "most" || op == "first" || op == "last" }

// subjectFields gives the fields that apply only to some subjects, and which those are.
var subjectFields = []struct {
	name     string
	given    func(*event.Query) bool
	subjects []string
}{
	{"kind", func(q *event.Query) bool { return q.Kind != "" }, []string{"scenes", "calls", "messages"}},
	{"name", func(q *event.Query) bool { return q.Name != "" }, []string{"scenes", "states", "metrics", "messages"}},
	{"state", func(q *event.Query) bool { return q.State != "" && !asksStage(q) }, []string{"states"}},
	{"sure", func(q *event.Query) bool { return q.Sure }, []string{"scenes"}},
	{"origin", func(q *event.Query) bool { return q.Origin != "" }, []string{"scenes"}},
	{"with", func(q *event.Query) bool { return q.With != "" }, []string{"scenes", "calls", "messages", "photos"}},
	{"place", func(q *event.Query) bool { return q.Place != "" }, []string{"scenes", "metrics", "calls", "messages", "photos"}},
}

// subjectMeasures gives the measures that each subject has.
var subjectMeasures = map[string][]string{
	"scenes": {"duration", "distance", "steps", "energy", "heart_rate", "max_heart_rate", "speed", "max_speed", "start_time", "end_time"},
	"states": {"value", "duration"}, "metrics": {"value"}, "calls": {"duration"},
}

// Check refuses a query that is wrong whatever memory holds.
func Check(q *event.Query) error { return check(q, 0) }

func check(q *event.Query, depth int) error {
	return cmp.Or(checkChoices(q), checkSizes(q), checkSubject(q), checkOperation(q), checkTimes(q),
		checkNested("after", q.After, depth), checkNested("before", q.Before, depth))
}

func checkChoices(q *event.Query) error {
	switch {
	case q.Of == "":
		return mistake("of", "is required: one of %s", strings.Join(event.QuerySubjects, ", "))
	case q.Op == "":
		return mistake("op", "is required: one of %s", strings.Join(event.QueryOps, ", "))
	}
	err := cmp.Or(oneOf("of", q.Of, event.QuerySubjects), oneOf("op", q.Op, event.QueryOps), oneOf("measure", q.Measure, event.QueryMeasures),
		oneOf("give", q.Give, event.QueryGives), oneOf("group_by", q.GroupBy, event.QueryGroups), oneOf("across", q.Across, event.QueryAcross))
	for _, day := range q.Weekdays {
		err = cmp.Or(err, oneOf("weekdays", cmp.Or(day, " "), event.QueryWeekdays))
	}
	return err
}

func checkSizes(q *event.Query) error {
	switch {
	case q.Limit < 0 || q.Limit > maxLimit:
		return mistake("limit", "%d is not from 1 to %d", q.Limit, maxLimit)
	case len(q.Among) > maxAmong:
		return mistake("among", "has over %d people", maxAmong)
	case len(q.Among) > 0 && q.Person != "":
		return mistake("among", "cannot be given with person")
	}
	for _, field := range []struct{ name, value string }{
		{"kind", q.Kind}, {"name", q.Name}, {"source", q.Source}, {"state", q.State}, {"person", q.Person},
		{"with", q.With}, {"place", q.Place}, {"origin", q.Origin}, {"among", strings.Join(q.Among, "")},
	} {
		if len(field.value) > maxFieldBytes {
			return mistake(field.name, "is over %d bytes", maxFieldBytes)
		}
	}
	if family, _, _ := strings.Cut(q.Source, "/"); q.Source != "" && !slices.Contains(event.Families, family) {
		return mistake("source", "%s is not FAMILY or FAMILY/DEVICE; the families are %s", quoted(q.Source), strings.Join(event.Families, ", "))
	}
	return nil
}

func checkSubject(q *event.Query) error {
	for _, field := range subjectFields {
		if field.given(q) && !slices.Contains(field.subjects, q.Of) {
			return mistake(field.name, "does not apply to %s, only to %s", q.Of, strings.Join(field.subjects, ", "))
		}
	}
	measures := subjectMeasures[q.Of]
	needsMeasure := q.Op == "sum" || q.Op == "mean" || q.Op == "least" || q.Op == "most" || q.Above != nil || q.Below != nil
	switch {
	case len(measures) == 0 && needsMeasure:
		return mistake("op", "%s have no measure to add or compare: use count, first, last, list or any, perhaps with group_by and across", q.Of)
	case q.Measure != "" && !slices.Contains(measures, q.Measure):
		return mistake("measure", "%s have no %s; they have %s", q.Of, q.Measure, cmp.Or(strings.Join(measures, ", "), "none"))
	case q.Of == "scenes" && needsMeasure && q.Measure == "":
		return mistake("measure", "is required for this: one of %s", strings.Join(measures, ", "))
	case isTimeOfDay(q.Measure) && q.Op == "sum":
		return mistake("op", "times of day do not add up: use mean, least or most")
	case q.Op == "sum" && (strings.HasSuffix(q.Measure, "speed") || strings.HasSuffix(q.Measure, "heart_rate")):
		return mistake("op", "%s does not add up: use mean, least or most", q.Measure)
	case asksStage(q) && q.Measure != "duration":
		return mistake("measure", "must be duration for a stage of sleep")
	case asksStage(q):
		return oneOf("state", q.State, sleepStages)
	case q.Of == "calls":
		return oneOf("kind", q.Kind, append([]string{"answered"}, event.CallDirections...))
	case q.Of == "messages":
		return oneOf("kind", q.Kind, []string{"sent", "received"})
	}
	return nil
}

func checkOperation(q *event.Query) error {
	switch {
	case q.Across != "" && q.GroupBy == "":
		return mistake("across", "needs group_by: one of %s", strings.Join(event.QueryGroups, ", "))
	case q.GroupBy != "" && q.Op == "list":
		return mistake("group_by", "does not apply to list; use count to see the groups")
	case q.Give == "group" && !Picks(q.Across):
		return mistake("give", "group needs group_by, and across as least or most")
	case q.Give == "sender" && q.Of != "messages":
		return mistake("give", "only messages have a sender")
	case q.GroupBy == "sender" && q.Of != "messages":
		return mistake("group_by", "only messages have a sender")
	case q.Give == "ago" && q.Across != "":
		return mistake("give", "ago needs op as first, last, least or most, and no across")
	case q.Give != "" && q.Across == "" && !Picks(q.Op):
		return mistake("give", "needs op as first, last, least or most")
	case q.Give != "" && q.Across != "" && (!Picks(q.Across) || Picks(q.Op)):
		return mistake("give", "with across needs across as least or most, and op as count, sum or mean")
	}
	return nil
}

func checkTimes(q *event.Query) error {
	_, err := newWindow(q)
	return err
}

func checkNested(field string, q *event.Query, depth int) error {
	switch {
	case q == nil:
		return nil
	case depth == maxNesting:
		return mistake(field, "is nested more than %d deep", maxNesting)
	case q.At != "":
		return mistake(field+".at", "applies only to the whole query; to end this one earlier, use to")
	case q.Op != "" && !Picks(q.Op) || q.GroupBy != "":
		return mistake(field, "must pick one row: its op is first, last, least or most, with no group_by")
	}
	return under(field, check(q, depth+1))
}

// under puts a mistake down to a nested query.
func under(field string, err error) error {
	if inner, ok := errors.AsType[*Mistake](err); ok {
		return &Mistake{field + "." + inner.Field, inner.Reason}
	}
	return err
}
