package answer

import (
	"maps"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// Draft is the next version of a Memory. It copies only what it changes, since queries may still be reading the last.
type Draft struct {
	last *Memory
	contents
	// edited has the weeks that changed, and staleClocks those in which local times may have.
	edited      map[int64]*week
	staleClocks [][2]int64
	// These say that the maps are the draft's own.
	ownsEntities, ownsEdges, ownsTitles bool
}

// Edit begins the next version.
func (m *Memory) Edit() *Draft {
	d := &Draft{last: m, contents: m.contents, edited: map[int64]*week{}}
	d.mentions = maps.Clone(m.mentions)
	return d
}

// own returns a map that may be changed.
func own[K comparable, V any](m *map[K]V, owned *bool) map[K]V {
	if !*owned {
		*m = maps.Clone(*m)
		*owned = true
	}
	return *m
}

func (d *Draft) week(n int64) *week {
	if d.edited[n] == nil {
		d.edited[n] = &week{}
		if old := d.weeks[n]; old != nil {
			d.edited[n] = &week{scenes: slices.Clone(old.scenes), events: slices.Clone(old.events)}
		}
	}
	return d.edited[n]
}

// edit adds an element to a list, or removes it.
func edit[T comparable](list []T, element T, added bool) []T {
	if added {
		return append(list, element)
	}
	return slices.DeleteFunc(list, func(held T) bool { return held == element })
}

// Output adds one, or removes one that was added.
func (d *Draft) Output(output memory.Output, added bool) {
	switch v := output.(type) {
	case *model.Scene:
		w := d.week(weekOf(v.Start))
		w.scenes = edit(w.scenes, v, added)
		d.staleClocks = append(d.staleClocks, [2]int64{weekOf(v.Start.Add(-memory.ClockReach)), weekOf(v.End.Add(memory.ClockReach))})
		d.mention(v.People, added)
	case *event.Day:
		d.mention(v.People, added)
	case *event.Entity:
		entities := own(&d.entities, &d.ownsEntities)
		delete(entities, v.ID)
		if added {
			entities[v.ID] = v
		}
	case *event.Fact:
		d.mention(v.People, added)
		if v.Object != "" {
			edges := own(&d.edges, &d.ownsEdges)
			edges[v.Entity] = edit(slices.Clone(edges[v.Entity]), v, added)
		}
	}
}

func (d *Draft) mention(people []string, added bool) {
	for _, person := range people {
		if added {
			d.mentions[person]++
		} else {
			d.mentions[person]--
		}
	}
}

// Event adds one, or removes one that was added. It ignores those that queries do not read from memory.
func (d *Draft) Event(e *model.Evidence, added bool) {
	switch data := e.Data.(type) {
	case *event.CalendarEntry:
		titles := own(&d.titles, &d.ownsTitles)
		delete(titles, e.Ref)
		if added {
			titles[e.Ref] = data.Title
		}
	case *model.Custom:
		d.mention(addNew(nil, e.Person), added)
		return
	case *event.CallLogged, *event.MessageText, *event.PhotoTaken:
	default:
		return
	}
	w := d.week(weekOf(e.Time))
	w.events = edit(w.events, e, added)
}

// Finish gives the new version, with the view's present names and retractions.
func (d *Draft) Finish(gazetteer *graph.Gazetteer, retracted []event.Ref) *Memory {
	d.gazetteer = gazetteer
	d.retracted = map[event.Ref]bool{}
	for _, ref := range retracted {
		d.retracted[ref] = true
	}
	if d.gazetteer != d.last.gazetteer || !maps.Equal(d.retracted, d.last.retracted) {
		// Any week may now read differently.
		for n := range d.weeks {
			d.edited[n] = d.week(n)
		}
	}
	d.weeks = maps.Clone(d.weeks)
	for n, w := range d.edited {
		d.weeks[n] = newWeek(w.scenes, w.events, d.gazetteer, d.retracted)
	}
	return newMemory(d.contents, d.last.clocks.without(d.staleClocks))
}
