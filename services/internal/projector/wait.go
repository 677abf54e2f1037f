package projector

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/weftlog/weft/services/internal/eventlog"
)

// How often Wait looks at a partition that this process owns, and at one owned elsewhere, which
// costs a query of ClickHouse.
const pollHere, pollElsewhere = 2 * time.Millisecond, 100 * time.Millisecond

// Written is the last record of a partition whose rows can be read.
func (p *Projector) Written(ctx context.Context, partition int) (uint64, error) {
	p.mu.Lock()
	checkpoint, here := p.written[partition]
	p.mu.Unlock()
	if here {
		return checkpoint.Seq, nil
	}
	checkpoints, err := p.cfg.Store.Checkpoints(ctx, p.name)
	return checkpoints[partition].Seq, err
}

// AllWritten is Written for every partition, with at most one query.
func (p *Projector) AllWritten(ctx context.Context) (map[int]eventlog.Checkpoint, error) {
	p.mu.Lock()
	here := maps.Clone(p.written)
	p.mu.Unlock()
	if len(here) == p.cfg.Log.Partitions() {
		return here, nil
	}
	checkpoints, err := p.cfg.Store.Checkpoints(ctx, p.name)
	maps.Copy(checkpoints, here)
	return checkpoints, err
}

// Wait returns once the rows of a partition's records up to seq can be read.
func (p *Projector) Wait(ctx context.Context, partition int, seq uint64) error {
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
			poll = pollHere
			p.expedite(work, seq)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for %s: %w", p.name, errors.Join(ctx.Err(), err))
		case <-time.After(poll):
		}
	}
}

// expedite asks for whatever a reader of a record is still waiting for: the work, or its flush.
func (p *Projector) expedite(work Partition, seq uint64) {
	if work.Applied().Seq < seq {
		work.SkipDelays()
		return
	}
	p.RequestFlush()
}
