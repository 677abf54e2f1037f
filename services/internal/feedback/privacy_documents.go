package feedback

import (
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/store"
)

// lifecycleMemory is the viewer's documents and skills.
func (v viewCheck) lifecycleMemory(types ...string) (*lifecycle.Memory, error) {
	evidence, err := v.evidence(store.EvidenceFilter{Viewer: v.viewer, Types: append(types, event.TypeStrategyChosen)})
	current := slices.DeleteFunc(memory.Current(evidence), func(e *model.Evidence) bool { return !e.VisibleTo(v.viewer) })
	return lifecycle.New(&memory.View{Setting: memory.SettingOf(current), Evidence: current}), err
}

// isPrivateSection is true of a new version of a private section, and of a new section in a
// document that is all private.
func (v viewCheck) isPrivateSection(written *event.SectionWritten) (bool, error) {
	m, err := v.lifecycleMemory(event.TypeSectionWritten)
	if err != nil {
		return false, err
	}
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
		if private && searchForm(heading) == searchForm(written.Heading) {
			return true, nil
		}
	}
	return len(latest) > 0 && !anyShared, nil
}

// isPrivateSkill asks of one version or, given none that exists, of all and of the draft.
func (v viewCheck) isPrivateSkill(name, version string) (bool, error) {
	if name == "" {
		return false, nil
	}
	m, err := v.lifecycleMemory(event.TypeSkillWritten, event.TypeSkillReleased, event.TypeTrajectory)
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

// hasSectionOrSkill reports whether the view has the section or the skill that an event names.
func (v viewCheck) hasSectionOrSkill(e *model.Evidence) (bool, error) {
	written, isSection := e.Data.(*event.SectionWritten)
	if !isSection && skillOf(e) == "" {
		return false, nil
	}
	m, err := v.lifecycleMemory(event.TypeSectionWritten, event.TypeSkillWritten)
	if err != nil || !isSection {
		return m.Skill(skillOf(e)) != nil, err
	}
	return slices.ContainsFunc(m.Sections(false), func(s lifecycle.Section) bool {
		return s.Document == written.Document && searchForm(s.Heading) == searchForm(written.Heading)
	}), nil
}

func skillOf(e *model.Evidence) string {
	switch d := e.Data.(type) {
	case *event.MemoryUsed:
		return d.Skill
	case *event.SkillWritten:
		return d.Skill
	case *event.SkillReleased:
		return d.Skill
	case *event.Trajectory:
		return d.Skill
	}
	return ""
}
