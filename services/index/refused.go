package index

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftlog/weft/services/internal/engine/embed"
)

var refusedTexts = promauto.NewCounter(prometheus.CounterOpts{
	Name: "weft_embedding_refusals_total", Help: "Texts that have no vector, because the embedding endpoint refused them.",
})

// probeText is one that any working endpoint takes.
const probeText = "Good morning."

// cuts are the lengths in bytes at which a refused text is tried, since most refusals are for
// length. A short text is thereby tried several times, so a passing failure does not cost its vector.
var cuts = []int{math.MaxInt, 1024, 512, 256, 120}

// isolating embeds what it can of a batch that the endpoint refuses.
//
// Status and wording do not say whether the fault is a text's or the endpoint's: a text that is too
// long gets 400, 413 or 500, and a bad key or an empty account can get 400 too. So a refusal counts
// against the texts only if the endpoint then takes probeText.
type isolating struct {
	embed.Model
	// refused counts the texts that got no vector, and cause is the last one's error.
	refused int
	cause   error
}

// Embed gives nil for a text that is refused.
func (m *isolating) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if len(texts) == 1 {
		return m.embedOne(ctx, texts[0])
	}
	vectors, refused, err := m.try(ctx, texts)
	if !refused {
		return vectors, err
	}
	first, err := m.Embed(ctx, texts[:len(texts)/2])
	if err != nil {
		return nil, err
	}
	second, err := m.Embed(ctx, texts[len(texts)/2:])
	return slices.Concat(first, second), err
}

func (m *isolating) embedOne(ctx context.Context, text string) ([][]float32, error) {
	for _, cut := range cuts {
		start := strings.ToValidUTF8(text[:min(len(text), cut)], "")
		vectors, refused, err := m.try(ctx, []string{start})
		if !refused {
			return vectors, err
		}
	}
	m.refused++
	refusedTexts.Inc()
	return [][]float32{nil}, nil
}

// try makes one call. It reports refused, and no error, if the texts are to blame for its failure.
func (m *isolating) try(ctx context.Context, texts []string) (vectors [][]float32, refused bool, err error) {
	vectors, err = m.Model.Embed(ctx, texts)
	if !errors.Is(err, embed.ErrRefused) {
		return vectors, false, err
	}
	m.cause = err
	if _, err := m.Model.Embed(ctx, []string{probeText}); err != nil {
		return nil, false, fmt.Errorf("even a plain text fails, so check the endpoint's key, credit and model: %w", err)
	}
	return nil, true, nil
}
