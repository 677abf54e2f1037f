package answer

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// outcome is what an op made of some rows.
type outcome struct {
	// value is nil if there is none. number is the figure behind it, if it has one.
	value    any
	unit     string
	number   float64
	numbered bool
	// count is how many things the figure was computed from.
	count int
	// picked is the row that least, most, first or last chose, and group the group that across did.
	picked *row
	group  *group
	groups []*group
}

// rounded drops the noise that adding binary fractions leaves.
func rounded(x float64) float64 {
	const exact = 1e12
	if math.Abs(x) > exact {
		return max(-math.MaxFloat64, min(math.MaxFloat64, x))
	}
	return math.Round(x*1e4)/1e4 + 0 // Adding zero turns -0 into 0.
}

func figure(number float64, unit string, count int) outcome {
	// Absurd readings can overflow in both directions.
	if math.IsNaN(number) {
		return outcome{}
	}
	return outcome{value: rounded(number), unit: unit, number: number, numbered: true, count: count}
}

// aggregate applies the query's op to rows in time order.
func (c *computation) aggregate(rows []*row) outcome {
	count := 0
	for _, r := range rows {
		count += r.weight()
	}
	switch op := c.query.Op; {
	case op == "count", op == "list":
		return figure(float64(count), "", count)
	case op == "any":
		return outcome{value: count > 0, count: count}
	case op == "sum" && count == 0:
		return figure(0, c.table.unit, 0)
	case count == 0:
		return outcome{}
	case op == "first":
		return c.give(rows[0], count)
	case op == "last":
		return c.give(rows[len(rows)-1], count)
	}
	return c.aggregateMeasured(model.Filter(rows, func(r *row) bool { return r.measured }))
}

func (c *computation) aggregateMeasured(rows []*row) outcome {
	op := c.query.Op
	if finished := model.Filter(rows, func(r *row) bool { return !c.unfinished(r) }); len(finished) > 0 {
		rows = finished
	}
	if len(rows) == 0 {
		return outcome{}
	}
	sum, count, best := 0.0, 0, rows[0]
	for _, r := range rows {
		sum += r.sum
		count += r.weight()
		// Of equals, the latest is the one that people remember.
		if op == "least" && r.value <= best.value || op == "most" && r.value >= best.value {
			best = r
		}
	}
	switch op {
	case "sum":
		return figure(sum, c.table.unit, count)
	case "mean":
		return figure(sum/float64(count), c.table.unit, count)
	}
	return c.give(best, count)
}

// unfinished reports whether a row is today's total so far, which would drag a mean or a least down.
func (c *computation) unfinished(r *row) bool {
	op := c.query.Op
	return c.query.Of == "metrics" && c.table.daily && (op == "mean" || op == "least") && r.date == measure.DateOf(c.at)
}

// given is what to give of a row that was picked: one of event.QueryGives, or "" for its value.
func (c *computation) given() string {
	switch q := c.query; {
	case q.Give != "" && q.Give != "group":
		return q.Give
	case q.Of == "states" && q.State != "" && q.Measure == "" && (q.Op == "first" || q.Op == "last"):
		return "start"
	case c.measure == "":
		return "start"
	}
	return ""
}

func (c *computation) give(r *row, count int) outcome {
	o := outcome{picked: r, count: count}
	var name string
	switch c.given() {
	case "start":
		name = r.start.Format(time.RFC3339)
	case "end":
		name = r.end.Format(time.RFC3339)
	case "ago":
		o = figure(math.Floor(c.at.Sub(r.start).Seconds()), "s", count)
		o.picked = r
	case "place", "town", "country":
		name = placeParts[c.given()](r.place)
	case "origin":
		name = nameOf(r.origin)
	case "person":
		name = strings.Join(r.people, ", ")
	case "with":
		name = strings.Join(r.with, ", ")
	case "sender":
		name = r.sender
	default:
		o.value = r.state
		if r.measured {
			o = figure(r.value, c.table.unit, count)
			o.picked = r
		}
	}
	if name != "" {
		o.value = name
	}
	return o
}

// group is the rows that share a key.
type group struct {
	key  string
	rows []*row
	outcome
}

var weekdayNames = strings.Fields("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")

// timeKeys gives a date's key for each grouping by time.
var timeKeys = map[string]func(measure.Date) string{
	"day":     measure.Date.String,
	"week":    func(d measure.Date) string { return d.Monday().String() },
	"month":   func(d measure.Date) string { return d.Midnight().Format("2006-01") },
	"year":    func(d measure.Date) string { return d.Midnight().Format("2006") },
	"weekday": func(d measure.Date) string { return weekdayNames[d.Weekday()] },
}

// groups puts each row into every group that it belongs to.
func (c *computation) groups() []*group {
	byKey := map[string]*group{}
	add := func(key string, rows ...*row) {
		if key == "" {
			return
		}
		if byKey[key] == nil {
			byKey[key] = &group{key: key}
		}
		byKey[key].rows = append(byKey[key].rows, rows...)
	}

	keyOfDate := timeKeys[c.query.GroupBy]
	if keyOfDate != nil {
		keyOfDate = remembered(keyOfDate)
	}
	for _, r := range c.table.rows {
		switch {
		case keyOfDate == nil:
			for _, key := range c.keysOf(r) {
				add(key, r)
			}
		case len(r.shares) > 0:
			for key, part := range c.split(r, keyOfDate) {
				add(key, part)
			}
		default:
			add(keyOfDate(r.date), r)
		}
	}
	if keyOfDate != nil && c.countsEmptyDays() {
		for date := range c.datesAsked() {
			if c.table.seen[date] {
				add(keyOfDate(date))
			}
		}
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b *group) int {
		return cmp.Or(slices.Index(weekdayNames, a.key)-slices.Index(weekdayNames, b.key), cmp.Compare(a.key, b.key))
	})
}

// countsEmptyDays reports whether a day on which nothing happened is a zero, if something would have seen it. It is
// not for the length of visits: a mean day at work leaves out the days off.
func (c *computation) countsEmptyDays() bool {
	op := c.query.Op
	return op == "count" || op == "any" || op == "sum" && c.table.noun.one != "visit"
}

// whole leaves out the weeks, months or years at either end that the window or the evidence cuts short, unless that is all.
func (c *computation) whole(groups []*group) []*group {
	keyOf := timeKeys[c.query.GroupBy]
	if keyOf == nil || c.query.GroupBy == "weekday" || c.query.Op != "sum" && c.query.Op != "count" {
		return groups
	}
	first, last := c.rangeAsked()
	last = min(last, measure.DateOf(c.at)-1)
	kept := model.Filter(groups, func(g *group) bool { return g.key != keyOf(first-1) && g.key != keyOf(last+1) })
	if len(kept) == 0 || len(kept) == len(groups) {
		return groups
	}
	c.table.caveats = append(c.table.caveats, "that leaves out "+model.SayCount(len(groups)-len(kept), "incomplete "+c.query.GroupBy))
	return kept
}

// remembered saves formatting the date of each of a day's many rows.
func remembered(keyOf func(measure.Date) string) func(measure.Date) string {
	var last measure.Date
	var key string
	return func(date measure.Date) string {
		if key == "" || date != last {
			last, key = date, keyOf(date)
		}
		return key
	}
}

func (c *computation) keysOf(r *row) []string {
	switch c.query.GroupBy {
	case "person":
		return model.Filter(r.people, func(p string) bool { return c.concerns([]string{p}) })
	case "with":
		return r.with
	case "sender":
		return []string{r.sender}
	case "place", "town", "country":
		return []string{placeParts[c.query.GroupBy](r.place)}
	}
	return []string{r.kind}
}

// split gives each group of time the part of a visit or a state that falls in it.
func (c *computation) split(r *row, keyOf func(measure.Date) string) map[string]*row {
	parts := map[string]*row{}
	for _, s := range r.shares {
		key := keyOf(s.date)
		if parts[key] == nil {
			part := *r
			part.sum = 0
			parts[key] = &part
		}
		if part := parts[key]; c.measure == "duration" {
			part.measure(part.sum + float64(s.seconds))
		}
	}
	return parts
}

// aggregateGroups applies op to each group, and across to the groups. Without across, the value is op over all rows.
func (c *computation) aggregateGroups() outcome {
	groups := c.groups()
	for _, g := range groups {
		g.outcome = c.aggregate(g.rows)
	}
	if timeKeys[c.query.GroupBy] == nil {
		slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(b.number, a.number) })
	}
	o := c.across(groups)
	o.groups = groups
	return o
}

func (c *computation) across(groups []*group) outcome {
	across := c.query.Across
	numbered := model.Filter(groups, func(g *group) bool { return g.numbered })
	switch {
	case across == "":
		return c.aggregate(c.table.rows)
	case across == "count":
		n := len(model.Filter(groups, func(g *group) bool { return len(g.rows) > 0 }))
		return figure(float64(n), "", n)
	case len(numbered) == 0:
		return outcome{}
	}

	if across != "most" {
		numbered = c.whole(numbered)
	}
	sum, best := 0.0, numbered[0]
	for _, g := range numbered {
		sum += g.number
		if across == "least" && g.number < best.number || across == "most" && g.number > best.number {
			best = g
		}
	}
	if across == "mean" {
		return figure(sum/float64(len(numbered)), best.unit, len(numbered))
	}
	o := figure(best.number, best.unit, len(numbered))
	o.group, o.picked = best, best.picked
	if c.query.Give != "" {
		o.value, o.unit = c.giveGroup(best), ""
		// A tie has no winner.
		if len(model.Filter(numbered, func(g *group) bool { return rounded(g.number) == rounded(best.number) })) > 1 {
			o.value = nil
		}
	}
	return o
}

// giveGroup is a group's key, or what the query gives of its first row.
func (c *computation) giveGroup(g *group) any {
	switch {
	case c.query.Give == "group":
		return g.key
	case len(g.rows) == 0:
		return nil
	}
	return c.give(g.rows[0], g.count).value
}
