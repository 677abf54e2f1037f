package query

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weftlog/weft/services/internal/engine/embed"
)

// scriptedModel does what a question says.
type scriptedModel struct{ closed bool }

func (m *scriptedModel) Close() { m.closed = true }

func (m *scriptedModel) Score(ctx context.Context, question string, passages []string) (map[string]float32, error) {
	switch question {
	case "hang":
		<-ctx.Done()
		return nil, ctx.Err()
	case "fail":
		return nil, errors.New("a detail for the log")
	case "foreign":
		return nil, embed.ErrUnreadable
	case "skip all":
		return nil, nil
	}
	return map[string]float32{passages[0]: 1}, nil
}

func wantNote(t *testing.T, r *Reranker, question, want string) {
	t.Helper()
	scores, note := r.score(t.Context(), question, []string{"a passage"})
	if !strings.Contains(note, want) || (len(scores) > 0) != (want == "") || strings.Contains(note, "detail") {
		t.Errorf("%s: got %v and %q, want %q", question, scores, note, want)
	}
}

func TestRerankerSaysWhyItGaveNoScores(t *testing.T) {
	model := &scriptedModel{}
	synctest.Test(t, func(t *testing.T) {
		attempts := 0
		r := NewReranker(RerankOnRequest, func(context.Context) (CrossEncoder, error) {
			attempts++
			if attempts > 1 {
				return model, nil
			}
			time.Sleep(time.Minute)
			return nil, errors.New("a detail for the log")
		}, slog.New(slog.DiscardHandler))
		go func() { _ = r.Run(t.Context()) }()
		synctest.Wait()
		if attempts != 0 {
			t.Error("the model was fetched before anybody asked for it")
		}

		wantNote(t, r, "plain", "still loading")
		time.Sleep(time.Minute)
		wantNote(t, r, "plain", "could not be loaded")
		time.Sleep(rerankerReloadEvery)
		wantNote(t, r, "plain", "")
		wantNote(t, r, "fail", "failed")
		wantNote(t, r, "foreign", "cannot read this question")
		wantNote(t, r, "skip all", "cannot read what was found")

		go wantNote(t, r, "hang", "did not finish")
		synctest.Wait()
		wantNote(t, r, "plain", "busy")
		time.Sleep(rerankWithin)
		wantNote(t, r, "plain", "")
	})
	if !model.closed {
		t.Error("the model was left open")
	}
}

func TestRerankPolicies(t *testing.T) {
	for _, policy := range RerankPolicies {
		r := NewReranker(policy, nil, nil)
		if r.applies(nil) != (policy == RerankByDefault) || r.applies(new(false)) || !r.applies(new(true)) {
			t.Errorf("%s applies to the wrong questions", policy)
		}
	}
	wantNote(t, NewReranker(RerankNever, nil, nil), "plain", "turned off")
}
