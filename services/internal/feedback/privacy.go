package feedback

import (
	"context"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/store"
)

const (
	// reach is how far from an event the scene or episode that holds it may lie.
	reach = 24 * time.Hour
	// maxIDs is how many ids in one event's words are looked up.
	maxIDs = 20
)

var idPattern = regexp.MustCompile(`\b(fact|scene|episode)-[0-9a-f]{20}\b`)

// Protect makes private each of a viewer's events that speaks of a private memory: one that the
// household's own view lacks, or words differently. It is the only place where that is decided.
func (r Reviewer) Protect(ctx context.Context, household, viewer string, events []*event.Event) error {
	return r.begin(ctx, Request{Household: household, Viewer: viewer, Events: events}).protect()
}

func (v *review) protect() error {
	for _, e := range v.Events {
		aboutMemory := e.Type == event.TypePlaceNamed || e.Type != event.TypeDream && slices.Contains(lifecycle.Types, e.Type)
		if e.Visibility == event.Private || e.Deleted || !aboutMemory {
			continue
		}
		person, err := v.privateTo(evidenceOf(e))
		if err != nil {
			return err
		}
		if person != "" {
			e.Person, e.Visibility = person, event.Private
			v.pending = append(v.pending, evidenceOf(e))
		}
	}
	return v.checkWhole()
}

// privateTo returns the person whose private memory an event speaks of, or "". For anyone but an
// owner it consults only their own view, so the answer gives nothing of another's away.
func (v *review) privateTo(e *model.Evidence) (string, error) {
	if v.Viewer == "" && !v.Owner {
		return "", nil
	}
	viewers, err := v.viewers()
	if err != nil {
		return "", err
	}
	if slices.Contains(viewers, v.Viewer) {
		private, err := viewCheck{v, v.Viewer}.isPrivate(e)
		if err != nil || private {
			return v.Viewer, err
		}
	}
	if !v.Owner {
		return "", nil
	}
	for _, viewer := range viewers {
		alone, err := viewCheck{v, viewer}.onlyInThisView(e)
		if err != nil || alone {
			return viewer, err
		}
	}
	return "", nil
}

// viewCheck is a review within one person's memory or, with no viewer, the household's.
type viewCheck struct {
	*review
	viewer string
}

// onlyInThisView reports whether an event names something that this view has, and the household's does not.
func (v viewCheck) onlyInThisView(e *model.Evidence) (bool, error) {
	switch d := e.Data.(type) {
	case *event.Feedback:
		return v.factOnlyInThisView(e, d)
	case *event.PlaceNamed:
		return v.placeOnlyInThisView(d)
	}
	has, err := v.hasSectionOrSkill(e)
	if err != nil || !has {
		return false, err
	}
	shared, err := viewCheck{v.review, ""}.hasSectionOrSkill(e)
	return !shared, err
}

func (v viewCheck) isPrivate(e *model.Evidence) (bool, error) {
	for _, check := range []func(*model.Evidence) (bool, error){v.citesPrivate, v.namesPrivate, v.concernsPrivate} {
		private, err := check(e)
		if err != nil || private {
			return private, err
		}
	}
	return false, nil
}

func (v viewCheck) own(e *model.Evidence) bool { return e.Private && e.Person == v.viewer }

// cited returns the viewer's events among those that one cites.
func (v viewCheck) cited(e *model.Evidence) ([]*model.Evidence, error) {
	citing, ok := e.Data.(interface{ Cites() []event.Ref })
	if !ok || len(citing.Cites()) == 0 {
		return nil, nil
	}
	refs := citing.Cites()
	found, err := v.evidence(store.EvidenceFilter{Viewer: v.viewer, Refs: refs})
	return slices.DeleteFunc(found, func(other *model.Evidence) bool { return !slices.Contains(refs, other.Ref) }), err
}

func (v viewCheck) citesPrivate(e *model.Evidence) (bool, error) {
	cited, err := v.cited(e)
	return slices.ContainsFunc(cited, v.own), err
}

// namesPrivate looks at the memory that the request named, and at any id among the event's words.
func (v viewCheck) namesPrivate(e *model.Evidence) (bool, error) {
	data, err := json.Marshal(e.Data)
	if err != nil {
		return false, err
	}
	var keys []memory.Key
	for _, id := range idPattern.FindAllStringSubmatch(string(data), maxIDs) {
		keys = append(keys, memory.Key{Class: memory.Class(id[1]), ID: id[0]})
	}
	if key, named := v.Named[e.Ref]; named {
		keys = append(keys, key)
	}
	for _, key := range keys {
		private, err := v.differs(store.OutputFilter{Classes: []memory.Class{key.Class}, ID: key.ID}, func(memory.Output) bool { return true })
		if err != nil || private {
			return private, err
		}
	}
	return false, nil
}

// differs reports whether the household's view lacks one of the viewer's outputs, or words it otherwise.
func (v viewCheck) differs(f store.OutputFilter, meant func(memory.Output) bool) (bool, error) {
	own, err := v.read(f, meant)
	if err != nil {
		return false, err
	}
	shared, err := viewCheck{v.review, ""}.read(f, meant)
	return slices.ContainsFunc(own, func(output any) bool {
		return !slices.ContainsFunc(shared, func(other any) bool { return reflect.DeepEqual(other, output) })
	}), err
}

// read returns outputs as their reader sees them, since a place's name may be all that is private.
func (v viewCheck) read(f store.OutputFilter, meant func(memory.Output) bool) ([]any, error) {
	f.Viewer = v.viewer
	rows, err := v.store.Outputs(v.ctx, v.Household, f)
	if err != nil {
		return nil, err
	}
	gazetteer, err := v.store.Gazetteer(v.ctx, v.Household, v.viewer)
	var outputs []any
	for _, row := range rows {
		if meant(row.Output) {
			outputs = append(outputs, memory.Renderer{Gazetteer: gazetteer}.Render(row.Output, 0, nil))
		}
	}
	return outputs, err
}

// concernsPrivate covers the ways in which each type names a memory by its own fields.
func (v viewCheck) concernsPrivate(e *model.Evidence) (bool, error) {
	switch d := e.Data.(type) {
	case *event.Feedback:
		private, err := v.isPrivateSceneOrEpisode(e, memory.Class(d.Target))
		if err != nil || private {
			return private, err
		}
		return v.isPrivateFact(e, d)
	case *event.PlaceNamed:
		return v.isPrivatePlace(d)
	case *event.SectionWritten:
		return v.isPrivateSection(d)
	case *event.Trajectory:
		return v.isPrivateSkill(d.Skill, d.Version)
	}
	return v.isPrivateSkill(skillOf(e), "")
}

// isPrivateSceneOrEpisode finds a scene or an episode by its anchors, which may be shared though it is not.
func (v viewCheck) isPrivateSceneOrEpisode(e *model.Evidence, class memory.Class) (bool, error) {
	if class != memory.Scene && class != memory.Episode {
		return false, nil
	}
	cited, err := v.cited(e)
	if err != nil || len(cited) == 0 {
		return false, err
	}
	during := memory.Never
	anchors := make([]event.Anchor, len(cited))
	for i, anchor := range cited {
		anchors[i] = memory.AnchorOf(anchor)
		during = memory.Interval{From: min(during.From, anchor.At-int64(reach)), To: max(during.To, anchor.At+int64(reach))}
	}
	filter := store.OutputFilter{Classes: []memory.Class{class}, Overlap: &during}
	return v.differs(filter, func(output memory.Output) bool { return slices.ContainsFunc(anchors, memory.HoldingOf(output).Holds) })
}
