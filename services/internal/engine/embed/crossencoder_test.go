package embed

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/testkit/peer"
)

func TestCrossEncoder(t *testing.T) {
	// These are what the model's own full-precision onnx/model.onnx gives, with Hugging Face's tokenizers.
	var references []struct {
		Question, Passage string
		Score             float64
	}
	doc, err := os.ReadFile("testdata/reference_scores.json")
	if err == nil {
		err = json.Unmarshal(doc, &references)
	}
	if err != nil || len(references) == 0 {
		t.Fatalf("no reference scores: %v", err)
	}
	if _, err := crossEncoderRelease.fetch(t.Context(), io.Discard); err != nil {
		peer.Missing(t, "the reranker's model (%v)", err)
	}
	m, err := OpenCrossEncoder(t.Context(), Config{}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()

	for _, want := range references {
		got, err := m.Score(t.Context(), want.Question, []string{want.Passage})
		const tolerance = 0.4 // Its weights are rounded to bytes.
		if err != nil || len(got) != 1 || math.Abs(float64(got[want.Passage])-want.Score) > tolerance {
			t.Errorf("%q: got %v (%v), want %v", want.Question, got, err, want.Score)
		}
	}

	long := strings.Repeat("long text ", 1e5)
	got, err := m.Score(t.Context(), long, []string{"", " \x00\xff", "伊森的运动包还在门口", long})
	if _, scored := got[long]; err != nil || len(got) != 1 || !scored {
		t.Errorf("want a score for the long passage alone, got %d (%v)", len(got), err)
	}
	if _, err := m.Score(t.Context(), "伊森的运动包在哪里？", []string{"by the door"}); !errors.Is(err, ErrUnreadable) {
		t.Errorf("a Chinese question: %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Score(ended, "where?", []string{"by the door"}); !errors.Is(err, context.Canceled) {
		t.Errorf("after its context ended: %v", err)
	}
}
