// Package answer computes typed queries from one viewer's memory.
//
// Every query takes the same steps. check refuses what cannot be meant. The query's subject gives rows: scenes,
// visits, nights, days' totals, readings, runs of a state, calls, messages or photos. The window keeps those of
// the time that was asked about. aggregate computes the value, cover says what it rests on, and say puts it in words.
package answer

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// Types are the types of the events that a Memory takes.
var Types = []string{event.TypeCallLogged, event.TypeMessageText, event.TypePhotoTaken, event.TypeCalendarEntry}

// Memory is one viewer's memory, arranged for queries. It never changes, and is safe for concurrent use.
type Memory struct {
	setting   *settings.Household
	gazetteer *graph.Gazetteer
	entities  map[string]*event.Entity
	// edges lists the facts that name another entity, by their own entity.
	edges map[string][]*event.Fact
	// titles has those of calendar entries.
	titles map[event.Ref]string

	// These are worked out on first use, since most questions are not for computing.
	scenes     func() []*scene
	events     func() []*model.Evidence
	clocks     func() *memory.Clocks
	people     func() *directory
	vocabulary func() *Vocabulary
}

// scene is a scene with its ends named.
type scene struct {
	*model.Scene
	place, origin event.Place
}

// New takes a view's outputs and its events of Types, in any order. It keeps the lists, and sorts the events.
func New(setting *settings.Household, gazetteer *graph.Gazetteer, outputs []memory.Output, events []*model.Evidence) *Memory {
	m := &Memory{setting: setting, gazetteer: gazetteer, entities: map[string]*event.Entity{}, edges: map[string][]*event.Fact{}, titles: map[event.Ref]string{}}
	var scenes []*model.Scene
	var members []string
	for _, output := range outputs {
		switch v := output.(type) {
		case *model.Scene:
			scenes = append(scenes, v)
			members = addNew(members, v.People...)
		case *event.Day:
			members = addNew(members, v.People...)
		case *event.Entity:
			m.entities[v.ID] = v
		case *event.Fact:
			members = addNew(members, v.People...)
			if v.Object != "" {
				m.edges[v.Entity] = append(m.edges[v.Entity], v)
			}
		}
	}
	for _, e := range events {
		members = addNew(members, e.Person)
		if entry, ok := e.Data.(*event.CalendarEntry); ok {
			m.titles[e.Ref] = entry.Title
		}
	}
	slices.Sort(members)

	m.scenes = sync.OnceValue(func() []*scene { return m.name(scenes) })
	m.events = sync.OnceValue(func() []*model.Evidence {
		slices.SortFunc(events, model.Compare)
		return events
	})
	m.clocks = sync.OnceValue(func() *memory.Clocks { return memory.NewClocks(setting, scenes...) })
	m.people = sync.OnceValue(func() *directory { return newDirectory(members, m.entities) })
	m.vocabulary = sync.OnceValue(m.findVocabulary)
	return m
}

// addNew appends the names that are neither empty nor there already.
func addNew(list []string, names ...string) []string {
	for _, name := range names {
		if name != "" && !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}

// name returns the scenes in time order.
func (m *Memory) name(stored []*model.Scene) []*scene {
	named, scenes := make([]scene, len(stored)), make([]*scene, len(stored))
	for i, s := range stored {
		named[i] = scene{s, s.Place, s.Origin}
		named[i].place.Name, named[i].origin.Name = memory.NamesIn(&s.Stretch, m.gazetteer)
		scenes[i] = &named[i]
	}
	slices.SortFunc(scenes, func(a, b *scene) int {
		if c := a.Start.Compare(b.Start); c != 0 {
			return c
		}
		return cmp.Or(a.End.Compare(b.End), cmp.Compare(a.ID, b.ID))
	})
	return scenes
}

// Local is an instant on a person's own clock or, if nothing gives that, on the clock that it came with.
func (m *Memory) Local(t time.Time, person string) time.Time {
	if local, known := m.clocks().Local(t.UTC(), person); known {
		return local
	}
	return model.AtOffset(t, model.Offset(t))
}

// published is an event's time on its own clock or, if that is UTC, on its person's.
func (m *Memory) published(t time.Time, person string) time.Time {
	if model.Offset(t) != 0 {
		return t
	}
	local, _ := m.clocks().Local(t, person)
	return local
}
