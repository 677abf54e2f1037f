package client

import (
	"context"
	"net/http"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// Alerts lists those in force at a time or, given the zero time, now. It uses the query's Person, Viewer, Kind and AsOf.
func (h *Household) Alerts(ctx context.Context, at time.Time, q Query) (event.Alerts, error) {
	query := q.Values()
	if !at.IsZero() {
		query.Set("at", at.Format(time.RFC3339Nano))
	}
	return call[event.Alerts](ctx, h, http.MethodGet, "alerts", query, nil)
}
