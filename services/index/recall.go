package index

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/engine/embed"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/vector"
)

const (
	// vectorsWithin is how long a question waits for the model, and for each call to the vector store,
	// before it goes by words alone.
	vectorsWithin = 10 * time.Second
	// loadWithin bounds the loading of an index, which goes on if the asker hangs up, so that a
	// large one is ready for the next try.
	loadWithin = 5 * time.Minute
)

// Request is a question about one viewer's memory.
type Request struct {
	Household string
	// Viewer is the person whose private evidence may be used, or "".
	Viewer string
	// Position is how much of the log the answer must cover.
	Position event.Position
	// Past, if set, is the viewer's memory at that position, to search in place of the present.
	Past  *lifecycle.Memory
	Query rank.Query
	lifecycle.Asking
}

// The modes of a Reply.
const (
	Hybrid  = "hybrid"  // Words and vectors.
	Lexical = "lexical" // Words alone.
)

// Reply is the body of POST recall.
type Reply struct {
	// Evidence is the events as they were published, each with its position, best first.
	Evidence []json.RawMessage `json:"evidence"`
	rank.Result
	Mode string `json:"mode"`
	// Note says why the mode is lexical.
	Note     string         `json:"note,omitempty"`
	Position event.Position `json:"position"`
}

var errNoVectors = problem.Unavailable("the embedding model or the vector store failed, so this went by words alone")

// Recall answers a question. Trouble with the model or the vector store only makes it lexical.
func (s *Service) Recall(ctx context.Context, r Request) (*Reply, error) {
	reply := &Reply{Evidence: []json.RawMessage{}, Mode: Lexical, Position: r.Position}
	searching, cancel := context.WithCancel(ctx)
	defer cancel()
	vectors := &searcher{ctx: searching, store: s.Vectors, viewer: r.Viewer}
	if r.Past != nil {
		vectors.kinds = []string{string(rank.Event)} // Anything else may have changed since.
	}
	model, note := s.modelFor(r.Household)
	if model != nil {
		vectors.space = vector.Space{Model: model.Name(), Household: r.Household}
		r.Query.Vectors = vectors
		embedding, cancel := context.WithTimeout(ctx, vectorsWithin)
		defer cancel()
		if r.Query.Vector, vectors.err = model.EmbedQuery(embedding, r.Query.Text); r.Query.Vector == nil {
			note = "the embedding model cannot read this question; the multilingual one may"
		} else {
			vectors.begin(r.Query.Vector)
			note = "no vectors took part: memory has none yet, or the strategy turns them off"
		}
	}

	search := func(q rank.Query, a lifecycle.Asking) (rank.Result, map[event.Ref]store.Logged) {
		return r.Past.Recall(q, a), map[event.Ref]store.Logged{}
	}
	if r.Past == nil {
		v, err := s.presentView(ctx, r)
		if err != nil {
			return nil, err
		}
		search = v.search
	}
	var found map[event.Ref]store.Logged
	reply.Result, found = search(r.Query, r.Asking)
	switch {
	case reply.Trace.Dense:
		reply.Mode = Hybrid
	case vectors.err != nil:
		reply.Note = problem.Conceal(s.Logger, errNoVectors.Wrap(vectors.err)).Error()
	default:
		reply.Note = note
	}
	return reply, s.quote(ctx, r, reply, found)
}

// presentView returns the viewer's index, up to date.
func (s *Service) presentView(ctx context.Context, r Request) (*view, error) {
	viewer, _, err := s.Pipeline.Store.View(ctx, r.Household, r.Viewer)
	if err != nil {
		return nil, err
	}
	forgot, err := s.Pipeline.Log.LastForget(ctx, r.Household)
	if err != nil {
		return nil, err
	}
	loading, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadWithin)
	defer cancel()
	v := s.cache.get(viewKey{r.Household, viewer})
	units, err := v.refresh(loading, s.Pipeline.Store, r.Position, forgot != 0)
	s.cache.resize(v, units)
	if err == nil {
		s.cache.count(v)
	}
	return v, err
}

// modelFor returns the model whose vectors cover the household, or says why there is none.
func (s *Service) modelFor(household string) (embed.Model, string) {
	covered := s.hasVectors(household)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.Model.Model == embed.None:
		return nil, "no embedding model is configured"
	case s.model == nil && errors.Is(s.modelErr, errLoading):
		return nil, "the embedding model is still loading"
	case s.model == nil:
		return nil, "the embedding model could not be loaded; the server's log says why"
	case covered:
		return s.model, ""
	}
	return s.previous, "this household's vectors are still being made"
}

// quote puts the events in the reply. Those that no index keeps, such as the first fix of a
// drive, are read from the store.
func (s *Service) quote(ctx context.Context, r Request, reply *Reply, found map[event.Ref]store.Logged) error {
	missing := slices.DeleteFunc(slices.Clone(reply.Result.Evidence), func(ref event.Ref) bool { return found[ref].JSON != nil })
	if len(missing) > 0 {
		err := s.Pipeline.Store.ScanEvidence(ctx, r.Household, store.EvidenceFilter{Viewer: r.Viewer, Refs: missing}, func(l store.Logged) error {
			e, err := l.Decode()
			found[e.Ref()] = l
			return err
		})
		if err != nil {
			return fmt.Errorf("read the evidence: %w", err)
		}
	}
	for _, ref := range reply.Result.Evidence {
		if l, ok := found[ref]; ok {
			reply.Evidence = append(reply.Evidence, l.WithPosition())
		}
	}
	return nil
}

// searcher gives the pure ranker one viewer's vectors, and keeps the error that it cannot take.
type searcher struct {
	ctx    context.Context
	store  vector.Store
	space  vector.Space
	viewer string
	kinds  []string
	search func() ([]vector.Match, error)
	err    error
}

// begin searches for the question's vector beside the work on its words.
func (s *searcher) begin(question []float32) {
	s.search = sync.OnceValues(func() ([]vector.Match, error) {
		ctx, cancel := context.WithTimeout(s.ctx, vectorsWithin)
		defer cancel()
		return s.store.Search(ctx, s.space, vector.Query{Vector: question, Limit: rank.Nearest, Viewer: s.viewer, Kinds: s.kinds})
	})
	go func() { _, _ = s.search() }()
}

// Nearest gives what begin found, since the ranker asks for nothing else.
func (s *searcher) Nearest([]float32, int) []rank.Match {
	var found []vector.Match
	found, s.err = s.search()
	matches := make([]rank.Match, len(found))
	for i, m := range found {
		matches[i] = rank.Match{Key: m.ID, Similarity: m.Score}
	}
	return matches
}

func (s *searcher) Get(keys []string) [][]float32 {
	var found map[string][]float32
	ctx, cancel := context.WithTimeout(s.ctx, vectorsWithin)
	defer cancel()
	found, s.err = s.store.Get(ctx, s.space, keys)
	vectors := make([][]float32, len(keys))
	for i, key := range keys {
		vectors[i] = found[key]
	}
	return vectors
}
