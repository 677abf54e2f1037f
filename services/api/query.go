package api

import (
	"github.com/weftlog/weft/pkg/event"
)

// TypedQuery is the body of POST query.
type TypedQuery struct {
	event.Query
	// These mean what the lists' parameters do, and may be given in either place.
	Viewer *string `json:"viewer,omitempty"`
	AsOf   *string `json:"as_of,omitempty"`
}

func (a *API) postQuery(r *request) (any, error) {
	var q TypedQuery
	if err := r.decode(&q); err != nil {
		return nil, err
	}
	for name, value := range map[string]*string{"viewer": q.Viewer, "as_of": q.AsOf} {
		if value != nil {
			r.query.Set(name, *value)
		}
	}
	if err := r.pinViewer(); err != nil {
		return nil, err
	}
	viewer := r.viewer()
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}
	return s.Query(r.ctx, viewer, q.Query)
}
