package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/query"
	"github.com/weftlog/weft/services/internal/querylang"
)

// TypedQuery is the body of POST query.
type TypedQuery struct {
	event.Query
	// Viewer is who "me" is, and whose private evidence counts. It may be given as a parameter instead.
	Viewer *string `json:"viewer,omitempty"`
	// AsOf is a position or a time of arrival. It may be given as a parameter instead.
	AsOf *string `json:"as_of,omitempty"`
}

func (a *API) postQuery(r *request) (any, error) {
	q, err := r.typedQuery()
	if err != nil {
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

// typedQuery is decode, with errors that name the field and its choices.
func (r *request) typedQuery() (q TypedQuery, err error) {
	var body bytes.Buffer
	if err := r.copyBody(&body, maxBodyBytes, fmt.Sprintf("the body is over %d bytes", maxBodyBytes)); err != nil {
		return q, err
	}
	if err := querylang.Decode(body.Bytes(), &q, "viewer", "as_of"); err != nil {
		return q, problem.Invalid("%v", err)
	}
	return q, nil
}

// askersQueries lets the language model query what its asker can see.
type askersQueries struct {
	snapshot query.Snapshot
	asker    string
}

func (a askersQueries) Local(ctx context.Context, at time.Time) (time.Time, error) {
	now, err := a.snapshot.Now(ctx, a.asker, at)
	return now.At, err
}

func (a askersQueries) Query(ctx context.Context, q event.Query) (event.QueryResult, string, error) {
	result, err := a.snapshot.Query(ctx, a.asker, q)
	if refusal, ok := errors.AsType[*problem.Refusal](err); ok && refusal.Status == http.StatusBadRequest {
		return result, refusal.Detail, nil
	}
	return result, "", err
}
