package present

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/travel"
)

// kindPriority ranks the kinds of scene by how much they say about what someone is doing.
// A moment says nothing of it.
var kindPriority = map[string]int{
	"charging": 1, "stay": 2, "conversation": 3, "appointment": 4, "activity": 5, "arriving": 5, "leaving": 5,
	"call": 6, "sleep": 7, "walk": 8, "ride": 8, "transit": 8, "drive": 8, "workout": 9,
}

func (f *Frame) isOpen(scene *model.Scene) bool {
	return f.At.Before(scene.Closes) || !f.At.After(scene.End)
}

// current is the person's scene under way: the fresh one of the highest priority, or else the latest.
func (f *Frame) current(person string) *model.Scene {
	rank := func(scene *model.Scene) int {
		if f.At.Sub(scene.End) > fresh {
			return 0
		}
		return kindPriority[scene.Kind]
	}
	var best *model.Scene
	for _, scene := range f.Scenes {
		// Nothing says at what time within it an inferred trip was made.
		if !travel.Includes(scene, person) || kindPriority[scene.Kind] == 0 || !f.isOpen(scene) || scene.Inferred {
			continue
		}
		if best == nil || cmp.Or(cmp.Compare(rank(scene), rank(best)), scene.End.Compare(best.End), cmp.Compare(scene.ID, best.ID)) > 0 {
			best = scene
		}
	}
	return best
}

func (f *Frame) underWay(person string) travel.Journey {
	journeys := travel.JourneysOf(person, f.Scenes)
	if len(journeys) == 0 {
		return nil
	}
	j := journeys[len(journeys)-1]
	last := j.Last()
	waiting := slices.ContainsFunc(f.Scenes, func(s *model.Scene) bool {
		return s.Activity == "waiting" && travel.Includes(s, person) && f.isOpen(s) && !s.Start.Before(last.Start)
	})
	stopped := f.At.Sub(last.End) < travel.LongestStop && !f.IsHome(last.Place)
	if f.isOpen(last) || stopped || waiting {
		return j
	}
	return nil
}
