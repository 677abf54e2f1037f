package projector

import (
	"context"
	"maps"
	"time"

	"github.com/weftlog/weft/services/internal/eventlog"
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
)

// RequestFlush asks for a flush soon, and does not wait for it.
func (p *Projector) RequestFlush() {
	select {
	case p.flushRequested <- struct{}{}:
	default:
	}
}

// Flush writes all that the running service has buffered, and waits out an outage.
func (p *Projector) Flush(ctx context.Context) error {
	// Other processes learn of progress only from the saved checkpoints.
	mustSave := p.shared()
	return Retry(ctx, p.cfg.Logger, "write", func() error { return p.flushOnce(ctx, mustSave) })
}

func (p *Projector) flushLoop(ctx context.Context) error {
	tick := time.NewTicker(flushEvery)
	defer tick.Stop()
	due := time.Now()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-p.flushRequested:
		case now := <-tick.C:
			busy := p.gotRecord.Swap(false)
			canSkipTick := now.Add(flushEvery).Before(due)
			// A reader in another process cannot ask for a flush, so shared work is never put off.
			if busy && canSkipTick && !p.shared() {
				continue
			}
		}
		began := time.Now()
		if err := p.Flush(ctx); err != nil {
			return err
		}
		due = began.Add(min(time.Duration(float64(time.Since(began))/flushShare), maxFlushEvery))
		time.Sleep(flushGap)
	}
}

func (p *Projector) lockFlush()   { p.flushing <- struct{}{} }
func (p *Projector) unlockFlush() { <-p.flushing }

// flushOnce writes the service's buffer, and then saves the checkpoints: always with mustSave, and
// otherwise at most once in flushEvery.
func (p *Projector) flushOnce(ctx context.Context, mustSave bool) error {
	p.lockFlush()
	defer p.unlockFlush()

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
		// If the lease was lost during the write, a successor may be redoing these records. A checkpoint
		// past them would stop the next worker from finishing that.
		if p.owned[partition] != owned[partition] || owned[partition].isLost() {
			delete(applied, partition)
			continue
		}
		p.written[partition] = checkpoint
	}
	p.mu.Unlock()

	if !mustSave && time.Since(p.savedAt) < flushEvery {
		return nil
	}
	return p.saveCheckpoints(ctx, applied)
}

func (p *Projector) saveCheckpoints(ctx context.Context, checkpoints map[int]eventlog.Checkpoint) error {
	if len(checkpoints) == 0 || maps.Equal(checkpoints, p.saved) {
		return nil
	}
	if err := p.cfg.Store.SaveCheckpoints(ctx, p.name, checkpoints); err != nil {
		return err
	}
	p.saved = checkpoints
	p.savedAt = time.Now()
	return nil
}
