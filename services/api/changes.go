package api

import (
	"net/http"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/store"
)

func (a *API) getChanges(r *request) (any, error) {
	filter := store.ChangeFilter{
		Classes: []memory.Class{memory.Scene, memory.Episode, memory.Fact},
		Person:  r.handle("person"), After: r.position("after"), Limit: r.limit(maxLimit),
	}
	viewer := r.viewer()
	settled, err := a.settleChanges(r, filter.After)
	if err != nil {
		return nil, err
	}
	s := a.Pipeline.Store
	var since event.Position
	if filter.Viewer, since, err = s.View(r.ctx, r.household, viewer); err != nil {
		return nil, err
	}
	horizon, err := a.Pipeline.LowWatermark(r.ctx, r.household)
	if err != nil {
		return nil, err
	}
	floor := max(since, event.NewPosition(a.Pipeline.Log.Epoch(), horizon, 0))
	if filter.After != 0 && filter.After < floor {
		return nil, refuse(http.StatusGone, "what changed after %s is no longer known, because this view of memory was rebuilt since: list again", filter.After)
	}

	rows, more, err := s.Changes(r.ctx, r.household, filter)
	if err == nil && more && rows[len(rows)-1].Version < floor {
		// The next page would be refused, so this one must reach the floor.
		filter.Limit = 0
		rows, more, err = s.Changes(r.ctx, r.household, filter)
	}
	if err != nil {
		return nil, err
	}
	reader, err := a.readerOf(r.ctx, r.household, filter.Viewer, rows)
	reply := client.Changes{
		Scenes: []event.Scene{}, Episodes: []event.Episode{}, Facts: []event.Fact{}, Removed: []client.Removal{}, More: more,
	}
	for _, row := range rows {
		reply.Position = row.Version
		if row.Removed {
			removal := client.Removal{Class: client.Class(row.Class), ID: row.ID, Position: row.Version, ReplacedBy: row.ReplacedBy}
			reply.Removed = append(reply.Removed, removal)
			continue
		}
		switch item := reader.Render(row.Output, row.Version, nil).(type) {
		case event.Scene:
			reply.Scenes = append(reply.Scenes, item)
		case event.Episode:
			reply.Episodes = append(reply.Episodes, item)
		case event.Fact:
			reply.Facts = append(reply.Facts, item)
		}
	}
	if !more {
		reply.Position = max(reply.Position, settled)
	}
	return reply, err
}

// settleChanges is settle without its deadline. A change is announced before it is stored, so a
// caller that has just subscribed would learn of it neither from the topic nor from an early reply.
func (a *API) settleChanges(r *request, after event.Position) (event.Position, error) {
	log := a.Pipeline.Log
	head, err := log.Head(r.ctx, log.PartitionOf(r.household))
	if err != nil {
		return 0, err
	}
	if after > event.NewPosition(log.Epoch(), head, event.MaxIndex) {
		return 0, refuse(http.StatusGone, "%s is beyond the end of the log, so it came from another: list again", after)
	}
	settled, err := a.settle(r)
	if err != nil || settled.Seq() >= head {
		return settled, err
	}
	if err := a.Pipeline.Sync(r.ctx, r.household); err != nil {
		return 0, err
	}
	return a.Pipeline.Position(r.ctx, r.household)
}
