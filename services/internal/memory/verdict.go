package memory

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// AnchorOf names an event so that whichever scene holds it can be found.
func AnchorOf(e *model.Evidence) event.Anchor {
	return event.Anchor{Ref: e.Ref, Time: e.Time, Track: fusion.Track(e)}
}

// Reviewed reports whether a person's feedback or a model's verdict has touched a scene.
func Reviewed(scene *model.Scene) bool {
	return slices.ContainsFunc(scene.Links, func(l event.Link) bool { return l.Relation == event.Review || l.Relation == event.Judged })
}

// judge applies a model's verdict to the scene that it saw, if that still has just those events
// and is not yet reviewed. It never removes the scene, so people can still see it and disagree.
func judge(scenes []*model.Scene, e *model.Evidence, corrections []*model.Evidence) {
	v := e.Data.(*event.Inference).Verdict
	for _, scene := range scenes {
		if scene.Figures.Events != len(v.Anchors) || slices.ContainsFunc(v.Anchors, func(a event.Anchor) bool { return !scene.Holds(a) }) {
			continue
		}
		// A person's correction overrides the verdict even if it came later. A later confirmation does not,
		// since what it confirms is the verdict.
		corrects := func(other *model.Evidence) bool {
			f, ok := other.Data.(*event.Feedback)
			return ok && f.Action == event.Correct && slices.ContainsFunc(f.Anchors, scene.Holds)
		}
		if Reviewed(scene) || slices.ContainsFunc(corrections, corrects) {
			return
		}

		said := strings.ReplaceAll(v.Activity, "_", " ")
		if v.Unrelated {
			said, scene.Confidence = "not one activity", 0
		}
		scene.Activity, scene.Summary = v.Activity, "Probably "+said+": "+scene.Summary
		scene.Links = append(slices.Clip(scene.Links), event.Link{Relation: event.Judged, Event: e.Ref, Reason: said})
	}
}
