// Package projector is the loop that every service runs: read the log in order, derive, write
// idempotently, then checkpoint. A crash repeats work and loses none.
package projector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/lease"
	"github.com/weftlog/weft/services/internal/store"
)

const (
	// flushEvery keeps inserts large, since ClickHouse makes a part of each. A reader that is
	// waiting gets a flush sooner, but no sooner than flushGap after the last.
	flushEvery = time.Second
	flushGap   = 20 * time.Millisecond
	// While records keep coming, flushes are spaced to take a flushShare of the time, but no more
	// than maxFlushEvery apart. A busy scene is then written, and merged, less often.
	flushShare    = 0.025
	maxFlushEvery = 3 * time.Second
	// lastFlush is how long a stopping projector tries to save its work. What it cannot save,
	// the next one does again.
	lastFlush = 10 * time.Second
)

// Service turns records into rows.
type Service interface {
	// Begin prepares to continue a partition after a checkpoint. ctx ends when the partition does.
	Begin(ctx context.Context, partition int, after eventlog.Checkpoint) (Partition, error)
	// Flush writes all that is buffered, and returns once it is on disk. After an error the
	// buffer is kept. Calls do not overlap.
	Flush(ctx context.Context) error
}

// Partition is a service's work on one partition.
type Partition interface {
	// Apply takes the next record. It blocks while the service is too far behind.
	Apply(ctx context.Context, b *Batch) error
	// Applied is the record up to which everything is in the buffer or on disk.
	Applied() eventlog.Checkpoint
	// Hurry says that a reader is waiting, so that nothing should be put off.
	Hurry()
	// Wait returns once the partition's own goroutines have ended.
	Wait()
}

// Claim blocks until this worker owns a partition.
type Claim func(ctx context.Context, service string, partition int) (*lease.Lease, error)

// Config is what the projectors of one process share.
type Config struct {
	Log     *eventlog.Log
	Store   *store.Store
	Decoder *Decoder
	// Claim shares partitions between workers. Nil takes them all.
	Claim  Claim
	Logger *slog.Logger
}

// Projector runs one service and knows how far it has come, here or in other processes.
type Projector struct {
	Config
	// Lost, if set before Run, hears that this worker has stopped working on a partition.
	Lost func(ctx context.Context, partition int)

	name string
	poke chan struct{}
	took atomic.Bool // Whether a record has come since the last tick.

	flushing sync.Mutex // Held across a flush, and guards saved and savedAt.
	saved    map[int]eventlog.Checkpoint
	savedAt  time.Time

	mu      sync.Mutex
	service Service
	owned   map[int]Partition
	written map[int]eventlog.Checkpoint // Of the owned partitions.
}

// New makes the projector of the named service. It can be waited on without being run.
func New(name string, cfg Config) *Projector {
	cfg.Logger = cfg.Logger.With("service", name)
	return &Projector{Config: cfg, name: name, poke: make(chan struct{}, 1)}
}

// Name is the service's name, under which its checkpoints are kept.
func (p *Projector) Name() string { return p.name }

// Run projects until ctx ends or the log proves unreadable. It waits out outages.
func (p *Projector) Run(ctx context.Context, service Service) error {
	p.flushing.Lock()
	p.mu.Lock()
	p.service, p.owned, p.written, p.saved = service, map[int]Partition{}, map[int]eventlog.Checkpoint{}, nil
	p.mu.Unlock()
	p.flushing.Unlock()

	group, running := errgroup.WithContext(ctx)
	for partition := range p.Log.Partitions() {
		group.Go(func() error { return p.own(running, partition) })
	}
	group.Go(func() error { return p.flushLoop(running) })
	err := group.Wait()

	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastFlush)
	defer cancel()
	if err := p.flush(last, true); err != nil {
		p.Logger.Warn("stopped before saving; the next start repeats the work", "error", err)
	}
	p.mu.Lock()
	p.owned, p.written = nil, nil
	p.mu.Unlock()
	if ctx.Err() != nil {
		return nil
	}
	return fmt.Errorf("%s: %w", p.name, err)
}

// own works on a partition whenever this worker has the claim to it.
func (p *Projector) own(ctx context.Context, partition int) error {
	if p.Claim == nil {
		return p.follow(ctx, partition, func() bool { return true })
	}
	for {
		claimed, err := p.Claim(ctx, p.name, partition)
		if err != nil {
			return err
		}
		err = p.follow(claimed, partition, claimed.Held)
		lost := claimed.Err() != nil && ctx.Err() == nil
		if claimed.Release(); !lost {
			return err
		}
		if p.Lost != nil {
			p.Lost(ctx, partition)
		}
		p.mu.Lock()
		delete(p.owned, partition)
		delete(p.written, partition)
		p.mu.Unlock()
	}
}

func (p *Projector) follow(ctx context.Context, partition int, held func() bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var after eventlog.Checkpoint
	var work Partition
	err := Retry(ctx, p.Logger, "begin", func() error {
		checkpoints, err := p.Store.Checkpoints(ctx, p.name)
		if after = checkpoints[partition]; err == nil {
			work, err = p.service.Begin(ctx, partition, after)
		}
		return err
	})
	if err != nil {
		return err
	}
	p.mu.Lock()
	p.owned[partition], p.written[partition] = work, after
	p.mu.Unlock()

	err = p.Log.Follow(ctx, partition, after, func(r *eventlog.Record) error {
		// Asked once the record is in hand. It was then in the log before any successor began, and
		// is among those that the successor retraces.
		if !held() {
			return context.Canceled
		}
		readDelay.WithLabelValues(p.name).Observe(time.Since(r.Received).Seconds())
		batch, err := p.Decoder.decode(r)
		if err != nil {
			return err
		}
		projected.WithLabelValues(p.name).Add(float64(len(batch.Events)))
		p.took.Store(true)
		return work.Apply(ctx, batch)
	})
	cancel()
	work.Wait()
	return err
}

func (p *Projector) flushLoop(ctx context.Context) error {
	tick := time.NewTicker(flushEvery)
	defer tick.Stop()
	for due := time.Now(); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case now := <-tick.C:
			// A reader in another process cannot ask for a flush, so shared work is never put off.
			if p.took.Swap(false) && now.Add(flushEvery).Before(due) && p.Claim == nil {
				continue
			}
		case <-p.poke:
		}
		began := time.Now()
		if err := p.Flush(ctx); err != nil {
			return err
		}
		due = began.Add(min(time.Duration(float64(time.Since(began))/flushShare), maxFlushEvery))
		time.Sleep(flushGap)
	}
}

// Poke asks for a flush soon.
func (p *Projector) Poke() {
	select {
	case p.poke <- struct{}{}:
	default:
	}
}

// Flush writes all that the running service has buffered, and waits out an outage.
func (p *Projector) Flush(ctx context.Context) error {
	// Other processes learn of progress only from the saved checkpoints.
	return Retry(ctx, p.Logger, "write", func() error { return p.flush(ctx, p.Claim != nil) })
}

func (p *Projector) flush(ctx context.Context, save bool) error {
	p.flushing.Lock()
	defer p.flushing.Unlock()

	// Noted before the write, so that a checkpoint never covers a row that is not on disk.
	p.mu.Lock()
	owned := maps.Clone(p.owned)
	p.mu.Unlock()
	applied := make(map[int]eventlog.Checkpoint, len(owned))
	for partition, work := range owned {
		applied[partition] = work.Applied()
	}
	began := time.Now()
	if err := p.service.Flush(ctx); err != nil {
		return err
	}
	flushSeconds.WithLabelValues(p.name).Observe(time.Since(began).Seconds())

	p.mu.Lock()
	for partition, checkpoint := range applied {
		if p.owned[partition] == owned[partition] {
			p.written[partition] = checkpoint
		}
	}
	p.mu.Unlock()

	if len(applied) == 0 || maps.Equal(applied, p.saved) || !save && time.Since(p.savedAt) < flushEvery {
		return nil
	}
	if err := p.Store.SaveCheckpoints(ctx, p.name, applied); err != nil {
		return err
	}
	p.saved, p.savedAt = applied, time.Now()
	return nil
}

// Written is the last record of a partition whose rows can be read.
func (p *Projector) Written(ctx context.Context, partition int) (uint64, error) {
	p.mu.Lock()
	checkpoint, here := p.written[partition]
	p.mu.Unlock()
	if here {
		return checkpoint.Seq, nil
	}
	checkpoints, err := p.Store.Checkpoints(ctx, p.name)
	return checkpoints[partition].Seq, err
}

// AllWritten is Written for every partition, with at most one query.
func (p *Projector) AllWritten(ctx context.Context) (map[int]eventlog.Checkpoint, error) {
	p.mu.Lock()
	here := maps.Clone(p.written)
	p.mu.Unlock()
	if len(here) == p.Log.Partitions() {
		return here, nil
	}
	checkpoints, err := p.Store.Checkpoints(ctx, p.name)
	maps.Copy(checkpoints, here)
	return checkpoints, err
}

// Wait returns once the rows of a partition's records up to seq can be read.
func (p *Projector) Wait(ctx context.Context, partition int, seq uint64) error {
	const pollHere, pollElsewhere = 2 * time.Millisecond, 100 * time.Millisecond
	for {
		written, err := p.Written(ctx, partition)
		if err == nil && written >= seq {
			return nil
		}
		p.mu.Lock()
		work := p.owned[partition]
		p.mu.Unlock()
		poll := pollElsewhere
		if work != nil {
			if poll = pollHere; work.Applied().Seq >= seq {
				p.Poke()
			} else {
				work.Hurry()
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for %s: %w", p.name, errors.Join(ctx.Err(), err))
		case <-time.After(poll):
		}
	}
}
