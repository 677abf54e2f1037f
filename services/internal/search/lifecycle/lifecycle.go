// Package lifecycle is what use and time do to memory: corrections, decay, dreams, working memory,
// pinned documents and skills.
//
// All of it is a function of one viewer's evidence and outputs. Nothing here is stored, so
// there is nothing to repair when evidence comes late, is undone or is forgotten.
package lifecycle

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/search/answer"
	"github.com/weftlog/weft/services/internal/search/rank"
)

// Types are the types of lifecycle events.
var Types = []string{
	event.TypeFeedback, event.TypeMemoryUsed, event.TypeDream, event.TypeSectionWritten,
	event.TypeSkillWritten, event.TypeSkillReleased, event.TypeTrajectory,
}

// Memory is one viewer's memory, with its index and its lifecycle. Its methods may run concurrently,
// except Apply.
type Memory struct {
	*rank.Index
	Setting *settings.Household
	types   custom.Types

	// evidence is the events of Types and rank.Types that feed the view, and those that have registered text.
	evidence  map[event.Ref]*model.Evidence
	revisions model.Revisions
	// byType lists lifecycle events, and talks lists turns by conversation. Both are in time order.
	byType, talks map[string][]*model.Evidence
	noticed       map[event.Ref]Correction
	outputs       map[memory.Key]memory.Output
	// activity says which days were active. newest is the start of its latest quarter of an hour, which
	// stands in for now when a scheduled dream falls due.
	activity   activity
	newest     int64
	computable *answer.Memory

	// These are worked out on first use.
	corrections  func() []Correction
	withdrawn    func() map[string]bool
	skills       func() []*Skill
	consolidated func() *consolidation
}

// New indexes a view, and applies its lifecycle events.
func New(v *memory.View) *Memory {
	types := custom.TypesOf(v.Evidence)
	m := &Memory{
		Index: rank.New(&memory.View{Setting: v.Setting}), Setting: v.Setting, types: types,
		evidence: map[event.Ref]*model.Evidence{}, revisions: model.Revisions{},
		byType: map[string][]*model.Evidence{}, talks: map[string][]*model.Evidence{},
		noticed: map[event.Ref]Correction{}, outputs: map[memory.Key]memory.Output{}, activity: activity{},
		computable: answer.New(v.Setting, types),
	}
	m.Apply(rank.Changes{Evidence: v.Evidence, Outputs: v.Outputs()})
	return m
}

// Computable is the memory as typed queries read it. It stays valid, though out of date, after Apply.
// What a dream has archived still counts, and what feedback has retracted does not.
func (m *Memory) Computable() *answer.Memory { return m.computable }

// Apply brings the memory up to date. The result does not depend on how changes were batched.
// A change of setting or a registration is not applied: it needs a new Memory.
func (m *Memory) Apply(c rank.Changes) {
	c.Evidence = m.types.WithText(c.Evidence)
	m.Index.Apply(c)
	before, active := m.lastDream(), activity{}
	draft := m.computable.Edit()
	changed := m.addEvidence(c.Evidence, active, draft)
	disturbed := m.addOutputs(c, before, active, draft)
	disturbed = m.addActivity(active, before) || disturbed
	m.computable = draft.Finish(m.Gazetteer(), m.RetractedEvents())

	m.corrections = sync.OnceValue(m.findCorrections)
	m.withdrawn = sync.OnceValue(m.findWithdrawn)
	if m.skills == nil || changed[event.TypeSkillWritten] || changed[event.TypeSkillReleased] || changed[event.TypeTrajectory] {
		m.skills = sync.OnceValue(m.findSkills)
	}
	// Consolidating is a pass over all memory, so it is redone only if its result could change. Live
	// evidence comes after the last dream, and so does not cause one.
	dreamAt := m.lastDream()
	if m.consolidated == nil || disturbed || !dreamAt.Equal(before) || changed[event.TypeFeedback] || changed[event.TypeMemoryUsed] {
		m.consolidated = sync.OnceValue(func() *consolidation { return m.consolidate(dreamAt) })
	}
}

// addEvidence returns the types that changed.
func (m *Memory) addEvidence(evidence []*model.Evidence, active activity, draft *answer.Draft) map[string]bool {
	types, talks := map[string]bool{}, map[string]bool{}
	count := func(e *model.Evidence, n int) {
		draft.Event(e, n > 0)
		// A calendar's entries are written by its server, whether or not anyone is about.
		if !slices.Contains(Types, e.Type) && e.Type != event.TypeCalendarEntry {
			active.count(e.Time, n)
		}
	}
	for _, e := range evidence {
		if e.Item != "" {
			old, won := m.revisions.Add(e)
			if !won {
				continue
			}
			if old != nil && m.evidence[old.Ref] != nil {
				delete(m.evidence, old.Ref)
				delete(m.noticed, old.Ref)
				count(old, -1)
				types[old.Type], talks[conversationOf(old)] = true, true
			}
		}
		inLifecycle := slices.Contains(Types, e.Type)
		wanted := inLifecycle || slices.Contains(rank.Types, e.Type) || hasRegisteredText(e)
		if !wanted || e.Deleted || e.Data == nil || m.evidence[e.Ref] != nil {
			continue
		}

		m.evidence[e.Ref] = e
		count(e, 1)
		if name := conversationOf(e); name != "" {
			m.talks[name] = append(m.talks[name], e)
			talks[name] = true
			if c, ok := notice(e); ok {
				m.noticed[e.Ref] = c
			}
		} else if inLifecycle {
			m.byType[e.Type] = append(m.byType[e.Type], e)
			types[e.Type] = true
		}
	}
	m.tidy(m.byType, types)
	m.tidy(m.talks, talks)
	return types
}

func hasRegisteredText(e *model.Evidence) bool {
	data, ok := e.Data.(*model.Custom)
	return ok && data.Text != ""
}

// tidy sorts the lists that changed, and drops the events that a later revision has replaced.
func (m *Memory) tidy(lists map[string][]*model.Evidence, changed map[string]bool) {
	for name := range changed {
		list := slices.DeleteFunc(lists[name], func(e *model.Evidence) bool { return m.evidence[e.Ref] == nil })
		slices.SortFunc(list, model.Compare)
		lists[name] = list
		if len(list) == 0 {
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

// addOutputs reports whether something changed that the dream at dreamAt could have seen.
func (m *Memory) addOutputs(c rank.Changes, dreamAt time.Time, active activity, draft *answer.Draft) (disturbed bool) {
	note := func(output memory.Output, n int) {
		draft.Output(output, n > 0)
		disturbed = disturbed || bearsOnDream(output, dreamAt)
		// An appointment may lie in the future.
		if scene, ok := output.(*model.Scene); ok && scene.Kind != "appointment" {
			active.count(scene.Start, n)
		}
	}
	remove := func(key memory.Key) {
		if old := m.outputs[key]; old != nil {
			note(old, -1)
			delete(m.outputs, key)
		}
	}
	for _, key := range c.Removed {
		remove(key)
	}
	for _, output := range c.Outputs {
		key := memory.HeadOf(output).Key
		remove(key)
		note(output, 1)
		m.outputs[key] = output
	}
	return disturbed
}

// activity counts scenes and events by the start of their grain of time, in Unix nanoseconds.
type activity map[int64]int

func (a activity) count(t time.Time, n int) {
	const grain = 15 * time.Minute // Every zone's days begin on one.
	a[t.Truncate(grain).UnixNano()] += n
}

// addActivity reports whether some time up to dreamAt became active, or ceased to be.
func (m *Memory) addActivity(change activity, dreamAt time.Time) (disturbed bool) {
	for at, n := range change {
		was := m.activity[at] > 0
		m.activity[at] += n
		if m.activity[at] == 0 {
			delete(m.activity, at)
		}
		disturbed = disturbed || was != (m.activity[at] > 0) && at <= dreamAt.UnixNano()
		m.newest = max(m.newest, at)
	}
	if m.activity[m.newest] == 0 {
		m.newest = 0
		for at := range m.activity {
			m.newest = max(m.newest, at)
		}
	}
	return disturbed
}

// Event returns one of the view's searchable or lifecycle events, or nil.
func (m *Memory) Event(ref event.Ref) *model.Evidence { return m.evidence[ref] }

// Output returns the output with a key, or nil.
func (m *Memory) Output(key memory.Key) memory.Output { return m.outputs[key] }

// Events lists the searchable and lifecycle events, in time order.
func (m *Memory) Events() []*model.Evidence {
	return slices.SortedFunc(maps.Values(m.evidence), model.Compare)
}

// Outputs lists the outputs, in time order.
func (m *Memory) Outputs() []memory.Output {
	heads := make([]memory.Head, 0, len(m.outputs))
	for _, output := range m.outputs {
		heads = append(heads, memory.HeadOf(output))
	}
	slices.SortFunc(heads, compareHeads)
	outputs := make([]memory.Output, len(heads))
	for i, h := range heads {
		outputs[i] = m.outputs[h.Key]
	}
	return outputs
}
