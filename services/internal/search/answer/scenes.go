package answer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/measure"
)

// sceneKinds are the kinds that a query may name though memory has none of them.
var sceneKinds = slices.Concat(
	[]string{"visit", "arrival", "departure", "trip", "drive", "transit", "bus", "train", "flight", "appointment", "charging", "activity", "conversation", "moment"},
	event.SessionKinds,
)

// visitKinds gives the way of reading visits that each kind means.
var visitKinds = map[string]string{
	"visit": "visit", "stay": "visit", "arrival": "arrival", "arriving": "arrival", "departure": "departure", "leaving": "departure",
}

var measureUnits = map[string]string{
	"duration": "s", "distance": "m", "energy": "kcal", "heart_rate": "bpm", "max_heart_rate": "bpm",
	"speed": "m/s", "max_speed": "m/s", "start_time": "s", "end_time": "s",
}

func (c *computation) sceneTable() (t *table, err error) {
	kind := c.query.Kind
	switch {
	case c.query.Name != "" && kind != "" && kind != "appointment":
		return nil, mistake("name", "of scenes is an appointment's title; anything else is chosen by kind")
	case c.query.Name != "":
		kind = "appointment"
	case kind == "" && c.place != nil && c.origin == nil:
		kind = "visit"
	}
	switch known := addNew(slices.Clone(sceneKinds), c.Vocabulary().Kinds...); {
	case visitKinds[kind] != "":
		t, err = c.visitTable(visitKinds[kind])
	case kind == "sleep":
		t, err = c.nightTable()
	case kind != "" && !slices.Contains(known, kind):
		err = mistake("kind", "%s is not one of %s", quoted(kind), choices(nearestFirst(kind, known)))
	case c.asksJourneys(kind):
		t = c.journeyTable(kind)
	case kind == "charging":
		t = c.plainSceneTable(kind)
		err = c.addUnseenCharges(t)
	default:
		t = c.plainSceneTable(kind)
	}
	if err != nil {
		return nil, err
	}
	t.unit, t.noun.measure = measureUnits[c.measure], strings.ReplaceAll(c.measure, "_", " ")
	if isTimeOfDay(c.measure) {
		for _, r := range t.rows {
			r.measure(timeOfDay(r, c.measure))
		}
	}
	return t, nil
}

func isTimeOfDay(measure string) bool { return measure == "start_time" || measure == "end_time" }

// timeOfDay is in seconds after midnight. The small hours count on past 24:00, since coming home at 01:00 is late
// and not early, and so does a bedtime before noon.
func timeOfDay(r *row, which string) float64 {
	t, dayBegins := r.start, 4*time.Hour
	switch {
	case which == "end_time" && r.kind == "sleep":
		t, dayBegins = r.end, 0
	case which == "end_time":
		t = r.end
	case r.kind == "sleep":
		dayBegins = 12 * time.Hour
	}
	seconds := float64(measure.Wall(t) - measure.DateOf(t).Wall())
	if seconds < dayBegins.Seconds() {
		seconds += daySeconds
	}
	return seconds
}

// isOfKind reports whether a scene is what a query's kind means.
func isOfKind(s *scene, kind string) bool {
	switch {
	case kind == "":
		return true
	case kind == "trip":
		return s.IsTrip()
	case kind == "nap":
		return s.Kind == "sleep" && measure.IsNap(&s.Scene.Scene)
	case kind == "workout":
		// A watch's record of a walk or ride that ends somewhere else is a trip, and holds that record by itself.
		worn := slices.ContainsFunc(s.Refs, func(ref event.Ref) bool { return strings.HasPrefix(ref.Source, "wearable/") })
		return s.Kind == kind || (s.Kind == "walk" || s.Kind == "ride") && (worn || s.Activity == "run" || s.Figures.EnergyKcal > 0)
	case slices.Contains(measure.Modes, kind):
		return measure.ModeOf(&s.Scene.Scene) == kind
	}
	return s.Kind == kind || s.Activity == kind
}

func (c *computation) plainSceneTable(kind string) *table {
	t := newTable(nounOfKind(kind))
	var first, last *scene
	sources, nobodys := set{}, 0
	for _, s := range c.scenes() {
		if !isOfKind(s, kind) || s.End.After(c.at) || !c.fromSource(s.Sources...) || !c.titled(s) {
			continue
		}
		people := c.whose(s.People)
		if !c.concerns(people) {
			if len(people) == 0 && c.window.holds(s.Start) {
				nobodys++
			}
			continue
		}
		if c.query.Sure && s.ModeGuessed() {
			if c.sceneRow(s, people) != nil {
				t.guessed++
			}
			continue
		}
		first, last = cmp.Or(first, s), s
		sources.add(s.Sources...)
		if r := c.sceneRow(s, people); r != nil {
			t.rows = append(t.rows, r)
		}
	}
	t.recorded = first != nil
	c.seeScenesOf(t, sources)
	// A device that records only workouts is silent between them, which is no gap.
	if first != nil && !first.IsTrip() {
		t.seeSilences(first.first, last.first)
	}
	if nobodys > 0 {
		t.caveats = append(t.caveats, fmt.Sprintf("that leaves out %s that cannot be put down to anyone", t.noun.counted(nobodys)))
	}
	return t
}

// titled reports whether an appointment's title has the words of the query's name.
func (c *computation) titled(s *scene) bool {
	return c.query.Name == "" || hasTerms(c.titleOf(s), c.query.Name)
}

// titleOf is that of the calendar entry that an appointment kept, or "".
func (m *Memory) titleOf(s *scene) string {
	if s.Kind != "appointment" {
		return ""
	}
	for _, link := range s.Links {
		if title := m.titles[link.Event]; title != "" && link.Relation == event.Causal && !m.retracted[link.Event] {
			return title
		}
	}
	return ""
}

// sceneRow is nil if the scene does not pass the filters.
func (c *computation) sceneRow(s *scene, people []string) *row {
	underWay := c.window.moment && c.sharesOf(nil, stretchOf(s), c.owner()) != nil
	if !underWay && !c.window.holds(s.Start) {
		return nil
	}
	r := &row{
		stretch: stretchOf(s), date: measure.DateOf(s.Start), kind: cmp.Or(s.Activity, s.Kind),
		people: people, with: c.others(people), place: &s.place, origin: &s.origin, scenes: []*scene{s}, travelled: s.IsTrip(),
	}
	c.locate(r)
	if !c.accompanied(r) || !c.covers(c.place, r.place, people, s.End) || !c.covers(c.origin, r.origin, people, s.Start) {
		return nil
	}
	if value := c.measureOf(s); value > 0 {
		r.measure(value)
	}
	return r
}

// measureOf is zero for what was not measured.
func (c *computation) measureOf(s *scene) float64 {
	switch f := &s.Figures; c.measure {
	case "distance":
		return f.DistanceM
	case "steps":
		return f.Steps
	case "energy":
		return f.EnergyKcal
	case "heart_rate":
		return f.MeanHeartRate
	case "max_heart_rate":
		return f.MaxHeartRate
	case "speed":
		if f.DurationS > 0 && !s.Inferred {
			return f.DistanceM / f.DurationS
		}
	case "max_speed":
		return f.MaxSpeedMPS
	case "duration":
		// The silence that holds an inferred trip is not time spent travelling.
		if s.Kind == "sleep" || s.Inferred {
			return f.AsleepS
		}
		return f.DurationS
	}
	return 0
}

// seeScenesOf marks the dates on which any of some devices made a scene of those who are asked about.
func (c *computation) seeScenesOf(t *table, sources set) {
	// Most scenes lie within the dates of the last one that counted.
	first, last := measure.Date(never), measure.Date(-never)
	for _, s := range c.scenes() {
		if s.first >= first && s.last <= last {
			continue
		}
		recording := slices.ContainsFunc(s.Sources, func(source string) bool { return sources[source] })
		if recording && !s.Inferred && c.concerns(c.whose(s.People)) {
			first, last = s.first, s.last
			t.see(first, last)
		}
	}
}
