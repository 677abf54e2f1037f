package answer

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// runTable has a row for each time that a state held one value. An outage does not end one, but does not count.
func (c *computation) runTable(s *event.State) (*table, error) {
	q := c.query
	from, to := c.window.reach(c.at)
	history, err := c.History(c.Archive, s, from, to)
	if err != nil {
		return nil, err
	}
	if reading.IsPowerMeter(s) && q.State != "" {
		history = switchings(history)
	}
	if q.Measure == "value" && !Picks(q.Op) {
		return nil, mistake("measure", "%s is not a number: use duration, with state", quoted(s.Name))
	}
	if c.measure == "" && q.Op != "first" && q.Op != "last" {
		c.measure = durationIfNeeded(q)
	}
	c.measure = cmp.Or(c.measure, "value")

	t, wanted := newTable(nounOfState(s)), reading.Word(q.State)
	t.noun.state, t.noun.measure, t.unit = string(cmp.Or(reading.WordOf(s, q.State), wanted)), "duration", measureUnits[c.measure]
	until, err := c.reportingUntil(s, t)
	if err != nil {
		return nil, err
	}
	if reading.IsPowerMeter(s) && q.State != "" {
		t.caveats = append(t.caveats, "that goes by when it drew over "+sayAmount(fusion.StandbyW, "W", ""))
	}
	if len(history) > 0 {
		t.see(measure.DateOf(history[0].Since), measure.DateOf(until))
	}
	var run *row
	var held reading.Word
	words := map[any]reading.Word{}
	for _, h := range history {
		if _, known := words[h.Value]; !known {
			words[h.Value] = reading.WordOf(s, h.Value)
		}
		word, lasted := words[h.Value], stretch{h.Since, cmp.Or(h.Until, until)}
		if word == "" {
			continue
		}
		t.recorded = t.recorded || wanted == "" || word.Comparable(wanted)
		continues := word == held || wanted != "" && word.Is(wanted) && held.Is(wanted)
		if run == nil || !continues {
			run = &row{stretch: lasted, date: measure.DateOf(h.Since), kind: string(word), ref: h.Evidence, state: word.Value()}
			run.said = func() string { return s.Name + ": " + string(word) }
			if wanted == "" || word.Is(wanted) {
				t.rows = append(t.rows, run)
			}
		}
		held, run.end = word, lasted.end
		run.shares = c.sharesOf(run.shares, lasted, c.owner())
	}
	t.rows = slices.DeleteFunc(t.rows, func(r *row) bool { return !c.keepRun(r) })
	return t, nil
}

// longestQuiet is how long a device may report nothing at all, and still be taken to be there.
const longestQuiet = 24 * time.Hour

// reportingUntil is the end of the time for which a state's last value is believed. A sensor reports only when it
// changes, so this goes by everything that its device reports.
func (c *computation) reportingUntil(s *event.State, t *table) (time.Time, error) {
	last := s.Seen
	if c.at.Sub(last) <= longestQuiet {
		return c.at, nil
	}
	all, err := c.Archive.Series(reading.Filter{Source: s.Source, From: math.MinInt64, To: c.at.UnixNano()})
	for _, series := range all {
		last = latest(last, c.localTime(series.Latest))
	}
	until := earliest(c.at, last.Add(longestQuiet))
	if _, asked := c.window.reach(c.at); until.UnixNano() < asked {
		t.caveats = append(t.caveats, "its device has reported nothing since "+sayMoment(last))
	}
	return until, err
}

// keepRun measures a run, and reports whether it is in the window. Counting and finding a time go by its start.
func (c *computation) keepRun(r *row) bool {
	began := c.window.holds(r.start)
	if c.measure == "duration" {
		r.measure(secondsIn(r.shares))
	}
	if q := c.query; q.Op == "count" || q.State != "" && (q.Op == "first" || q.Op == "last") {
		r.shares = nil
	}
	return began || r.shares != nil
}
