package derive

import (
	"context"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/topics"
)

const (
	// trimEvery is the weight of events that a household takes between trims, which spreads their cost.
	trimEvery = 256
	// liveWithin is how soon after it happened evidence must be derived to be live, not backfill.
	liveWithin = 15 * time.Minute
)

// outcome is what a step has derived, and has yet to write and announce.
type outcome struct {
	viewMarks []store.Row
	update    topics.Update
	renaming  memory.Renaming
}

// apply gives a step's evidence to the household's engine, and emits what changed. It never reads
// the store. If it needs to, it reports false, and leaves the household in one of the conditions
// that loadAndApply tells apart: without an engine, with a need, or awaiting a rename or its graph.
func (p *partition) apply(ctx context.Context, t turn) (done bool) {
	h, s := t.household, t.step
	if p.Failure(h.name) != nil {
		return true // The reconcile that ends the fault will read this evidence from the archive.
	}
	defer func() {
		if fault := recover(); fault != nil {
			p.stopHousehold(h, s.position.Seq(), fault)
			done = true
		}
	}()

	if h.isPastStoredRows(s) || p.isOversized(h) {
		h.dropEngine()
		return false
	}
	namesBefore := h.engine.Gazetteers()
	changes, need := h.engine.Apply(s.evidence)
	h.need = need
	if need != nil {
		return false
	}
	if h.predecessorVersion != 0 {
		changes = withoutGraph(changes)
	}

	now := time.Now()
	h.debounce.observe(s, changes, h.engine.GraphSize(), now)
	h.types = h.types.With(s.evidence)
	names := h.engine.Gazetteers()
	o := outcome{
		viewMarks: newViewMarks(h.name, s.position, namesBefore, names),
		renaming:  memory.Renaming{Before: namesBefore, After: names},
		update: topics.Update{
			Household: h.name, Position: s.position, Changes: changes, Gazetteers: names, Evidence: s.evidence, Live: s.isLive(now),
			Types: h.types,
		},
	}
	outputs, inMemory := p.outputsToRename(h, &o)
	if inMemory {
		p.emitRenamed(ctx, &o, outputs)
	} else {
		h.awaitingRename = new(o) // A copy, so that the common case leaves o on the stack.
	}

	weight := model.Weigh(s.evidence)
	h.size += weight
	h.untrimmed += weight
	h.footprint += addedScenes(changes) * model.SceneWeight
	h.loaded = 0
	if h.untrimmed >= trimEvery {
		h.trim(t.keep)
	}
	h.awaitingGraph = h.predecessorVersion != 0 && s.position >= h.predecessorVersion
	return inMemory && !h.awaitingGraph
}

// isOversized reports whether a household's engine has outgrown the limit. It is then dropped, and loading it again
// either needs less or stops the household.
func (p *partition) isOversized(h *household) bool {
	// A size also counts what is derived. Without this slack, an engine just within the limit would load at every step.
	const slack = 1.5

	return p.Store.CheckHeld(int(float64(max(h.size, h.footprint))/slack)) != nil
}

// addedScenes is by how many scenes the store grows. A person's view stores only their own.
func addedScenes(changes []memory.Change) (n int) {
	for _, c := range changes {
		if c.Class != memory.Scene {
			continue
		}
		if c.After != nil && (c.Viewer == "" || c.OwnAfter) {
			n++
		}
		if c.Before != nil && (c.Viewer == "" || c.OwnBefore) {
			n--
		}
	}
	return n
}

// isLive reports whether any of the step's evidence has only just happened.
func (s *step) isLive(now time.Time) bool {
	recent := now.Add(-liveWithin)
	return slices.ContainsFunc(s.evidence, func(e *model.Evidence) bool { return e.End().After(recent) })
}

// newViewMarks returns a row for each person who has just got a view of their own. Every view has
// a gazetteer, so a new key in after is a new view.
func newViewMarks(household string, version event.Position, before, after topics.Gazetteers) []store.Row {
	var marks []store.Row
	for viewer := range after {
		if before[viewer] == nil {
			marks = append(marks, store.ViewRow(household, viewer, version, true))
		}
	}
	return marks
}

// emit buffers some rows and those of an update, all for one flush, and announces the update.
func (p *partition) emit(ctx context.Context, rows []store.Row, u topics.Update) {
	rows = slices.Grow(rows, len(u.Changes))
	for _, c := range u.Changes {
		rows = store.RowsOf(rows, u.Household, c, u.Position)
	}
	p.buffer.add(rows)
	// What lies before the low watermark was announced by an earlier run.
	u.Announced = u.Position.Seq() <= p.lowWatermark
	p.Topics.Publish(ctx, u)
}
