package query

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/weftlog/weft/services/internal/lru"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

const (
	// DefaultMaxUnits bounds the indexes kept in memory, at roughly 2 KB a unit.
	DefaultMaxUnits = 250_000
	// viewOverhead is what a view costs besides its units, so that empty ones are not free.
	viewOverhead = 50
	// loadWithin bounds the loading of an index, which goes on if the asker hangs up, so that a
	// large one is ready for the next try.
	loadWithin = 5 * time.Minute
)

// viewCache keeps the views of the present that were used last.
type viewCache struct {
	mu    sync.Mutex // Makes a look-up and the Put that follows it one step.
	views *lru.Cache[viewKey, *viewIndex]
}

func newViewCache(maxUnits int) *viewCache {
	return &viewCache{views: lru.New[viewKey, *viewIndex](maxUnits)}
}

// get returns an empty view if none is cached, so that concurrent readers load it only once.
func (c *viewCache) get(key viewKey) *viewIndex {
	c.mu.Lock()
	defer c.mu.Unlock()
	v, ok := c.views.Get(key)
	if !ok {
		v = &viewIndex{viewKey: key}
		c.views.Put(key, v, 0)
	}
	return v
}

// update records a view's size, which may evict others. One that was invalidated meanwhile stays out.
func (c *viewCache) update(v *viewIndex) {
	units, counts := v.size()
	c.mu.Lock()
	defer c.mu.Unlock()
	if cached, _ := c.views.Peek(v.viewKey); cached == v {
		v.counts = counts
		c.views.Put(v.viewKey, v, units+viewOverhead)
	}
}

// Invalidate drops the cached views and readings of a household or, given "", of all.
func (r *Reader) Invalidate(household string) {
	r.readings.Invalidate(household)
	r.views.mu.Lock()
	defer r.views.mu.Unlock()
	r.views.views.DeleteFunc(func(key viewKey) bool { return household == "" || key.household == household })
}

// CachedUnits is the size of the cached views.
func (r *Reader) CachedUnits() int { return r.views.views.Cost() }

// CachedCounts adds up the memories in the cached views, as of their last reads.
func (r *Reader) CachedCounts() (total lifecycle.Counts) {
	r.views.mu.Lock()
	defer r.views.mu.Unlock()
	for v := range r.views.views.Values() {
		total.Active += v.counts.Active
		total.Archived += v.counts.Archived
	}
	return total
}

// presentView returns the viewer's index, up to the snapshot's position.
func (s Snapshot) presentView(ctx context.Context, viewer string) (*viewIndex, error) {
	r := s.reader
	viewer, _, err := r.Store.View(ctx, s.Household, viewer)
	if err != nil {
		return nil, err
	}
	lastForget, err := r.Log.LastForget(ctx, s.Household)
	if err != nil {
		return nil, err
	}
	loading, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadWithin)
	defer cancel()
	v := r.views.get(viewKey{s.Household, viewer})
	err = v.refresh(loading, r.Store, s.Position, lastForget)
	r.views.update(v)
	return v, cmp.Or(s.CheckWhole(), err)
}

// Read shows a viewer's memory to a function. That holds up the view's updates, so it must not
// wait for anything.
func (s Snapshot) Read(ctx context.Context, viewer string, read func(*lifecycle.Memory)) error {
	if s.Past {
		index, err := s.pastIndex(ctx, viewer)
		if err == nil {
			read(index)
		}
		return err
	}
	v, err := s.presentView(ctx, viewer)
	if err != nil {
		return err
	}
	v.RLock()
	defer v.RUnlock()
	read(v.index)
	return nil
}

// Read is Snapshot.Read of the present.
func (r *Reader) Read(ctx context.Context, household, viewer string, read func(*lifecycle.Memory)) error {
	s, err := r.Snapshot(ctx, household, AsOf{})
	if err != nil {
		return err
	}
	return s.Read(ctx, viewer, read)
}
