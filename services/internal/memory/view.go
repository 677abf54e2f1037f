package memory

import (
	"maps"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// standing is the evidence that reaches any distance in time, so that no window can hold it.
// It is replaced, never modified, because a step may have to be abandoned.
type standing struct {
	governing, entries []*model.Evidence // Sorted.
	setting            *settings.Household
	calendar           *calendar.Calendar
}

func newStanding() *standing {
	s := settings.Default()
	return &standing{setting: s, calendar: calendar.New(nil, s.Zone)}
}

// with returns the standing after an edit. Its setting is the same pointer unless it changed.
// A person's standing shares what it can with the household's, given as base, after the same edit.
func (s *standing) with(add, remove []*model.Evidence, base *standing) *standing {
	governing, regoverned := edited(s.governing, add, remove, governs)
	entries, rescheduled := edited(s.entries, add, remove, isCalendarEntry)
	if !regoverned && !rescheduled {
		return s
	}
	next := &standing{governing, entries, s.setting, s.calendar}
	if regoverned {
		if setting := SettingOf(governing); !sameSetting(setting, s.setting) {
			if next.setting = setting; base != nil && sameSetting(setting, base.setting) {
				next.setting = base.setting
			}
		}
	}
	if base != nil && next.setting == base.setting && slices.Equal(entries, base.entries) {
		next.calendar = base.calendar
	} else if rescheduled || next.setting != s.setting {
		next.calendar = calendar.New(entries, next.setting.Zone)
	}
	return next
}

func edited(list, add, remove []*model.Evidence, belongs func(*model.Evidence) bool) ([]*model.Evidence, bool) {
	add, remove = filter(add, belongs), filter(remove, belongs)
	if len(add)+len(remove) == 0 {
		return list, false
	}
	gone := make(map[event.Ref]bool, len(remove))
	for _, e := range remove {
		gone[e.Ref] = true
	}
	list = append(filter(list, func(e *model.Evidence) bool { return !gone[e.Ref] }), add...)
	slices.SortFunc(list, model.Compare)
	return list, true
}

// liveView is what one viewer's memory needs of the whole history.
type liveView struct {
	viewer string
	*standing
	claims []graph.Claim
	// ownClaims counts the claims of private evidence.
	ownClaims int
	sightings []graph.Sighting // Sorted.
	bookings  *graph.Bookings
	graph     map[Key]Output
	gazetteer *graph.Gazetteer
}

func newLiveView(viewer string, s *standing) *liveView {
	return &liveView{viewer: viewer, standing: s, graph: map[Key]Output{}, gazetteer: graph.NewGazetteer(nil)}
}

// claim notes what an edit does to the graph's claims, and reports whether they changed.
func (v *liveView) claim(add, remove []*model.Evidence) (changed bool) {
	count := func(e *model.Evidence, was int) {
		changed = changed || len(v.claims) != was
		if e.Private {
			v.ownClaims += len(v.claims) - was
		}
	}
	for _, e := range remove {
		was := len(v.claims)
		v.claims = graph.Without(v.claims, e.Ref)
		count(e, was)
	}
	for _, e := range add {
		was := len(v.claims)
		v.claims = append(v.claims, graph.Extract(e)...)
		count(e, was)
	}
	return changed
}

func sightingOf(output Output) (graph.Sighting, bool) {
	if scene, ok := output.(*model.Scene); ok {
		return graph.SightingOf(scene)
	}
	return graph.Sighting{}, false
}

// sight notes changes to scenes, and reports whether the graph could tell, or was stale already.
func (v *liveView) sight(changes []Change, stale bool) bool {
	var added []graph.Sighting
	for _, c := range changes {
		before, had := sightingOf(c.Before)
		after, has := sightingOf(c.After)
		if had == has && before == after {
			continue
		}
		i, found := slices.BinarySearchFunc(v.sightings, before, graph.CompareSightings)
		if had && found && has && !stale && graph.OnlyGrew(before, after, v.sightings[i+1:], v.bookings) {
			v.sightings[i] = after
			continue
		}
		if stale = true; had && found {
			v.sightings = slices.Delete(v.sightings, i, i+1)
		}
		if has {
			added = append(added, after)
		}
	}
	// Only now, because one scene may have taken another's first event.
	slices.SortFunc(added, graph.CompareSightings)
	for _, sighting := range added {
		i, _ := slices.BinarySearchFunc(v.sightings, sighting, graph.CompareSightings)
		v.sightings = slices.Insert(v.sightings, i, sighting)
	}
	return stale
}

// merge makes the graph again, and returns what changed. A person's view takes that of the
// household's, given as base, if it would be made of the same.
func (v *liveView) merge(base *liveView) []Change {
	var outputs []Output
	borrows := base != nil && v.ownClaims == 0 && v.setting == base.setting && slices.Equal(v.sightings, base.sightings)
	if borrows {
		outputs = slices.AppendSeq(make([]Output, 0, len(base.graph)), maps.Values(base.graph))
		v.bookings = base.bookings
	} else {
		entities, facts := graph.Merge(v.claims, v.sightings, v.setting)
		outputs = appendOutputs(appendOutputs(make([]Output, 0, len(entities)+len(facts)), entities), facts)
		v.bookings = graph.NewBookings(v.claims, v.setting)
	}

	changes := Diff(v.unlike(outputs))
	for _, c := range changes {
		if v.graph[c.Key] = c.After; c.After == nil {
			delete(v.graph, c.Key)
		}
	}
	if borrows {
		v.gazetteer = base.gazetteer
	} else if slices.ContainsFunc(changes, func(c Change) bool { return c.Class == Entity }) {
		var entities []*event.Entity
		for _, output := range outputs {
			if entity, ok := output.(*event.Entity); ok {
				entities = append(entities, entity)
			}
		}
		slices.SortFunc(entities, compareEntities)
		v.gazetteer = graph.NewGazetteer(entities)
	}
	return changes
}

// unlike returns the graph's items and the given ones, less most of those that they have in common.
func (v *liveView) unlike(outputs []Output) (before, after []Output) {
	kept := 0
	for _, output := range outputs {
		old := v.graph[keyOf(output)]
		if old != nil {
			kept++
		}
		if old == nil {
			after = append(after, output)
		} else if !same(old, output) {
			before, after = append(before, old), append(after, output)
		}
	}
	if kept < len(v.graph) {
		return slices.Collect(maps.Values(v.graph)), outputs
	}
	return before, after
}
