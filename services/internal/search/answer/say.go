package answer

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// say puts a result in a sentence. It restates the whole query, so that a reader can tell if it was misunderstood.
func (c *computation) say(o outcome, result *event.QueryResult) string {
	var said string
	switch {
	case c.table.present != nil:
		said = c.sayPresent(o)
	case c.lost:
		said = "nothing was found to count from, so this is not known"
	case o.value == nil && o.group != nil:
		said = "it is a tie, at " + c.amountIn(o.number, o.group.unit) + c.sayWhen()
	case o.value == nil:
		said = c.sayUnknown(result)
	case c.query.Across != "":
		said = c.sayAcross(o)
	default:
		said = c.sayOutcome(o)
	}
	if c.query.Op == "list" && result.Cut {
		said += fmt.Sprintf("; only the first %d are listed", len(result.Rows))
	}
	if caveats := result.Covered.Caveats; len(caveats) > 0 {
		said += ". " + text.Capital(strings.Join(caveats, "; "))
	}
	return text.Capital(said) + "."
}

func (c *computation) sayUnknown(result *event.QueryResult) string {
	things := c.things(c.table.noun.many)
	if c.table.daily {
		things = c.table.noun.measure + c.sayFilters()
	}
	if len(c.persons) > 0 && c.query.Of != "states" {
		things += " for " + c.who()
	}
	switch {
	case result.Count > 0:
		return "that was not recorded of the " + things + c.sayWhen()
	case c.table.recorded && result.Covered.DaysSeen > 0:
		return "there were no " + things + c.sayWhen()
	}
	return "Weft holds no record of " + things + c.sayWhen() + ", so this is not known"
}

func (c *computation) sayPresent(o outcome) string {
	s := c.table.present
	value := string(s.word)
	switch {
	case s.measured:
		value = c.amount(s.value)
	case s.place == nil && !onWords[value] && !offWords[value] && !strings.HasSuffix(value, "locked"):
		value = quote(value)
	}
	said := c.table.noun.device + " was " + value + " when it last reported, " + sayMoment(s.end)
	if !s.measured && s.place == nil {
		verb := " has been "
		if c.window.moment && c.at.Sub(c.instantOf(c.owner())) > time.Second {
			verb = " had been "
		}
		said = c.table.noun.device + verb + value + " since " + sayMoment(s.start)
	}
	return yesOrNo(o) + said
}

func yesOrNo(o outcome) string {
	switch {
	case o.picked != nil:
	case o.value == true:
		return "yes: "
	case o.value == false:
		return "no: "
	}
	return ""
}

func (c *computation) sayOutcome(o outcome) string {
	n, when := c.table.noun, c.sayWhen()
	switch op := c.query.Op; {
	case o.picked != nil:
		return c.sayPicked(o)
	case n.state != "" && op == "sum":
		return n.device + " was " + text.Clip(n.state, maxNameRunes) + " for " + c.amount(o.number) + " in all" + when
	case op == "sum":
		return c.saySum(o) + when
	case op == "mean" && c.table.daily:
		return c.possessive() + " mean was " + c.amount(o.number) + " a day, over " + c.things(n.counted(o.count)) + when
	case op == "mean":
		return "the mean " + c.measured() + "of " + c.possessive() + " " + c.things(n.counted(o.count)) + " was " + c.amount(o.number) + when
	case n.state != "":
		return yesOrNo(o) + n.device + " was " + text.Clip(n.state, maxNameRunes) + " " + noun{one: "time", many: "times"}.counted(o.count) + when
	case n.device != "":
		return yesOrNo(o) + "Weft has " + c.things(n.counted(o.count)) + when
	}
	return yesOrNo(o) + c.who() + " had " + c.things(n.counted(o.count)) + when
}

func (c *computation) saySum(o outcome) string {
	n, who, amount := c.table.noun, c.who(), c.amount(o.number)
	things := c.things(n.counted(o.count))
	switch {
	case c.table.daily && c.query.Name == "steps":
		return who + " took " + amount + c.sayFilters()
	case c.table.daily:
		return who + " had " + amount + c.sayFilters()
	case c.query.Kind == "sleep" && c.measure == "duration":
		return who + " slept " + amount + " in " + things
	case c.measure == "duration":
		return who + " spent " + amount + " in " + things
	case c.measure == "distance":
		return who + " " + n.did + " " + amount + " in " + things
	}
	return who + " had " + amount + " in " + things
}

var extremes = map[string]string{"least": "lowest", "most": "highest"}

func (c *computation) sayPicked(o outcome) string {
	n, r, op := c.table.noun, o.picked, c.query.Op
	began := "on " + sayMoment(r.start)
	if c.table.daily {
		began = "on " + sayDate(r.date)
	}
	subject := c.possessive() + " " + op + " " + c.things(n.one)
	if n.state != "" {
		subject = "the " + op + " time that " + n.device + " was " + text.Clip(n.state, maxNameRunes)
	}
	if c.query.From != "" || c.query.To != "" {
		subject += " (" + strings.TrimPrefix(c.sayWhen(), ", ") + ")"
	}
	switch {
	case extremes[op] != "":
		said := "the " + extremes[op] + " " + c.measured() + "of " + c.possessive() + " " + c.things(n.counted(o.count))
		return said + c.sayWhen() + ", was " + c.amount(r.value) + ", " + began + c.sayDetail(o)
	case c.window.moment && r.kind == "visit":
		return c.who() + " " + c.was() + " " + sayAt(r.place) + c.sayWhen() + ", having been there since " + sayMoment(r.start)
	case c.given() == "" && r.measured:
		return subject + " was " + c.amount(r.value) + ", " + began
	case c.given() == "" || r.length() == 0 || c.table.daily:
		return subject + " was " + began + c.sayDetail(o)
	}
	return subject + " was from " + sayMoment(r.start) + " to " + sayEnd(r.stretch) + c.sayDetail(o)
}

// sayDetail adds the name that a query gives.
func (c *computation) sayDetail(o outcome) string {
	r := o.picked
	switch c.given() {
	case "place":
		return ", " + sayAt(r.place)
	case "town", "country":
		return ", in " + placeParts[c.given()](r.place)
	case "origin":
		return ", from " + quote(nameOf(r.origin))
	case "person":
		return ", by " + c.names(r.people, "someone")
	case "with":
		return ", with " + quote(strings.Join(r.with, ", "))
	case "":
		if r.state != nil && r.said != nil {
			return ": " + quote(r.said())
		}
	}
	return ""
}

func (c *computation) sayAcross(o outcome) string {
	q, n := c.query, c.table.noun
	groups := noun{one: q.GroupBy, many: q.GroupBy + "s"}
	if q.GroupBy == "with" || q.GroupBy == "person" {
		groups = noun{one: "person", many: "people"}
	}
	whose := c.possessive()
	if q.GroupBy == "person" {
		whose = "the"
	}
	things := whose + " " + c.things(n.many)
	if c.table.daily {
		things = whose + " " + n.measure + c.sayFilters()
	}
	if q.Across == "count" {
		return "there " + map[bool]string{true: "was ", false: "were "}[o.count == 1] + groups.counted(o.count) + " among " + things + c.sayWhen()
	}

	amount := c.amount(o.number)
	if q.Op == "count" {
		amount = sayNumber(o.number)
	}
	if q.Across == "mean" {
		return things + " came to a mean of " + amount + " a " + groups.one + ", over " + groups.counted(o.count) + c.sayWhen()
	}
	key := quote(o.group.key)
	if q.GroupBy == "person" {
		key = c.names([]string{o.group.key}, "")
	}
	return "of " + groups.counted(o.count) + ", " + things + " were " + extremes[q.Across] + " for " + key + ", at " + amount + c.sayWhen()
}

// measured names the measure, unless the noun already does.
func (c *computation) measured() string {
	if c.measure == "value" {
		return ""
	}
	return c.table.noun.measure + " "
}

func (c *computation) amount(number float64) string { return c.amountIn(number, c.table.unit) }

func (c *computation) amountIn(number float64, unit string) string {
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

func (c *computation) sayFilters() (said string) {
	q := c.query
	saySite := func(word string, s *site) {
		switch {
		case s == nil:
		case s.role != "":
			said += " " + word + " " + s.label
		case s.area && word == "at":
			said += " in " + quote(s.label)
		default:
			said += " " + word + " " + quote(s.label)
		}
	}
	saySite("from", c.origin)
	saySite(c.table.noun.to, c.place)
	for _, part := range [][2]string{{" with ", q.With}, {" on ", q.Source}} {
		if part[1] != "" && q.Of != "states" {
			said += part[0] + quote(part[1])
		}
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

func (c *computation) possessive() string {
	switch {
	case c.query.Of == "states":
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

func sayEnd(s stretch) string {
	if measure.DateOf(s.start) == measure.DateOf(s.end) {
		return s.end.Format("15:04")
	}
	return sayMoment(s.end)
}

// sayWhen says the window, after a comma, or nothing if there is none.
func (c *computation) sayWhen() (said string) {
	q := c.query
	from, _ := readBound("from", q.From)
	to, _ := readBound("to", q.To)
	end := func(b bound, date measure.Date) string {
		if b.Hour() == 0 && b.Minute() == 0 {
			return date.Midnight().Format("2 January 2006")
		}
		return b.Format("2 January 2006 at 15:04")
	}
	first, last := end(from, c.window.first), end(to, c.window.last)
	switch {
	case c.window.moment:
		said = ", on " + sayMoment(from.Time)
	case q.From != "" && first == last && q.Kind == "sleep":
		said = ", to the morning of " + sayDate(c.window.first)
	case q.From != "" && first == last:
		said = ", on " + sayDate(c.window.first)
	case q.From != "" && q.To != "":
		said = ", " + first + " to " + last
	case q.From != "":
		said = ", since " + first
	case q.To != "":
		said = ", up to " + last
	}
	if len(q.Weekdays) > 0 {
		said += ", on " + strings.Join(q.Weekdays, ", ")
	}
	if q.Hours != "" {
		said += ", " + q.Hours
	}
	return said
}
