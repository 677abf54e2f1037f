package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

const (
	// DefaultMaxBytes holds about a million typical events.
	DefaultMaxBytes = 256 << 20
	// sendTimeout ends an attempt on a connection that has died in silence.
	sendTimeout = 3 * time.Minute
)

var (
	// ErrFull means that the publisher holds MaxBytes of unsent events, and did not take more.
	ErrFull = errors.New("the spool is full")
	// ErrClosed means that the publisher has been closed.
	ErrClosed = errors.New("the publisher is closed")
)

// PublisherConfig configures a Publisher. The zero value queues in memory.
type PublisherConfig struct {
	// SpoolDir keeps unsent events on disk, in plain text, in a folder for each household. They
	// survive a crash, and the next publisher sends them. One publisher uses it at a time.
	SpoolDir string
	// MaxBytes bounds the unsent events. Zero means DefaultMaxBytes.
	MaxBytes int64
	// OnReject is told of an event that the server refused, which is then dropped. OnError is
	// told of a failed attempt, which is repeated. By default both write to Log. They run on
	// the sending goroutine, and must not wait for the publisher.
	OnReject func(raw []byte, why Rejection)
	OnError  func(error)
	Log      *slog.Logger // Nil means slog.Default().
}

// Publisher sends events in the background, in order, at least once. A lone event goes at once,
// and those that arrive meanwhile form the next batch. It retries for as long as it is open, and
// is safe for concurrent use.
type Publisher struct {
	household *Household
	cfg       PublisherConfig
	stop      context.CancelFunc
	stopped   chan struct{}

	mu      sync.Mutex
	spool   *spool
	failure error // Why the last attempt failed.
	closed  bool
	changed chan struct{} // Closed and replaced when any of the above changes.
}

// NewPublisher starts a publisher. It works while the server is unreachable.
func (h *Household) NewPublisher(cfg PublisherConfig) (*Publisher, error) {
	err := h.checkName()
	if err != nil {
		return nil, err
	}
	cfg.MaxBytes = cmp.Or(cfg.MaxBytes, DefaultMaxBytes)
	log := cmp.Or(cfg.Log, slog.Default())
	if cfg.OnReject == nil {
		cfg.OnReject = func(raw []byte, why Rejection) {
			e, _ := event.Decode(raw) // A damaged one has no name to give.
			log.Warn("Weft refused an event", "source", e.Source, "id", e.ID, "field", why.Field, "reason", why.Reason)
		}
	}
	if cfg.OnError == nil {
		cfg.OnError = func(err error) { log.Warn("cannot publish to Weft yet", "error", err) }
	}
	p := &Publisher{household: h, cfg: cfg, spool: new(spool), stopped: make(chan struct{}), changed: make(chan struct{})}
	if cfg.SpoolDir != "" {
		if p.spool, err = openSpool(filepath.Join(cfg.SpoolDir, h.name)); err != nil {
			return nil, fmt.Errorf("open the spool: %w", err)
		}
	}
	var ctx context.Context
	ctx, p.stop = context.WithCancel(context.Background())
	go p.run(ctx)
	return p, nil
}

// Publish queues events; with a SpoolDir they are on disk when it returns. If one is invalid, it
// queues none, and the error wraps an *event.FieldError. While the spool is full it waits, and
// returns ErrFull if ctx ends first. Nothing that was queued is ever dropped to make room.
func (p *Publisher) Publish(ctx context.Context, events ...event.Event) error {
	if len(events) == 0 {
		return nil
	}
	var lines []byte
	for _, e := range events {
		start := len(lines)
		var err error
		if lines, err = e.AppendJSON(lines); err == nil {
			_, err = event.Parse(lines[start:])
		}
		if err != nil {
			return fmt.Errorf("event %v: %w", e.Ref(), err)
		}
		lines = append(lines, '\n')
	}
	size := int64(len(lines))
	if size > p.cfg.MaxBytes {
		return fmt.Errorf("%w: %d bytes can never fit in its limit of %d", ErrFull, size, p.cfg.MaxBytes)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	err := p.awaitLocked(ctx, func() bool { return p.spool.bytes+size <= p.cfg.MaxBytes })
	if errors.Is(err, ErrClosed) {
		return err
	} else if err != nil {
		return fmt.Errorf("%w at its limit of %d bytes: %w", ErrFull, p.cfg.MaxBytes, err)
	}
	defer p.notifyLocked()
	if err := p.spool.append(lines, len(events)); err != nil {
		return fmt.Errorf("write the spool: %w", err)
	}
	return nil
}

// Pending returns how many bytes of events the server has not yet acknowledged.
func (p *Publisher) Pending() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.spool.bytes
}

// Flush waits until the server has answered for every event queued so far. It returns early if
// the server refuses the requests themselves, as for a wrong token; the events stay queued.
func (p *Publisher) Flush(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := p.spool.last
	sent := func() bool { return len(p.spool.segments) == 0 || p.spool.segments[0].number > last }
	err := p.awaitLocked(ctx, func() bool { return sent() || refused(p.failure) })
	if sent() {
		return nil
	}
	return fmt.Errorf("%d bytes of events are not sent: %w", p.spool.bytes, errors.Join(err, p.failure))
}

// Close flushes until ctx ends, then stops. Events that it reports as not sent stay in the
// SpoolDir; without one they are lost.
func (p *Publisher) Close(ctx context.Context) error {
	err := p.Flush(ctx)
	p.stop()
	<-p.stopped

	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.notifyLocked()
	if err == nil && p.spool.bytes > 0 {
		err = fmt.Errorf("%d bytes of events were queued while closing, and are not sent", p.spool.bytes)
	}
	return errors.Join(err, p.spool.close())
}

// awaitLocked releases the mutex while it waits for ready.
func (p *Publisher) awaitLocked(ctx context.Context, ready func() bool) error {
	for !p.closed {
		if ready() {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		changed := p.changed
		p.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		p.mu.Lock()
	}
	return ErrClosed
}

func (p *Publisher) notifyLocked() {
	close(p.changed)
	p.changed = make(chan struct{})
}

func (p *Publisher) run(ctx context.Context) {
	defer close(p.stopped)
	// Even a refused token is retried: dropping the events would lose them, and it can be put right.
	report := func(err error) bool {
		p.cfg.OnError(err)
		return true
	}
	for ctx.Err() == nil {
		if seg := p.next(ctx); seg != nil {
			_ = retry(ctx, 0, report, func() error { return p.finishAttempt(ctx, p.send(ctx, seg)) })
		}
	}
}

// next waits for the oldest segment, and seals it.
func (p *Publisher) next(ctx context.Context) *segment {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.awaitLocked(ctx, func() bool { return len(p.spool.segments) > 0 }) != nil {
		return nil
	}
	p.spool.segments[0].seal()
	return p.spool.segments[0]
}

func (p *Publisher) send(ctx context.Context, seg *segment) error {
	events, err := p.spool.read(seg)
	if err != nil {
		return fmt.Errorf("read the spool: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout*time.Duration(1+seg.bytes/batchBytes))
	defer cancel()
	result, err := p.household.PublishJSON(ctx, events)
	if err != nil {
		return err
	}
	for _, r := range result.Rejected {
		p.cfg.OnReject(events[r.Index], r)
	}
	return nil
}

// finishAttempt records the outcome of an attempt at the oldest segment.
func (p *Publisher) finishAttempt(ctx context.Context, err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		err = p.spool.drop()
	}
	if ctx.Err() == nil {
		p.failure = err
	}
	p.notifyLocked()
	return err
}
