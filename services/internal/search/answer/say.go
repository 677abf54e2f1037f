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
	"github.com/weftlog/weft/services/internal/memory/text"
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
	case o.picked != nil:
		said = c.sayPicked(o)
	default:
		said = c.sayFigure(o)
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
	s, device := c.table.present, c.table.noun.device
	value := string(s.word)
	switch {
	case s.measured:
		value = c.amount(s.value)
	case s.place == nil && !s.word.IsPlain():
		value = quote(value)
	}
	switch {
	case s.measured || s.place != nil || s.byPower:
		return yesOrNo(o) + device + " was " + value + " when it last reported, on " + sayMoment(s.end)
	case c.window.moment && c.at.Sub(c.instantOf(c.owner())) > time.Second:
		return yesOrNo(o) + device + " was " + value + c.sayWhen() + ", and had been since " + sayMoment(s.start)
	}
	return yesOrNo(o) + device + " has been " + value + " since " + sayMoment(s.start)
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

// sayFigure is for a count, a sum or a mean.
func (c *computation) sayFigure(o outcome) string {
	n, when := c.table.noun, c.sayWhen()
	things := c.things(n.counted(o.count))
	switch op := c.query.Op; {
	case n.state != "" && op == "sum":
		return c.sayState() + " for " + c.amount(o.number) + " in all" + when
	case op == "sum":
		return c.saySum(o) + when
	case op == "mean" && c.table.daily:
		return c.possessive() + " mean was " + c.amount(o.number) + " a day, over " + things + when
	case op == "mean":
		return "the mean " + c.measured() + "of " + c.possessive() + " " + things + when + " was " + c.amount(o.number)
	case n.state != "":
		return yesOrNo(o) + c.sayState() + " " + model.SayCount(o.count, "time") + when
	case n.device != "":
		return yesOrNo(o) + "Weft has " + things + when
	case op == "any" && c.window.moment && n.one == "visit" && c.place != nil:
		return yesOrNo(o) + c.sayPresence(o.count > 0) + when
	case op == "any" && c.only != nil && c.table.daily:
		return yesOrNo(o) + c.who() + " had " + c.amount(c.only.value) + when
	case op == "any" && c.only != nil && c.query.Kind == "sleep" && !asksStage(c.query) && c.measure == "duration":
		return yesOrNo(o) + c.who() + " slept " + c.amount(c.only.value) + when
	}
	return yesOrNo(o) + c.who() + " " + cmp.Or(n.had, "had") + " " + things + when
}

// sayPresence says whether the query's people were at its place.
func (c *computation) sayPresence(there bool) string {
	where := saySite("at", c.place)
	if c.query.With != "" {
		where += " with " + c.sayCompany(c.companions)
	}
	switch {
	case len(c.persons) == 0 && there:
		return c.sayWere(peopleIn(c.table.rows)) + where
	case len(c.persons) == 0:
		return "nobody was seen" + where
	case there:
		return c.who() + " " + c.was() + where
	}
	return c.who() + " " + c.was() + " not" + where
}

func (c *computation) sayState() string {
	return c.table.noun.device + " was " + text.Clip(c.table.noun.state, maxNameRunes)
}

func (c *computation) saySum(o outcome) string {
	n, who, amount := c.table.noun, c.who(), c.amount(o.number)
	things := c.things(n.counted(o.count))
	switch {
	case c.table.daily && c.query.Name == "steps":
		return who + " took " + amount + c.sayFilters()
	case c.table.daily:
		return who + " had " + amount + c.sayFilters()
	case o.count == 0:
		return who + " had no " + c.things(n.many)
	case asksStage(c.query):
		return who + " spent " + amount + c.sayFilters()
	case c.query.Kind == "sleep" && c.measure == "duration" && o.count == 1:
		return who + " slept " + amount + c.sayFilters()
	case c.query.Kind == "sleep" && c.measure == "duration":
		return who + " slept " + amount + " in " + things
	case c.measure == "duration":
		return who + " spent " + amount + " in " + things
	case c.measure == "distance":
		return who + " " + n.did + " " + amount + " in " + things
	}
	return who + " had " + amount + " in " + things
}

// extreme is the word for least or most of the query's measure.
func (c *computation) extreme(op string) string {
	words := map[string]string{"least": "lowest", "most": "highest"}
	switch {
	case c.measure == "duration" || c.measure == "distance":
		words = map[string]string{"least": "shortest", "most": "longest"}
	case isTimeOfDay(c.measure):
		words = map[string]string{"least": "earliest", "most": "latest"}
	case c.measure != "value" && c.measure != "":
		return words[op] + " " + c.table.noun.measure
	}
	return words[op]
}

// sayPicked is for the one row that first, last, least or most chose.
func (c *computation) sayPicked(o outcome) string {
	n, r, op := c.table.noun, o.picked, c.query.Op
	switch {
	case op == "least" || op == "most":
		among := "of " + c.possessive() + " " + c.things(n.counted(o.count)) + c.sayWhen()
		return among + ", the " + c.extreme(op) + " was " + c.amount(r.value) + ", " + c.sayStart(r) + c.sayDetail(o)
	case c.window.moment && r.kind == "visit":
		said := c.sayWere(r.people) + " " + sayAt(r.place) + c.sayWhen() + ", and had been since " + sayMoment(r.start)
		if c.given() == "ago" {
			said += c.sayDetail(o)
		}
		return said
	}

	if o.count == 1 && c.query.From != "" {
		op = "only"
	}
	subject := c.possessive() + " " + op + " " + c.things(n.one)
	switch {
	case n.state != "":
		subject = "the " + op + " time that " + c.sayState()
	case c.query.Kind == "sleep" && c.window.first == c.window.last:
		subject = c.possessive() + " " + c.things(n.one)
	}
	// The row's own date shows a window of one whole day.
	if c.window.first != c.window.last || !c.window.wholeDays() || c.query.Hours != "" {
		subject += c.sayWhen()
	}
	switch {
	case c.given() == "" && r.measured && c.measured() != "" && c.measure != "duration" && c.measure != "distance":
		return "the " + c.measured() + "of " + subject + " was " + c.amount(r.value) + ", " + c.sayStart(r)
	case c.given() == "" && r.measured:
		return subject + " was " + c.amount(r.value) + ", " + c.sayStart(r)
	case c.given() == "" || r.length() < time.Minute || c.query.Of == "metrics":
		return subject + " was " + c.sayStart(r) + c.sayDetail(o)
	}
	if n.state != "" && r.end.Equal(c.at) {
		return subject + " began " + c.sayStart(r) + ", and has not ended" + c.sayDetail(o)
	}
	return subject + " was " + sayStretch(r.stretch) + c.sayDetail(o)
}

func (c *computation) sayStart(r *row) string {
	switch {
	case c.table.daily:
		return "on " + sayDate(r.date)
	case c.measure == "start_time":
		return "on " + sayDate(measure.DateOf(r.start))
	case c.measure == "end_time":
		return "on " + sayDate(measure.DateOf(r.end))
	}
	return "on " + sayMoment(r.start)
}

// sayDetail adds what a query gives of its row, where the rest of the sentence does not show it.
func (c *computation) sayDetail(o outcome) string {
	r := o.picked
	switch c.given() {
	case "ago":
		return ", " + sayAgo(o.number, c.Unit)
	case "place":
		return ", " + sayAt(r.place)
	case "town", "country":
		return ", in " + placeParts[c.given()](r.place)
	case "origin":
		return ", from " + quote(nameOf(r.origin))
	case "person":
		return ", by " + c.names(r.people, "someone")
	case "with":
		return ", with " + c.sayCompany(r.with)
	case "sender":
		return ", from " + c.sayCompany([]string{r.sender})
	case "":
		if r.state != nil && r.said != nil {
			return ": " + quote(r.said())
		}
	}
	return ""
}

func (c *computation) sayAcross(o outcome) string {
	q, n := c.query, c.table.noun
	groups := nounOfGroups(q.GroupBy)
	things := c.things(n.many)
	if c.table.daily {
		things = n.measure + c.sayFilters()
	}
	if q.Across == "count" {
		return c.who() + " had " + things + " " + groups.to + " " + groups.counted(o.count) + c.sayWhen()
	}

	amount := c.amount(o.number)
	if q.Op == "count" {
		amount = sayNumber(o.number)
	}
	if q.Kind == "sleep" && q.Op != "count" {
		things = "sleep" + c.sayFilters()
	}
	things += c.sayWhen()
	switch {
	case q.Across == "mean":
		return c.possessive() + " " + things + " came to a mean of " + amount + " a " + groups.one + ", over " + groups.counted(o.count)
	case q.GroupBy != "person":
		things = "of " + c.possessive() + " " + things
	}
	said := c.sayKey(o.group) + " had the " + q.Across + " " + things + ": " + amount
	if q.Op == "mean" {
		said += " on average"
	}
	return said
}

func nounOfGroups(groupBy string) noun {
	switch groupBy {
	case "with":
		return noun{one: "person", many: "people", to: "with"}
	case "person", "sender":
		return noun{one: "person", many: "people", to: "by"}
	case "country":
		return noun{one: groupBy, many: "countries", to: "in"}
	case "day", "weekday":
		return noun{one: groupBy, many: groupBy + "s", to: "on"}
	}
	return noun{one: groupBy, many: groupBy + "s", to: "in"}
}

func (c *computation) sayKey(g *group) string {
	date, _ := time.Parse(time.DateOnly, g.key)
	switch c.query.GroupBy {
	case "day":
		return sayDate(measure.DateOf(date))
	case "week":
		return "the week from " + sayDate(measure.DateOf(date))
	case "month":
		month, _ := time.Parse("2006-01", g.key)
		return month.Format("January 2006")
	case "year":
		return g.key
	case "weekday":
		return g.key + "s"
	case "person", "with", "sender":
		return c.sayCompany([]string{g.key})
	}
	return quote(g.key)
}

// sayCompany lists members and contacts.
func (c *computation) sayCompany(labels []string) string {
	names := make([]string, len(labels))
	for i, label := range labels {
		names[i] = quote(label)
		if slices.Contains(c.people().members, label) {
			names[i] = c.names([]string{label}, "")
		}
	}
	return strings.Join(names, " and ")
}
