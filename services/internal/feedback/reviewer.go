package feedback

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/barrier"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/store"
)

// syncWithin bounds the wait for memory. Past it a write is refused: on stale memory, it could leak.
const syncWithin = 30 * time.Second

// Reviewer looks at events before they are logged. It is safe for concurrent use.
type Reviewer struct {
	Store    *store.Store
	Pipeline barrier.Pipeline
}

// Request is some events of one writer.
type Request struct {
	Household string
	// Viewer is the person whose view the writer reads, if any. An owner can read every view.
	Viewer string
	Owner  bool
	// Named gives, for an event, a scene, episode or fact that the writer named by its id.
	Named  map[event.Ref]memory.Key
	Events []*event.Event
}

// review is one request's reading of memory. Each part is read on first use.
type review struct {
	Request
	ctx   context.Context
	store *store.Store
	// pending is the request's own private events, which the store cannot have yet.
	pending []*model.Evidence
	// viewers is the people who have a view of their own.
	viewers func() ([]string, error)
	graphs  func() (map[string]*graph.Graph, error)
	// checkWhole fails if a replay has begun since the first read.
	checkWhole func() error
}

func (r Reviewer) begin(ctx context.Context, request Request) *review {
	v := &review{Request: request, ctx: ctx, store: r.Store, checkWhole: func() error { return nil }}
	for _, e := range request.Events {
		if e.Visibility == event.Private {
			v.pending = append(v.pending, evidenceOf(e))
		}
	}
	v.viewers = sync.OnceValues(func() ([]string, error) {
		waiting, cancel := context.WithTimeout(ctx, syncWithin)
		defer cancel()
		replays, err := barrier.Pass(waiting, r.Pipeline, request.Household)
		if err != nil {
			return nil, err
		}
		v.checkWhole = func() error { return barrier.Check(r.Pipeline, request.Household, replays) }
		return v.readViewers()
	})
	v.graphs = sync.OnceValues(v.readGraphs)
	return v
}

func evidenceOf(e *event.Event) *model.Evidence { return model.NewEvidence(*e, 0, time.Time{}) }

func (v *review) readViewers() ([]string, error) {
	marks, err := v.store.Views(v.ctx, v.Household)
	var viewers []string
	for _, mark := range marks {
		if !mark.Removed {
			viewers = append(viewers, mark.Viewer)
		}
	}
	for _, e := range v.pending {
		viewers = append(viewers, e.Person)
	}
	slices.Sort(viewers)
	return slices.Compact(viewers), err
}

func (v *review) readGraphs() (map[string]*graph.Graph, error) {
	if _, err := v.viewers(); err != nil {
		return nil, err
	}
	evidence, err := v.evidence(store.EvidenceFilter{Viewer: store.Everyone, Types: memory.HistoryTypes()})
	if err != nil {
		return nil, err
	}
	scenes, err := v.store.GraphScenes(v.ctx, v.Household)
	history := memory.History{Evidence: evidence, Scenes: scenes}
	return history.Graphs(), err
}

// evidence returns the stored events that a filter selects, and all the pending ones.
func (v *review) evidence(f store.EvidenceFilter) ([]*model.Evidence, error) {
	stored, err := v.store.Evidence(v.ctx, v.Household, f)
	return append(stored, v.pending...), err
}
