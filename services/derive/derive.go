// Package derive is the service that runs fusion, episodes and the graph over the log.
//
// The three commit together, so a reader never sees an episode or a fact that cites a scene which
// is not there.
//
// A household that is behind takes many records in one step, so what a worker writes depends on
// its pace. Its successor therefore retraces, one record at a time, all of the log that it could
// have reached. That passes through every state that it wrote or announced, under the same
// versions, and so overtakes each of them, even if a stalled worker's write lands afterwards.
package derive

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/projector"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/topics"
)

const (
	// Name is the service's name in checkpoints, metrics and weft serve.
	Name = "derive"
	// LowWatermark names the checkpoint that says where the log stood when the items were last built
	// from nothing. What was removed before then has left no tombstone.
	LowWatermark = "horizon"

	// DefaultMaxEvents is about 3 GB, and lets 1,000 active households take events six hours late.
	DefaultMaxEvents = 3_000_000
	// maxBufferedRows bounds the changes that wait for ClickHouse.
	maxBufferedRows = 200_000
	// maxLoads bounds the households that read their past at once.
	maxLoads = 4
)

// Config says what the service works with.
type Config struct {
	// Projector runs this service, and Archive the one whose rows it reads back.
	Projector, Archive *projector.Projector
	Topics             *topics.Publisher
	// Heads is where each partition stood before this process took any event, or when the items
	// were last emptied. It becomes the horizon of a partition that has none.
	Heads []uint64
	// MaxEvents bounds the recent evidence in memory, across households; zero means DefaultMaxEvents.
	// Past it, late events are served from ClickHouse.
	MaxEvents int
	// Yield reports whether ingest, in this process, is short of the processor.
	Yield func() bool
}

// Service implements projector.Service.
type Service struct {
	Config
	store  *store.Store
	logger *slog.Logger
	loads  chan struct{}
	buffer *rowBuffer

	failures sync.Map // Of household to error.
	behind   sync.Map // A set of households.
}

// New makes the service that cfg.Projector will run.
func New(cfg Config) *Service {
	if cfg.MaxEvents == 0 {
		cfg.MaxEvents = DefaultMaxEvents
	}
	return &Service{
		Config: cfg, store: cfg.Projector.Store, logger: cfg.Projector.Logger,
		loads: make(chan struct{}, maxLoads), buffer: &rowBuffer{poke: cfg.Projector.Poke, refused: map[string]error{}},
	}
}

// Begin implements projector.Service.
func (s *Service) Begin(ctx context.Context, n int, after eventlog.Checkpoint) (projector.Partition, error) {
	p := &partition{
		Service: s, n: n, resumed: after.Seq, read: after, keep: maxKeep, wakeUp: make(chan struct{}, 1),
		households: map[string]*household{}, busy: map[*household]bool{}, known: map[string]bool{},
	}
	if err := p.findHorizon(ctx); err != nil {
		return nil, err
	}
	if after.Seq > 0 {
		if err := p.resume(ctx); err != nil {
			return nil, err
		}
	}
	p.workers.Go(func() { p.takeTurns(ctx) })
	p.workers.Go(func() { p.keepHouse(ctx) })
	return p, nil
}

// findHorizon reads the partition's horizon or, if no worker came before, sets it.
func (p *partition) findHorizon(ctx context.Context) error {
	horizons, err := p.store.Checkpoints(ctx, LowWatermark)
	if err != nil {
		return err
	}
	if horizon, set := horizons[p.n]; set {
		p.horizon = horizon.Seq
		p.retraced, err = p.Projector.Log.Head(ctx, p.n)
		return err
	}
	p.horizon = p.Heads[p.n]
	return p.store.SaveCheckpoints(ctx, LowWatermark, map[int]eventlog.Checkpoint{p.n: {Seq: p.horizon}})
}

// resume learns which households have a past, and which of their scenes are still to close.
func (p *partition) resume(ctx context.Context) error {
	log := p.Projector.Log
	if err := p.Archive.Wait(ctx, p.n, p.read.Seq); err != nil {
		return err
	}
	households, err := p.store.Households(ctx, p.endOf(p.read.Seq))
	if err != nil {
		return err
	}
	for _, name := range households {
		if log.PartitionOf(name) == p.n {
			p.known[name] = true
		}
	}
	if err := p.mendFaulted(ctx); err != nil {
		return err
	}
	open, err := p.store.OpenOutputs(ctx, time.Now())
	if err != nil {
		return err
	}
	open = slices.DeleteFunc(open, func(row store.Row) bool { return !p.known[row.Household] })
	return p.watchOpen(ctx, open)
}

// mendFaulted derives again each household that an earlier worker gave up on.
func (p *partition) mendFaulted(ctx context.Context) error {
	faulted, err := p.store.Faulted(ctx)
	for _, name := range faulted {
		if p.Projector.Log.PartitionOf(name) == p.n {
			p.failures.Store(name, errors.New("memory is being derived again after a fault in Weft"))
			p.enqueue(name, &step{reconcile: true, position: p.endOf(p.read.Seq)})
		}
	}
	return err
}

// watchOpen hands the topics the items that were open when the last worker stopped.
func (p *partition) watchOpen(ctx context.Context, open []store.Row) error {
	type outputKey struct {
		household string
		memory.Key
	}
	shared := map[outputKey]memory.Output{}
	for _, row := range open {
		if row.Viewer == "" {
			shared[outputKey{row.Household, row.Key}] = row.Output
		}
	}
	updates := map[[2]string]*topics.Update{}
	for _, row := range open {
		view := [2]string{row.Household, row.Viewer}
		if updates[view] == nil {
			gazetteer, err := p.store.Gazetteer(ctx, row.Household, row.Viewer)
			if err != nil {
				return err
			}
			updates[view] = &topics.Update{Household: row.Household, Gazetteers: topics.Gazetteers{row.Viewer: gazetteer}, Announced: true}
		}
		u := *updates[view]
		own := !reflect.DeepEqual(row.Output, shared[outputKey{row.Household, row.Key}])
		u.Position = row.Version
		u.Changes = []memory.Change{{Viewer: row.Viewer, Key: row.Key, Before: row.Output, After: row.Output, OwnBefore: own, OwnAfter: own}}
		p.Topics.Publish(ctx, u)
	}
	return nil
}

// Flush implements projector.Service. A row that can never be written stops its own household,
// as a fault in the rules does. Trying it again would stop them all.
func (s *Service) Flush(ctx context.Context) error {
	for {
		err := s.buffer.flush(func(rows []store.Row) error { return s.store.InsertOutputs(ctx, rows) })
		bad, ok := errors.AsType[*store.RowError](err)
		if !ok {
			return err
		}
		s.logger.Error("a fault stopped a household's memory", "household", bad.Household, "fault", err)
		faults.Inc()
		s.buffer.refuse(bad.Household, err)
	}
}

var errStopped = problem.Unavailable("a fault in Weft has stopped this household's memory, and reads fail until a restart or weft replay has derived it again; its events are intact")

// Failure is the fault that stopped a household's memory from being derived, or nil.
func (s *Service) Failure(household string) error {
	failure, _ := s.failures.Load(household)
	err, _ := failure.(error)
	return errStopped.Wrap(cmp.Or(err, s.buffer.refusal(household)))
}

// Behind reports whether many of a household's events are waiting to be derived.
func (s *Service) Behind(household string) bool {
	_, behind := s.behind.Load(household)
	return behind
}
