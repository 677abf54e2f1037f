// Package answer computes typed queries from one viewer's memory.
//
// Every query takes the same steps. check refuses what cannot be meant. The query's subject gives rows: scenes,
// visits, nights, days' totals, readings, runs of a state, calls, messages or photos. The window keeps those of
// the time that was asked about. aggregate computes the value, cover says what it rests on, and say puts it in words.
package answer

import (
	"maps"
	"slices"
	"sync"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// Memory is one viewer's memory, arranged for queries. It never changes, and is safe for concurrent use.
type Memory struct {
	contents
	clocks *weekClocks

	// These are worked out on first use, since most questions are not for computing.
	scenes     func() []*scene
	events     func() []*model.Evidence
	names      func() *names
	people     func() *directory
	vocabulary func() *Vocabulary
}

// contents is what one version of a Memory hands on to the next.
type contents struct {
	setting   *settings.Household
	types     custom.Types
	gazetteer *graph.Gazetteer
	weeks     map[int64]*week
	entities  map[string]*event.Entity
	// edges lists the facts that name another entity, by their own entity.
	edges map[string][]*event.Fact
	// titles has those of calendar entries.
	titles    map[event.Ref]string
	retracted map[event.Ref]bool
	// mentions counts the scenes, days, facts and registered texts that each person is in.
	mentions map[string]int
}

// New makes an empty one, for Edit to fill.
func New(setting *settings.Household, types custom.Types) *Memory {
	empty := contents{
		setting: setting, types: types, weeks: map[int64]*week{}, entities: map[string]*event.Entity{}, edges: map[string][]*event.Fact{},
		titles: map[event.Ref]string{}, mentions: map[string]int{},
	}
	return newMemory(empty, &weekClocks{weeks: map[int64]*memory.Clocks{}})
}

func newMemory(c contents, clocks *weekClocks) *Memory {
	m := &Memory{contents: c, clocks: clocks}
	m.scenes = sync.OnceValue(func() []*scene { return joined(c.weeks, func(a *arrangement) []*scene { return a.scenes }) })
	m.events = sync.OnceValue(func() []*model.Evidence {
		return joined(c.weeks, func(a *arrangement) []*model.Evidence { return a.events })
	})
	m.names = sync.OnceValue(m.findNames)
	m.people = sync.OnceValue(func() *directory { return newDirectory(m.members(), c.entities) })
	m.vocabulary = sync.OnceValue(m.findVocabulary)
	return m
}

// Types is the household's registered types.
func (m *Memory) Types() custom.Types { return m.types }

// joined is a part of every week, in time order.
func joined[T any](weeks map[int64]*week, part func(*arrangement) []T) []T {
	var parts [][]T
	for _, n := range slices.Sorted(maps.Keys(weeks)) {
		parts = append(parts, part(weeks[n].arranged()))
	}
	return slices.Concat(parts...)
}

// members lists the handles of the household's people.
func (m *Memory) members() []string {
	members := maps.Clone(m.names().handles)
	for person, n := range m.mentions {
		if n > 0 {
			members.add(person)
		}
	}
	return members.sorted()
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
