package derive

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/topics"
)

const (
	// Name is the service's name in checkpoints, metrics and weft serve.
	Name = "derive"
	// LowWatermark names the checkpoint that says where the log stood when the outputs were last built
	// from nothing. Up to that record the store has no tombstones, and the topics announce nothing.
	// The value is its name in released stores.
	LowWatermark = "horizon"

	// DefaultMaxEvents is about 3 GB, and lets 1,000 active households take events six hours late.
	DefaultMaxEvents = 4_000_000
)

// Log is what the service asks of an eventlog.Log. The records come from the projector, unless they overflow.
type Log interface {
	Partitions() int
	PartitionOf(household string) int
	Epoch() uint16
	Head(ctx context.Context, partition int) (uint64, error)
	LastForget(ctx context.Context, household string) (event.Position, error)
	ReadHousehold(ctx context.Context, household string, after eventlog.Checkpoint, fn func(*eventlog.Record) error) error
}

// Store is what the service needs of a store.Store.
type Store interface {
	ReconcileStore
	InsertOutputs(ctx context.Context, rows []store.Row) error

	// To resume a partition.
	Checkpoints(ctx context.Context, service string) (map[int]eventlog.Checkpoint, error)
	SaveCheckpoints(ctx context.Context, service string, checkpoints map[int]eventlog.Checkpoint) error
	Households(ctx context.Context, until event.Position) ([]string, error)
	Faulted(ctx context.Context) ([]string, error)
	OpenOutputs(ctx context.Context, after time.Time) ([]store.Row, error)
	Gazetteer(ctx context.Context, household, viewer string) (*graph.Gazetteer, error)

	// To load a household.
	CheckHeld(weight int) error
	Footprint(ctx context.Context, household string) (int, error)
	ItemHashes(ctx context.Context, household string, until event.Position) ([]uint64, error)
	LastVersion(ctx context.Context, household string) (event.Position, error)
	WrittenBetween(ctx context.Context, household string, after, until event.Position) ([]store.Row, error)
}

// Flusher is the projector that runs the service, and so the only caller of Service.Flush.
type Flusher interface {
	Flush(ctx context.Context) error
	RequestFlush()
}

// Archive is the projector of the service whose rows this one reads back.
type Archive interface {
	Wait(ctx context.Context, partition int, household string, seq uint64) error
}

// Topics announces changes.
type Topics interface {
	Publish(ctx context.Context, u topics.Update)
}

// Config says what the service works with.
type Config struct {
	Log     Log
	Store   Store
	Flusher Flusher
	Archive Archive
	Topics  Topics
	Logger  *slog.Logger
	// Heads is where each partition stood before this process took any event, or when the outputs
	// were last emptied. It becomes the low watermark of a partition that has none.
	Heads []uint64
	// MaxEvents bounds the recent evidence in memory, across households; zero means DefaultMaxEvents.
	// Past it, late events are served from ClickHouse.
	MaxEvents int
	// IngestBacklogged reports whether ingest, in this process, is short of the processor.
	IngestBacklogged func() bool
}

// Service implements projector.Service. It holds what the partitions share.
type Service struct {
	Config
	buffer    *rowBuffer
	loadSlots chan struct{} // A semaphore of maxLoads.

	failures sync.Map // Of household to error.
	behind   sync.Map // The households that have behindAt or more events queued.
}

// New makes the service that cfg.Flusher will run.
func New(cfg Config) *Service {
	cfg.MaxEvents = cmp.Or(cfg.MaxEvents, DefaultMaxEvents)
	cfg.Logger = cfg.Logger.With("service", Name)
	return &Service{
		Config:    cfg,
		buffer:    &rowBuffer{requestFlush: cfg.Flusher.RequestFlush, refused: map[string]error{}},
		loadSlots: make(chan struct{}, maxLoads),
	}
}

// Flush implements projector.Service.
func (s *Service) Flush(ctx context.Context) error {
	for {
		err := s.buffer.flush(func(rows []store.Row) error { return s.Store.InsertOutputs(ctx, rows) })
		unwritable, ok := errors.AsType[*store.RowError](err)
		if !ok {
			return err
		}
		// Trying that row again would stop every household, so stop its own and write the others.
		s.Logger.Error("a fault stopped a household's memory", "household", unwritable.Household, "fault", err)
		faults.Inc()
		s.buffer.refuse(unwritable.Household, err)
	}
}

// Behind reports whether many of a household's events are waiting to be derived.
func (s *Service) Behind(household string) bool {
	_, behind := s.behind.Load(household)
	return behind
}

// endOf is the last position that a record can have.
func (s *Service) endOf(seq uint64) event.Position {
	return event.NewPosition(s.Log.Epoch(), seq, event.MaxIndex)
}
