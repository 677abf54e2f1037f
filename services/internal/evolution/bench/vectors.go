package bench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/weftlog/weft/services/internal/engine/embed"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
)

// embedBatch is the texts in one call to a model.
const embedBatch = 32

// InProcess embeds every unit of an index with the model, and searches them exactly. Without a
// model, recall is lexical. progress, which may be nil, hears how many units are done.
func InProcess(model embed.Model, progress func(done, total int)) Searcher {
	return func(ctx context.Context, x *lifecycle.Memory) (Recall, error) {
		if model == nil {
			return func(_ context.Context, q rank.Query) (rank.Result, error) {
				return x.Recall(q, lifecycle.Asking{}), nil
			}, nil
		}
		s := &space{vectors: map[string][]float32{}}
		units, done := x.Units(), 0
		for batch := range slices.Chunk(units, embedBatch) {
			if err := s.add(ctx, model, batch); err != nil {
				return nil, fmt.Errorf("embed memory: %w", err)
			}
			done += len(batch)
			if progress != nil {
				progress(done, len(units))
			}
		}
		return func(ctx context.Context, q rank.Query) (_ rank.Result, err error) {
			if q.Vector, err = model.EmbedQuery(ctx, q.Text); err != nil {
				return rank.Result{}, fmt.Errorf("embed a question: %w", err)
			}
			q.Vectors = s
			return x.Recall(q, lifecycle.Asking{}), nil
		}, nil
	}
}

// space is the vectors of one index.
type space struct {
	vectors map[string][]float32
	// nearest remembers each search, by its vector's address: a cached model returns the same one
	// whenever a question is asked again, which a search of strategies does thousands of times.
	nearest sync.Map
}

type search struct {
	vector *float32
	n      int
}

func (s *space) add(ctx context.Context, model embed.Model, units []rank.Unit) error {
	texts := make([]string, len(units))
	for i, u := range units {
		texts[i] = u.Text
	}
	vectors, err := model.Embed(ctx, texts)
	for i, vector := range vectors {
		if vector != nil {
			s.vectors[units[i].Key] = vector
		}
	}
	return err
}

func (s *space) Nearest(v []float32, n int) []rank.Match {
	key := search{&v[0], n}
	if known, ok := s.nearest.Load(key); ok {
		return slices.Clone(known.([]rank.Match))
	}
	matches := make([]rank.Match, 0, len(s.vectors))
	for unit, vector := range s.vectors {
		matches = append(matches, rank.Match{Key: unit, Similarity: rank.Dot(v, vector)})
	}
	slices.SortFunc(matches, func(a, b rank.Match) int {
		return cmp.Or(cmp.Compare(b.Similarity, a.Similarity), cmp.Compare(a.Key, b.Key))
	})
	matches = matches[:min(n, len(matches))]
	s.nearest.Store(key, slices.Clone(matches))
	return matches
}

func (s *space) Get(keys []string) [][]float32 {
	vectors := make([][]float32, len(keys))
	for i, key := range keys {
		vectors[i] = s.vectors[key]
	}
	return vectors
}
