package api

import (
	"cmp"
	"net/http"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/infer"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

func (a *API) getSkills(r *request) (any, error) { return livingList(a, r, (*lifecycle.Memory).Skills) }

// findSkill returns nil for a skill that the viewer does not have.
func (a *API) findSkill(r *request, name string) (*lifecycle.Skill, error) {
	s, _, err := living(a, r, func(m *lifecycle.Memory) *lifecycle.Skill { return m.Skill(name) })
	return s, err
}

// skill is findSkill for one that must exist.
func (a *API) skill(r *request, name string) (*lifecycle.Skill, error) {
	s, err := a.findSkill(r, name)
	if err == nil && s == nil {
		err = refuse(http.StatusNotFound, "there is no skill %q", name)
	}
	return s, err
}

// SkillRequest is the body of POST skills.
type SkillRequest struct {
	Skill string `json:"skill"`
	event.Procedure
	client.Writing
}

// postSkill writes a version that follows the published one, or else the latest.
func (a *API) postSkill(r *request) (any, error) {
	var body SkillRequest
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	if len(body.Steps) == 0 {
		return nil, badRequest("steps: give at least one")
	}
	s, err := a.findSkill(r, body.Skill)
	if err != nil {
		return nil, err
	}
	version := &event.SkillWritten{Skill: body.Skill, Procedure: body.Procedure}
	if s != nil {
		version.Parent = cmp.Or(s.Published, s.Versions[len(s.Versions)-1].ID)
	}
	written, err := a.record(r, r.draft(body.Writing, version))
	written.Version = lifecycle.VersionOf(version)
	return written, err
}

// RunRequest is the body of POST runs.
type RunRequest struct {
	event.Trajectory
	client.Writing
}

func (a *API) postRun(r *request) (any, error) {
	var body RunRequest
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	e := r.draft(body.Writing, &body.Trajectory)
	e.Item = "" // Every item stays in memory for ever, and runs are many.
	return a.record(r, e)
}

// ReleaseRequest is the body of POST skills/{name}/publish.
type ReleaseRequest struct {
	// Version is a version's id, or the draft's. By default it is the version that was written last.
	Version string `json:"version,omitempty"`
	// Reword has the language model, if there is one, word the draft before it is published.
	Reword bool `json:"reword,omitempty"`
}

func (a *API) postPublish(r *request) (any, error) {
	var body ReleaseRequest
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	s, err := a.skill(r, r.PathValue("name"))
	if err != nil {
		return nil, err
	}
	id := cmp.Or(body.Version, s.Versions[len(s.Versions)-1].ID)
	if s.Version(id) != nil {
		return a.release(r, s, id)
	}
	if s.Draft == nil || id != s.Draft.ID && id != "draft" {
		return nil, refuse(http.StatusNotFound, "the skill %s has no version %q", s.Name, id)
	}

	version := s.Draft.SkillWritten
	if body.Reword && a.Model == nil {
		return nil, refuse(http.StatusNotImplemented, "reword: no language model is set")
	} else if body.Reword {
		if version.Procedure, err = infer.Reword(r.ctx, a.Model, version.Procedure); err != nil {
			return nil, refuse(http.StatusBadGateway, "nothing was published: %v", err)
		}
	}
	if _, err := a.record(r, r.draft(client.Writing{}, &version)); err != nil {
		return nil, err
	}
	return a.release(r, s, lifecycle.VersionOf(&version))
}

func (a *API) postSkillRollback(r *request) (any, error) {
	s, err := a.skill(r, r.PathValue("name"))
	if err != nil {
		return nil, err
	}
	if s.Published == "" {
		return nil, refuse(http.StatusConflict, "the skill %s is not published", s.Name)
	}
	return a.release(r, s, s.Previous)
}

func (a *API) release(r *request, s *lifecycle.Skill, version string) (client.Written, error) {
	written, err := a.record(r, r.draft(client.Writing{}, &event.SkillReleased{Skill: s.Name, Version: version}))
	written.Version = version
	return written, err
}
