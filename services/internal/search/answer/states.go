package answer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// DeviceTypes are the types of the events that report the states of sensors, cars and a household's own devices.
var DeviceTypes = []string{event.TypeSensorState, event.TypeVehicleSignal, event.TypeLocationFix, custom.AnyType}

// stateTable has a row for each time that a state held one value or, if it is a number, for each reading.
func (c *computation) stateTable() (*table, error) {
	series, state, err := c.findSeries()
	if err != nil {
		return nil, err
	}
	q := c.query
	if c.isPresent() {
		return c.presentTable(series, state)
	}
	if state.Entity == event.CarLocation {
		return nil, mistake("op", "a car's location takes only last, now or at one instant; for where it went, ask about scenes of kind drive")
	}

	quantity, err := c.isQuantity(state)
	if err != nil {
		return nil, err
	}
	if quantity && q.State == "" && q.Measure != "duration" {
		if q.Op == "sum" && !c.addsUp(state.Entity) {
			return nil, mistake("op", "readings of %s do not add up: use mean, least, most, first, last, count or list", quoted(state.Name))
		}
		c.measure = "value"
		return c.readingTable(filterOf(state), nounOfState(state))
	}
	return c.runTable(state)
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
	all, err := c.seriesAbout(name)
	if err != nil {
		return reading.Series{}, nil, err
	}

	states := make([]event.State, len(all))
	for i, series := range all {
		states[i] = c.StateOf(series)
	}
	found := StatesCalled(slices.DeleteFunc(slices.Clone(states), c.isAnothers), name)
	if len(found) == 1 {
		return all[slices.IndexFunc(states, func(s event.State) bool { return s.Evidence == found[0].Evidence && s.Entity == found[0].Entity })], &found[0], nil
	}
	return reading.Series{}, nil, noOneState(name, found, states)
}

// noOneState lists the states that a name may mean or, if there are none, all of them.
func noOneState(name string, found, all []event.State) error {
	const most = 30
	var listed []string
	for _, s := range found[:min(len(found), most)] {
		listed = append(listed, strconv.Quote(s.Entity)+" of "+strconv.Quote(s.Source))
	}
	if len(found) > 0 {
		return mistake("name", "%s may be any of %s; give its entity, and its source if need be", quoted(name), strings.Join(listed, ", "))
	}
	for _, s := range all {
		listed = addNew(listed, s.Name)
	}
	return mistake("name", "%s is not a sensor or a car's signal; there are %s. Health metrics are under of: metrics", quoted(name), choices(nearestFirst(name, listed)))
}

// seriesAbout lists the series of an entity or, if the name is none, all of them.
func (c *computation) seriesAbout(name string) ([]reading.Series, error) {
	if known := c.Series; known != nil && known.Entity == name && known.Latest.Source == c.query.Source {
		return []reading.Series{*known}, nil
	}
	filter := reading.Filter{Types: DeviceTypes, Entities: []string{name}, Source: c.query.Source, From: math.MinInt64, To: c.at.UnixNano()}
	all, err := c.Archive.Series(filter)
	if err != nil || len(all) > 0 {
		return all, err
	}
	filter.Entities = nil
	return c.Archive.Series(filter)
}

// StatesCalled finds the states that have an entity, or else a name, or else all of some words.
func StatesCalled(states []event.State, name string) []event.State {
	for _, matches := range []func(event.State) bool{
		func(s event.State) bool {
			return s.Entity == name || custom.Stem(s.Entity) == name && event.IsCustom(s.Type)
		},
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

// IsQuantity reports whether a state's values are numbers, though its latest may say that it is unavailable.
func IsQuantity(s *event.State) bool {
	_, numeric := NumberOf(s)
	return numeric || s.Unit != "" || signalUnits[s.Entity] != ""
}

// isQuantity also knows a sensor that gave no unit when it became unavailable, by its numbers in the window.
func (c *computation) isQuantity(s *event.State) (bool, error) {
	if _, field := c.types.FieldOf(s.Entity); field != nil {
		return field.As == event.AsValue, nil
	}
	if IsQuantity(s) || reading.WordOf(s, s.Value) != "" {
		return IsQuantity(s), nil
	}
	f := filterOf(s)
	f.From, f.To = c.window.reach(c.at)
	f.Pick = reading.Latest
	numbers, err := c.Archive.Readings(f)
	return len(numbers) > 0, err
}

// presentTable has the one value that was in force at the query's instant.
func (c *computation) presentTable(series reading.Series, s *event.State) (*table, error) {
	at := c.at
	if c.window.moment {
		at = c.instantOf(c.owner())
	}
	t := newTable(nounOfState(s))
	c.measure = "value"
	s, err := c.stateThen(series, s, at)
	if err != nil || s == nil {
		return t, err
	}

	r := &row{stretch: stretch{s.Since, s.Seen}, date: measure.DateOf(s.Seen), kind: s.Entity, ref: s.Evidence}
	word, wanted := reading.WordOf(s, s.Value), reading.Word(c.query.State)
	number, numeric := NumberOf(s)
	place, located := s.Value.(event.Place)
	switch {
	case located:
		r.place, r.state, word = &place, nameOf(&place), reading.Word(sayAt(&place))
	case numeric && wanted != "" && reading.IsPowerMeter(s):
		word = reading.PowerWord(number, s.Unit)
		r.state, numeric = word.Value(), false
		t.caveats = append(t.caveats, "that goes by the power that it last drew, "+sayAmount(number, cmp.Or(s.Unit, "W"), ""))
	case numeric:
		convert := conversionOf(s.Entity, s.Unit)
		t.unit = convert.unit
		r.measure(convert.apply(number, 1))
	case word == "":
		t.caveats = append(t.caveats, "it has been unavailable since "+sayMoment(s.Since))
		return t, nil
	default:
		r.state = word.Value()
	}
	if wanted != "" && (located || numeric || !word.Comparable(wanted)) {
		return nil, mistake("state", "%s cannot be told from %s, whose value is %s", quoted(string(wanted)), quoted(s.Name), quoted(fmt.Sprint(s.Value)))
	}
	if !r.measured {
		r.said = func() string { return s.Name + ": " + string(word) }
	}
	if !r.measured && !located {
		_, err = c.reportingUntil(s, t)
	}
	t.recorded, t.seen[measure.DateOf(c.Local(at, c.owner()))] = true, true
	t.present = &presentState{r, word, reading.IsPowerMeter(s)}
	if wanted == "" || word.Is(wanted) {
		t.rows = append(t.rows, r)
	}
	return t, err
}

// stateThen is stateAt for a series that was read up to the moment of asking. It is nil for a later instant.
func (c *computation) stateThen(series reading.Series, s *event.State, at time.Time) (*event.State, error) {
	switch {
	case at.After(c.at):
		return nil, nil
	case at.Before(s.Seen):
		return c.stateAt(c.Archive, s, at.UnixNano())
	}
	f := filterOf(s)
	f.To = at.UnixNano()
	return c.stateSince(c.Archive, f, series)
}

// presentState is the value at an instant, even if it is not the one that was asked about.
type presentState struct {
	*row
	word reading.Word
	// byPower says that the word was told from a power meter's reading.
	byPower bool
}
