package feedback

import (
	"cmp"
	"context"
	"net/http"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

// findSkill returns nil for a skill that the viewer does not have.
func (a Author) findSkill(ctx context.Context, name string) (*lifecycle.Skill, error) {
	return lookUp(ctx, a, func(m *lifecycle.Memory) *lifecycle.Skill { return m.Skill(name) })
}

// skill is findSkill for one that must exist.
func (a Author) skill(ctx context.Context, name string) (*lifecycle.Skill, error) {
	s, err := a.findSkill(ctx, name)
	if err == nil && s == nil {
		err = problem.NotFound("there is no skill %q", name)
	}
	return s, err
}

// WriteSkill writes a version that follows the published one, or else the latest.
func (a Author) WriteSkill(ctx context.Context, w client.Writing, name string, p event.Procedure) (client.Written, error) {
	if len(p.Steps) == 0 {
		return client.Written{}, problem.Invalid("steps: give at least one")
	}
	s, err := a.findSkill(ctx, name)
	if err != nil {
		return client.Written{}, err
	}
	version := &event.SkillWritten{Skill: name, Procedure: p}
	if s != nil {
		version.Parent = cmp.Or(s.Published, s.Versions[len(s.Versions)-1].ID)
	}
	written, err := a.write(ctx, w, version)
	written.Version = lifecycle.VersionOf(version)
	return written, err
}

// WriteRun records one run of a task.
func (a Author) WriteRun(ctx context.Context, w client.Writing, run event.Trajectory) (client.Written, error) {
	e, err := a.newEvent(w, &run)
	if err != nil {
		return client.Written{}, err
	}
	e.Item = "" // Every item stays in memory for ever, and runs are many.
	return a.publish(ctx, nil, e)
}

// PublishSkill releases a version or the draft, and by default the version that was written last.
// With reword, the language model first words the draft.
func (a Author) PublishSkill(ctx context.Context, name, id string, reword bool) (client.Written, error) {
	s, err := a.skill(ctx, name)
	if err != nil {
		return client.Written{}, err
	}
	id = cmp.Or(id, s.Versions[len(s.Versions)-1].ID)
	if s.Version(id) != nil {
		return a.release(ctx, s, id)
	}
	if s.Draft == nil || id != s.Draft.ID && id != "draft" {
		return client.Written{}, problem.NotFound("the skill %s has no version %q", s.Name, id)
	}

	version := s.Draft.SkillWritten
	if reword {
		if a.writer.Model == nil {
			return client.Written{}, problem.Refuse(http.StatusNotImplemented, "reword: no language model is set")
		}
		version.Procedure, err = a.writer.Model.Reword(ctx, version.Procedure)
		if err != nil {
			return client.Written{}, problem.Refuse(http.StatusBadGateway, "nothing was published: %v", err)
		}
	}
	if _, err := a.write(ctx, client.Writing{}, &version); err != nil {
		return client.Written{}, err
	}
	return a.release(ctx, s, lifecycle.VersionOf(&version))
}

// RollBackSkill releases the version that was published before the present one.
func (a Author) RollBackSkill(ctx context.Context, name string) (client.Written, error) {
	s, err := a.skill(ctx, name)
	if err != nil {
		return client.Written{}, err
	}
	if s.Published == "" {
		return client.Written{}, problem.Conflict("the skill %s is not published", s.Name)
	}
	return a.release(ctx, s, s.Previous)
}

func (a Author) release(ctx context.Context, s *lifecycle.Skill, version string) (client.Written, error) {
	written, err := a.write(ctx, client.Writing{}, &event.SkillReleased{Skill: s.Name, Version: version})
	written.Version = version
	return written, err
}
