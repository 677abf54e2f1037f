package derive

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/live"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/projector"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/topics"
)

const (
	// trimEvery is how many events a household takes between trims, which spreads their cost.
	trimEvery = 256
	// liveWithin is how soon after it happened evidence must be derived to be live, not backfill.
	liveWithin = 15 * time.Minute
)

// household is used by whoever runs its step or, while it has none, under its partition's lock.
type household struct {
	name   string
	engine *live.Engine // Nil until its history has been read.
	need   *memory.Interval
	// unsent is set while a step waits to read the scenes that it may have reworded.
	unsent *outcome
	// ahead is set while it retraces what an earlier worker stored, up to that position. It woke
	// with that worker's scenes, so its graph is wrong, while the stored one is already right.
	ahead event.Position
	// size is its events in memory, of which untrimmed came since the last trim.
	size, untrimmed int
	rest            rest

	// Always under the partition's lock.
	queue   []*step
	queued  int // Events.
	counted int // Its size after its last step.
	usedAt  time.Time
}

func newHousehold(name string, isNew bool) *household {
	h := &household{name: name}
	if isNew {
		h.engine = live.New(nil)
	}
	return h
}

// step applies evidence and hands on the changes. It reports false if it must read first.
func (p *partition) step(ctx context.Context, h *household, s *step, keep time.Duration) (done bool) {
	if p.Failure(h.name) != nil {
		return true
	}
	defer p.survive(h, s.position.Seq(), func() { done = true })

	if h.ahead != 0 && s.position > h.ahead {
		h.engine, h.size = nil, 0
		return false
	}
	before := h.engine.Gazetteers()
	changes, need := h.engine.Apply(s.evidence)
	if h.need = need; need != nil {
		return false
	}
	if h.ahead != 0 {
		changes = slices.DeleteFunc(changes, func(c memory.Change) bool { return c.Class == memory.Entity || c.Class == memory.Fact })
	}
	rows := make([]store.Row, 0, len(changes))
	after := h.engine.Gazetteers()
	for viewer := range after {
		if before[viewer] == nil {
			rows = append(rows, store.ViewRow(h.name, viewer, s.position, true))
		}
	}
	now := time.Now()
	h.rest.begin(changes, now)
	recent := now.Add(-liveWithin)
	fresh := slices.ContainsFunc(s.evidence, func(e *model.Evidence) bool { return e.End().After(recent) })
	update := topics.Update{Household: h.name, Position: s.position, Changes: changes, Gazetteers: after, Live: fresh}
	o := outcome{rows, update, memory.Renaming{Before: before, After: after}}
	outputs, held := p.outputsToRename(h, &o)
	if held {
		p.emitRenamed(ctx, &o, outputs)
	} else {
		h.unsent = new(o)
	}

	h.size += len(s.evidence)
	if h.untrimmed += len(s.evidence); h.untrimmed >= trimEvery {
		h.trim(keep)
	}
	return held
}

// survive keeps a fault in the rules to one household. The log would hand the same input to every
// restart, so crashing would stop all the others for good. The checkpoint moves on without the
// household, so a mark tells the next worker to derive it again.
func (p *partition) survive(h *household, seq uint64, after func()) {
	if fault := recover(); fault != nil {
		p.failures.Store(h.name, fmt.Errorf("deriving stopped on a fault in Weft (%v); the log is intact, and weft replay derives it again", fault))
		p.logger.Error("a fault stopped a household's memory", "household", h.name, "fault", fault, "stack", string(debug.Stack()))
		faults.Inc()
		p.buffer.add([]store.Row{store.FaultRow(h.name, p.endOf(seq), true)})
		h.engine, h.unsent, h.size = nil, nil, 0
		after()
	}
}

func (p *partition) endOf(seq uint64) event.Position {
	return event.NewPosition(p.Projector.Log.Epoch(), seq, event.MaxIndex)
}

func (h *household) trim(keep time.Duration) {
	h.engine.Trim(keep)
	h.size, h.untrimmed = h.engine.Size(), 0
}

func (p *partition) emit(ctx context.Context, rows []store.Row, u topics.Update) {
	for _, c := range u.Changes {
		rows = store.RowsOf(rows, u.Household, c, u.Position)
	}
	p.buffer.add(rows)
	// What lies before the horizon was announced by an earlier run.
	if u.Announced = u.Position.Seq() <= p.horizon; len(u.Changes) > 0 {
		p.Topics.Publish(ctx, u)
	}
}

// stepLoading takes a step, reading from ClickHouse whatever it needs. It fails only if ctx ends.
func (p *partition) stepLoading(ctx context.Context, h *household, s *step, keep time.Duration) error {
	if s.reconcile {
		h.engine, h.need, h.size = nil, nil, 0
		return p.load(ctx, h, s.position.Seq(), func() error { return p.reconcile(ctx, h.name, s) })
	}
	until := s.evidence[0].Position - 1
	for p.Failure(h.name) == nil {
		var err error
		switch {
		case h.unsent != nil:
			return p.load(ctx, h, until.Seq(), func() error {
				outputs, err := p.readOutputsToRename(ctx, h.unsent)
				if err == nil {
					p.emitRenamed(ctx, h.unsent, outputs)
					h.unsent = nil
				}
				return err
			})
		case h.engine == nil:
			err = p.load(ctx, h, until.Seq(), func() error { return p.wake(ctx, h, s, until) })
		case h.need != nil:
			err = p.load(ctx, h, until.Seq(), func() error {
				evidence, err := p.store.Evidence(ctx, h.name, store.EvidenceFilter{Viewer: store.Everyone, Until: &until, Overlap: h.need})
				if err == nil {
					h.engine.Load(*h.need, evidence)
					h.need, h.untrimmed = nil, trimEvery
				}
				return err
			})
		case p.step(ctx, h, s, keep):
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// load runs a read once the archive has reached a record, and waits out an outage.
func (p *partition) load(ctx context.Context, h *household, seq uint64, read func() error) error {
	if err := p.Archive.Wait(ctx, p.n, seq); err != nil {
		return err
	}
	select {
	case p.loads <- struct{}{}:
		defer func() { <-p.loads }()
	case <-ctx.Done():
		return ctx.Err()
	}
	loads.Inc()
	defer p.survive(h, seq, func() {})
	return projector.Retry(ctx, p.logger, "read a household's past", read)
}

func (p *partition) wake(ctx context.Context, h *household, s *step, until event.Position) error {
	// Its history includes its stored scenes, some of which may still be in the buffer.
	if p.buffer.holds(h.name) {
		if err := p.Projector.Flush(ctx); err != nil {
			return err
		}
	}
	history, err := p.store.History(ctx, h.name, until)
	if err != nil {
		return err
	}
	// Read second, so that it covers the scenes even if a stalled worker's write lands in between.
	stored, err := p.store.LastVersion(ctx, h.name)
	if err != nil {
		return err
	}
	if h.engine, h.ahead = live.New(history), 0; s.position <= stored {
		h.ahead = stored
	}
	return nil
}

func (p *partition) reconcile(ctx context.Context, name string, s *step) error {
	if err := p.Projector.Flush(ctx); err != nil {
		return err
	}
	rows, update, err := Reconcile(ctx, p.store, name, s.position)
	if err != nil {
		return err
	}
	retraced, err := p.retracedRows(ctx, name, s.position)
	if err != nil {
		return err
	}
	rows = append(retraced, rows...)
	if p.Failure(name) == nil {
		p.emit(ctx, rows, update)
		return nil
	}
	// Reads fail until the mended rows are stored, since the checkpoint may be past them already.
	p.emit(ctx, append(rows, store.FaultRow(name, s.position, false)), update)
	if err := p.Projector.Flush(ctx); err != nil {
		return err
	}
	p.failures.Delete(name)
	return nil
}
