package memory

import (
	"maps"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// standing is the evidence that reaches any distance in time, so that no window can hold it.
// It is replaced, never modified, because a step may have to be abandoned.
type standing struct {
	governing, entries []*model.Evidence // Sorted.
	setting            *model.Setting
	calendar           *calendar.Calendar
}

func newStanding() *standing {
	s := model.DefaultSetting()
	return &standing{setting: s, calendar: calendar.New(nil, s)}
}

// with returns the standing after an edit. Its setting is the same pointer unless it changed.
func (s *standing) with(add, remove []*model.Evidence) *standing {
	governing, regoverned := edited(s.governing, add, remove, governs)
	entries, rescheduled := edited(s.entries, add, remove, isCalendarEntry)
	if !regoverned && !rescheduled {
		return s
	}
	next := &standing{governing, entries, s.setting, s.calendar}
	if regoverned {
		if setting := SettingOf(governing); !sameSetting(setting, s.setting) {
			next.setting = setting
		}
	}
	if rescheduled || next.setting != s.setting {
		next.calendar = calendar.New(entries, next.setting)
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
	*standing
	claims    map[event.Ref][]graph.Claim
	sightings map[string]graph.Sighting
	graph     map[Key]Item
	gazetteer *graph.Gazetteer
}

func newLiveView() *liveView {
	return &liveView{
		standing: newStanding(), claims: map[event.Ref][]graph.Claim{},
		sightings: map[string]graph.Sighting{}, gazetteer: graph.NewGazetteer(nil),
	}
}

// claim notes what an edit does to the graph's claims, and reports whether they changed.
func (v *liveView) claim(add, remove []*model.Evidence) (changed bool) {
	for _, e := range remove {
		changed = changed || v.claims[e.Ref] != nil
		delete(v.claims, e.Ref)
	}
	for _, e := range add {
		if claims := graph.Extract(e); len(claims) > 0 {
			v.claims[e.Ref], changed = claims, true
		}
	}
	return changed
}

// sight notes a scene's new form, nil if it is gone, and reports whether the graph could tell.
func (v *liveView) sight(id string, scene *model.Scene) bool {
	old, had := v.sightings[id]
	if scene != nil {
		if sighting, ok := graph.SightingOf(scene); ok {
			v.sightings[id] = sighting
			return !had || sighting != old
		}
	}
	delete(v.sightings, id)
	return had
}

// merge makes the graph again, and returns what changed.
func (v *liveView) merge() []Change {
	claims := make([]graph.Claim, 0, len(v.claims))
	for _, some := range v.claims {
		claims = append(claims, some...)
	}
	entities, facts := graph.Merge(claims, slices.Collect(maps.Values(v.sightings)), v.setting)
	items := appendItems(appendItems(nil, entities), facts)
	changes := Diff(slices.Collect(maps.Values(v.graph)), items)
	if v.graph == nil {
		v.graph = map[Key]Item{}
	}
	for _, c := range changes {
		if v.graph[c.Key] = c.After; c.After == nil {
			delete(v.graph, c.Key)
		}
	}
	v.gazetteer = graph.NewGazetteer(entities)
	return changes
}
