package embed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// maxQuestionTokens is where the cross-encoder cuts a question, its two marks included. A passage is cut
// at maxTokens, as any text is.
const maxQuestionTokens = 64

// ErrUnreadable means that the cross-encoder knows too little of a question's language.
var ErrUnreadable = errors.New("the model cannot read the question")

// CrossEncoder reads a question together with a passage, and scores how well the one answers the other.
// It is safe for concurrent use until it is closed.
type CrossEncoder struct {
	tokenizer *tokenizer
	session   *session
}

// OpenCrossEncoder loads the model, fetching what is not yet in the cache and saying so on progress.
// Of c, it uses only Threads and Runtime.
func OpenCrossEncoder(ctx context.Context, c Config, progress io.Writer) (*CrossEncoder, error) {
	dir, err := crossEncoderRelease.fetch(ctx, progress)
	if err != nil {
		return nil, err
	}
	lib, err := c.library(ctx, progress)
	if err != nil {
		return nil, err
	}
	words, err := readTokenizer(dir)
	if err != nil {
		return nil, err
	}
	network, err := crossEncoderNetwork(dir)
	if err != nil {
		return nil, err
	}
	session, err := lib.newSession(network, dir, max(c.Threads, 1))
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", crossEncoderRelease.name(), err)
	}
	return &CrossEncoder{words, session}, nil
}

// Score gives the logit of each passage, from about -11 to 11. Passages that it cannot read are left out.
func (m *CrossEncoder) Score(ctx context.Context, question string, passages []string) (map[string]float32, error) {
	asked := m.tokenizer.encode(question)
	if !m.tokenizer.readable(asked) {
		return nil, ErrUnreadable
	}
	if len(asked) > maxQuestionTokens {
		asked = append(asked[:maxQuestionTokens-1], m.tokenizer.last)
	}

	scores := map[string]float32{}
	for _, passage := range passages {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		ids := m.tokenizer.encode(passage)
		_, scored := scores[passage]
		if scored || !m.tokenizer.readable(ids) {
			continue
		}
		err := m.session.run(slices.Concat(asked, ids[1:]), len(asked), func(output []float32) error {
			if math.IsNaN(float64(output[0])) {
				return errors.New("its score is not a number")
			}
			scores[passage] = output[0]
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("run %s: %w", crossEncoderRelease.name(), err)
		}
	}
	return scores, nil
}

// Close frees the model. No Score may be running.
func (m *CrossEncoder) Close() { m.session.close() }

// crossEncoderNetwork returns the serialised network of a BERT that gives a pair of texts one score. It is
// written here because the model's published ONNX files take about twice as long to run.
func crossEncoderNetwork(dir string) ([]byte, error) {
	b, err := readBERT(dir)
	if err != nil {
		return nil, err
	}
	b.prefix = "bert."
	b.dense = b.quantisedDense

	x := b.embeddings()
	last := b.Layers - 1
	for i := range last {
		x = b.layer(i, x, x)
	}
	// The score is read from the first token, so the last layer computes no other.
	first := b.op("Gather", x, b.shape(0))
	first = b.layer(last, first, x)
	pooled := b.op("Tanh", b.exactDense(first, "bert.pooler.dense"))
	return b.finish(b.exactDense(pooled, "classifier"))
}
