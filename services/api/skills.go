package api

import (
	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

func (a *API) getSkills(r *request) (any, error) { return listMemory(a, r, (*lifecycle.Memory).Skills) }

// SkillRequest is the body of POST skills.
type SkillRequest struct {
	Skill string `json:"skill"`
	event.Procedure
	client.Writing
}

func (a *API) postSkill(r *request) (any, error) {
	var body SkillRequest
	author, err := a.author(r, &body)
	if err != nil {
		return nil, err
	}
	return author.WriteSkill(r.ctx, body.Writing, body.Skill, body.Procedure)
}

// RunRequest is the body of POST runs.
type RunRequest struct {
	event.Trajectory
	client.Writing
}

func (a *API) postRun(r *request) (any, error) {
	var body RunRequest
	author, err := a.author(r, &body)
	if err != nil {
		return nil, err
	}
	return author.WriteRun(r.ctx, body.Writing, body.Trajectory)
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
	author, err := a.author(r, &body)
	if err != nil {
		return nil, err
	}
	return author.PublishSkill(r.ctx, r.PathValue("name"), body.Version, body.Reword)
}

func (a *API) postSkillRollback(r *request) (any, error) {
	author, err := a.author(r, nil)
	if err != nil {
		return nil, err
	}
	return author.RollBackSkill(r.ctx, r.PathValue("name"))
}
