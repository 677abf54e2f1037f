// Package pipeline runs the services that follow the log, tells how far they have come, and
// rebuilds what they wrote.
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/archive"
	"github.com/weftlog/weft/services/derive"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/projector"
	"github.com/weftlog/weft/services/internal/topics"
)

// Config says what to run, and on what.
type Config struct {
	projector.Config
	// Clients carries the topics.
	Clients *nats.Conn
	// Services names those that run in this process. The others are only waited for.
	Services []string
	// MaxEvents and Yield are derive.Config's.
	MaxEvents int
	Yield     func() bool
}

// Pipeline is safe for concurrent use.
type Pipeline struct {
	Config
	Archive, Derive *projector.Projector
	// Rebuilt, if set before Prepare, hears when one household's rows are rewritten, or ("") all.
	Rebuilt func(ctx context.Context, household string) error

	topics   *topics.Publisher
	deriving atomic.Pointer[derive.Service]
	pauses   chan pause
	heads    []uint64 // derive.Config's.
	// replaying is held by the one replay that may run.
	replaying sync.Mutex
}

// pause is work to be done while the services stand still.
type pause struct {
	work func() error
	done chan error
}

// New makes a pipeline, which does nothing until it is run.
func New(cfg Config) *Pipeline {
	p := &Pipeline{Config: cfg, topics: topics.New(cfg.Clients, cfg.Logger), pauses: make(chan pause)}
	readers := 1
	if p.runs(archive.Name) && p.runs(derive.Name) && p.Claim == nil {
		readers = 2
	}
	p.Decoder = projector.NewDecoder(readers)
	p.Archive, p.Derive = projector.New(archive.Name, p.Config.Config), projector.New(derive.Name, p.Config.Config)
	p.Derive.Lost = func(ctx context.Context, partition int) {
		p.topics.Disown(ctx, func(household string) bool { return p.Log.PartitionOf(household) == partition })
	}
	return p
}

func (p *Pipeline) runs(service string) bool { return slices.Contains(p.Services, service) }

// Prepare empties the stores if they were filled from another log, before a loss, or under other
// rules than this build's. Call it before Run, and before anything is read.
func (p *Pipeline) Prepare(ctx context.Context) error {
	if err := p.noteHeads(ctx); err != nil {
		return err
	}
	if err := p.resetIfStale(ctx); err != nil {
		return err
	}
	version, err := p.Store.Version(ctx, "rules")
	switch {
	case err != nil || version == memory.RulesVersion:
		return err
	case version > memory.RulesVersion:
		return fmt.Errorf("ClickHouse holds memory of rules version %d, and this build has %d: upgrade weft, or drop the database weft_store to derive it again",
			version, memory.RulesVersion)
	case version > 0 && p.Claim != nil:
		return fmt.Errorf("the rules have changed, so memory must be derived again: %w", ErrElsewhere)
	case version > 0:
		p.Logger.Info("the rules have changed; deriving memory again from the log")
		if err := p.reset(ctx, Stores); err != nil {
			return err
		}
	}
	return p.Store.SetVersion(ctx, "rules", memory.RulesVersion)
}

// resetIfStale empties stores that hold events which the log does not.
func (p *Pipeline) resetIfStale(ctx context.Context) error {
	stored, err := archive.ReadCopy(ctx, p.Log, p.Store)
	if err != nil {
		return err
	}
	cause := ""
	err = p.checkLog(ctx)
	switch {
	case err != nil && !errors.Is(err, eventlog.ErrForeignCheckpoint):
		return err
	case stored.PredatesLoss() && (len(stored.Checkpoints) > 0 || p.Claim == nil):
		cause = "ClickHouse was filled before the log's last loss"
	case err != nil:
		cause = "ClickHouse was filled from another log"
	default:
		return stored.SaveOrigin(ctx)
	}
	if p.Claim != nil {
		return fmt.Errorf("%s: %w", cause, ErrElsewhere)
	}
	if len(stored.Checkpoints) > 0 {
		p.Logger.Warn(cause + "; building it again from the log as it now is")
	}
	err = p.reset(ctx, Stores)
	if err != nil {
		return err
	}
	return stored.SaveOrigin(ctx)
}

func (p *Pipeline) noteHeads(ctx context.Context) (err error) {
	p.heads = make([]uint64, p.Log.Partitions())
	for partition := range p.heads {
		if p.heads[partition], err = p.Log.Head(ctx, partition); err != nil {
			return err
		}
	}
	return nil
}

// checkLog finds out whether the stored checkpoints are this log's.
func (p *Pipeline) checkLog(ctx context.Context) error {
	for _, service := range []string{archive.Name, derive.Name} {
		checkpoints, err := p.Store.Checkpoints(ctx, service)
		if err != nil {
			return err
		}
		for partition, checkpoint := range checkpoints {
			if err := archive.CheckCheckpoint(ctx, p.Log, partition, checkpoint); err != nil {
				return err
			}
		}
	}
	return nil
}

// Run runs the services until ctx ends or the log proves unreadable.
func (p *Pipeline) Run(ctx context.Context) error {
	announcing, stopAnnouncing := context.WithCancel(context.WithoutCancel(ctx))
	var announcer sync.WaitGroup
	announcer.Go(func() { p.topics.Run(announcing) })
	defer announcer.Wait()
	defer stopAnnouncing()

	for ctx.Err() == nil {
		running, stop := context.WithCancel(ctx)
		ended := make(chan error, 1)
		go func() { ended <- p.project(running) }()
		var err error
		select {
		case err = <-ended:
		case paused := <-p.pauses:
			stop()
			err = <-ended
			paused.done <- paused.work()
		}
		stop()
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Pipeline) project(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	if p.runs(archive.Name) {
		group.Go(func() error { return p.Archive.Run(ctx, archive.New(p.Archive)) })
	}
	if p.runs(derive.Name) {
		service := derive.New(derive.Config{
			Projector: p.Derive, Archive: p.Archive, Topics: p.topics, Heads: p.heads, MaxEvents: p.MaxEvents, Yield: p.Yield,
		})
		p.deriving.Store(service)
		group.Go(func() error { return p.Derive.Run(ctx, service) })
	}
	group.Go(func() error { <-ctx.Done(); return nil })
	return group.Wait()
}

// Sync returns once all that the household's partition has accepted so far can be read.
func (p *Pipeline) Sync(ctx context.Context, household string) error {
	if err := p.syncPartition(ctx, p.Log.PartitionOf(household)); err != nil {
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
	last, err := p.Log.LastForget(ctx, household)
	if err != nil || last == 0 {
		return err
	}
	partition := p.Log.PartitionOf(household)
	if err := p.Archive.Wait(ctx, partition, last.Seq()); err != nil {
		return err
	}
	return p.Derive.Wait(ctx, partition, last.Seq())
}

// SyncAll is Sync for every household.
func (p *Pipeline) SyncAll(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for partition := range p.Log.Partitions() {
		group.Go(func() error { return p.syncPartition(ctx, partition) })
	}
	return group.Wait()
}

func (p *Pipeline) syncPartition(ctx context.Context, partition int) error {
	head, err := p.Log.Head(ctx, partition)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return p.Archive.Wait(ctx, partition, head) })
	group.Go(func() error { return p.Derive.Wait(ctx, partition, head) })
	return group.Wait()
}

// Position is a position up to which all of the household's memory can be read.
func (p *Pipeline) Position(ctx context.Context, household string) (event.Position, error) {
	return p.PartitionPosition(ctx, p.Log.PartitionOf(household))
}

// PartitionPosition is Position for every household of a partition.
func (p *Pipeline) PartitionPosition(ctx context.Context, partition int) (event.Position, error) {
	archived, err := p.Archive.Written(ctx, partition)
	if err != nil {
		return 0, err
	}
	derived, err := p.Derive.Written(ctx, partition)
	return event.NewPosition(p.Log.Epoch(), min(archived, derived), event.MaxIndex), err
}

// Derived is the last record of the household's partition whose outputs can be read.
func (p *Pipeline) Derived(ctx context.Context, household string) (uint64, error) {
	return p.Derive.Written(ctx, p.Log.PartitionOf(household))
}

// LowWatermark is the household's first record after which the store has every change.
func (p *Pipeline) LowWatermark(ctx context.Context, household string) (uint64, error) {
	horizons, err := p.Store.Checkpoints(ctx, derive.LowWatermark)
	return horizons[p.Log.PartitionOf(household)].Seq, err
}

// Progress reports on each service.
func (p *Pipeline) Progress(ctx context.Context) ([]projector.Progress, error) {
	heads := make([]uint64, p.Log.Partitions())
	for partition := range heads {
		var err error
		if heads[partition], err = p.Log.Head(ctx, partition); err != nil {
			return nil, err
		}
	}
	var all []projector.Progress
	for _, service := range []*projector.Projector{p.Archive, p.Derive} {
		written, err := service.AllWritten(ctx)
		if err != nil {
			return nil, err
		}
		progress := projector.Progress{Service: service.Name()}
		for partition, head := range heads {
			progress.Records += written[partition].Seq
			progress.Lag += head - min(head, written[partition].Seq)
		}
		all = append(all, progress)
	}
	return all, nil
}

// Behind reports whether many of a household's events are waiting to be derived in this process.
func (p *Pipeline) Behind(household string) bool {
	service := p.deriving.Load()
	return service != nil && service.Behind(household)
}
