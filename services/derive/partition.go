package derive

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/projector"
)

const (
	// maxQueued bounds the events that wait in a partition. Past it, the log holds the rest.
	maxQueued = 60_000
	// behindAt is the waiting events that put one household behind.
	behindAt = maxQueued / 6
	// maxMerged bounds a step that is made of several records, and so how long others wait for it.
	maxMerged = 5000
	// largeStep is the events from which a step takes long enough to delay the others.
	largeStep = 200
	// maxYield is the longest that a step waits for ingest.
	maxYield  = time.Second
	yieldPoll = 2 * time.Millisecond
)

// partition is the households of one partition, each with a queue of steps. They take turns.
// One that must read ClickHouse does so in a goroutine of its own, so that it holds up no other,
// and so does one large step at a time.
type partition struct {
	*Service
	n       int
	horizon uint64
	// resumed is the checkpoint that this worker began after, and retraced the last record that an
	// earlier worker may have reached.
	resumed, retraced uint64
	workers           sync.WaitGroup
	wakeUp            chan struct{}
	aside             atomic.Bool // Whether a large step is running beside the turns.

	mu         sync.Mutex
	read       eventlog.Checkpoint // The last record that has been queued.
	households map[string]*household
	known      map[string]bool     // Those with a past, in memory or not.
	busy       map[*household]bool // Those with a queue.
	ready      []*household        // The busy ones that wait for their turn.
	queued     int
	keep       time.Duration
}

// step is one household's part of one record or, while the household is behind, of several.
type step struct {
	evidence []*model.Evidence
	// reconcile derives the household again from the archive, in place of adding evidence.
	reconcile bool
	// after is the last record that came before it, and position its own last.
	after    eventlog.Checkpoint
	position event.Position
	queuedAt time.Time
	taken    bool
}

func (p *partition) Apply(ctx context.Context, b *projector.Batch) error {
	if err := projector.Until(ctx, p.hasRoom); err != nil {
		return err
	}
	forgets := b.Forget != nil && p.mustReconcile(ctx, b.Forget)
	p.mu.Lock()
	defer p.mu.Unlock()
	var h *household
	var s *step
	for i, e := range b.Events {
		if i == 0 || e.Household != h.name {
			s = p.stepFor(e.Household, b.Seq)
			h = p.households[e.Household]
		}
		if h.rest.holding && !h.rest.covers(e.Evidence) {
			p.release(h)
		}
		s.evidence, s.position = append(s.evidence, e.Evidence), e.Position
		if h.queued++; h.queued == behindAt {
			p.behind.Store(h.name, true)
		}
	}
	if forgets {
		p.enqueue(b.Forget.Household, &step{reconcile: true, position: event.NewPosition(b.Epoch, b.Seq, event.MaxIndex)})
	}
	p.read, p.queued = b.Checkpoint(), p.queued+len(b.Events)
	return nil
}

// mustReconcile reports whether a forget's record makes its household be derived again.
func (p *partition) mustReconcile(ctx context.Context, f *eventlog.Forget) bool {
	if f.Committed {
		return false
	}
	if f.ID.Seq() > p.horizon {
		return len(f.Positions) > 0 // Otherwise it only extends the ledger.
	}
	// A rebuild leaves the work to the last forget that it covers, or it would derive the whole
	// household again for each day of its retention.
	last, err := p.Projector.Log.LastForget(ctx, f.Household)
	return err != nil || last == f.ID || last.Seq() > p.horizon
}

func (p *partition) hasRoom() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.queued < maxQueued && p.buffer.hasRoom()
}

// stepFor finds the step that takes a household's events of a record.
func (p *partition) stepFor(name string, seq uint64) *step {
	if h := p.households[name]; h != nil && len(h.queue) > 0 {
		last := h.queue[len(h.queue)-1]
		lastSeq := last.position.Seq()
		merges := !last.taken && !last.reconcile && len(last.evidence) < maxMerged &&
			lastSeq > p.retraced && (lastSeq <= p.horizon) == (seq <= p.horizon)
		if merges || lastSeq == seq {
			return last
		}
	}
	return p.enqueue(name, new(step))
}

func (p *partition) enqueue(name string, s *step) *step {
	h := p.households[name]
	if h == nil {
		h = newHousehold(name, !p.known[name])
		p.households[name], p.known[name] = h, true
	}
	s.after, s.queuedAt = p.read, time.Now()
	h.queue, h.usedAt = append(h.queue, s), s.queuedAt
	if p.busy[h] {
		p.release(h)
	} else if p.busy[h] = true; s.reconcile || !p.hold(h, s.queuedAt) {
		p.makeReady(h)
	}
	return s
}

func (p *partition) makeReady(h *household) {
	p.ready = append(p.ready, h)
	select {
	case p.wakeUp <- struct{}{}:
	default:
	}
}

// takeTurns runs the steps. One that is cut short by the end of ctx stays queued, which holds the
// checkpoint back.
func (p *partition) takeTurns(ctx context.Context) {
	for ctx.Err() == nil {
		if p.Yield() && p.canWait() {
			time.Sleep(yieldPoll)
			continue
		}
		h, s, keep := p.next()
		switch {
		case h == nil:
			select {
			case <-p.wakeUp:
			case <-ctx.Done():
			}
		case len(s.evidence) >= largeStep && p.aside.CompareAndSwap(false, true):
			p.workers.Go(func() {
				err := p.stepLoading(ctx, h, s, keep)
				if p.aside.Store(false); err == nil {
					p.finish(h)
				}
			})
		case !s.reconcile && h.engine != nil && p.step(ctx, h, s, keep):
			p.finish(h)
		default:
			p.workers.Go(func() {
				if p.stepLoading(ctx, h, s, keep) == nil {
					p.finish(h)
				}
			})
		}
	}
}

// canWait reports whether the next step can be put off. It gathers events meanwhile, and a step
// of many costs little more than a step of one, so under overload both services get more done.
func (p *partition) canWait() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.ready) > 0 && p.queued < maxQueued/2 && time.Since(p.ready[0].queue[0].queuedAt) < maxYield
}

func (p *partition) next() (h *household, s *step, keep time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.ready) == 0 {
		return nil, nil, 0
	}
	h, p.ready[0], p.ready = p.ready[0], nil, p.ready[1:]
	h.queue[0].taken = true
	return h, h.queue[0], p.keep
}

func (p *partition) finish(h *household) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queued, h.counted = p.queued-len(h.queue[0].evidence), h.size
	if h.queued -= len(h.queue[0].evidence); h.queued < behindAt {
		p.behind.Delete(h.name)
	}
	if h.queue[0], h.queue = nil, h.queue[1:]; len(h.queue) > 0 {
		p.makeReady(h)
	} else {
		delete(p.busy, h)
	}
}

func (p *partition) Applied() eventlog.Checkpoint {
	p.mu.Lock()
	defer p.mu.Unlock()
	applied := p.read
	for h := range p.busy {
		if after := h.queue[0].after; after.Seq < applied.Seq {
			applied = after
		}
	}
	return applied
}

func (p *partition) Wait() {
	p.workers.Wait()
	for h := range p.busy {
		p.behind.Delete(h.name)
	}
}
