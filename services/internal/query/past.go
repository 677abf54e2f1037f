package query

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/lru"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/rederive"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/internal/store"
)

// The past is the present without the events that came later. So only the days that those touch are derived again, and
// the rest is read from the store. The store moves on meanwhile: each read ends by checking that it has not moved
// outside those days, and otherwise starts again.

const (
	// keepPastFor is how long a past state is kept for its next page.
	keepPastFor = 30 * time.Second
	// pastTries is how often the store may move under a read, before that derives every day and so does without it.
	pastTries = 3
)

// pastView is one viewer's memory at an earlier position.
type pastView struct {
	*rederive.Result
	// outputs is the viewer's, of the patch.
	outputs []memory.Output
	// renderer's time is when the last of the view's evidence arrived.
	renderer memory.Renderer
	// index is nil until it is first needed. The cache's indexing guards it.
	index *lifecycle.Memory
}

type pastKey struct {
	viewKey
	position, lastForget event.Position
}

// pastCache keeps the last past state that was asked for.
type pastCache struct {
	views  *lru.Cache[pastKey, *pastView]
	expiry *time.Timer
	// One at a time, which bounds the memory that past reads take.
	deriving, indexing sync.Mutex
}

func newPastCache() *pastCache {
	views := lru.New[pastKey, *pastView](1)
	return &pastCache{views: views, expiry: time.AfterFunc(keepPastFor, views.Clear)}
}

// pastView is for a caller that needs only the graph, the setting and the time, which rely on no later read of the store.
func (s Snapshot) pastView(ctx context.Context, viewer string) (*pastView, error) {
	v, _, err := s.pastRows(ctx, store.OutputFilter{Viewer: viewer, Classes: []memory.Class{memory.Landmarks}})
	return v, err
}

// pastRows selects outputs of the past.
func (s Snapshot) pastRows(ctx context.Context, f store.OutputFilter) (*pastView, []store.Row, error) {
	lastForget, err := s.reader.Log.LastForget(ctx, s.Household)
	if err != nil {
		return nil, nil, err
	}
	key := pastKey{viewKey{s.Household, f.Viewer}, s.Position, lastForget}
	needsDays := f.Classes == nil || slices.Contains(f.Classes, memory.Episode) || slices.Contains(f.Classes, memory.Day)
	v, cached := s.reader.past.views.Get(key)
	if cached && needsDays && v.DaysDiffer {
		cached = false
	}
	for try := 1; ; try++ {
		if !cached {
			v, err = s.derivePast(ctx, f.Viewer, needsDays, try > pastTries)
		}
		if err != nil {
			return nil, nil, err
		}
		rows, current, err := s.selectPast(ctx, v, f, cached)
		if err != nil {
			return nil, nil, err
		}
		if err := s.CheckWhole(); err != nil {
			return nil, nil, err
		}
		if current {
			s.reader.past.keep(key, v)
			return v, rows, nil
		}
		cached = false
	}
}

// keep caches a view, unless it may have been read before the last forget had reached the stores.
func (c *pastCache) keep(key pastKey, v *pastView) {
	if v.Stored >= key.lastForget {
		c.expiry.Reset(keepPastFor)
		c.views.Put(key, v, 1)
	}
}

func (s Snapshot) derivePast(ctx context.Context, viewer string, needsDays, whole bool) (*pastView, error) {
	r := s.reader
	r.past.deriving.Lock()
	defer r.past.deriving.Unlock()
	stored, readable, err := s.storedPosition(ctx)
	if err != nil {
		return nil, err
	}
	request := rederive.Request{Household: s.Household, Stored: stored, Wanted: s.Position, Viewer: viewer, NoDays: !needsDays}
	if whole || !readable {
		request.Dirty = rederive.Always
	}
	result, err := rederive.Run(ctx, r.Store, request)
	if err != nil {
		return nil, err
	}
	v := &pastView{Result: result, outputs: slices.Collect(result.Of(viewer))}
	v.renderer.Gazetteer = result.Gazetteers[viewer]
	v.renderer.Now, err = r.Store.LastArrival(ctx, s.Household, store.EvidenceFilter{Viewer: viewer, Until: &s.Position})
	return v, err
}

// storedPosition is that of the stored memory. It is readable once both services have come that far.
func (s Snapshot) storedPosition(ctx context.Context) (stored event.Position, readable bool, err error) {
	r := s.reader
	// First, since all that it covers is stored, though the last of that may have changed no row.
	position, err := r.Pipeline.Position(ctx, s.Household)
	if err != nil {
		return 0, false, err
	}
	version, err := r.Store.LastVersion(ctx, s.Household)
	if err != nil || version <= position {
		return position, true, err
	}
	reached, err := r.present(ctx, s.Household)
	if reached.Position < version {
		return position, false, err
	}
	return version, true, err
}

// selectPast reports false if the store has since moved in a way that the view does not cover.
func (s Snapshot) selectPast(ctx context.Context, v *pastView, f store.OutputFilter, cached bool) (rows []store.Row, current bool, err error) {
	onlyGraph := f.Classes != nil && !slices.ContainsFunc(f.Classes, func(c memory.Class) bool { return !c.OfGraph() })
	if !v.Cover.Whole() && !onlyGraph {
		outside := f
		outside.Outside = &v.Cover
		rows, err = s.reader.Store.Outputs(ctx, s.Household, outside)
	}
	current = v.Cover.Whole() || onlyGraph && cached
	if err == nil && !current {
		current, err = s.isCovered(ctx, v)
	}
	rows = f.MergeRows(rows, f.Select(v.outputs))
	for i := range rows {
		rows[i].Output, rows[i].Version = v.Relinks.Apply(rows[i].Output), s.Position
	}
	return rows, current, err
}

// isCovered reports whether all that was stored since a view was derived lies within the times that it derived.
func (s Snapshot) isCovered(ctx context.Context, v *pastView) (bool, error) {
	st := s.reader.Store
	version, err := st.LastVersion(ctx, s.Household)
	if err != nil || version <= v.Stored {
		return true, err
	}
	stored, readable, err := s.storedPosition(ctx)
	if err != nil || !readable {
		return false, err
	}
	lastForget, err := s.reader.Log.LastForget(ctx, s.Household)
	if err != nil || lastForget > v.Stored {
		return false, err
	}
	return v.Survives(ctx, stored)
}

// pastIndex is a viewer's past memory, as recall and typed queries read it.
func (s Snapshot) pastIndex(ctx context.Context, viewer string) (*lifecycle.Memory, error) {
	cache := s.reader.past
	cache.indexing.Lock()
	defer cache.indexing.Unlock()
	v, err := s.pastView(ctx, viewer)
	if err != nil {
		return nil, err
	}
	if v.index != nil {
		return v.index, nil
	}
	v, rows, err := s.pastRows(ctx, store.OutputFilter{Viewer: viewer})
	if err != nil {
		return nil, err
	}
	view := v.History.View(viewer)
	registrations := model.Filter(view.Evidence, func(e *model.Evidence) bool { return e.Type == event.TypeRegistration })
	types := slices.Concat(viewTypes, custom.TypesOf(registrations).Having(event.AsText))
	evidence, err := s.Evidence(ctx, store.EvidenceFilter{Viewer: viewer, Types: types, Current: true})
	if err != nil {
		return nil, err
	}

	changes := rank.Changes{Evidence: evidence}
	for _, row := range rows {
		changes.Outputs = append(changes.Outputs, row.Output)
	}
	v.index = lifecycle.New(&memory.View{Setting: view.Setting, Evidence: registrations})
	v.index.Apply(changes)
	return v.index, nil
}

// Time is the snapshot's "now": the clock or, in the past, when the viewer's last event arrived.
func (s Snapshot) Time(ctx context.Context, viewer string) (time.Time, error) {
	if s.Past {
		last, err := s.reader.Store.LastArrival(ctx, s.Household, store.EvidenceFilter{Viewer: viewer, Until: &s.Position})
		if err != nil || !last.IsZero() {
			return last, err
		}
	}
	return time.Now().UTC(), nil
}
