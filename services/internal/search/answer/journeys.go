package answer

import (
	"cmp"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// longestErrand is the longest stop that is on the way to somewhere else, such as a change of trains or a drop-off.
const longestErrand = 20 * time.Minute

var tripKinds = []string{"trip", "walk", "ride", "drive", "transit", "bus", "train", "flight"}

// asksJourneys reports whether a query is about the way to or from a place, which is seldom one leg.
func (c *computation) asksJourneys(kind string) bool {
	named := func(s *site) bool { return s != nil && !s.area }
	return (slices.Contains(tripKinds, kind) || kind == "" && c.origin != nil) && (named(c.place) || named(c.origin))
}

// journeyTable has a row for each way from one visit to the next, whose kind is that of its longest leg.
func (c *computation) journeyTable(kind string) *table {
	t, sources, counted := newTable(nounOfKind(cmp.Or(kind, "trip"))), set{}, map[*scene]bool{}
	for _, person := range c.everyoneAsked() {
		legs := model.Filter(c.scenes(), func(s *scene) bool {
			return measure.ModeOf(&s.Scene.Scene) != "" && c.isOf(s, person) && !s.End.After(c.at) && c.fromSource(s.Sources...)
		})
		for _, leg := range legs {
			t.recorded = t.recorded || isOfKind(leg, cmp.Or(kind, "trip"))
			sources.add(leg.Sources...)
		}
		for len(legs) > 0 {
			n := c.legsOfJourney(legs, person)
			r := c.journeyRow(legs[:n], person, kind)
			// People who went together made one journey.
			if r != nil && !counted[r.scenes[0]] {
				counted[r.scenes[0]] = true
				if c.query.Sure && r.scenes[0].ModeGuessed() {
					t.guessed++
				} else {
					t.rows = append(t.rows, r)
				}
			}
			legs = legs[n:]
		}
	}
	c.seeScenesOf(t, sources)
	return t
}

// legsOfJourney counts the first legs that make one journey. It ends at a long stop, or at either place that is asked about.
func (c *computation) legsOfJourney(legs []*scene, person string) int {
	people := addNew(nil, person)
	for i, leg := range legs[:len(legs)-1] {
		there := func(s *site) bool {
			return s != nil && c.covers(s, c.endOf(leg, person), people, leg.End.Add(time.Minute))
		}
		if legs[i+1].Start.Sub(leg.End) > longestErrand || there(c.place) || there(c.origin) {
			return i + 1
		}
	}
	return len(legs)
}

// endOf and startOf prefer the place of the visit at that end of a leg, since a stay is more exact.
func (c *computation) endOf(leg *scene, person string) *event.Place {
	if v := near(c.visitsOf(person, nil), leg.End, 0); v != nil {
		return v.place
	}
	return &leg.place
}

func (c *computation) startOf(leg *scene, person string) *event.Place {
	if v := near(c.visitsOf(person, nil), leg.Start, 0); v != nil {
		return v.place
	}
	return &leg.origin
}

// journeyRow is nil if the journey does not pass the filters. Its longest leg is its first scene.
func (c *computation) journeyRow(legs []*scene, person, kind string) *row {
	first, last := legs[0], legs[len(legs)-1]
	legs = slices.Clone(legs)
	slices.SortStableFunc(legs, func(a, b *scene) int { return cmp.Compare(b.Figures.DistanceM, a.Figures.DistanceM) })
	main := legs[0]
	if !c.window.holds(first.Start) || kind != "trip" && !isOfKind(main, kind) {
		return nil
	}
	people := c.whose(main.People)
	r := &row{
		stretch: stretch{first.Start, last.End}, date: measure.DateOf(first.Start), kind: cmp.Or(main.Activity, main.Kind),
		people: people, origin: c.startOf(first, person), place: c.endOf(last, person), scenes: legs, travelled: true,
	}
	for _, leg := range legs {
		r.with = addNew(r.with, c.others(leg.People)...)
	}
	own := addNew(nil, person)
	if !c.accompanied(r) || !c.covers(c.origin, r.origin, own, r.start) || !c.covers(c.place, r.place, own, r.end.Add(time.Minute)) {
		return nil
	}
	c.measureJourney(r)
	if len(legs) > 1 {
		r.said = func() string {
			return "From " + towns.Label(*r.origin) + " to " + towns.Label(*r.place) + " in " + model.SayCount(len(legs), "leg")
		}
	}
	return r
}

func (c *computation) measureJourney(r *row) {
	value := 0.0
	for _, leg := range r.scenes {
		switch c.measure {
		case "distance", "steps", "energy":
			value += c.measureOf(leg)
		case "speed":
			value += leg.Figures.DistanceM / max(1, r.length().Seconds())
		case "heart_rate":
			value = cmp.Or(value, c.measureOf(leg))
		default:
			value = max(value, c.measureOf(leg))
		}
	}
	if c.measure == "duration" {
		value = r.length().Seconds()
	}
	// The silence that holds an inferred leg is not time spent travelling.
	timed := c.measure == "duration" || c.measure == "speed"
	if timed && slices.ContainsFunc(r.scenes, func(s *scene) bool { return s.Inferred }) {
		return
	}
	if value > 0 {
		r.measure(value)
	}
}
