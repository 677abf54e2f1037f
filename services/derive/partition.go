package derive

import (
	"context"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/projector"
)

const (
	// maxQueued bounds the events that wait for their households' past. Past it, the partition waits too.
	maxQueued = 200_000
	// maxGathered is how many events a rebuild gathers before its households take a step.
	maxGathered = 100_000
)

// partition is the households of one partition. A household that has what it needs in memory
// steps at once. One that must read ClickHouse queues its steps and works through them in a
// goroutine of its own, so that it holds up no other.
type partition struct {
	*Service
	n       int
	horizon uint64
	workers sync.WaitGroup

	// Used only by Apply.
	gathered map[string]*step // Not nil during a rebuild.
	pending  int              // The events in gathered.

	mu         sync.Mutex
	applied    eventlog.Checkpoint
	households map[string]*household
	busy       map[*household]bool
	known      map[string]bool // Those with a past, in memory or not.
	queued     int
	keep       time.Duration
}

// step is one household's part of a record.
type step struct {
	evidence []*model.Evidence
	// reconcile derives the household again from the archive, in place of adding evidence.
	reconcile bool
	// after is the last record that came before it, and position its own last.
	after    eventlog.Checkpoint
	position event.Position
}

func (p *partition) Apply(ctx context.Context, b *projector.Batch) error {
	if err := projector.Until(ctx, p.hasRoom); err != nil {
		return err
	}
	steps := p.gathered
	if steps == nil {
		steps = map[string]*step{}
	}
	var s *step
	for i, e := range b.Events {
		if i == 0 || e.Household != b.Events[i-1].Household {
			if s = steps[e.Household]; s == nil {
				s = new(step)
				steps[e.Household] = s
			}
		}
		s.evidence, s.position = append(s.evidence, e.Evidence), e.Position
	}
	if p.gathered != nil {
		if p.pending += len(b.Events); b.Seq < p.horizon && p.pending < maxGathered && b.Forget == nil {
			return nil
		}
		if p.gathered, p.pending = nil, 0; b.Seq < p.horizon {
			p.gathered = map[string]*step{}
		}
	}

	for name, s := range steps {
		p.submit(ctx, name, s)
	}
	if f := b.Forget; f != nil && !f.Committed && !p.superseded(ctx, f) {
		p.submit(ctx, f.Household, &step{reconcile: true, position: event.NewPosition(b.Epoch, b.Seq, event.MaxIndex)})
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.applied = b.Checkpoint()
	return nil
}

// superseded reports whether a rebuild can leave a forget to the household's next one. Otherwise
// it would derive the whole household again for each day of its retention.
func (p *partition) superseded(ctx context.Context, f *eventlog.Forget) bool {
	if f.ID.Seq() > p.horizon {
		return false
	}
	last, err := p.Projector.Log.LastForget(ctx, f.Household)
	return err == nil && last > f.ID
}

func (p *partition) hasRoom() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.queued < maxQueued && p.buffer.hasRoom()
}

// submit takes a step at once if it can, and queues it otherwise.
func (p *partition) submit(ctx context.Context, name string, s *step) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.after = p.applied
	h := p.households[name]
	if h == nil {
		h = newHousehold(name, !p.known[name])
		p.households[name], p.known[name] = h, true
	}
	h.usedAt = time.Now()
	if !p.busy[h] && !s.reconcile && h.live != nil && p.step(ctx, h, s, p.keep) {
		return
	}
	h.queue = append(h.queue, s)
	p.queued += len(s.evidence)
	if !p.busy[h] {
		p.busy[h] = true
		p.workers.Go(func() { p.drain(ctx, h) })
	}
}

// drain works through a household's queue. If ctx ends first, the household stays busy, which
// holds the checkpoint back.
func (p *partition) drain(ctx context.Context, h *household) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(h.queue) > 0 {
		s, keep := h.queue[0], p.keep
		p.mu.Unlock()
		err := p.stepLoading(ctx, h, s, keep)
		p.mu.Lock()
		if err != nil {
			return
		}
		h.queue[0], h.queue = nil, h.queue[1:]
		p.queued -= len(s.evidence)
	}
	delete(p.busy, h)
}

func (p *partition) Applied() eventlog.Checkpoint {
	p.mu.Lock()
	defer p.mu.Unlock()
	applied := p.applied
	for h := range p.busy {
		if after := h.queue[0].after; after.Seq < applied.Seq {
			applied = after
		}
	}
	return applied
}

func (p *partition) Wait() { p.workers.Wait() }
