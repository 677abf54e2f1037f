package query

import (
	"context"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/store"
)

// Backlog is the present of one view, for a subscriber that catches up.
type Backlog struct {
	Snapshot
	// Viewer is empty unless the person has a view of their own.
	Viewer string
	// Floor is where the view was last rebuilt. Removals from before it have left no tombstones.
	Floor event.Position
}

// Backlog waits until all that has been announced can be read. It refuses, with 410, a position beyond the log's end.
func (r *Reader) Backlog(ctx context.Context, household, person string, after event.Position) (Backlog, error) {
	position, err := r.changesBarrier(ctx, household, after)
	if err != nil {
		return Backlog{}, err
	}
	viewer, viewBegan, err := r.Store.View(ctx, household, person)
	if err != nil {
		return Backlog{}, err
	}
	lowWatermark, err := r.Pipeline.LowWatermark(ctx, household)
	return Backlog{
		Snapshot: Snapshot{Household: household, Position: position, reader: r},
		Viewer:   viewer,
		Floor:    max(viewBegan, event.NewPosition(r.Log.Epoch(), lowWatermark, 0)),
	}, err
}

// Page is a page of what changed, tombstones too; see store.ChangesPage.
func (b Backlog) Page(ctx context.Context, f store.ChangeFilter, from *store.Bookmark) (found Listing, next *store.Bookmark, err error) {
	f.Viewer = b.Viewer
	found.Rows, next, err = b.reader.Store.ChangesPage(ctx, b.Household, f, b.Position, from)
	if err != nil {
		return found, nil, err
	}
	found.renderer, err = b.reader.rendererOf(ctx, b.Household, b.Viewer, found.Rows)
	return found, next, err
}

// Unchanged lists what was open at a time and has not changed since, though the clock may have closed it.
func (b Backlog) Unchanged(ctx context.Context, f store.ChangeFilter, openAt time.Time) (found Listing, err error) {
	f.Viewer = b.Viewer
	found.Rows, err = b.reader.Store.Unchanged(ctx, b.Household, f, openAt)
	if err != nil {
		return found, err
	}
	found.renderer, err = b.reader.rendererOf(ctx, b.Household, b.Viewer, found.Rows)
	return found, err
}

// RenderAt returns one of the rows, which is no tombstone, as it is shown at a time.
func (l Listing) RenderAt(row store.Row, now time.Time) any {
	l.renderer.Now = now
	return l.renderer.Render(row.Output, row.Version, nil)
}
