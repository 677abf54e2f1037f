package answer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// DeviceTypes are the types of the events that report the states of sensors and cars.
var DeviceTypes = []string{event.TypeSensorState, event.TypeVehicleSignal, event.TypeLocationFix}

// stateTable has a row for each time that a state held one value or, if it is a number, for each reading.
func (c *computation) stateTable() (*table, error) {
	series, state, err := c.findSeries()
	if err != nil {
		return nil, err
	}
	q := c.query
	if c.isPresent() {
		return c.presentTable(state)
	}
	if state.Entity == event.CarLocation {
		return nil, mistake("op", "a car's location takes only last, now or at one instant; for where it went, ask about scenes of kind drive")
	}

	var t *table
	if _, numeric := NumberOf(state); (numeric || state.Unit != "") && q.State == "" && q.Measure != "duration" {
		if q.Op == "sum" {
			return nil, mistake("op", "readings of %s do not add up: use mean, least, most, first, last, count or list", quoted(state.Name))
		}
		c.measure = "value"
		return c.readingTable(filterOf(state), nounOfState(state))
	}
	if t, err = c.runTable(state); err != nil {
		return nil, err
	}
	// A sensor reports only when it changes, so it is taken to be there until it has long been silent.
	t.see(measure.DateOf(c.published(series.First, "")), measure.DateOf(earliest(c.at, state.Seen.Add(model.MaxInterval))))
	return t, nil
}

// isPresent reports whether the query asks only for the value at one instant.
func (c *computation) isPresent() bool {
	q := c.query
	plain := q.From == "" && q.To == "" && q.Hours == "" && q.Weekdays == nil && q.After == nil && q.Before == nil && q.Above == nil && q.Below == nil
	return c.window.moment || plain && q.Op == "last" && q.State == "" && q.Measure != "duration" && q.GroupBy == ""
}

// findSeries resolves the query's name: an entity, a whole name, or words that only one state has.
func (c *computation) findSeries() (reading.Series, *event.State, error) {
	name := c.query.Name
	filter := reading.Filter{Types: DeviceTypes, Entities: []string{name}, Source: c.query.Source, From: math.MinInt64, To: c.at.UnixNano()}
	all, err := c.Archive.Series(filter, false)
	if err == nil && len(all) == 0 {
		filter.Entities = nil
		all, err = c.Archive.Series(filter, false)
	}
	if err != nil {
		return reading.Series{}, nil, err
	}

	states := make([]event.State, len(all))
	for i, series := range all {
		states[i] = c.StateOf(series)
	}
	found := StatesCalled(states, name)
	if len(found) == 1 {
		return all[slices.IndexFunc(states, func(s event.State) bool { return s.Evidence == found[0].Evidence })], &found[0], nil
	}
	reason := "may be any of %s; give its entity, and its source if need be"
	if len(found) == 0 {
		reason, found = "is not a sensor or a car's signal; there are %s. Health metrics are under of: metrics", states
	}
	listed := make([]string, len(found))
	for i, s := range found {
		listed[i] = s.Entity + " of " + s.Source
	}
	return reading.Series{}, nil, mistake("name", "%s "+reason, quoted(name), choices(nearestFirst(name, listed)))
}

// StatesCalled finds the states that have an entity, or else a name, or else all of some words.
func StatesCalled(states []event.State, name string) []event.State {
	for _, matches := range []func(event.State) bool{
		func(s event.State) bool { return s.Entity == name },
		func(s event.State) bool { return keyOf(s.Name) == keyOf(name) },
		func(s event.State) bool {
			return hasTerms(strings.Join([]string{s.Name, s.Entity, s.Room, s.Kind, s.Source}, " "), name)
		},
	} {
		if found := model.Filter(states, matches); found != nil {
			return found
		}
	}
	return nil
}

// NumberOf reads a state's value as a number in its own unit.
func NumberOf(s *event.State) (float64, bool) {
	if written, ok := s.Value.(string); ok && s.Type == event.TypeSensorState {
		n, err := strconv.ParseFloat(written, 64)
		return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
	}
	n, ok := s.Value.(float64)
	return n, ok
}

// presentTable has the one value that was in force at the query's instant.
func (c *computation) presentTable(s *event.State) (*table, error) {
	at := c.at
	if c.window.moment {
		at = c.instantOf(c.owner())
	}
	t := newTable(nounOfState(s))
	c.measure = "value"
	s, err := c.stateAt(c.Archive, s, at.UnixNano())
	if err != nil || s == nil || at.After(c.at) {
		return t, err
	}

	r := &row{stretch: stretch{s.Since, s.Seen}, date: measure.DateOf(s.Seen), kind: s.Entity, ref: s.Evidence}
	word, wanted := settingOf(s, s.Value), setting(c.query.State)
	number, numeric := NumberOf(s)
	place, located := s.Value.(event.Place)
	switch {
	case located:
		r.place, r.state, word = &place, nameOf(&place), setting(sayAt(&place))
	case numeric && wanted != "" && IsPowerMeter(s):
		word = either(watts(number, s.Unit) > fusion.StandbyW, "on", "off")
		r.state, numeric = word.value(), false
		t.caveats = append(t.caveats, "that goes by the power that it last drew, "+sayAmount(number, s.Unit, ""))
	case numeric:
		convert := conversionOf(s.Entity, s.Unit)
		t.unit = convert.unit
		r.measure(convert.apply(number, 1))
	case word == "":
		t.caveats = append(t.caveats, "it has been unavailable since "+sayMoment(s.Since))
		return t, nil
	default:
		r.state = word.value()
	}
	if wanted != "" && (located || numeric || !word.comparable(wanted)) {
		return nil, mistake("state", "%s cannot be told from %s, whose value is %s", quoted(string(wanted)), quoted(s.Name), quoted(fmt.Sprint(s.Value)))
	}
	if !r.measured {
		r.said = func() string { return s.Name + ": " + string(word) }
	}
	t.recorded, t.seen[measure.DateOf(c.Local(at, c.owner()))] = true, true
	t.present = &presentState{r, word}
	if wanted == "" || word.is(wanted) {
		t.rows = append(t.rows, r)
	}
	return t, nil
}

// IsPowerMeter reports whether a state is the power that an appliance draws, which says whether it is on.
func IsPowerMeter(s *event.State) bool {
	return s.Type == event.TypeSensorState && (s.Unit == "W" || s.Unit == "kW" || s.Unit == "" && strings.HasSuffix(s.Entity, "_power"))
}

func watts(number float64, unit string) float64 {
	if unit == "kW" {
		return number * 1000
	}
	return number
}

// presentState is the value at an instant, even if it is not the one that was asked about.
type presentState struct {
	*row
	word setting
}

// runTable has a row for each time that a state held one value. An outage does not end one, but does not count.
func (c *computation) runTable(s *event.State) (*table, error) {
	q := c.query
	from, to := c.window.reach(c.at)
	history, err := c.History(c.Archive, s, from, to)
	if err != nil {
		return nil, err
	}
	if q.Measure == "value" && !Picks(q.Op) {
		return nil, mistake("measure", "%s is not a number: use duration, with state", quoted(s.Name))
	}
	if c.measure == "" && q.Op != "first" && q.Op != "last" {
		c.measure = durationIfNeeded(q)
	}
	c.measure = cmp.Or(c.measure, "value")

	t, wanted := newTable(nounOfState(s)), setting(q.State)
	t.noun.state, t.noun.measure, t.unit = string(wanted), "duration", measureUnits[c.measure]
	var run *row
	var held setting
	words := map[any]setting{}
	for _, h := range history {
		if _, known := words[h.Value]; !known {
			words[h.Value] = settingOf(s, h.Value)
		}
		word, lasted := words[h.Value], stretch{h.Since, cmp.Or(h.Until, c.at)}
		if word == "" {
			continue
		}
		t.recorded = t.recorded || wanted == "" || word.comparable(wanted)
		if run == nil || word != held && !(wanted != "" && word.is(wanted) && held.is(wanted)) {
			run = &row{stretch: lasted, date: measure.DateOf(h.Since), kind: string(word), ref: h.Evidence, state: word.value()}
			run.said = func() string { return s.Name + ": " + string(word) }
			if wanted == "" || word.is(wanted) {
				t.rows = append(t.rows, run)
			}
		}
		held, run.end = word, lasted.end
		run.shares = c.sharesOf(run.shares, lasted, c.owner())
	}
	t.rows = slices.DeleteFunc(t.rows, func(r *row) bool { return !c.keepRun(r) })
	return t, nil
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
