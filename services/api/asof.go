package api

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/store"
)

const (
	// settleFor is how long a read waits for what was accepted before it. Past that, it answers
	// with what there is, and its position says how much that is.
	settleFor = 5 * time.Second
	// pastFor is how long a past state is kept for its next page.
	pastFor = 30 * time.Second
)

// settle lets a read see every earlier write, and returns a position up to which it sees all.
func (a *API) settle(r *request) (event.Position, error) {
	if r.err != nil {
		return 0, r.err
	}
	ctx, cancel := context.WithTimeout(r.ctx, settleFor)
	defer cancel()
	late := a.Pipeline.Sync(ctx, r.household)
	if late != nil && !errors.Is(late, context.DeadlineExceeded) {
		return 0, late
	}
	position, err := a.Pipeline.Position(r.ctx, r.household)
	if err != nil || late == nil {
		return position, err
	}
	horizon, err := a.Pipeline.LowWatermark(r.ctx, r.household)
	if err == nil && position.Seq() < max(horizon, 1) {
		err = refuse(http.StatusServiceUnavailable, "memory is being rebuilt from the log; weft status shows how far it has come")
	}
	return position, err
}

// asOf settles the read, and resolves as_of. It returns the position that the reply is of, and
// whether as_of chose it.
func (a *API) asOf(r *request, value string) (position event.Position, past bool, err error) {
	asked, notPosition := event.ParsePosition(value)
	arrival, isTime := parseTime(value)
	if value != "" && notPosition != nil && !isTime {
		r.wrong("as_of", "%q is neither a position nor a time", value)
	}
	if position, err = a.settle(r); err != nil || value == "" {
		return position, false, err
	}
	if isTime {
		asked, err = a.Pipeline.Store.PositionAt(r.ctx, r.household, arrival)
	}
	return min(asked, position), true, err
}

// pastView is one viewer's memory at an earlier position.
type pastView struct {
	*memory.View
	// reader's time is when the last of its evidence arrived.
	reader  memory.Reader
	members func() memory.Members
	index   func() *lifecycle.Memory
}

// pastCache keeps the last past state that was asked for.
type pastCache struct {
	mu     sync.Mutex // Held while deriving, which also bounds the memory that past reads take.
	key    pastKey
	view   *pastView
	expiry *time.Timer
}

type pastKey struct {
	household, viewer string
	position          event.Position
	// events changes with the past itself, which only forgetting does.
	events uint64
}

func (a *API) pastView(ctx context.Context, household, viewer string, position event.Position) (*pastView, error) {
	// Everyone's, since another person's private revision of an item still supersedes it.
	filter := store.EvidenceFilter{Viewer: store.Everyone, Until: &position}
	events, err := a.Pipeline.Store.CountEvidence(ctx, household, filter)
	if err != nil {
		return nil, err
	}
	c, key := &a.past, pastKey{household, viewer, position, events}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.view != nil && c.key == key {
		return c.view, nil
	}
	evidence, err := a.Pipeline.Store.Evidence(ctx, household, filter)
	if err != nil {
		return nil, err
	}
	view := &pastView{View: memory.DeriveView(evidence, viewer, nil)}
	view.reader.Gazetteer, view.members = graph.NewGazetteer(view.Entities), sync.OnceValue(view.Members)
	view.index = sync.OnceValue(func() *lifecycle.Memory { return lifecycle.New(view.View) })
	for _, e := range view.Evidence {
		if e.Received().After(view.reader.Now) {
			view.reader.Now = e.Received()
		}
	}

	if c.expiry != nil {
		c.expiry.Stop()
	}
	c.key, c.view, c.expiry = key, view, time.AfterFunc(pastFor, c.clear)
	return view, nil
}

func (c *pastCache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.view = nil
}
