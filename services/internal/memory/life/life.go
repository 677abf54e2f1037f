// Package life is what use and time do to memory: corrections, decay, dreams, working memory,
// pinned documents and skills.
//
// All of it is a function of one viewer's evidence and derived items. Nothing here is stored, so
// there is nothing to repair when evidence comes late, is undone or is forgotten.
package life

import (
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/rank"
)

// Types are the event types that tend memory.
var Types = []string{
	event.TypeFeedback, event.TypeMemoryUsed, event.TypeDream, event.TypeSectionWritten,
	event.TypeSkillWritten, event.TypeSkillReleased, event.TypeTrajectory,
}

type editedItem struct{ source, item string }

// Memory is one viewer's memory, searchable and tended. Its methods may run concurrently, except Apply.
type Memory struct {
	*rank.Index
	Setting *model.Setting

	// evidence is the events of Types and rank.Types that feed the view.
	evidence map[event.Ref]*model.Evidence
	winners  map[editedItem]*model.Evidence
	// tending lists events by type, and talks lists turns by conversation, in time order.
	tending, talks map[string][]*model.Evidence
	noticed        map[event.Ref]Correction
	items          map[memory.Key]memory.Item
	// activity counts the scenes and events in each grain of time, by its start in Unix nanoseconds,
	// and newest is the latest of those. They say which days were active, and pace scheduled dreams.
	activity map[int64]int
	newest   int64

	// These are worked out on first use.
	corrections func() []Correction
	skills      func() []*Skill
	archive     func() *archive
}

// New tends a view.
func New(v *memory.View) *Memory {
	m := &Memory{
		Index: rank.New(&memory.View{Setting: v.Setting}), Setting: v.Setting,
		evidence: map[event.Ref]*model.Evidence{}, winners: map[editedItem]*model.Evidence{},
		tending: map[string][]*model.Evidence{}, talks: map[string][]*model.Evidence{},
		noticed: map[event.Ref]Correction{}, items: map[memory.Key]memory.Item{}, activity: map[int64]int{},
	}
	m.Apply(rank.Changes{Evidence: v.Evidence, Items: v.Items()})
	return m
}

// Apply brings the memory up to date. The result does not depend on how changes were batched.
func (m *Memory) Apply(c rank.Changes) {
	m.Index.Apply(c)
	before := m.horizon()
	changed, earliest := m.addEvidence(c.Evidence)
	disturbed := m.addItems(c, before.UnixNano()) || earliest <= before.Add(grain).UnixNano()
	if m.activity[m.newest] == 0 {
		m.newest = 0
		for at := range m.activity {
			m.newest = max(m.newest, at)
		}
	}

	m.corrections = sync.OnceValue(m.findCorrections)
	if m.skills == nil || changed[event.TypeSkillWritten] || changed[event.TypeSkillReleased] || changed[event.TypeTrajectory] {
		m.skills = sync.OnceValue(m.findSkills)
	}
	// Live evidence comes after the last dream, and must not cost a pass over all memory.
	horizon := m.horizon()
	if m.archive == nil || disturbed || !horizon.Equal(before) || changed[event.TypeFeedback] || changed[event.TypeMemoryUsed] {
		m.archive = sync.OnceValue(func() *archive { return m.consolidate(horizon) })
	}
}

// addEvidence returns the types that changed, and the earliest time of a change.
func (m *Memory) addEvidence(evidence []*model.Evidence) (types map[string]bool, earliest int64) {
	types, talks, earliest := map[string]bool{}, map[string]bool{}, int64(math.MaxInt64)
	count := func(e *model.Evidence, n int) {
		// A calendar's entries are written by its server, whether or not anyone is about.
		if !slices.Contains(Types, e.Type) && e.Type != event.TypeCalendarEntry {
			m.count(e.Time, n)
			earliest = min(earliest, e.At)
		}
	}
	for _, e := range evidence {
		if item := (editedItem{e.Source, e.Item}); e.Item != "" {
			old := m.winners[item]
			if old != nil && !e.Supersedes(old) {
				continue
			}
			if m.winners[item] = e; old != nil && m.evidence[old.Ref] != nil {
				delete(m.evidence, old.Ref)
				delete(m.noticed, old.Ref)
				count(old, -1)
				types[old.Type], talks[conversationOf(old)] = true, true
			}
		}
		tends := slices.Contains(Types, e.Type)
		if e.Deleted || e.Data == nil || m.evidence[e.Ref] != nil || !tends && !slices.Contains(rank.Types, e.Type) {
			continue
		}

		m.evidence[e.Ref] = e
		count(e, 1)
		if name := conversationOf(e); name != "" {
			m.talks[name], talks[name] = append(m.talks[name], e), true
			if c, ok := notice(e); ok {
				m.noticed[e.Ref] = c
			}
		} else if tends {
			m.tending[e.Type], types[e.Type] = append(m.tending[e.Type], e), true
		}
	}
	m.tidy(m.tending, types)
	m.tidy(m.talks, talks)
	return types, earliest
}

func (m *Memory) tidy(lists map[string][]*model.Evidence, changed map[string]bool) {
	for name := range changed {
		list := slices.DeleteFunc(lists[name], func(e *model.Evidence) bool { return m.evidence[e.Ref] == nil })
		slices.SortFunc(list, model.Compare)
		if lists[name] = list; len(list) == 0 {
			delete(lists, name)
		}
	}
}

func conversationOf(e *model.Evidence) string {
	if turn, ok := e.Data.(*event.DialogueTurn); ok {
		return turn.Conversation
	}
	return ""
}

// addItems reports whether something changed that a dream at the horizon could have seen.
func (m *Memory) addItems(c rank.Changes, horizon int64) (disturbed bool) {
	note := func(item memory.Item, n int) {
		disturbed = disturbed || dreamt(item, horizon)
		// An appointment may lie in the future.
		if scene, ok := item.(*model.Scene); ok && scene.Kind != "appointment" {
			m.count(scene.Start, n)
		}
	}
	remove := func(key memory.Key) {
		if old := m.items[key]; old != nil {
			note(old, -1)
			delete(m.items, key)
		}
	}
	for _, key := range c.Removed {
		remove(key)
	}
	for _, item := range c.Items {
		key := memory.HeadOf(item).Key
		remove(key)
		note(item, 1)
		m.items[key] = item
	}
	return disturbed
}

// grain is how coarsely activity is counted. Every zone's days begin on one.
const grain = 15 * time.Minute

func (m *Memory) count(t time.Time, n int) {
	at := t.Truncate(grain).UnixNano()
	if m.activity[at] += n; m.activity[at] == 0 {
		delete(m.activity, at)
	}
	m.newest = max(m.newest, at)
}

// Event returns one of the view's searchable or tending events, or nil.
func (m *Memory) Event(ref event.Ref) *model.Evidence { return m.evidence[ref] }

// Item returns a derived item, or nil.
func (m *Memory) Item(key memory.Key) memory.Item { return m.items[key] }

// Events lists the searchable and tending events, in time order.
func (m *Memory) Events() []*model.Evidence {
	return slices.SortedFunc(maps.Values(m.evidence), model.Compare)
}

// Items lists the derived items, in time order.
func (m *Memory) Items() []memory.Item {
	heads := make([]memory.Head, 0, len(m.items))
	for _, item := range m.items {
		heads = append(heads, memory.HeadOf(item))
	}
	slices.SortFunc(heads, compareHeads)
	items := make([]memory.Item, len(heads))
	for i, h := range heads {
		items[i] = m.items[h.Key]
	}
	return items
}
