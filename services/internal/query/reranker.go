package query

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftlog/weft/services/internal/engine/embed"
	"github.com/weftlog/weft/services/internal/pause"
	"github.com/weftlog/weft/services/internal/problem"
)

// RerankPolicy says which questions are reranked.
type RerankPolicy string

// The policies.
const (
	RerankOnRequest RerankPolicy = "on-request" // Those that ask for it.
	RerankByDefault RerankPolicy = "on"         // All but those that decline it.
	RerankNever     RerankPolicy = "off"        // None, and the model is never fetched.
)

// RerankPolicies is all of them.
var RerankPolicies = []RerankPolicy{RerankOnRequest, RerankByDefault, RerankNever}

const (
	// rerankTurnWithin is how long a question waits for the model to load, and for those ahead of it.
	rerankTurnWithin = 3 * time.Second
	// rerankWithin is how long the model may then take.
	rerankWithin = 10 * time.Second
	// rerankerReloadEvery is the pause between attempts to load a model that failed.
	rerankerReloadEvery = 5 * time.Minute
)

var errRerankFailed = problem.Unavailable("the reranker failed")

// CrossEncoder is the reranker's model. See embed.CrossEncoder.
type CrossEncoder interface {
	Score(ctx context.Context, question string, passages []string) (map[string]float32, error)
	Close()
}

// Reranker loads its model when that is first wanted, and lends it to one question at a time, so that
// reranking takes no more cores than the model has threads.
type Reranker struct {
	policy RerankPolicy
	open   func(context.Context) (CrossEncoder, error)
	logger *slog.Logger

	// wanted is closed by the first question, and tried once the first attempt to load has ended.
	wanted, tried chan struct{}
	want          func()
	loaded        atomic.Bool
	// idle holds the model while no question has it.
	idle chan CrossEncoder
}

// NewReranker makes a reranker, which has no model until Run has called open.
func NewReranker(policy RerankPolicy, open func(context.Context) (CrossEncoder, error), logger *slog.Logger) *Reranker {
	r := &Reranker{
		policy: policy, open: open, logger: logger,
		wanted: make(chan struct{}), tried: make(chan struct{}), idle: make(chan CrossEncoder, 1),
	}
	r.want = sync.OnceFunc(func() { close(r.wanted) })
	if policy == RerankByDefault {
		r.want()
	}
	return r
}

// Run keeps the model until ctx ends. No failure stops it, since recall works without it.
func (r *Reranker) Run(ctx context.Context) error {
	select {
	case <-r.wanted:
	case <-ctx.Done():
		return nil
	}
	if r.load(ctx) {
		<-ctx.Done()
		model := <-r.idle
		model.Close()
	}
	return nil
}

func (r *Reranker) load(ctx context.Context) bool {
	tried := sync.OnceFunc(func() { close(r.tried) })
	defer tried()
	for {
		model, err := r.open(ctx)
		if err == nil {
			r.idle <- model
			r.loaded.Store(true)
			return true
		}
		if ctx.Err() == nil {
			r.logger.Warn("cannot load the reranker, so recall goes without it", "error", err)
		}
		tried()
		if !pause.For(ctx, rerankerReloadEvery) {
			return false
		}
	}
}

// applies says whether a question is to be reranked, given what it asked for, if anything.
func (r *Reranker) applies(asked *bool) bool {
	if asked != nil {
		return *asked
	}
	return r != nil && r.policy == RerankByDefault
}

// score gives the logits of the passages that the model can read. If it gives none, it says why.
func (r *Reranker) score(ctx context.Context, question string, passages []string) (scores map[string]float32, why string) {
	if r == nil || r.policy == RerankNever {
		return nil, "the reranker is turned off on this server"
	}
	model, why := r.borrow(ctx)
	if model == nil {
		return nil, why
	}
	defer func() { r.idle <- model }()

	ctx, cancel := context.WithTimeout(ctx, rerankWithin)
	defer cancel()
	scores, err := model.Score(ctx, question, passages)
	switch {
	case errors.Is(err, embed.ErrUnreadable):
		return nil, "the reranker reads only English, and cannot read this question"
	case err != nil && ctx.Err() != nil:
		return nil, fmt.Sprintf("the reranker did not finish within %s", rerankWithin)
	case err != nil:
		return nil, problem.Conceal(r.logger, errRerankFailed.Wrap(err)).Error()
	case len(scores) == 0:
		return nil, "the reranker reads only English, and cannot read what was found"
	}
	return scores, ""
}

// borrow takes the model, which must be put back in idle, or says why it cannot.
func (r *Reranker) borrow(ctx context.Context) (model CrossEncoder, why string) {
	r.want()
	ctx, cancel := context.WithTimeout(ctx, rerankTurnWithin)
	defer cancel()
	select {
	case <-r.tried:
	case <-ctx.Done():
		return nil, "the reranker is still loading"
	}
	if !r.loaded.Load() {
		return nil, "the reranker could not be loaded; the server's log says why"
	}
	select {
	case model = <-r.idle:
		return model, ""
	case <-ctx.Done():
		return nil, "the reranker is busy with other questions"
	}
}

// logits is the pure ranker's reranker. It never runs the model, since the ranker holds its view's lock: a first
// search leaves its passages here, and a second finds their scores.
type logits struct {
	passages []string
	scores   map[string]float32
}

func (l *logits) Scores(passages []string) map[string]float32 {
	l.passages = passages
	known := map[string]float32{}
	for _, passage := range passages {
		score, ok := l.scores[passage]
		if ok {
			known[passage] = score
		}
	}
	return known
}
