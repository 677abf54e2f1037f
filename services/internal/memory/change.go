package memory

import (
	"cmp"
	"slices"
	"sort"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// Change is one output appearing, changing or going, in one view.
type Change struct {
	Viewer string
	Key
	// Before is nil for a new output, and After for a removed one.
	Before, After Output
	// ReplacedBy names the outputs that took over a removed one's events.
	ReplacedBy []string
	// In a person's view, OwnBefore and OwnAfter say that the household's view does not have that form of
	// the output, so that it is there because of private evidence.
	OwnBefore, OwnAfter bool
}

// Diff lists the changes that turn one set of outputs into another, ordered by key.
func Diff(before, after []Output) []Change { return diff(before, after, Same) }

func diff(before, after []Output, same func(a, b Output) bool) []Change {
	// Most of a step's outputs are untouched, and still in their places.
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	if len(before)+len(after) == 0 {
		return nil
	}
	old := make(map[Key]Output, len(before))
	for _, output := range before {
		old[KeyOf(output)] = output
	}
	var changes []Change
	for _, output := range after {
		key := KeyOf(output)
		if was := old[key]; was == nil || !same(was, output) {
			changes = append(changes, Change{Key: key, Before: was, After: output})
		}
		delete(old, key)
	}
	if len(old) > 0 {
		heirs := indexHoldings(changes)
		for key, output := range old {
			changes = append(changes, Change{Key: key, Before: output, ReplacedBy: heirs.of(key.Class, HoldingOf(output))})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.ID, b.ID))
	})
	return changes
}

// MarkOwn sets Viewer, OwnBefore and OwnAfter in a person's changes. It is given the household's
// changes in the same step, and a way to find the household's outputs after it.
func MarkOwn(viewer string, changes, shared []Change, sharedOutput func(key Key, near Output) Output) {
	var byKey map[Key]Change
	for i := range changes {
		c := &changes[i]
		c.Viewer = viewer
		if i < len(shared) && shared[i].Before == c.Before && shared[i].After == c.After {
			continue
		}
		if byKey == nil {
			byKey = make(map[Key]Change, len(shared))
			for _, other := range shared {
				byKey[other.Key] = other
			}
		}
		other, changed := byKey[c.Key]
		if !changed {
			other.After = sharedOutput(c.Key, cmp.Or(c.After, c.Before))
			other.Before = other.After
		}
		c.OwnBefore = c.Before != nil && !Same(c.Before, other.Before)
		c.OwnAfter = c.After != nil && !Same(c.After, other.After)
	}
}

// holdingIndex finds the changed outputs that hold given events.
type holdingIndex struct {
	refs  map[classRef]string
	spans map[classTrack][]heldSpan
}

type classRef struct {
	Class
	event.Ref
}

type classTrack struct {
	Class
	track string
}

type heldSpan struct {
	model.Span
	id string
}

func indexHoldings(changes []Change) holdingIndex {
	x := holdingIndex{map[classRef]string{}, map[classTrack][]heldSpan{}}
	for _, c := range changes {
		holding := HoldingOf(c.After)
		if holding == nil {
			continue
		}
		for _, ref := range holding.Refs {
			x.refs[classRef{c.Class, ref}] = c.ID
		}
		for _, span := range holding.Spans {
			key := classTrack{c.Class, span.Track}
			x.spans[key] = append(x.spans[key], heldSpan{span, c.ID})
		}
	}
	for _, spans := range x.spans {
		slices.SortFunc(spans, func(a, b heldSpan) int { return cmp.Compare(a.To, b.To) })
	}
	return x
}

func (x holdingIndex) of(class Class, holding *model.Holding) []string {
	if holding == nil {
		return nil
	}
	var ids []string
	for _, ref := range holding.Refs {
		if id, ok := x.refs[classRef{class, ref}]; ok {
			ids = append(ids, id)
		}
	}
	for _, span := range holding.Spans {
		spans := x.spans[classTrack{class, span.Track}]
		i := sort.Search(len(spans), func(i int) bool { return spans[i].To >= span.From })
		for ; i < len(spans) && spans[i].From <= span.To; i++ {
			ids = append(ids, spans[i].id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
