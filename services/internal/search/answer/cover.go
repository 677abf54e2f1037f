package answer

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
)

const maxMissing = 20

// rangeAsked is the first and last dates of the window, up to today. An open end stops at the evidence.
func (c *computation) rangeAsked() (first, last measure.Date) {
	first, last = c.window.first, min(c.window.last, measure.DateOf(c.at))
	if c.after != nil {
		first = max(first, measure.DateOf(c.after.end))
	}
	if c.before != nil {
		last = min(last, measure.DateOf(c.before.start))
	}
	seen := model.Filter(slices.Collect(maps.Keys(c.table.seen)), func(d measure.Date) bool { return d <= last })
	switch {
	case first != -never:
	case len(seen) == 0:
		first = last + 1
	default:
		first = slices.Min(seen)
		if c.window.last == never {
			last = slices.Max(seen)
		}
	}
	return first, last
}

// datesAsked yields the dates of the window.
func (c *computation) datesAsked() iter.Seq[measure.Date] {
	first, last := c.rangeAsked()
	return func(yield func(measure.Date) bool) {
		for date := first; date <= last; date++ {
			if c.window.weekdays[date.Weekday()] && !yield(date) {
				return
			}
		}
	}
}

func (c *computation) cover() event.Coverage {
	var covered event.Coverage
	if first, last := c.rangeAsked(); first <= last {
		covered.From, covered.To = first.String(), last.String()
	}
	var gaps [][2]measure.Date
	inGap := false
	for date := range c.datesAsked() {
		covered.Days++
		switch {
		case c.table.seen[date]:
			covered.DaysSeen++
		case inGap:
			gaps[len(gaps)-1][1] = date
		default:
			gaps = append(gaps, [2]measure.Date{date, date})
		}
		inGap = !c.table.seen[date]
	}
	for _, gap := range gaps[:min(len(gaps), maxMissing)] {
		covered.Missing = append(covered.Missing, event.DateRange{From: gap[0].String(), To: gap[1].String()})
	}
	if missing := covered.Days - covered.DaysSeen; missing > 0 && covered.DaysSeen > 0 && !c.findsOneEvent() {
		covered.Caveats = append(covered.Caveats, fmt.Sprintf("nothing was recorded on %d of the %d days", missing, covered.Days))
	}

	covered.Unseen = c.table.unseenS + c.inferred()
	if c.table.unseenS > 0 && c.query.Op == "sum" {
		covered.Caveats = append(covered.Caveats, "it may be up to "+sayAmount(c.table.unseenS, "s", "")+" more, when nothing saw where "+c.who()+" "+c.was())
	}

	sources := set{}
	for _, r := range c.table.rows {
		sources.add(r.ref.Source)
		for _, ref := range r.more {
			sources.add(ref.Source)
		}
		for _, s := range r.scenes {
			sources.add(s.Sources...)
		}
	}
	covered.Sources = append([]string{}, sources.sorted()...)
	return covered
}

// inferred is the part of a sum or a count that trips which nothing saw make up, where their mode matters.
func (c *computation) inferred() (part float64) {
	for _, r := range c.table.rows {
		switch {
		case !c.asksMode() || !r.travelled || !r.scenes[0].Inferred:
		case c.query.Op == "count":
			part++
		case c.query.Op == "sum":
			part += r.value
		}
	}
	return part
}

func (c *computation) asksMode() bool { return c.query.Kind != "trip" && c.query.Kind != "" }

// findsOneEvent reports whether the query asks for a first or last time with no range, which gaps long ago hardly bear on.
func (c *computation) findsOneEvent() bool {
	q := c.query
	return (q.Op == "first" || q.Op == "last") && q.From == ""
}

// caveats says what in the rows makes the value less sure.
func (c *computation) caveats() []string {
	caveats, rows := c.table.caveats, c.table.rows
	if op := c.query.Op; c.query.GroupBy == "" && len(rows) > 0 && (op == "first" || op == "last") {
		rows = []*row{c.aggregate(rows).picked}
	}
	note := func(format string, applies func(*row) bool) {
		n := len(model.Filter(rows, applies))
		switch {
		case n == 0:
		case len(rows) == 1:
			caveats = append(caveats, fmt.Sprintf(format, "it"))
		default:
			caveats = append(caveats, fmt.Sprintf(format, fmt.Sprintf("%d of the %d", n, len(rows))))
		}
	}
	if n := c.table.guessed; n > 0 {
		caveats = append(caveats, "that leaves out "+model.SayCount(n, "trip")+" whose way of travelling is only a guess")
	}
	if c.asksMode() {
		note("the way of travelling is only a guess for %s", func(r *row) bool { return r.travelled && r.scenes[0].ModeGuessed() })
	}
	note("the way was not recorded for %s, so times are rough and distances are straight lines", func(r *row) bool { return r.travelled && r.scenes[0].Inferred })
	note("the way was not recorded for %s, so the time is rough", func(r *row) bool { return r.rough })
	if c.measure != "" && c.measure != "value" {
		note("the "+c.table.noun.measure+" was not recorded for %s", func(r *row) bool { return !r.measured })
	}
	if len(rows) > 1 && slices.ContainsFunc(rows, c.unfinished) {
		caveats = append(caveats, "today is left out, as it is not over")
	}
	return caveats
}
