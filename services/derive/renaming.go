package derive

import (
	"context"
	"slices"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/topics"
)

// outcome is what a step has derived and has yet to write and announce.
type outcome struct {
	rows     []store.Row
	update   topics.Update
	renaming memory.Renaming
}

// emitRenamed hands an outcome on, with whichever of the items it reworded. They go in one write,
// because a worker that retraces the step cannot tell what the names were.
func (p *partition) emitRenamed(ctx context.Context, o *outcome, items map[string][]memory.Item) {
	o.update.Changes = o.renaming.Extend(o.update.Changes, items)
	p.emit(ctx, o.rows, o.update)
}

// itemsToRename returns the items that an outcome may have reworded. It reports false if some of
// them are only in the store.
func (p *partition) itemsToRename(h *household, o *outcome) (map[string][]memory.Item, bool) {
	// No subscriber has a form from before the horizon, and retraced steps were stored whole.
	nothingToTell := h.ahead != 0 || o.update.Position.Seq() < p.horizon
	if nothingToTell || len(o.renaming.Places()) == 0 {
		return nil, true
	}
	return h.live.Items()
}

// readItemsToRename reads the latest form of the scenes and episodes near the renamed places.
func (p *partition) readItemsToRename(ctx context.Context, o *outcome) (map[string][]memory.Item, error) {
	name := o.update.Household
	// The buffer is read first, so that a row which is flushed meanwhile is not missed.
	buffered := p.buffer.rowsOf(name)
	stored, err := p.store.Items(ctx, name, store.ItemFilter{
		Viewer: store.Everyone, Classes: []memory.Class{memory.Scene, memory.Episode}, Near: o.renaming.Places(),
	})
	if err != nil {
		return nil, err
	}
	var latest rowSet
	for _, row := range slices.Concat(stored, buffered) {
		latest.add(row)
	}
	items := map[string][]memory.Item{}
	for _, row := range latest.rows {
		if row.Item != nil && row.Version < o.update.Position {
			items[row.Viewer] = append(items[row.Viewer], row.Item)
		}
	}
	return items, nil
}
