package derive

import (
	"context"
	"errors"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/memory/live"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/projector"
	"github.com/weftlog/weft/services/internal/store"
)

// maxLoads bounds the households that read their past at once.
const maxLoads = 4

// loadAndApply takes a turn, reading from ClickHouse whatever it needs. It fails only if ctx ends.
func (p *partition) loadAndApply(ctx context.Context, t turn) error {
	h, s := t.household, t.step
	if s.reconcile {
		return p.reconcileTurn(ctx, h, s)
	}

	past := s.before()
	for p.Failure(h.name) == nil {
		var err error
		switch {
		case h.awaitingRename != nil:
			return p.load(ctx, h, past, func() error { return p.finishRename(ctx, h) })
		case h.awaitingGraph:
			h.awaitingGraph = false
			return p.load(ctx, h, s.position, func() error { return p.correctGraph(ctx, h, s.position) })
		// The engine would only be loaded to say that it cannot take such a step.
		case h.engine == nil && slices.ContainsFunc(s.evidence, corrects):
			return p.reconcileTurn(ctx, h, s)
		case h.engine == nil:
			err = p.load(ctx, h, past, func() error { return p.loadEngine(ctx, h, past, s.position) })
		case h.need != nil && h.need.Rederive:
			return p.reconcileTurn(ctx, h, s)
		case h.need != nil:
			err = p.awaitForgets(ctx, h.name)
			if err == nil {
				err = p.load(ctx, h, past, func() error { return p.loadNeed(ctx, h, past) })
			}
		default:
			if done := p.apply(ctx, t); done {
				return nil
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func corrects(e *model.Evidence) bool {
	_, anchored := memory.AnchorsOf(e)
	return anchored && memory.Governs(e)
}

func (p *partition) reconcileTurn(ctx context.Context, h *household, s *step) error {
	h.dropEngine()
	return p.load(ctx, h, s.position, func() error { return p.reconcile(ctx, h.name, s) })
}

// load calls read once the archive has everything up to a position, and again until it succeeds.
func (p *partition) load(ctx context.Context, h *household, until event.Position, read func() error) error {
	if err := p.Archive.Wait(ctx, p.number, h.name, until.Seq()); err != nil {
		return err
	}
	select {
	case p.loadSlots <- struct{}{}:
		defer func() { <-p.loadSlots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	loads.Inc()
	defer func() {
		if fault := recover(); fault != nil {
			p.stopHousehold(h, until.Seq(), fault)
		}
	}()
	err := projector.Retry(ctx, p.Logger, "read a household's past", func() error {
		err := read()
		if errors.Is(err, store.ErrTooMuch) {
			p.stopLarge(h, until.Seq(), err)
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	last, err := p.lastForget(ctx, h.name)
	if last > until {
		p.setTainted(h.name, true)
	}
	return err
}

func (p *partition) lastForget(ctx context.Context, household string) (last event.Position, err error) {
	err = projector.Retry(ctx, p.Logger, "read a household's last forget", func() (err error) {
		last, err = p.Log.LastForget(ctx, household)
		return err
	})
	return last, err
}

// loadEngine makes the household's engine as it was at a past position. Rows from next on are a predecessor's.
func (p *partition) loadEngine(ctx context.Context, h *household, past, next event.Position) error {
	// The history includes the stored scenes, some of which may still be in the buffer.
	if p.buffer.holds(h.name) {
		if err := p.Flusher.Flush(ctx); err != nil {
			return err
		}
	}
	footprint, err := p.checkFootprint(ctx, h.name)
	if err != nil {
		return err
	}
	history, err := p.Store.History(ctx, h.name, past)
	if err != nil {
		return err
	}
	items, err := p.Store.ItemHashes(ctx, h.name, past)
	if err != nil {
		return err
	}
	// Read last, so that it covers the scenes even if a stalled worker's write lands in between.
	stored, err := p.Store.LastVersion(ctx, h.name)
	if err != nil {
		return err
	}
	h.engine = live.New(history, items...)
	h.footprint = footprint
	h.types = custom.TypesOf(history.Evidence)
	h.predecessorVersion = 0
	if stored >= next {
		h.predecessorVersion = stored
	}
	return nil
}

// checkFootprint stops a household from growing past the limit. So all its stored scenes can always be read, as a
// forget that makes it fit again must do.
func (p *partition) checkFootprint(ctx context.Context, household string) (int, error) {
	footprint, err := p.Store.Footprint(ctx, household)
	if err != nil {
		return 0, err
	}
	return footprint, p.Store.CheckHeld(footprint)
}

// awaitForgets returns once the archive has deleted what the household has forgotten. The log hides
// those events at once, so the engine may never have seen them, and cannot take them from a load.
func (p *partition) awaitForgets(ctx context.Context, household string) error {
	last, err := p.lastForget(ctx, household)
	// Forgets up to the low watermark are not awaited, or a rebuild would wait for the whole archive.
	if err != nil || last.Seq() <= p.lowWatermark {
		return err
	}
	return p.Archive.Wait(ctx, p.number, household, last.Seq())
}

// loadNeed gives the engine what it asked for.
func (p *partition) loadNeed(ctx context.Context, h *household, past event.Position) error {
	load := p.loadWindow
	if h.need.Evidence == nil {
		load = p.loadItems
	}
	err := load(ctx, h, store.EvidenceFilter{Viewer: store.Everyone, Until: &past, Current: true})
	if err == nil {
		h.need = nil
	}
	return err
}

func (p *partition) loadWindow(ctx context.Context, h *household, f store.EvidenceFilter) error {
	f.Overlap, f.Tracked, f.Held = h.need.Evidence, true, h.loaded
	evidence, err := p.Store.Evidence(ctx, h.name, f)
	if err != nil {
		return err
	}
	h.loaded += model.Weigh(evidence)
	h.engine.Load(*f.Overlap, evidence)
	h.untrimmed = trimEvery // Trim and count it right after the step.
	return nil
}

func (p *partition) loadItems(ctx context.Context, h *household, f store.EvidenceFilter) error {
	// This many fit in a server's max_query_size.
	const perQuery = 4000

	for keys := range slices.Chunk(h.need.Items, perQuery) {
		f.ItemHashes = make([]uint64, len(keys))
		for i, key := range keys {
			f.ItemHashes[i] = memory.ItemHash(key)
		}
		revisions, err := p.Store.Evidence(ctx, h.name, f)
		if err != nil {
			return err
		}
		h.engine.LoadItems(keys, revisions)
	}
	return nil
}
