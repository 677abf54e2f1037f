package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/barrier"
	"github.com/weftlog/weft/services/internal/engine/llm"
	"github.com/weftlog/weft/services/internal/pause"
	"github.com/weftlog/weft/services/internal/store"
)

// Pipeline waits for the store to catch up with the log.
type Pipeline interface {
	barrier.Pipeline
	// AwaitForgets returns once nothing that a household has forgotten can be read.
	AwaitForgets(ctx context.Context, household string) error
}

// Publisher appends events to the log. It returns a rejection as an *event.FieldError.
type Publisher interface {
	PublishAll(ctx context.Context, household string, events []event.Event, from access.Sender) (event.Position, error)
}

// Service is what every maker of inferences needs.
type Service struct {
	Model    *llm.Client
	Every    time.Duration
	Store    *store.Store
	Pipeline Pipeline
	Ingest   Publisher
	Logger   *slog.Logger
}

// repeat makes passes until ctx ends, pausing after one that failed or left nothing more to do.
func (s Service) repeat(ctx context.Context, work string, pass func(context.Context) (more bool, err error)) error {
	for {
		more, err := pass(ctx)
		if err != nil && ctx.Err() == nil {
			setbacks.WithLabelValues("delayed").Inc()
			s.Logger.Warn("the language model's work is delayed", "work", work, "error", err)
		}
		if more && err == nil {
			continue
		}
		if !pause.For(ctx, s.interval()) {
			return nil
		}
	}
}

func (s Service) interval() time.Duration { return cmp.Or(max(s.Every, 0), defaultEvery) }

// stillKept fails if any of a batch has been forgotten. A turn can take minutes, and what was
// forgotten meanwhile must not reach the model.
func (s Service) stillKept(ctx context.Context, household string, b batch) error {
	if err := s.Pipeline.AwaitForgets(ctx, household); err != nil {
		return err
	}
	left, err := s.Store.CountEvidence(ctx, household, store.EvidenceFilter{Viewer: store.Everyone, Refs: b.refs()})
	if err == nil && left < uint64(len(b)) {
		return errors.New("some of the events have just been forgotten")
	}
	return err
}

func (s Service) publish(ctx context.Context, household string, inferences ...event.Event) error {
	if len(inferences) == 0 {
		return nil
	}
	_, err := s.Ingest.PublishAll(ctx, household, inferences, access.Sender{})
	if rejected, ok := errors.AsType[*event.FieldError](err); ok {
		return fmt.Errorf("an inference was refused for its field %s", rejected.Field)
	}
	return err
}
