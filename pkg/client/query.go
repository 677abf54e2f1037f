package client

import (
	"context"
	"net/http"

	"github.com/weftlog/weft/pkg/event"
)

// Query computes a typed query. It uses view's Viewer, who is also "me", and AsOf. A mistake is a *Problem with
// status 400 that names the field and its choices.
func (h *Household) Query(ctx context.Context, q event.Query, view Query) (event.QueryResult, error) {
	return call[event.QueryResult](ctx, h, http.MethodPost, "query", Query{Viewer: view.Viewer, AsOf: view.AsOf}.Values(), q)
}
