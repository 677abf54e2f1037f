package api

import (
	"errors"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/steward"
)

func (a *API) postForget(r *request) (reply any, err error) {
	var selector steward.Selector
	preview := r.flag("preview")
	options := steward.PreviewOptions{
		Viewer: r.query.Get("viewer"), Limit: r.limit(defaultLimit), After: r.position("after"),
		Effects: !r.query.Has("effects") || r.flag("effects"),
	}
	if options.Viewer != store.Everyone {
		options.Viewer = r.handle("viewer")
	}
	// None of these narrows what goes, and someone who thought so would lose more than they meant.
	for name := range r.query {
		if name != "preview" && !preview {
			r.wrong(name, "is only for a preview")
		}
	}
	if err := errors.Join(r.err, r.decodeUpTo(event.MaxBatchBytes, &selector)); err != nil {
		return nil, err
	}
	if preview {
		reply, err = a.Steward.Preview(r.ctx, r.household, selector, options)
	} else {
		reply, err = a.Steward.Forget(r.ctx, r.household, selector)
	}
	if errors.Is(err, steward.ErrSelector) {
		return nil, problem.Invalid("%v", err)
	}
	return reply, err
}

func (a *API) getRetention(r *request) (any, error) {
	if err := a.Pipeline.Sync(r.ctx, r.household); err != nil {
		return nil, err
	}
	rules, err := a.Steward.Rules(r.ctx, r.household)
	return Page[event.RetentionRule]{Items: append([]event.RetentionRule{}, rules...)}, err
}
