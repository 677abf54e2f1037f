package pipeline

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Sync is the read barrier. It returns once all that the household's partition has accepted so far can be read.
func (p *Pipeline) Sync(ctx context.Context, household string) error {
	if err := p.syncPartition(ctx, p.cfg.Log.PartitionOf(household)); err != nil {
		return err
	}
	if service := p.deriving.Load(); service != nil {
		return service.Failure(household)
	}
	return nil
}

// AwaitForgets returns once nothing that the household has forgotten can be read. Unlike Sync, a
// read must not give up waiting for it.
func (p *Pipeline) AwaitForgets(ctx context.Context, household string) error {
	last, err := p.cfg.Log.LastForget(ctx, household)
	if err != nil || last == 0 {
		return err
	}
	partition := p.cfg.Log.PartitionOf(household)
	if err := p.archive.Wait(ctx, partition, last.Seq()); err != nil {
		return err
	}
	return p.derive.Wait(ctx, partition, last.Seq())
}

// SyncAll is Sync for every household.
func (p *Pipeline) SyncAll(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for partition := range p.cfg.Log.Partitions() {
		group.Go(func() error { return p.syncPartition(ctx, partition) })
	}
	return group.Wait()
}

func (p *Pipeline) syncPartition(ctx context.Context, partition int) error {
	head, err := p.cfg.Log.Head(ctx, partition)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return p.archive.Wait(ctx, partition, head) })
	group.Go(func() error { return p.derive.Wait(ctx, partition, head) })
	return group.Wait()
}
