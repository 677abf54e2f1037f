package live

import (
	"maps"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// view is what one viewer's memory needs of the whole history.
type view struct {
	viewer string
	*globals
	claims []graph.Claim
	// ownClaims counts the claims of private evidence.
	ownClaims int
	sightings []graph.Sighting // Sorted.
	bookings  *graph.Bookings
	graph     map[memory.Key]memory.Output
	gazetteer *graph.Gazetteer
}

func newView(viewer string, s *globals) *view {
	return &view{viewer: viewer, globals: s, graph: map[memory.Key]memory.Output{}, gazetteer: graph.NewGazetteer(nil)}
}

// updateClaims notes what an edit does to the graph's claims, and reports whether they changed.
func (v *view) updateClaims(add, remove []*model.Evidence) (changed bool) {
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

func sightingOf(output memory.Output) (graph.Sighting, bool) {
	if scene, ok := output.(*model.Scene); ok {
		return graph.SightingOf(scene)
	}
	return graph.Sighting{}, false
}

// updateSightings follows changes to scenes. It reports whether the graph must be merged again: because
// they could change it, or because it was stale already.
func (v *view) updateSightings(changes []memory.Change, stale bool) bool {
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
		stale = true
		if had && found {
			v.sightings = slices.Delete(v.sightings, i, i+1)
		}
		if has {
			added = append(added, after)
		}
	}
	// Insert after all the deletions, because one scene may have taken another's first event, and so its
	// place in the order.
	slices.SortFunc(added, graph.CompareSightings)
	for _, sighting := range added {
		i, _ := slices.BinarySearchFunc(v.sightings, sighting, graph.CompareSightings)
		v.sightings = slices.Insert(v.sightings, i, sighting)
	}
	return stale
}

// merge makes the graph again, and returns what changed. A person's view shares the graph of the
// household's, given as base, if their inputs are the same.
func (v *view) merge(base *view) []memory.Change {
	var outputs []memory.Output
	borrows := base != nil && v.ownClaims == 0 && v.setting == base.setting && slices.Equal(v.sightings, base.sightings)
	if borrows {
		outputs = slices.AppendSeq(make([]memory.Output, 0, len(base.graph)), maps.Values(base.graph))
		v.bookings = base.bookings
	} else {
		entities, facts := graph.Merge(v.claims, v.sightings, v.setting)
		outputs = memory.AppendOutputs(memory.AppendOutputs(make([]memory.Output, 0, len(entities)+len(facts)), entities), facts)
		v.bookings = graph.NewBookings(v.claims, v.setting)
	}

	changes := memory.Diff(v.unlike(outputs))
	for _, c := range changes {
		v.graph[c.Key] = c.After
		if c.After == nil {
			delete(v.graph, c.Key)
		}
	}
	if borrows {
		v.gazetteer = base.gazetteer
	} else if slices.ContainsFunc(changes, func(c memory.Change) bool { return c.Class == memory.Entity }) {
		var entities []*event.Entity
		for _, output := range outputs {
			if entity, ok := output.(*event.Entity); ok {
				entities = append(entities, entity)
			}
		}
		slices.SortFunc(entities, memory.CompareEntities)
		v.gazetteer = graph.NewGazetteer(entities)
	}
	return changes
}

// unlike returns the graph's outputs and the given ones, for Diff. If none was removed, it leaves out those
// that are unchanged.
func (v *view) unlike(outputs []memory.Output) (before, after []memory.Output) {
	kept := 0
	for _, output := range outputs {
		old := v.graph[memory.KeyOf(output)]
		if old != nil {
			kept++
		}
		if old == nil {
			after = append(after, output)
		} else if !memory.Same(old, output) {
			before = append(before, old)
			after = append(after, output)
		}
	}
	if kept < len(v.graph) {
		return slices.Collect(maps.Values(v.graph)), outputs
	}
	return before, after
}
