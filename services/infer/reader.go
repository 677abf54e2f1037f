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

	read map[string]event.Position // by household: it has nothing unread up to here
	// shown is what the model has seen past that. The log lacks an inference that was forgotten
	// and then made again, so without this its batch would come up for ever.
	shown map[string][]event.Ref
}

// Run reads until ctx ends. No failure stops it.
func (r *Reader) Run(ctx context.Context) error {
	r.read, r.shown = map[string]event.Position{}, map[string][]event.Ref{}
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
		if h.Position <= r.read[h.Household] {
			continue
		}
		unread, turnErr := r.turn(ctx, h.Household, h.Position)
		if turnErr != nil {
			err = cmp.Or(err, fmt.Errorf("household %s: %w", h.Household, turnErr))
		} else if unread {
			more = true
		} else {
			r.read[h.Household] = h.Position
			delete(r.shown, h.Household)
		}
	}
	return more, err
}

func (r *Reader) turn(ctx context.Context, household string, until event.Position) (more bool, err error) {
	pending, err := r.unread(ctx, household, until)
	if err != nil {
		return false, err
	}
	for _, b := range pending[:min(len(pending), maxBatchesPerTurn)] {
		if err := r.infer(ctx, household, b); err != nil {
			return false, err
		}
		r.shown[household] = append(r.shown[household], b.refs()...)
	}
	return len(pending) > maxBatchesPerTurn, nil
}

func (r *Reader) unread(ctx context.Context, household string, until event.Position) ([]batch, error) {
	if _, running := r.read[household]; !running && r.shown[household] == nil {
		// An archive that is catching up may have the text, but not yet its inferences.
		if err := r.Pipeline.Sync(ctx, household); err != nil {
			return nil, err
		}
	}
	filter := store.EvidenceFilter{Viewer: store.Everyone, Since: r.read[household], Types: append([]string{event.TypeInference}, readTypes...)}
	events, err := r.Pipeline.Store.Evidence(ctx, household, filter)

	seen := map[event.Ref]bool{}
	for _, ref := range r.shown[household] {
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
		// Asking again would get the same, and hold up all that follows.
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
