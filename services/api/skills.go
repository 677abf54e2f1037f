package api

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/infer"
	"github.com/weftlog/weft/services/internal/memory/life"
)

func (a *API) getSkills(r *request) (any, error) { return livingList(a, r, (*life.Memory).Skills) }

// findSkill also reports whether any version of the skill, or its draft, rests on a private event.
func (a *API) findSkill(r *request, name string) (s *life.Skill, private bool, err error) {
	s, _, err = living(a, r, func(m *life.Memory) *life.Skill {
		s := m.Skill(name)
		if s != nil {
			private = slices.ContainsFunc(s.Versions, func(v *life.Version) bool { return m.Event(v.Event).Private }) ||
				s.Draft != nil && slices.ContainsFunc(s.Draft.Evidence, func(ref event.Ref) bool { return m.Event(ref).Private })
		}
		return s
	})
	return s, private, err
}

// skill is findSkill for one that must exist.
func (a *API) skill(r *request, name string) (*life.Skill, bool, error) {
	s, private, err := a.findSkill(r, name)
	if err == nil && s == nil {
		err = refuse(http.StatusNotFound, "there is no skill %q", name)
	}
	return s, private, err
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
	s, private, err := a.findSkill(r, body.Skill)
	if err != nil {
		return nil, err
	}
	version := &event.SkillWritten{Skill: body.Skill, Procedure: body.Procedure}
	if body.Private = body.Private || private; s != nil {
		version.Parent = cmp.Or(s.Published, s.Versions[len(s.Versions)-1].ID)
	}
	written, err := a.record(r, r.draft(body.Writing, version))
	written.Version = life.VersionOf(version)
	return written, err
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
	s, private, err := a.skill(r, r.PathValue("name"))
	if err != nil {
		return nil, err
	}
	id := cmp.Or(body.Version, s.Versions[len(s.Versions)-1].ID)
	if s.Version(id) != nil {
		return a.release(r, s, private, id)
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
	if _, err := a.record(r, r.draft(client.Writing{Private: private}, &version)); err != nil {
		return nil, err
	}
	return a.release(r, s, private, life.VersionOf(&version))
}

func (a *API) postSkillRollback(r *request) (any, error) {
	s, private, err := a.skill(r, r.PathValue("name"))
	if err != nil {
		return nil, err
	}
	if s.Published == "" {
		return nil, refuse(http.StatusConflict, "the skill %s is not published", s.Name)
	}
	return a.release(r, s, private, s.Previous)
}

func (a *API) release(r *request, s *life.Skill, private bool, version string) (client.Written, error) {
	written, err := a.record(r, r.draft(client.Writing{Private: private}, &event.SkillReleased{Skill: s.Name, Version: version}))
	written.Version = version
	return written, err
}
