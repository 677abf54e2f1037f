// Package query reads memory: the present from the stores, and any past state by deriving again the days that have changed since.
//
// A read begins with Reader.Snapshot, which is the read barrier: it waits until what was accepted
// before it can be read, and resolves as_of. Each kind of read is then a method of Snapshot.
package query

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/barrier"
	"github.com/weftlog/weft/services/internal/engine/embed"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/timeseries"
	"github.com/weftlog/weft/services/internal/vector"
)

// Pipeline says how much of the log the store covers, and waits for it.
type Pipeline interface {
	barrier.Pipeline
	// SyncEvidence returns once every household's events can be read, though perhaps not their memory.
	SyncEvidence(ctx context.Context) error
	// Position is a position up to which all of the household's memory can be read.
	Position(ctx context.Context, household string) (event.Position, error)
	// Derived is the last record up to which the household's outputs can be read.
	Derived(ctx context.Context, household string) (uint64, error)
	// LowWatermark is the record after which the store has every change, removals included.
	LowWatermark(ctx context.Context, household string) (uint64, error)
}

// Embedder knows which model made a household's vectors.
type Embedder interface {
	// ModelFor returns nil if there is none, and then says why.
	ModelFor(household string) (model embed.Model, why string)
}

// Config is what reads work with.
type Config struct {
	Log      *eventlog.Log
	Store    *store.Store
	Pipeline Pipeline
	Vectors  vector.Store
	Embedder Embedder
	// Reranker may be nil.
	Reranker *Reranker
	// MaxUnits bounds the cached indexes, though the one in use is kept whatever its size. Zero
	// means DefaultMaxUnits.
	MaxUnits int
	Logger   *slog.Logger
}

// Reader is safe for concurrent use.
type Reader struct {
	Config
	views    *viewCache
	past     *pastCache
	readings *timeseries.Cache
}

// New makes a reader.
func New(cfg Config) *Reader {
	return &Reader{
		Config:   cfg,
		views:    newViewCache(cmp.Or(cfg.MaxUnits, DefaultMaxUnits)),
		past:     newPastCache(),
		readings: timeseries.NewCache(cfg.Store),
	}
}
