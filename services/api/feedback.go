package api

import (
	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/feedback"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

var asViewer = []string{"viewer"}

// author begins a write about memory. It decodes the body, unless that is nil.
func (a *API) author(r *request, body any) (feedback.Author, error) {
	if body != nil {
		if err := r.decode(body); err != nil {
			return feedback.Author{}, err
		}
	}
	viewer := r.viewer()
	return a.Feedback.As(r.principal, r.household, viewer), r.err
}

func (a *API) getFeedback(r *request) (any, error) {
	return listMemory(a, r, (*lifecycle.Memory).Corrections)
}

func (a *API) postFeedback(r *request) (any, error) {
	var body client.Feedback
	author, err := a.author(r, &body)
	if err != nil {
		return nil, err
	}
	return author.Correct(r.ctx, body)
}

func (a *API) postUndo(r *request) (any, error) {
	var ref event.Ref
	author, err := a.author(r, &ref)
	if err != nil {
		return nil, err
	}
	return author.Undo(r.ctx, ref)
}

func (a *API) postUse(r *request) (any, error) {
	var body client.Use
	author, err := a.author(r, &body)
	if err != nil {
		return nil, err
	}
	return author.Use(r.ctx, body)
}
