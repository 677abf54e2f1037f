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
func (p *partition) emitRenamed(ctx context.Context, o *outcome, outputs map[string][]memory.Output) {
	o.update.Changes = o.renaming.Extend(o.update.Changes, outputs)
	p.emit(ctx, o.rows, o.update)
}

// outputsToRename returns the items that an outcome may have reworded. It reports false if some of
// them are only in the store.
func (p *partition) outputsToRename(h *household, o *outcome) (map[string][]memory.Output, bool) {
	// No subscriber has a form from before the horizon, and retraced steps were stored whole.
	nothingToTell := h.ahead != 0 || o.update.Position.Seq() < p.horizon
	if nothingToTell || len(o.renaming.Places()) == 0 {
		return nil, true
	}
	return h.engine.Outputs()
}

// readOutputsToRename reads the latest form of the scenes and episodes near the renamed places.
func (p *partition) readOutputsToRename(ctx context.Context, o *outcome) (map[string][]memory.Output, error) {
	name := o.update.Household
	// The buffer is read first, so that a row which is flushed meanwhile is not missed.
	buffered := p.buffer.rowsOf(name)
	stored, err := p.store.Outputs(ctx, name, store.OutputFilter{
		Viewer: store.Everyone, Classes: []memory.Class{memory.Scene, memory.Episode}, Near: o.renaming.Places(),
	})
	if err != nil {
		return nil, err
	}
	var latest rowSet
	for _, row := range slices.Concat(stored, buffered) {
		latest.add(row)
	}
	outputs := map[string][]memory.Output{}
	for _, row := range latest.rows {
		if row.Output != nil && row.Version < o.update.Position {
			outputs[row.Viewer] = append(outputs[row.Viewer], row.Output)
		}
	}
	return outputs, nil
}
