package live

import (
	"maps"
	"slices"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// items knows which revision of an item is in force. Photos and samples are items, in their hundreds of thousands, and
// are seldom edited. So of an old one it keeps only a hash, and asks for the revision if another comes.
type items struct {
	// held has nil for an item that was asked for, and turned out to be new.
	held model.Revisions
	seen map[uint64]struct{}
	// kept is how many were held after the last eviction.
	kept int
}

func newItems(hashes []uint64) items {
	x := items{held: model.Revisions{}, seen: make(map[uint64]struct{}, len(hashes))}
	for _, hash := range hashes {
		x.seen[hash] = struct{}{}
	}
	return x
}

// missing lists the items of a batch whose revision in force it does not hold.
func (x *items) missing(batch []*model.Evidence) (keys []model.ItemKey) {
	for _, e := range batch {
		if e.Item == "" {
			continue
		}
		key := e.ItemKey()
		_, held := x.held[key]
		if _, seen := x.seen[memory.ItemHash(key)]; seen && !held {
			keys = append(keys, key)
		}
	}
	return keys
}

// LoadItems gives the engine the items that Apply asked for: at least the revision in force of each.
func (en *Engine) LoadItems(keys []model.ItemKey, revisions []*model.Evidence) {
	for _, key := range keys {
		en.items.held[key] = nil
	}
	for _, e := range revisions {
		en.items.held.Add(e)
	}
}

// edit is what a batch does to the evidence that feeds memory.
type edit struct {
	add, remove []*model.Evidence // add is sorted.
	revisions   model.Revisions
}

func (x *items) editOf(batch []*model.Evidence) edit {
	ed := edit{add: make([]*model.Evidence, 0, len(batch))}
	for _, e := range batch {
		if e.Item == "" {
			ed.add = append(ed.add, e)
			continue
		}
		if ed.revisions == nil {
			ed.revisions = model.Revisions{}
		}
		if x.held.Wins(e) {
			ed.revisions.Add(e)
		}
	}
	for key, e := range ed.revisions {
		ed.add = append(ed.add, e)
		if old := x.held[key]; old != nil && !old.Deleted {
			ed.remove = append(ed.remove, old)
		}
	}
	ed.add = slices.DeleteFunc(ed.add, func(e *model.Evidence) bool { return e.Deleted })
	slices.SortFunc(ed.add, model.Compare)
	return ed
}

func (x *items) commit(ed edit) {
	for key, e := range ed.revisions {
		x.held[key] = e
		x.seen[memory.ItemHash(key)] = struct{}{}
	}
}

// evict drops the instants from before one time, and the intervals from before another, except those that the globals
// hold anyway. It waits until there are a quarter more than it last kept, which spreads its cost.
func (x *items) evict(instants, intervals int64) {
	const few = 64

	before := len(x.held)
	if before < x.kept+x.kept/4+few {
		return
	}
	maps.DeleteFunc(x.held, func(_ model.ItemKey, e *model.Evidence) bool {
		if e == nil {
			return true
		}
		old := e.At < intervals || e.At < instants && e.End().Equal(e.Time)
		return old && !calendar.IsEntry(e) && !memory.Governs(e)
	})
	x.held = shrunk(x.held, before)
	x.kept = len(x.held)
}

func (x *items) size() int { return len(x.held) + len(x.seen)/model.ItemsPerWeight }
