// Package index embeds memory, and keeps its vectors current.
//
// It follows the store rather than the log: what it embeds has been derived already, and it can
// fall as far behind as it likes without holding anything up.
package index

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/engine/embed"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/pause"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/projector"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/vector"
)

// Name is the service's name, under which its checkpoints are kept.
const Name = "index"

// Pipeline says how much of the log the store covers.
type Pipeline interface {
	// Position is a position up to which all of a household's memory can be read.
	Position(ctx context.Context, household string) (event.Position, error)
	// PartitionPosition is Position for every household of a partition.
	PartitionPosition(ctx context.Context, partition int) (event.Position, error)
	// SyncAll returns once all that the log has accepted can be read.
	SyncAll(ctx context.Context) error
}

// Config is what the service works with.
type Config struct {
	Log      *eventlog.Log
	Store    *store.Store
	Pipeline Pipeline
	Vectors  vector.Store
	// Location tells one vector store from another, so that a new one is filled from the start.
	Location string
	Model    embed.Config
	// Writes is set if this process always embeds memory. Otherwise it does so only within Own.
	Writes   bool
	Progress io.Writer
	Logger   *slog.Logger
}

// Service is safe for concurrent use. Recall is lexical until Run has loaded the model.
type Service struct {
	Config
	// tried is closed once the first attempt to load the model has ended.
	tried chan struct{}
	// rebuilding means that the stores may be partly filled.
	rebuilding atomic.Bool
	// oldModelsDropped means that the vectors of earlier models have been dropped. Only Run uses it.
	oldModelsDropped bool
	throttle         throttle

	mu sync.Mutex
	// term is the context that Own was given: this process embeds memory until it ends.
	term context.Context
	// model is nil while there is none, and modelErr then says why, unless none was wanted.
	model    embed.Model
	modelErr error
	// previous answers for the households that model has yet to index.
	previous embed.Model
	// indexed is, by partition, the position up to which every household has its vectors.
	indexed    map[int]event.Position
	households map[string]*household
}

var (
	errLoading   = errors.New("it is still loading")
	errNotLoaded = problem.Unavailable("it could not be loaded, and is tried again every five minutes")
)

// New makes the service.
func New(cfg Config) *Service {
	cfg.Logger = cfg.Logger.With("service", Name)
	if cfg.Progress == nil {
		cfg.Progress = io.Discard
	}
	return &Service{
		Config: cfg,
		tried:  make(chan struct{}), modelErr: errLoading,
		indexed: map[int]event.Position{}, households: map[string]*household{},
	}
}

const (
	// roundEvery is the pause between looks for new memory. Words find it meanwhile.
	roundEvery = 3 * time.Second
	// reloadEvery is the pause between attempts to load a model that failed.
	reloadEvery = 5 * time.Minute
)

// Run loads the model and keeps the vectors current until ctx ends. No failure stops it, since
// recall works without vectors.
func (s *Service) Run(ctx context.Context) error {
	model := s.load(ctx)
	if model == nil {
		return nil
	}
	defer model.Close()
	defer s.retirePrevious()

	go s.reportLag(ctx)
	var warned time.Time
	for {
		if err := s.round(ctx); err != nil && ctx.Err() == nil && time.Since(warned) > time.Minute {
			s.Logger.Warn("cannot update the vectors; trying again", "error", err)
			warned = time.Now()
		}
		if !pause.For(ctx, roundEvery) {
			return nil
		}
	}
}

// Own makes this process the one that embeds memory, until ctx ends.
func (s *Service) Own(ctx context.Context) error {
	s.mu.Lock()
	s.term = ctx
	s.mu.Unlock()
	<-ctx.Done()
	return nil
}

// asWriter runs work for as long as this process embeds memory, and reports whether it does.
func (s *Service) asWriter(ctx context.Context, work func(context.Context) error) (isWriter bool, err error) {
	if s.Writes {
		return true, work(ctx)
	}
	s.mu.Lock()
	term := s.term
	s.mu.Unlock()
	if term == nil || term.Err() != nil {
		return false, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(term, cancel)()
	return true, work(ctx)
}

func (s *Service) load(ctx context.Context) embed.Model {
	tried := sync.OnceFunc(func() { close(s.tried) })
	defer tried()
	for {
		model, err := embed.Open(ctx, s.Model, s.Progress)
		if model != nil {
			if err = s.resume(ctx, model); err != nil {
				model.Close()
				model = nil
			}
		}
		s.mu.Lock()
		s.model, s.modelErr = model, err
		s.mu.Unlock()
		if err == nil || ctx.Err() != nil {
			return model
		}
		s.Logger.Warn("no embedding model, so recall goes by words alone", "error", err)
		tried()
		if !pause.For(ctx, reloadEvery) {
			return nil
		}
	}
}

// ModelFor returns the model whose vectors cover the household, or says why there is none.
func (s *Service) ModelFor(household string) (embed.Model, string) {
	covered := s.hasVectors(household)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.Model.Model == embed.None:
		return nil, "no embedding model is configured"
	case s.model == nil && errors.Is(s.modelErr, errLoading):
		return nil, "the embedding model is still loading"
	case s.model == nil:
		return nil, "the embedding model could not be loaded; the server's log says why"
	case covered:
		return s.model, ""
	}
	return s.previous, "this household's vectors are still being made"
}

func (s *Service) currentModel() embed.Model {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.model
}

func (s *Service) retirePrevious() {
	s.mu.Lock()
	previous := s.previous
	s.previous = nil
	s.mu.Unlock()
	if previous != nil {
		previous.Close()
	}
}

var lag = promauto.NewGauge(prometheus.GaugeOpts{
	Name: "weft_index_lag_records", Help: "Records of the log whose memory may still lack its vectors.",
})

// reportLag runs beside the rounds, one of which can take hours.
func (s *Service) reportLag(ctx context.Context) {
	const every = 10 * time.Second
	for pause.For(ctx, every) {
		if status, err := s.Status(ctx); err == nil {
			lag.Set(float64(status.Lag))
		}
	}
}

// Status says how the service stands.
type Status struct {
	// Model is empty while recall is lexical, and Problem then says why, unless no model is wanted.
	Model   string `json:"model,omitempty"`
	Problem string `json:"problem,omitempty"`
	// Progress counts the log's records whose memory has its vectors, and those whose has not.
	projector.Progress
	// CachedUnits is the size of the indexes that recall keeps in memory.
	CachedUnits int `json:"cached_units"`
}

// Status reports the model and the lag.
func (s *Service) Status(ctx context.Context) (Status, error) {
	status := Status{Progress: projector.Progress{Service: Name}}
	s.mu.Lock()
	model, err := s.model, s.modelErr
	s.mu.Unlock()
	if errors.Is(err, errLoading) {
		status.Problem = err.Error()
	} else if err != nil {
		status.Problem = problem.Conceal(s.Logger, errNotLoaded.Wrap(err)).Error()
	}
	if model == nil {
		return status, nil
	}
	status.Model = model.Name()
	for partition := range s.Log.Partitions() {
		head, err := s.Log.Head(ctx, partition)
		if err != nil {
			return status, err
		}
		done := s.indexedUpTo(partition).Seq()
		status.Records += done
		status.Lag += head - min(head, done)
	}
	return status, nil
}
