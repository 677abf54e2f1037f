package live

import (
	"maps"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// view is what one viewer's memory needs of the whole history.
type view struct {
	viewer string
	*globals
	inputs
	graph     map[memory.Key]memory.Output
	gazetteer *graph.Gazetteer
	// pending says that the step which brought its first private event has yet to succeed.
	pending bool
}

// inputs is what a view's graph is merged from, with what the engine keeps of the merge.
type inputs struct {
	claims []graph.Claim
	// ownClaims counts the claims of private evidence.
	ownClaims int
	sightings []graph.Sighting // Sorted.
	bookings  *graph.Bookings
	landmarks settings.Landmarks
}

// draft is a view's graph after a step, which the view must adopt or abandon.
type draft struct {
	// inputs has the view's own sightings, edited in place: a copy would cost as much as the history is long.
	inputs
	setting *settings.Household
	// removed and added are the edit to the sightings.
	removed, added []graph.Sighting
	// stale says that the graph must be merged again.
	stale bool
	// outputs is the merged graph. It borrows if that is the household's.
	outputs []memory.Output
	borrows bool
}

// viewsOf makes the household's view and then each person's, with the globals of some current evidence and nothing else.
func viewsOf(current []*model.Evidence, people []string) []*view {
	private := map[string][]*model.Evidence{}
	for _, e := range current {
		if e.Private {
			private[e.Person] = append(private[e.Person], e)
		}
	}
	shared := newGlobals().with(model.Visible(current, ""), nil, nil)
	views := []*view{{globals: shared}}
	for _, person := range slices.Compact(slices.Sorted(slices.Values(people))) {
		views = append(views, &view{viewer: person, globals: shared.with(private[person], nil, shared)})
	}
	return views
}

// visible returns what a view sees of a range: some of its events, and the calendar entries that were written then.
func (v *view) visible(tracked []onTrack, in memory.Interval) []onTrack {
	entries := model.Filter(v.entries, func(e *model.Evidence) bool { return extentOf(e, v.setting).Overlaps(in) })
	return append(onTracks(entries), model.Visible(tracked, v.viewer)...)
}

// lookup finds the view's outputs after a step that used a window.
func (v *view) lookup(w *window) memory.Lookup {
	return func(key memory.Key, near memory.Output) memory.Output {
		if key.Class.OfGraph() {
			return v.graph[key]
		}
		return w.dataflows[v.viewer].output(key, near)
	}
}

// firstDraft merges the graph of a view that has none yet.
func (v *view) firstDraft(evidence []*model.Evidence, sightings []graph.Sighting, base *draft) *draft {
	v.graph, v.gazetteer = map[memory.Key]memory.Output{}, graph.NewGazetteer(nil)
	slices.SortFunc(sightings, graph.CompareSightings)
	d := &draft{inputs: inputs{sightings: sightings}, setting: v.setting, stale: true}
	d.updateClaims(evidence, nil)
	d.merge(base)
	return d
}

// draft works out the graph after an edit. For a person's view, base is the household's draft.
func (v *view) draft(ve *viewEdit, base *draft) *draft {
	d := &draft{inputs: v.inputs, setting: ve.next.setting, stale: v.setting != ve.next.setting}
	d.updateClaims(ve.add, ve.remove)
	d.updateSightings(ve.changes)
	if d.stale {
		d.merge(base)
	}
	return d
}

// abandon takes back a draft's edit to the sightings.
func (v *view) abandon(d *draft) {
	for _, sighting := range d.added {
		d.remove(sighting)
	}
	d.insert(d.removed)
	v.sightings = d.sightings
}

// updateClaims notes what an edit does to the graph's claims.
func (d *draft) updateClaims(add, remove []*model.Evidence) {
	copied := false
	note := func(e *model.Evidence, change int) {
		if !copied {
			d.claims = slices.Clone(d.claims)
			copied = true
		}
		d.stale = true
		if e.Private {
			d.ownClaims += change
		}
	}
	for _, e := range remove {
		if claims := graph.Extract(e); len(claims) > 0 {
			note(e, -len(claims))
			d.claims = graph.Without(d.claims, e.Ref)
		}
	}
	for _, e := range add {
		if claims := graph.Extract(e); len(claims) > 0 {
			note(e, len(claims))
			d.claims = append(d.claims, claims...)
		}
	}
}

func sightingOf(output memory.Output) (graph.Sighting, bool) {
	if scene, ok := output.(*model.Scene); ok {
		return graph.SightingOf(scene)
	}
	return graph.Sighting{}, false
}

// updateSightings follows changes to scenes.
func (d *draft) updateSightings(changes []memory.Change) {
	var fresh []graph.Sighting
	for _, c := range changes {
		before, had := sightingOf(c.Before)
		after, has := sightingOf(c.After)
		if had == has && before == after {
			continue
		}
		i, found := slices.BinarySearchFunc(d.sightings, before, graph.CompareSightings)
		found = had && found
		if found {
			d.removed = append(d.removed, d.sightings[i])
		}
		if has {
			d.added = append(d.added, after)
		}
		if found && has && !d.stale && graph.OnlyGrew(before, after, d.sightings[i+1:], d.bookings) {
			d.sightings[i] = after
			continue
		}
		d.stale = true
		if found {
			d.sightings = slices.Delete(d.sightings, i, i+1)
		}
		if has {
			fresh = append(fresh, after)
		}
	}
	// Insert after all the deletions, because one scene may have taken another's first event, and so its
	// place in the order.
	d.insert(fresh)
}

func (d *draft) remove(sighting graph.Sighting) {
	if i, found := slices.BinarySearchFunc(d.sightings, sighting, graph.CompareSightings); found {
		d.sightings = slices.Delete(d.sightings, i, i+1)
	}
}

func (d *draft) insert(sightings []graph.Sighting) {
	slices.SortFunc(sightings, graph.CompareSightings)
	for _, sighting := range sightings {
		i, _ := slices.BinarySearchFunc(d.sightings, sighting, graph.CompareSightings)
		d.sightings = slices.Insert(d.sightings, i, sighting)
	}
}

// merge makes the graph again. A person's view shares the graph of the household's if their inputs are the same.
func (d *draft) merge(base *draft) {
	d.borrows = base != nil && d.ownClaims == 0 && d.setting == base.setting && slices.Equal(d.sightings, base.sightings)
	if d.borrows {
		d.bookings, d.landmarks = base.bookings, base.landmarks
		return
	}
	g := graph.New(d.claims, d.sightings, d.setting)
	d.outputs = memory.GraphOutputs(g)
	d.bookings, d.landmarks = graph.NewBookings(d.claims, d.setting), g.Landmarks()
}

// adopt makes a draft the view's own, and returns what changed in its graph. Base is the household's view, which
// adopts its draft first.
func (v *view) adopt(d *draft, base *view) []memory.Change {
	v.inputs = d.inputs
	if !d.stale {
		return nil
	}
	outputs := d.outputs
	if d.borrows {
		outputs = slices.AppendSeq(make([]memory.Output, 0, len(base.graph)), maps.Values(base.graph))
	}

	changes := memory.Diff(v.unlike(outputs))
	for _, c := range changes {
		v.graph[c.Key] = c.After
		if c.After == nil {
			delete(v.graph, c.Key)
		}
	}
	if d.borrows {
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
