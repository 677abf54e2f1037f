package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/barrier"
	"github.com/weftlog/weft/services/internal/engine/llm"
	"github.com/weftlog/weft/services/internal/store"
)

// errUnfit means that a job cannot be put to the model. It is dropped until the next start.
var errUnfit = errors.New("not shown to the language model")

// A job is one photo to caption, or one scene to judge.
type job struct {
	// key names it for as long as the process runs.
	key string
	// do returns its inference. With llm.ErrNonsense that is empty, and records that the model was asked.
	do func(context.Context) (event.Event, error)
}

// Worker appends an inference for every job that it finds.
type Worker struct {
	Service
	name  string
	types []string // Of the events that can make a job, besides items and whatever changes a scene.
	// find lists a household's jobs, and says whether time alone may bring more.
	find func(ctx context.Context, household string) (jobs []job, waiting bool, err error)

	households map[string]*progress
}

type progress struct {
	doneUpTo event.Position // Nothing is left to do up to here.
	// finished holds what the log cannot: jobs that were unfit, or whose inference was forgotten.
	finished map[string]bool
	failed   map[string]time.Time // When each unfinished job last failed.
	deferred deferrals[string]
}

// Run works until ctx ends. No failure stops it.
func (w *Worker) Run(ctx context.Context) error {
	w.households = map[string]*progress{}
	return w.repeat(ctx, w.name, w.pass)
}

func (w *Worker) pass(ctx context.Context) (more bool, err error) {
	households, err := w.Store.LatestPositions(ctx, 0, w.types)
	for _, h := range households {
		p := w.households[h.Household]
		if p == nil {
			p = &progress{finished: map[string]bool{}, failed: map[string]time.Time{}, deferred: deferrals[string]{}}
			w.households[h.Household] = p
		}
		if h.Position == p.doneUpTo {
			continue
		}
		unfinished, turnErr := w.turn(ctx, h, p)
		more = more || unfinished
		if errors.Is(turnErr, barrier.ErrBehind) {
			more = true
		} else if turnErr != nil {
			err = cmp.Or(err, fmt.Errorf("household %s: %w", h.Household, turnErr))
		}
	}
	return more, err
}

func (w *Worker) turn(ctx context.Context, h store.Latest, p *progress) (unfinished bool, err error) {
	var jobs []job
	var waiting bool
	// An archive that is catching up may have the events, but not yet their inferences.
	err = barrier.Read(ctx, w.Pipeline, h.Household, func() (err error) {
		jobs, waiting, err = w.find(ctx, h.Household)
		return err
	})
	if err != nil {
		return false, err
	}
	jobs = slices.DeleteFunc(jobs, func(j job) bool { return p.finished[j.key] })
	if len(jobs) == 0 {
		if !waiting {
			p.doneUpTo = h.Position
		}
		return false, nil
	}
	jobs = slices.DeleteFunc(jobs, func(j job) bool { return p.deferred.waits(j.key) })
	// One that keeps failing must not hold up the others.
	slices.SortStableFunc(jobs, func(a, b job) int { return p.failed[a.key].Compare(p.failed[b.key]) })
	return len(jobs) > maxBatchesPerTurn, w.work(ctx, h.Household, jobs[:min(len(jobs), maxBatchesPerTurn)], p)
}

// work stops at the first failure that is not one input's own.
// It publishes once, since each arrival of verdicts has all of a household's history derived again.
func (w *Worker) work(ctx context.Context, household string, jobs []job, p *progress) (failure error) {
	var inferences []event.Event
	var keys []string
	for _, j := range jobs {
		inference, err := j.do(ctx)
		if errors.Is(err, errUnfit) {
			p.finished[j.key] = true
			continue
		} else if errors.Is(err, llm.ErrUnfinished) {
			w.noteDeferred(w.name, household, err)
			p.deferred.add(j.key, w.interval())
			p.failed[j.key] = time.Now()
			continue
		} else if errors.Is(err, llm.ErrNonsense) {
			w.noteEmpty(w.name, household, err)
		} else if err != nil {
			p.failed[j.key] = time.Now()
			failure = err
			break
		}
		inferences, keys = append(inferences, inference), append(keys, j.key)
	}

	if err := w.publish(ctx, household, inferences...); err != nil {
		for _, key := range keys {
			p.failed[key] = time.Now()
		}
		return err
	}
	for _, key := range keys {
		p.finished[key] = true
		delete(p.failed, key)
		delete(p.deferred, key)
	}
	return failure
}
