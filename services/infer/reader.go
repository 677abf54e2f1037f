// Package infer holds all that uses the optional language model: a Reader and Workers, which append
// inference events behind the other services, and Ask, which answers a question with citations.
// Nothing else waits for the model, and nothing that it says is used unchecked.
package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/barrier"
	"github.com/weftlog/weft/services/internal/engine/llm"
	"github.com/weftlog/weft/services/internal/memory/model"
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
	// Photos lists, by household, the folders whose images the model may caption.
	Photos map[string][]string `yaml:"photos"`
	// JudgeBelow has the model judge the scenes of a lower confidence; zero means none.
	JudgeBelow float64 `yaml:"judge_below"`
	// Every is how often it looks for new work, and so how soon it retries; zero means a minute.
	Every time.Duration `yaml:"every"`
}

// Validate accepts the zero value.
func (c Config) Validate() error {
	problems := []error{c.Config.Validate()}
	if c.URL == "" && (len(c.Photos) > 0 || c.JudgeBelow > 0) {
		problems = append(problems, errors.New("llm.photos, llm.judge_below: need llm.url"))
	}
	if !(c.JudgeBelow >= 0 && c.JudgeBelow <= 1) {
		problems = append(problems, errors.New("llm.judge_below: must be from 0 to 1"))
	}
	for household, folders := range c.Photos {
		if slices.ContainsFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) }) {
			problems = append(problems, fmt.Errorf("llm.photos.%s: every folder must be an absolute path", household))
		}
	}
	return errors.Join(problems...)
}

// Reader appends an inference for every batch of text. The log is its only record of what it has
// read, so a restart or a rebuilt store repeats no work.
type Reader struct {
	Service

	rounds map[string]*round // by household
}

// A round goes once through a household's unread text, over as many turns as that takes.
type round struct {
	after event.Position // Nothing up to here is unread.
	// tried is what this round has dealt with. The log cannot say: it lacks an inference that
	// failed, or that was forgotten and made again, and that batch would hold up the rest for ever.
	tried  []event.Ref
	failed bool // so the next round covers the same text
	// deferred outlasts the round. It holds the events of the batches that the model left unfinished.
	deferred deferrals[event.Ref]
}

// Run reads until ctx ends. No failure stops it.
func (r *Reader) Run(ctx context.Context) error {
	r.rounds = map[string]*round{}
	return r.repeat(ctx, "reading", r.pass)
}

// pass gives each household with unread text one turn.
func (r *Reader) pass(ctx context.Context) (more bool, err error) {
	households, err := r.Store.LatestPositions(ctx, 0, readTypes)
	for _, h := range households {
		if r.rounds[h.Household] == nil {
			r.rounds[h.Household] = &round{deferred: deferrals[event.Ref]{}}
		}
		if current := r.rounds[h.Household]; h.Position > current.after {
			unfinished, turnErr := r.turn(ctx, h.Household, current, h.Position)
			more = more || unfinished
			if errors.Is(turnErr, barrier.ErrBehind) {
				more = true
			} else if turnErr != nil {
				err = cmp.Or(err, fmt.Errorf("household %s: %w", h.Household, turnErr))
			}
		}
	}
	return more, err
}

func (r *Reader) turn(ctx context.Context, household string, current *round, until event.Position) (unfinished bool, err error) {
	var pending []batch
	// An archive that is catching up may have the text, but not yet its inferences.
	err = barrier.Read(ctx, r.Pipeline, household, func() (err error) {
		pending, err = r.unread(ctx, household, current, until)
		return err
	})
	if err != nil {
		return false, err
	}
	for _, b := range pending[:min(len(pending), maxBatchesPerTurn)] {
		current.tried = append(current.tried, b.refs()...)
		err := r.infer(ctx, household, b)
		current.failed = current.failed || err != nil
		if errors.Is(err, llm.ErrUnfinished) {
			r.noteDeferred("reading", household, err)
			for _, ref := range b.refs() {
				current.deferred.add(ref, r.interval())
			}
		} else if err != nil {
			return false, err
		}
	}
	if len(pending) > maxBatchesPerTurn {
		return true, nil
	}

	if !current.failed {
		current.after = until
		clear(current.deferred)
	}
	current.tried, current.failed = nil, false
	return false, nil
}

func (r *Reader) unread(ctx context.Context, household string, current *round, until event.Position) ([]batch, error) {
	filter := store.EvidenceFilter{Viewer: store.Everyone, Since: current.after, Types: append([]string{event.TypeInference}, readTypes...)}
	events, err := r.Store.Evidence(ctx, household, filter)

	seen := map[event.Ref]bool{}
	for _, ref := range current.tried {
		seen[ref] = true
	}
	for _, e := range events {
		// Text from which another model inferred nothing is read again, since that model may have been misconfigured.
		if inference, ok := e.Data.(*event.Inference); ok && (inference.Model == r.Model.Model() || inference.Summary != "" || len(inference.Facts) > 0) {
			for _, ref := range inference.Saw {
				seen[ref] = true
			}
		}
	}
	for _, e := range events {
		if !seen[e.Ref] && current.deferred.waits(e.Ref) {
			seen[e.Ref] = true
			current.failed = true
		}
	}
	// An item is left alone, since an edit would not take back what was inferred from it.
	// Any other event can go only by being forgotten, which takes its inferences too.
	return batches(slices.DeleteFunc(events, func(e *model.Evidence) bool {
		return e.Type == event.TypeInference || seen[e.Ref] || e.Item != "" || e.Position > until || said(e) == ""
	})), err
}

func (r *Reader) infer(ctx context.Context, household string, b batch) error {
	if err := r.stillKept(ctx, household, b); err != nil {
		return err
	}

	var answer reading
	if err := r.Model.Do(ctx, readTask, b.prompt(), &answer); errors.Is(err, llm.ErrNonsense) {
		// Asking again would get the same.
		r.noteEmpty("reading", household, err)
		answer = reading{}
	} else if err != nil {
		return err
	}

	return r.publish(ctx, household, b.inference(r.Model.Model(), answer))
}
