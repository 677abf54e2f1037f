// Package infer holds all that uses the optional language model: a Reader, which turns text into
// inference events behind the other services, and Ask, which answers a question with citations.
// Nothing else waits for the model, and nothing that it says is used unchecked.
package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/llm"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/pipeline"
	"github.com/weftlog/weft/services/internal/store"
)

// Source is the source of every inference.
const Source = "assistant/weft"

const (
	defaultEvery = time.Minute
	// maxBatchesPerTurn keeps one household's import from holding up the others.
	maxBatchesPerTurn = 20
)

// Config is the llm section of the configuration.
type Config struct {
	llm.Config `yaml:",inline"`
	// Read has the model read messages, notes and conversations for facts and summaries.
	Read bool `yaml:"read"`
	// Every is how often it looks for new text, and so how soon it retries; zero means a minute.
	Every time.Duration `yaml:"every"`
}

// Reader appends an inference for every batch of text. The log is its only record of what it has
// read, so a restart or a rebuilt store repeats no work.
type Reader struct {
	Model    *llm.Client
	Every    time.Duration
	Pipeline *pipeline.Pipeline
	Ingest   *ingest.Service
	Logger   *slog.Logger

	rounds map[string]*round // by household
}

// A round goes once through a household's unread text, over as many turns as that takes.
type round struct {
	after event.Position // Nothing up to here is unread.
	// tried is what this round has dealt with. The log cannot say: it lacks an inference that
	// failed, or that was forgotten and made again, and that batch would hold up the rest for ever.
	tried  []event.Ref
	failed bool // so the next round covers the same text
}

// Run reads until ctx ends. No failure stops it.
func (r *Reader) Run(ctx context.Context) error {
	r.rounds = map[string]*round{}
	for {
		more, err := r.pass(ctx)
		if err != nil && ctx.Err() == nil {
			r.Logger.Warn("reading with the language model is delayed", "error", err)
		}
		if more && err == nil {
			continue
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(cmp.Or(max(r.Every, 0), defaultEvery)):
		}
	}
}

// pass gives each household with unread text one turn.
func (r *Reader) pass(ctx context.Context) (more bool, err error) {
	households, err := r.Pipeline.Store.LatestPositions(ctx, 0, readTypes)
	for _, h := range households {
		if r.rounds[h.Household] == nil {
			r.rounds[h.Household] = new(round)
		}
		if current := r.rounds[h.Household]; h.Position > current.after {
			unfinished, turnErr := r.turn(ctx, h.Household, current, h.Position)
			if more = more || unfinished; turnErr != nil {
				err = cmp.Or(err, fmt.Errorf("household %s: %w", h.Household, turnErr))
			}
		}
	}
	return more, err
}

func (r *Reader) turn(ctx context.Context, household string, current *round, until event.Position) (unfinished bool, err error) {
	pending, err := r.unread(ctx, household, current, until)
	if err != nil {
		return false, err
	}
	for _, b := range pending[:min(len(pending), maxBatchesPerTurn)] {
		current.tried = append(current.tried, b.refs()...)
		if err := r.infer(ctx, household, b); err != nil {
			current.failed = true
			return false, err
		}
	}
	if len(pending) > maxBatchesPerTurn {
		return true, nil
	}

	if !current.failed {
		current.after = until
	}
	current.tried, current.failed = nil, false
	return false, nil
}

func (r *Reader) unread(ctx context.Context, household string, current *round, until event.Position) ([]batch, error) {
	if current.tried == nil {
		// An archive that is catching up may have the text, but not yet its inferences.
		if err := r.Pipeline.Sync(ctx, household); err != nil {
			return nil, err
		}
	}
	filter := store.EvidenceFilter{Viewer: store.Everyone, Since: current.after, Types: append([]string{event.TypeInference}, readTypes...)}
	events, err := r.Pipeline.Store.Evidence(ctx, household, filter)

	seen := map[event.Ref]bool{}
	for _, ref := range current.tried {
		seen[ref] = true
	}
	for _, e := range events {
		// What yielded nothing to another model, which may have been set up wrongly, gets another chance.
		if inference, ok := e.Data.(*event.Inference); ok && (inference.Model == r.Model.Model() || inference.Summary != "" || len(inference.Facts) > 0) {
			for _, ref := range inference.Saw {
				seen[ref] = true
			}
		}
	}
	// An item is left alone, since an edit would not take back what was inferred from it.
	// Any other event can go only by being forgotten, which takes its inferences too.
	return batches(slices.DeleteFunc(events, func(e *model.Evidence) bool {
		return e.Type == event.TypeInference || seen[e.Ref] || e.Item != "" || e.Position > until || said(e) == ""
	})), err
}

func (r *Reader) infer(ctx context.Context, household string, b batch) error {
	// A turn can take minutes, and what was forgotten meanwhile must not reach the model.
	if err := r.Pipeline.AwaitForgets(ctx, household); err != nil {
		return err
	}
	if left, err := r.Pipeline.Store.CountEvidence(ctx, household, store.EvidenceFilter{Viewer: store.Everyone, Refs: b.refs()}); err != nil {
		return err
	} else if left < uint64(len(b)) {
		return errors.New("some of the text has just been forgotten")
	}

	var answer reading
	if err := r.Model.Do(ctx, readTask, b.prompt(), &answer); errors.Is(err, llm.ErrNonsense) {
		// Asking again would get the same.
		r.Logger.Warn("a batch of text yielded nothing", "household", household, "error", err)
		answer = reading{}
	} else if err != nil {
		return err
	}

	encoded, err := b.inference(r.Model.Model(), answer).MarshalJSON()
	if err != nil {
		return err
	}
	result, err := r.Ingest.Publish(ctx, household, [][]byte{encoded}, ingest.Sender{})
	if err == nil && len(result.Rejected) > 0 {
		return fmt.Errorf("an inference was refused for its field %s", result.Rejected[0].Field)
	}
	return err
}
