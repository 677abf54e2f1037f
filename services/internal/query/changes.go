package query

import (
	"cmp"
	"context"
	"net/http"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/store"
)

// Changes lists what a subscriber has missed since the filter's position.
func (r *Reader) Changes(ctx context.Context, household string, f store.ChangeFilter) (client.Changes, error) {
	begun := Snapshot{Household: household, reader: r, replays: r.Pipeline.Replays(household)}
	backlog, err := r.Backlog(ctx, household, f.Viewer, f.After)
	if err != nil {
		return client.Changes{}, err
	}
	position, floor := backlog.Position, backlog.Floor
	f.Viewer = backlog.Viewer
	if f.After != 0 && f.After < floor {
		return client.Changes{}, problem.Refuse(http.StatusGone,
			"what changed after %s is no longer known, because this view of memory was rebuilt since: list again", f.After)
	}

	rows, more, err := r.Store.Changes(ctx, household, f)
	if err == nil && more && rows[len(rows)-1].Version < floor {
		// The next page would be refused, so this one must reach the floor.
		f.Limit = 0
		rows, more, err = r.Store.Changes(ctx, household, f)
	}
	if err != nil {
		return client.Changes{}, err
	}
	renderer, err := r.Store.RendererOf(ctx, household, f.Viewer, rows)
	err = cmp.Or(begun.CheckWhole(), err)
	changes := renderChanges(rows, renderer)
	changes.More = more
	if !more {
		changes.Position = max(changes.Position, position)
	}
	return changes, err
}

// changesBarrier is the read barrier without its timeout. A change is announced before it is stored,
// so a caller that has just subscribed would learn of it neither from the topic nor from an early reply.
func (r *Reader) changesBarrier(ctx context.Context, household string, after event.Position) (event.Position, error) {
	head, err := r.Log.Head(ctx, r.Log.PartitionOf(household))
	if err != nil {
		return 0, err
	}
	if after > event.NewPosition(r.Log.Epoch(), head, event.MaxIndex) {
		return 0, problem.Refuse(http.StatusGone, "%s is beyond the end of the log, so it came from another: list again", after)
	}
	present, err := r.present(ctx, household)
	if err != nil || present.Position.Seq() >= head {
		return present.Position, err
	}
	synced, err := r.Synced(ctx, household)
	return synced.Position, err
}

func renderChanges(rows []store.Row, renderer memory.Renderer) client.Changes {
	c := client.Changes{Scenes: []event.Scene{}, Episodes: []event.Episode{}, Facts: []event.Fact{}, Removed: []client.Removal{}}
	for _, row := range rows {
		c.Position = row.Version
		if row.Removed {
			removal := client.Removal{Class: client.Class(row.Class), ID: row.ID, Position: row.Version, ReplacedBy: row.ReplacedBy}
			c.Removed = append(c.Removed, removal)
			continue
		}
		switch output := renderer.Render(row.Output, row.Version, nil).(type) {
		case event.Scene:
			c.Scenes = append(c.Scenes, output)
		case event.Episode:
			c.Episodes = append(c.Episodes, output)
		case event.Fact:
			c.Facts = append(c.Facts, output)
		}
	}
	return c
}
