package memory

import (
	"maps"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// Renaming is the names of places, by viewer, before and after a step. Names are filled in when a
// scene is read, so a step can reword scenes that it does not change.
type Renaming struct {
	Before, After map[string]*graph.Gazetteer
}

// Places lists the named places that came, went or changed in any view.
func (r Renaming) Places() []*event.Entity {
	var places []*event.Entity
	for _, viewer := range slices.Sorted(maps.Keys(r.After)) {
		places = append(places, gazetteerOf(r.Before, viewer).Differences(r.After[viewer])...)
	}
	return places
}

// Extend returns a step's changes with one more for each output that the step only reworded. Outputs
// holds, by viewer, at least the scenes and episodes at Places; those that changed are skipped.
func (r Renaming) Extend(changes []Change, outputs map[string][]Output) []Change {
	if len(outputs) > 0 {
		changes = slices.Concat(changes, r.reworded(changes, outputs))
	}
	for i := range changes {
		c := &changes[i]
		if c.Viewer != "" {
			c.OwnBefore = c.OwnBefore || namedPrivately(c.Before, r.Before, c.Viewer)
			c.OwnAfter = c.OwnAfter || namedPrivately(c.After, r.After, c.Viewer)
		}
	}
	return changes
}

func (r Renaming) reworded(changes []Change, outputs map[string][]Output) []Change {
	type viewKey struct {
		viewer string
		Key
	}
	changed := make(map[viewKey]bool, len(changes))
	for _, c := range changes {
		changed[viewKey{c.Viewer, c.Key}] = true
	}
	sharedChanges := model.Filter(changes, func(c Change) bool { return c.Viewer == "" })
	sharedOutputs := make(map[Key]Output, len(outputs[""]))
	for _, output := range outputs[""] {
		sharedOutputs[KeyOf(output)] = output
	}

	var all []Change
	for _, viewer := range slices.Sorted(maps.Keys(r.After)) {
		var found []Change
		for _, output := range outputs[viewer] {
			key := KeyOf(output)
			renamed := namesOf(output, gazetteerOf(r.Before, viewer)) != namesOf(output, r.After[viewer])
			if renamed && !changed[viewKey{viewer, key}] {
				found = append(found, Change{Viewer: viewer, Key: key, Before: output, After: output})
			}
		}
		if viewer != "" {
			MarkOwn(viewer, found, sharedChanges, func(key Key, _ Output) Output { return sharedOutputs[key] })
		}
		all = append(all, found...)
	}
	return all
}

// gazetteerOf gives the household's names to someone who has no view of their own.
func gazetteerOf(all map[string]*graph.Gazetteer, viewer string) *graph.Gazetteer {
	if own, ok := all[viewer]; ok {
		return own
	}
	return all[""]
}

func namedPrivately(output Output, all map[string]*graph.Gazetteer, viewer string) bool {
	own, shared := gazetteerOf(all, viewer), all[""]
	return own != shared && namesOf(output, own) != namesOf(output, shared)
}

// namesOf returns what a reader calls an output's place and origin.
func namesOf(output Output, g *graph.Gazetteer) [2]string {
	var s *event.Stretch
	switch v := output.(type) {
	case *model.Scene:
		s = &v.Stretch
	case *model.Episode:
		s = &v.Stretch
	default:
		return [2]string{}
	}
	place, origin := NamesIn(s, g)
	return [2]string{place, origin}
}
