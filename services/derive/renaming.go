package derive

import (
	"context"
	"slices"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/store"
)

// A scene gets the name of its place when it is read. So a step that names a place rewords scenes
// that it does not change, and subscribers must be told of those too.

// emitRenamed emits an outcome, with whichever of the outputs it reworded. They go in one write,
// because a worker that redoes the step cannot tell what the names were.
func (p *partition) emitRenamed(ctx context.Context, o *outcome, outputs map[string][]memory.Output) {
	o.update.Changes = o.renaming.Extend(o.update.Changes, outputs)
	p.emit(ctx, o.viewMarks, o.update)
}

// outputsToRename returns, by viewer, the outputs that an outcome may have reworded. It reports
// false if some of them are only in the store.
func (p *partition) outputsToRename(h *household, o *outcome) (outputs map[string][]memory.Output, inMemory bool) {
	// A predecessor that stored this step stored its rewordings with it.
	alreadyStored := h.predecessorVersion != 0
	// No subscriber can resume from before the low watermark. One may from the record at it.
	unseen := o.update.Position.Seq() < p.lowWatermark
	if alreadyStored || unseen || len(o.renaming.Places()) == 0 {
		return nil, true
	}
	return h.engine.Outputs()
}

// finishRename reads the latest form of the scenes and episodes near the renamed places, and emits
// the outcome that was waiting for them.
func (p *partition) finishRename(ctx context.Context, h *household) error {
	o := h.awaitingRename
	// The buffer is read first, so that a row which is flushed meanwhile is not missed.
	buffered := p.buffer.rowsOf(h.name)
	stored, err := p.Store.Outputs(ctx, h.name, store.OutputFilter{
		Viewer: store.Everyone, Classes: []memory.Class{memory.Scene, memory.Episode}, Near: o.renaming.Places(),
	})
	if err != nil {
		return err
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
	p.emitRenamed(ctx, o, outputs)
	h.awaitingRename = nil
	return nil
}
