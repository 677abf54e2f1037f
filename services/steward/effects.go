package steward

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/mention"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/store"
)

// What a forget would do to a scene or a fact.
const (
	Goes    = "goes"
	Changes = "changes" // It would say something else, or hold for another time.
	Stays   = "stays"   // It would say the same, on other evidence.
	Appears = "appears" // It is what is left of another, or what the forgotten events had overruled.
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

// Effect is the fate of a scene or a fact that rests on an event that would go, or that would still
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
func effectsOf(evidence, kept []*model.Evidence, m *matcher, view View) (scenes, facts *Effects, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("deriving stopped on a fault in Weft: %v", fault)
		}
	}()
	viewer := view.Viewer
	if viewer == store.Everyone {
		viewer = ""
	}
	scenesBefore, factsBefore := wordingsOf(memory.DeriveView(evidence, viewer, nil))
	scenesAfter, factsAfter := wordingsOf(memory.DeriveView(kept, viewer, nil))
	return compare(scenesBefore, scenesAfter, m, view.Limit), compare(factsBefore, factsAfter, m, view.Limit), nil
}

// wording is a scene or a fact as its reader sees it.
type wording struct {
	summary    string
	start, end time.Time
	// basis changes whenever its evidence does.
	basis string
}

// wordingsOf gives a view's scenes and facts by id.
func wordingsOf(v *memory.View) (scenes, facts map[string]wording) {
	reader := memory.Reader{Gazetteer: graph.NewGazetteer(v.Entities)}
	scenes, facts = map[string]wording{}, map[string]wording{}
	for _, scene := range v.Scenes {
		scenes[scene.ID] = wording{reader.Scene(scene).Summary, scene.Start, scene.End, fmt.Sprint(scene.Figures.Events, len(scene.Links))}
	}
	for _, fact := range v.Facts {
		facts[fact.ID] = wording{fact.Summary, fact.ValidFrom, fact.ValidTo, fmt.Sprint(fact.Evidence)}
	}
	return scenes, facts
}

func compare(before, after map[string]wording, m *matcher, limit int) *Effects {
	effects := &Effects{Counts: map[string]int{}, Items: []Effect{}}
	var all []Effect
	for id, was := range before {
		now, kept := after[id]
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
		all = append(all, effect)
	}
	for id, now := range after {
		if _, existed := before[id]; !existed {
			all = append(all, Effect{ID: id, Fate: Appears, Start: now.start, After: now.summary})
		}
	}

	slices.SortFunc(all, func(a, b Effect) int {
		return cmp.Or(cmp.Compare(slices.Index(fates, a.Fate), slices.Index(fates, b.Fate)), a.Start.Compare(b.Start), cmp.Compare(a.ID, b.ID))
	})
	for _, effect := range all {
		effects.Counts[effect.Fate]++
		if effects.Counts[effect.Fate] <= limit {
			effects.Items = append(effects.Items, effect)
		}
	}
	return effects
}

func (m *matcher) isNamedIn(text string) bool {
	return slices.ContainsFunc([]*mention.Subject{m.place, m.entity}, func(s *mention.Subject) bool {
		return s != nil && s.InText(text).Level != mention.None
	})
}
