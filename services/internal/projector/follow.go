package projector

import (
	"context"
	"time"

	"github.com/weftlog/weft/services/internal/eventlog"
)

// ownership is one turn at a partition.
type ownership struct {
	Partition
	// isLost reports whether its lease has ended while the projector runs on.
	isLost func() bool
}

// claimAndFollow follows a partition whenever this worker holds its lease.
func (p *Projector) claimAndFollow(ctx context.Context, partition int) error {
	if !p.shared() {
		return p.follow(ctx, partition, func() bool { return true }, func() bool { return false })
	}
	for {
		lease, err := p.cfg.Acquire(ctx, p.name, partition)
		if err != nil {
			return err
		}
		isLost := func() bool { return !lease.Held() && ctx.Err() == nil }
		err = p.follow(lease, partition, lease.Held, isLost)
		lost := isLost()
		lease.Release()
		if !lost {
			return err
		}
		if p.cfg.Lost != nil {
			p.cfg.Lost(ctx, partition)
		}
		p.mu.Lock()
		delete(p.owned, partition)
		delete(p.written, partition)
		p.mu.Unlock()
	}
}

// follow hands the service every record after its checkpoint. It returns once the service has
// stopped working on the partition.
func (p *Projector) follow(ctx context.Context, partition int, leaseHeld, isLost func() bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	work, after, err := p.begin(ctx, partition)
	if err != nil {
		return err
	}
	p.mu.Lock()
	p.owned[partition] = &ownership{work, isLost}
	p.written[partition] = after
	p.mu.Unlock()

	err = p.cfg.Log.Follow(ctx, partition, after, func(r *eventlog.Record) error {
		// The lease is checked after the read. If it still holds, the record was in the log before any
		// successor began, so the successor will redo it.
		if !leaseHeld() {
			return context.Canceled
		}
		readDelay.WithLabelValues(p.name).Observe(time.Since(r.Received).Seconds())
		batch, err := p.cfg.Decoder.decode(r)
		if err != nil {
			return err
		}
		projected.WithLabelValues(p.name).Add(float64(len(batch.Events)))
		p.gotRecord.Store(true)
		return work.Apply(ctx, batch)
	})
	cancel()
	work.Wait()
	return err
}

// begin starts the service on a partition after its saved checkpoint, and waits out an outage.
func (p *Projector) begin(ctx context.Context, partition int) (work Partition, after eventlog.Checkpoint, err error) {
	err = Retry(ctx, p.cfg.Logger, "begin", func() error {
		checkpoints, err := p.cfg.Store.Checkpoints(ctx, p.name)
		if err != nil {
			return err
		}
		after = checkpoints[partition]
		work, err = p.service.Begin(ctx, partition, after)
		return err
	})
	return work, after, err
}
