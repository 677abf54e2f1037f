// Package pipeline runs the services that follow the log, archive and derive, with the topics that
// derive announces on. It tells readers how far they have come, and rebuilds what they wrote.
//
// A rebuild never overlaps the services: Run stops them, does the work, and starts new ones from
// the checkpoints. So a rebuild is refused while other processes may be running them.
package pipeline

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/weftlog/weft/services/archive"
	"github.com/weftlog/weft/services/derive"
	"github.com/weftlog/weft/services/internal/owners"
	"github.com/weftlog/weft/services/internal/projector"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/topics"
)

// Log is what the pipeline and its services need of an eventlog.Log.
type Log interface {
	projector.Log
	archive.CopyLog
	derive.Log
}

// Store is what the pipeline and its services need of a store.Store.
type Store interface {
	archive.Store
	archive.CopyStore
	derive.Store
	Version(ctx context.Context, part string) (int, error)
	SetVersion(ctx context.Context, part string, version int) error
	Reset(ctx context.Context, table store.Table, services ...string) error
	DeleteEvidence(ctx context.Context, household string) error
}

// Config says what to run, and on what.
type Config struct {
	Log   Log
	Store Store
	// Clients carries the topics.
	Clients topics.Conn
	// Acquire shares partitions with other processes. Nil means that there are none.
	Acquire projector.Acquire
	// Owners reaches the workers in those processes.
	Owners owners.Transport
	Logger *slog.Logger
	// Services names those that run in this process. The others are only waited for.
	Services []string
	// MaxEvents and IngestBacklogged are derive.Config's.
	MaxEvents        int
	IngestBacklogged func() bool
}

// Pipeline is safe for concurrent use.
type Pipeline struct {
	// Rebuilt, if set before Prepare, hears when one household's rows are rewritten, or ("") all.
	Rebuilt func(ctx context.Context, household string) error
	// Observer, if set before Run, sees what the topics do.
	Observer Observer

	cfg             Config
	archive, derive *projector.Projector
	topics          *topics.Publisher
	deriving        atomic.Pointer[derive.Service] // A new one after each pause.
	heads           []uint64                       // derive.Config's.

	pauses    chan pause
	replaying sync.Mutex // Held by the one replay that may run.
	replays   replayCounts
}

// Observer follows derive's steps. Its methods must not block.
type Observer interface {
	Observe(u *topics.Update)
	// Unwatch says that another worker has some households.
	Unwatch(households func(string) bool)
}

// announcer hands derive's updates to the topics and the observer.
type announcer struct{ *Pipeline }

func (a announcer) Publish(ctx context.Context, u topics.Update) {
	if a.Observer != nil {
		a.Observer.Observe(&u)
	}
	a.topics.Publish(ctx, u)
}

// pause is work to be done while the services are stopped.
type pause struct {
	work func() error
	done chan error
}

// New makes a pipeline, which does nothing until it is run.
func New(cfg Config) *Pipeline {
	p := &Pipeline{cfg: cfg, topics: topics.New(cfg.Clients, cfg.Logger), pauses: make(chan pause)}
	readers := 1
	if p.runsAlone() {
		readers = 2
	}
	projecting := projector.Config{
		Log: cfg.Log, Store: cfg.Store, Decoder: projector.NewDecoder(readers), Acquire: cfg.Acquire, Owners: cfg.Owners, Logger: cfg.Logger,
	}
	p.archive = projector.New(archive.Name, projecting)
	projecting.Lost = func(ctx context.Context, partition int) {
		lost := func(household string) bool { return cfg.Log.PartitionOf(household) == partition }
		p.topics.Unwatch(ctx, lost)
		if p.Observer != nil {
			p.Observer.Unwatch(lost)
		}
	}
	p.derive = projector.New(derive.Name, projecting)
	return p
}

func (p *Pipeline) runs(service string) bool { return slices.Contains(p.cfg.Services, service) }

// shared reports whether other processes may be writing the stores.
func (p *Pipeline) shared() bool { return p.cfg.Acquire != nil }

// runsAlone reports whether this process runs both services, on every partition.
func (p *Pipeline) runsAlone() bool {
	return !p.shared() && p.runs(archive.Name) && p.runs(derive.Name)
}

// Run runs the services until ctx ends or the log proves unreadable.
func (p *Pipeline) Run(ctx context.Context) error {
	// The topics stop last, so that they send all that derive has told them.
	announcing, stopAnnouncing := context.WithCancel(context.WithoutCancel(ctx))
	var publisher sync.WaitGroup
	publisher.Go(func() { p.topics.Run(announcing) })
	defer publisher.Wait()
	defer stopAnnouncing()

	for ctx.Err() == nil {
		if err := p.runUntilPause(ctx); err != nil {
			return err
		}
	}
	return nil
}

// runUntilPause runs the services until they end or a pause is asked for, whose work it then does.
func (p *Pipeline) runUntilPause(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- p.runServices(ctx) }()
	select {
	case err := <-ended:
		return err
	case paused := <-p.pauses:
		stop()
		err := <-ended
		paused.done <- paused.work()
		return err
	}
}

func (p *Pipeline) runServices(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	if p.runs(archive.Name) {
		service := archive.New(p.cfg.Store, p.archive, p.cfg.Logger)
		group.Go(func() error { return p.archive.Run(ctx, service) })
	}
	if p.runs(derive.Name) {
		service := derive.New(derive.Config{
			Log: p.cfg.Log, Store: p.cfg.Store, Flusher: p.derive, Archive: p.archive, Topics: announcer{p}, Logger: p.cfg.Logger,
			Heads: p.heads, MaxEvents: p.cfg.MaxEvents, IngestBacklogged: p.cfg.IngestBacklogged,
		})
		p.deriving.Store(service)
		group.Go(func() error { return p.derive.Run(ctx, service) })
	}
	<-ctx.Done() // Even in a process that runs neither.
	return group.Wait()
}
