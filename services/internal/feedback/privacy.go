package feedback

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/life"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/store"
)

// reach is how far from an event the scene or episode that holds it may lie.
const reach = 24 * time.Hour

// Protect makes private each of a viewer's events that speaks of a private memory: one that the
// household's own view lacks, or has otherwise. It is the only place where that is decided.
func (r Reviewer) Protect(ctx context.Context, household, viewer string, events []*event.Event) error {
	return r.begin(ctx, Request{Household: household, Viewer: viewer, Events: events}).protect()
}

func (v *review) protect() error {
	for _, e := range v.Events {
		if e.Visibility == event.Private || !slices.Contains(life.Types, e.Type) {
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
	return nil
}

// privateTo returns the person whose private memory an event speaks of, or "". For anyone but an
// owner it consults only their own view, so the answer gives nothing of another's away.
func (v *review) privateTo(e *model.Evidence) (string, error) {
	f, _ := e.Data.(*event.Feedback)
	anyones := v.Owner && f != nil && f.Property != ""
	if v.Viewer == "" && !anyones {
		return "", nil
	}
	viewers, err := v.viewers()
	if err != nil || len(viewers) == 0 {
		return "", err
	}
	if slices.Contains(viewers, v.Viewer) {
		private, err := v.isPrivate(e)
		if err != nil || private {
			return v.Viewer, err
		}
	}
	if !anyones {
		return "", nil
	}
	return v.onlyKnownTo(e, f, viewers)
}

func (v *review) isPrivate(e *model.Evidence) (bool, error) {
	for _, check := range []func(*model.Evidence) (bool, error){v.citesPrivate, v.namesPrivate, v.concernsPrivate} {
		private, err := check(e)
		if err != nil || private {
			return private, err
		}
	}
	return false, nil
}

func (v *review) own(e *model.Evidence) bool { return e.Private && e.Person == v.Viewer }

// cited returns the viewer's events among those that one cites.
func (v *review) cited(e *model.Evidence) ([]*model.Evidence, error) {
	citing, ok := e.Data.(interface{ Cites() []event.Ref })
	if !ok || len(citing.Cites()) == 0 {
		return nil, nil
	}
	refs := citing.Cites()
	found, err := v.evidence(store.EvidenceFilter{Viewer: v.Viewer, Refs: refs})
	return slices.DeleteFunc(found, func(other *model.Evidence) bool { return !slices.Contains(refs, other.Ref) }), err
}

func (v *review) citesPrivate(e *model.Evidence) (bool, error) {
	cited, err := v.cited(e)
	return slices.ContainsFunc(cited, v.own), err
}

func (v *review) namesPrivate(e *model.Evidence) (bool, error) {
	key, named := v.Named[e.Ref]
	if !named {
		return false, nil
	}
	filter := store.ItemFilter{Classes: []memory.Class{key.Class}, ID: key.ID}
	return v.differs(filter, func(memory.Item) bool { return true })
}

// differs reports whether the household's view lacks one of the viewer's items, or has it otherwise.
func (v *review) differs(f store.ItemFilter, meant func(memory.Item) bool) (bool, error) {
	shared, err := v.store.Items(v.ctx, v.Household, f)
	if err != nil {
		return false, err
	}
	f.Viewer = v.Viewer
	own, err := v.store.Items(v.ctx, v.Household, f)
	return slices.ContainsFunc(own, func(row store.Row) bool {
		return meant(row.Item) && !slices.ContainsFunc(shared, func(other store.Row) bool { return reflect.DeepEqual(other.Item, row.Item) })
	}), err
}

// concernsPrivate covers the ways in which each type names a memory by its own fields.
func (v *review) concernsPrivate(e *model.Evidence) (bool, error) {
	switch d := e.Data.(type) {
	case *event.Feedback:
		private, err := v.isPrivateStretch(e, memory.Class(d.Target))
		if err != nil || private {
			return private, err
		}
		return v.isPrivateFact(e, d)
	case *event.SectionWritten:
		return v.isPrivateSection(d)
	case *event.MemoryUsed:
		return v.isPrivateSkill(d.Skill, "")
	case *event.SkillWritten:
		return v.isPrivateSkill(d.Skill, "")
	case *event.SkillReleased:
		return v.isPrivateSkill(d.Skill, "")
	case *event.Trajectory:
		return v.isPrivateSkill(d.Skill, d.Version)
	}
	return false, nil
}

// isPrivateStretch finds a scene or an episode by its anchors, which may be shared though it is not.
func (v *review) isPrivateStretch(e *model.Evidence, class memory.Class) (bool, error) {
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
	filter := store.ItemFilter{Classes: []memory.Class{class}, Overlap: &during}
	return v.differs(filter, func(item memory.Item) bool { return slices.ContainsFunc(anchors, memory.HoldingOf(item).Holds) })
}

func (v *review) isPrivateFact(e *model.Evidence, f *event.Feedback) (bool, error) {
	if !graph.SpeaksOfFacts(f) {
		return false, nil
	}
	graphs, err := v.graphs()
	if err != nil {
		return false, err
	}
	own, shared := graphs[v.Viewer], graphs[""]
	if own == nil {
		return false, nil
	}
	// Only private evidence may say that the entity exists, or goes by that name.
	if f.Entity != "" && own.Resolve(f.Entity) != nil && shared.Resolve(f.Entity) == nil {
		return true, nil
	}
	// "I" in the text is the viewer, whatever person the event names.
	written := *e
	written.Person = v.Viewer
	return slices.ContainsFunc(own.Targets(&written, f), func(fact *event.Fact) bool {
		return !slices.ContainsFunc(shared.Facts, func(other *event.Fact) bool { return other.ID == fact.ID && reflect.DeepEqual(other, fact) })
	}), nil
}

// onlyKnownTo finds the person in whose view alone are the facts that an owner names.
func (v *review) onlyKnownTo(e *model.Evidence, f *event.Feedback, viewers []string) (string, error) {
	graphs, err := v.graphs()
	if err != nil {
		return "", err
	}
	isShared := func(fact *event.Fact) bool {
		return slices.ContainsFunc(graphs[""].Facts, func(other *event.Fact) bool { return other.ID == fact.ID })
	}
	for _, viewer := range viewers {
		if graphs[viewer] == nil {
			continue
		}
		targets := graphs[viewer].Targets(e, f)
		repeated := graphs[viewer].Basis(f) != nil && graphs[""].Basis(f) == nil
		if repeated || len(targets) > 0 && !slices.ContainsFunc(targets, isShared) {
			return viewer, nil
		}
	}
	return "", nil
}

// livingMemory is the viewer's documents and skills.
func (v *review) livingMemory(types ...string) (*life.Memory, error) {
	evidence, err := v.evidence(store.EvidenceFilter{Viewer: v.Viewer, Types: append(types, event.TypeStrategyChosen)})
	current := slices.DeleteFunc(memory.Current(evidence), func(e *model.Evidence) bool { return !e.VisibleTo(v.Viewer) })
	return life.New(&memory.View{Setting: memory.SettingOf(current), Evidence: current}), err
}

// isPrivateSection is true of a new version of a private section, and of a new section in a
// document that is all private.
func (v *review) isPrivateSection(written *event.SectionWritten) (bool, error) {
	m, err := v.livingMemory(event.TypeSectionWritten)
	if err != nil {
		return false, err
	}
	loose := func(heading string) string { return strings.Join(strings.Fields(text.Fold(heading)), " ") }
	latest := map[string]bool{} // Whether each heading's last version is private.
	anyShared := false
	for _, s := range m.Sections(true) {
		if s.Document == written.Document {
			latest[s.Heading] = m.Event(s.Ref).Private
			anyShared = anyShared || !latest[s.Heading]
		}
	}
	if private, exists := latest[written.Heading]; exists {
		return private, nil
	}
	for heading, private := range latest {
		if private && loose(heading) == loose(written.Heading) {
			return true, nil
		}
	}
	return len(latest) > 0 && !anyShared, nil
}

// isPrivateSkill asks of one version or, given none that exists, of all and of the draft.
func (v *review) isPrivateSkill(name, version string) (bool, error) {
	if name == "" {
		return false, nil
	}
	m, err := v.livingMemory(event.TypeSkillWritten, event.TypeSkillReleased, event.TypeTrajectory)
	if err != nil || m.Skill(name) == nil {
		return false, err
	}
	s := m.Skill(name)
	if known := s.Version(version); known != nil {
		return m.Event(known.Event).Private, nil
	}
	var refs []event.Ref
	for _, known := range s.Versions {
		refs = append(refs, known.Event)
	}
	if s.Draft != nil {
		refs = append(refs, s.Draft.Evidence...)
	}
	return slices.ContainsFunc(refs, func(ref event.Ref) bool { return m.Event(ref).Private }), nil
}
