package query

import (
	"context"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/store"
)

// Backlog waits until all that has been announced can be read. It refuses, with 410, a position beyond the log's end.
func (r *Reader) Backlog(ctx context.Context, household, person string, after event.Position) (store.Backlog, error) {
	position, err := r.changesBarrier(ctx, household, after)
	if err != nil {
		return store.Backlog{}, err
	}
	viewer, viewBegan, err := r.Store.View(ctx, household, person)
	if err != nil {
		return store.Backlog{}, err
	}
	lowWatermark, err := r.Pipeline.LowWatermark(ctx, household)
	floor := max(viewBegan, event.NewPosition(r.Log.Epoch(), lowWatermark, 0))
	return store.Backlog{Household: household, Viewer: viewer, Position: position, Floor: floor}, err
}

// BacklogStates lists a backlog's states, or one person's, with the position of the event that last reported each.
func (r *Reader) BacklogStates(ctx context.Context, b store.Backlog, viewer, person string) ([]event.State, []event.Position, error) {
	s := Snapshot{Household: b.Household, Position: b.Position, reader: r, replays: r.Pipeline.Replays(b.Household)}
	return s.statesAndPositions(ctx, StateFilter{Viewer: viewer, Person: person})
}

// AlertsInForce lists a viewer's present alerts.
func (r *Reader) AlertsInForce(ctx context.Context, household, viewer string) (event.Alerts, error) {
	s, err := r.Snapshot(ctx, household, AsOf{})
	if err != nil {
		return event.Alerts{}, err
	}
	return s.Alerts(ctx, viewer, time.Time{})
}
