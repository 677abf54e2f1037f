package steward

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/mention"
	"github.com/weftlog/weft/services/internal/store"
)

// What a forget would do to a scene or a fact.
const (
	Goes    = "goes"
	Changes = "changes" // It would say something else, or hold for another time.
	Stays   = "stays"   // It would say the same, on other evidence.
	Appears = "appears" // It is split off another, or is what the forgotten events had overruled.
)

// fates is in the order in which they are listed. What stays comes first, since it is the surprise.
var fates = []string{Stays, Appears, Changes, Goes}

// Effects says what would become of the scenes, or of the facts.
type Effects struct {
	// Counts is by fate, and Untouched counts the rest.
	Counts    map[string]int `json:"counts"`
	Untouched int            `json:"untouched"`
	// Items lists up to limit of each fate.
	Items []Effect `json:"items"`
}

// Effect is the fate of a scene or a fact that depends on an event that would go, or that would still
// name what is to be forgotten.
type Effect struct {
	ID string `json:"id"`
	// Fate is goes, changes, stays or appears.
	Fate  string    `json:"fate"`
	Start time.Time `json:"start"`
	// Summary is what it says now, and After what it would say, if that differs.
	Summary string `json:"summary,omitempty"`
	After   string `json:"after,omitempty"`
}

// effectsOf derives memory with and without the events. Both come from one reading of the log, so
// that whatever arrives meanwhile does not show as a difference.
func effectsOf(evidence, kept []*model.Evidence, m *matcher, options PreviewOptions) (scenes, facts *Effects, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("deriving stopped on a fault in Weft: %v", fault)
		}
	}()
	viewer := options.Viewer
	if viewer == store.Everyone {
		viewer = ""
	}
	before, after := memory.DeriveView(evidence, viewer, nil), memory.DeriveView(kept, viewer, nil)
	// A scene that loses its first event gets another id, but to its reader it has only changed.
	successors := map[string]string{}
	for _, c := range memory.Diff(before.Outputs(), after.Outputs()) {
		if len(c.ReplacedBy) > 0 {
			successors[c.ID] = c.ReplacedBy[0]
		}
	}
	scenes = compare(scenesOf(before), scenesOf(after), successors, m)
	facts = compare(factsOf(before), factsOf(after), nil, m)
	scenes.keep(options.Limit)
	facts.keep(options.Limit)
	return scenes, facts, nil
}

// wording is a scene or a fact as its reader sees it.
type wording struct {
	summary    string
	start, end time.Time
	// basis changes whenever its evidence does.
	basis string
}

func scenesOf(v *memory.View) map[string]wording {
	reader := memory.Renderer{Gazetteer: graph.NewGazetteer(v.Entities)}
	scenes := map[string]wording{}
	for _, scene := range v.Scenes {
		scenes[scene.ID] = wording{reader.Scene(scene).Summary, scene.Start, scene.End, fmt.Sprint(scene.Figures.Events, len(scene.Links))}
	}
	return scenes
}

func factsOf(v *memory.View) map[string]wording {
	facts := map[string]wording{}
	for _, fact := range v.Facts {
		facts[fact.ID] = wording{fact.Summary, fact.ValidFrom, fact.ValidTo, fmt.Sprint(fact.Evidence)}
	}
	return facts
}

func compare(before, after map[string]wording, successors map[string]string, m *matcher) *Effects {
	effects := &Effects{Items: []Effect{}}
	accounted := map[string]bool{}
	for id, was := range before {
		successor := cmp.Or(successors[id], id)
		accounted[successor] = true
		now, kept := after[successor]
		effect := Effect{ID: id, Start: was.start, Summary: was.summary}
		switch {
		case !kept:
			effect.Fate = Goes
		case now.summary != was.summary:
			effect.Fate, effect.After = Changes, now.summary
		case !now.start.Equal(was.start) || !now.end.Equal(was.end):
			effect.Fate = Changes
		case now.basis != was.basis || m.isNamedIn(now.summary):
			effect.Fate = Stays
		default:
			effects.Untouched++
			continue
		}
		effects.Items = append(effects.Items, effect)
	}
	for id, now := range after {
		if !accounted[id] {
			effects.Items = append(effects.Items, Effect{ID: id, Fate: Appears, Start: now.start, After: now.summary})
		}
	}
	return effects
}

// keep counts the effects, and then keeps only the earliest of each fate.
func (e *Effects) keep(limit int) {
	slices.SortFunc(e.Items, func(a, b Effect) int {
		return cmp.Or(cmp.Compare(slices.Index(fates, a.Fate), slices.Index(fates, b.Fate)), a.Start.Compare(b.Start), cmp.Compare(a.ID, b.ID))
	})
	e.Counts = map[string]int{}
	kept := e.Items[:0]
	for _, effect := range e.Items {
		e.Counts[effect.Fate]++
		if e.Counts[effect.Fate] <= limit {
			kept = append(kept, effect)
		}
	}
	e.Items = kept
}

func (m *matcher) isNamedIn(text string) bool {
	return slices.ContainsFunc([]*mention.Subject{m.place, m.entity}, func(s *mention.Subject) bool {
		return s != nil && s.InText(text).Level != mention.None
	})
}
