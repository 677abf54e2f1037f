package query

import (
	"context"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/lru"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/store"
)

// keepPastFor is how long a past state is kept for its next page.
const keepPastFor = 30 * time.Second

// pastView is one viewer's memory at an earlier position.
type pastView struct {
	*memory.View
	// renderer's time is when the last of the view's evidence arrived.
	renderer memory.Renderer
	members  func() memory.Members
	index    func() *lifecycle.Memory
}

func derivePast(evidence []*model.Evidence, viewer string) *pastView {
	v := &pastView{View: memory.DeriveView(evidence, viewer, nil)}
	v.renderer.Gazetteer = graph.NewGazetteer(v.Entities)
	for _, e := range v.Evidence {
		if e.Received().After(v.renderer.Now) {
			v.renderer.Now = e.Received()
		}
	}
	v.members = sync.OnceValue(v.Members)
	v.index = sync.OnceValue(func() *lifecycle.Memory { return lifecycle.New(v.View) })
	return v
}

type pastKey struct {
	viewKey
	position event.Position
	// events counts those up to the position. It changes only when some are forgotten.
	events uint64
}

// pastCache keeps the last past state that was asked for.
type pastCache struct {
	deriving sync.Mutex // One at a time, which bounds the memory that past reads take.
	views    *lru.Cache[pastKey, *pastView]
	expiry   *time.Timer
}

func newPastCache() *pastCache {
	views := lru.New[pastKey, *pastView](1)
	return &pastCache{views: views, expiry: time.AfterFunc(keepPastFor, views.Clear)}
}

func (s Snapshot) pastView(ctx context.Context, viewer string) (*pastView, error) {
	// Everyone's, since another person's private revision of an item still supersedes it.
	filter := store.EvidenceFilter{Viewer: store.Everyone, Until: &s.Position}
	events, err := s.reader.Store.CountEvidence(ctx, s.Household, filter)
	if err != nil {
		return nil, err
	}
	key := pastKey{viewKey{s.Household, viewer}, s.Position, events}

	cache := s.reader.past
	cache.deriving.Lock()
	defer cache.deriving.Unlock()
	if v, ok := cache.views.Get(key); ok {
		return v, nil
	}
	evidence, err := s.reader.Store.Evidence(ctx, s.Household, filter)
	if err != nil {
		return nil, err
	}
	v := derivePast(evidence, viewer)
	cache.expiry.Reset(keepPastFor)
	cache.views.Put(key, v, 1)
	return v, nil
}

// Time is the snapshot's "now": the clock or, in the past, when the viewer's last event arrived.
func (s Snapshot) Time(ctx context.Context, viewer string) (time.Time, error) {
	if s.Past {
		past, err := s.pastView(ctx, viewer)
		if err != nil {
			return time.Time{}, err
		}
		if !past.renderer.Now.IsZero() {
			return past.renderer.Now, nil
		}
	}
	return time.Now().UTC(), nil
}
