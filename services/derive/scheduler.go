package derive

import (
	"context"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory/live"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/projector"
)

// Three goroutines meet here, under the partition's lock. The projector's reader calls Apply, which
// fills the queues. The scheduler, runTurns, empties them. The projector's flusher calls Applied.

const (
	// maxQueued bounds the events that wait in a partition. Past it the log holds the rest: one
	// household's, if that makes room (see overflow.go), and otherwise everyone's.
	maxQueued = 60_000
	// behindAt is the waiting events that put one household behind, so that ingest slows its backfill.
	behindAt = maxQueued / 6
	// maxMerged bounds a step that is made of several records, and so how long others wait for it.
	maxMerged = 5000
	// largeStep is the events from which a step takes long enough to delay the others.
	largeStep = 200
	// maxYield is the longest that a step waits for ingest, and yieldPoll how often it asks again.
	maxYield  = time.Second
	yieldPoll = 2 * time.Millisecond
)

// Apply implements projector.Partition. It only queues the record's work.
func (p *partition) Apply(ctx context.Context, b *projector.Batch) error {
	if err := projector.Until(ctx, p.hasRoom); err != nil {
		return err
	}
	reconcile := b.Forget != nil && p.mustReconcile(ctx, b.Forget)

	p.mu.Lock()
	defer p.mu.Unlock()
	p.queueLocked(b, p.lastQueued, reconcile)
	p.lastQueued = b.Checkpoint()
	return nil
}

// queueLocked queues the work of the record that follows a checkpoint.
func (p *partition) queueLocked(b *projector.Batch, after eventlog.Checkpoint, reconcile bool) {
	var h *household
	var s *step
	for _, e := range b.Events {
		if h == nil || e.Household != h.name {
			h = p.householdLocked(e.Household)
			s = nil
			if h.overflow() == nil {
				s = p.stepForLocked(h, after, b.Seq)
			}
		}
		if s == nil {
			h.overflow().position = e.Position
			continue
		}
		p.addEventLocked(h, s, e.Evidence)
	}
	if reconcile {
		p.enqueueReconcileLocked(b.Forget.Household, &step{forget: b.Forget, after: after, position: event.NewPosition(b.Epoch, b.Seq, event.MaxIndex)})
	}
}

// hasRoom is the backpressure on the log's reader.
func (p *partition) hasRoom() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.queuedEvents >= maxQueued {
		p.shedLocked()
	}
	return p.queuedEvents < maxQueued && p.buffer.hasRoom()
}

// isCrowdedLocked reports whether steps that are put off could fill the queues, and so hold up the log's reader.
func (p *partition) isCrowdedLocked() bool { return p.queuedEvents >= maxQueued/2 }

// householdLocked finds a household, or adds it. One that may have a past gets its engine by loading.
// During a redo any may: a predecessor can have stored rows for one that is new since the checkpoint.
func (p *partition) householdLocked(name string) *household {
	if h := p.households[name]; h != nil {
		return h
	}
	h := &household{name: name}
	redoing := p.lastQueued.Seq < p.redoThrough
	if !p.known[name] && !redoing {
		h.engine = live.New(nil)
	}
	p.known[name] = true
	p.households[name] = h
	return h
}

// stepForLocked finds or queues the step that takes a household's events of a record.
func (p *partition) stepForLocked(h *household, after eventlog.Checkpoint, seq uint64) *step {
	if len(h.queue) > 0 {
		last := h.queue[len(h.queue)-1]
		if last.position.Seq() == seq || p.canMerge(last, seq) {
			return last
		}
	}
	s := &step{after: after}
	p.enqueueLocked(h, s)
	return s
}

// canMerge reports whether a queued step may also take the events of a later record. A step of many
// events costs little more than a step of one, so this is how a household that is behind catches up.
func (p *partition) canMerge(s *step, seq uint64) bool {
	if s.started || s.reconcile || len(s.evidence) >= maxMerged || p.isRedo(s) {
		return false
	}
	// A step is announced whole or not at all, so it must lie on one side of the low watermark.
	return (s.position.Seq() <= p.lowWatermark) == (seq <= p.lowWatermark)
}

func (p *partition) addEventLocked(h *household, s *step, e *model.Evidence) {
	s.evidence = append(s.evidence, e)
	if h.state == debounced && (p.isCrowdedLocked() || !h.debounce.covers(s, e)) {
		p.endDebounceLocked(h)
	}
	s.position = e.Position
	p.queuedEvents++
	h.queuedEvents++
	if h.queuedEvents == behindAt {
		p.behind.Store(h.name, true)
	}
}

func (p *partition) enqueueReconcileLocked(name string, s *step) {
	h := p.householdLocked(name)
	if unread := h.overflow(); unread != nil {
		unread.position = s.position
		return
	}
	s.reconcile = true
	p.enqueueLocked(h, s)
}

func (p *partition) enqueueLocked(h *household, s *step) {
	now := time.Now()
	s.queuedAt = now
	h.queue = append(h.queue, s)
	h.usedAt = now

	if h.state != idle {
		// A step that is not the last can gather no more events.
		p.endDebounceLocked(h)
		return
	}
	p.busy[h] = true
	if !s.reconcile && h.debounce.active(now) {
		p.startDebounceLocked(h, now)
	} else {
		p.makeReadyLocked(h)
	}
}

// makeReadyLocked puts a household at the back of the line.
func (p *partition) makeReadyLocked(h *household) {
	h.state = ready
	p.ready = append(p.ready, h)
	select {
	case p.becameReady <- struct{}{}:
	default:
	}
}

// turn is the right to run a household's first step, and to touch its engine until finish.
type turn struct {
	household *household
	step      *step
	keep      time.Duration // The partition's, when the turn began.
}

// runTurns gives the ready households their turns, until ctx ends.
func (p *partition) runTurns(ctx context.Context) {
	for ctx.Err() == nil {
		if p.IngestBacklogged() && p.canYield() {
			time.Sleep(yieldPoll)
			continue
		}
		if t, ok := p.nextTurn(); ok {
			if handedOff := p.runOrHandOff(ctx, t); handedOff {
				return
			}
			continue
		}
		select {
		case <-p.becameReady:
		case <-ctx.Done():
		}
	}
}

// canYield reports whether the next step can be put off. It gathers events meanwhile, so under
// overload both ingest and derive get more done.
func (p *partition) canYield() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.ready) == 0 || p.isCrowdedLocked() {
		return false
	}
	return time.Since(p.ready[0].queue[0].queuedAt) < maxYield
}

// nextTurn starts the turn of the household that has waited longest, if any is ready.
func (p *partition) nextTurn() (turn, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.ready) == 0 {
		return turn{}, false
	}
	h := p.ready[0]
	p.ready[0] = nil
	p.ready = p.ready[1:]
	h.state = running
	h.queue[0].started = true
	return turn{household: h, step: h.queue[0], keep: p.keep}, true
}

// run takes a turn here if that is quick, and otherwise in a goroutine, so that it holds up no other
// household. A step that the end of ctx cuts short is never finished, and holds the checkpoint back.
func (p *partition) run(ctx context.Context, t turn) {
	if t.step.unread {
		p.goroutines.Go(func() { p.refill(ctx, t.household) })
		return
	}
	// Only one large step at a time leaves the scheduler, so that a backfill cannot take every core.
	large := len(t.step.evidence) >= largeStep && p.largeStepRunning.CompareAndSwap(false, true)
	inMemory := !t.step.reconcile && t.household.engine != nil
	if inMemory && !large {
		if done := p.apply(ctx, t); done {
			p.finish(t.household)
			return
		}
	}
	p.goroutines.Go(func() {
		err := p.loadAndApply(ctx, t)
		if large {
			p.largeStepRunning.Store(false)
		}
		if err == nil {
			p.finish(t.household)
		}
	})
}

// finish ends a household's turn. The step's rows must be in the buffer.
func (p *partition) finish(h *household) {
	p.mu.Lock()
	defer p.mu.Unlock()
	events := len(h.popStep().evidence)
	p.queuedEvents -= events
	h.queuedEvents -= events
	h.reportedSize = h.size
	p.endTurnLocked(h)
}

func (p *partition) endTurnLocked(h *household) {
	if h.queuedEvents < behindAt && h.overflow() == nil {
		p.behind.Delete(h.name)
	}
	switch now := time.Now(); {
	case len(h.queue) == 0:
		h.state = idle
		delete(p.busy, h)
	case len(h.queue) == 1 && !p.isCrowdedLocked() && h.debounce.active(now) && h.debounce.coversAll(h.queue[0]):
		p.startDebounceLocked(h, now)
	default:
		p.makeReadyLocked(h)
	}
}

// Applied implements projector.Partition. It is the record before the oldest unfinished step.
func (p *partition) Applied() eventlog.Checkpoint {
	p.mu.Lock()
	defer p.mu.Unlock()
	applied := p.lastQueued
	for h := range p.busy {
		if after := h.queue[0].after; after.Seq < applied.Seq {
			applied = after
		}
	}
	return applied
}
