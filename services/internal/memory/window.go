package memory

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory/episode"
	"github.com/weftlog/weft/services/internal/memory/fusion"
)

// guard is how far from a window's edge a group must be to have seen everything that it could
// join or look at, with all the events that those pieces were made from.
const guard = fusion.MaxReach + 2*maxGrain

// window is a range of event time that is held in memory, for every view.
type window struct {
	// held is where new evidence could change what it holds. An unbounded end means that the
	// household has no evidence beyond it.
	held Interval
	// sound is where its pieces, scenes and days are those of the whole history.
	sound Interval
	// raw is where it still has the events themselves.
	raw    Interval
	weaves map[string]*weave
	// latest is the time of the newest event, and reached that of the last step's oldest.
	latest, reached int64
	// unused says that it was just loaded, so that failing to serve a step means "too small".
	unused bool
}

// findSound shrinks the held range past every group that may continue beyond its edge.
func (w *window) findSound() {
	inner := w.held
	if inner.From != math.MinInt64 {
		inner.From += int64(guard)
	}
	if inner.To != math.MaxInt64 {
		inner.To -= int64(guard)
	}
	w.sound = inner
	for _, weave := range w.weaves {
		for _, g := range weave.groups {
			if g.From < inner.From {
				w.sound.From = max(w.sound.From, g.To+1)
			}
			if g.To > inner.To {
				w.sound.To = min(w.sound.To, g.From-1)
			}
		}
	}
}

func (w *window) whole() bool { return w.sound == Always && w.raw == Always }

// trim lets go of what an event that is at most keep late cannot need.
func (w *window) trim(keep time.Duration) {
	if w.latest == math.MinInt64 {
		return
	}
	floor := min(w.latest, w.reached) - int64(keep)
	sound := dayInterval(int(floorDiv(floor, 24*time.Hour)) - 1).From
	for _, weave := range w.weaves {
		sound = min(sound, weave.reachFrom(floor-int64(guard)))
	}
	for _, weave := range w.weaves {
		if weave.dropEvents(floor - int64(maxGrain)) {
			w.raw.From = max(w.raw.From, floor-int64(maxGrain))
		}
		if weave.dropDerived(sound) {
			w.sound.From = max(w.sound.From, sound)
		}
	}
	if w.sound.From == sound {
		kept := Interval{sound, sound}
		for _, weave := range w.weaves {
			for _, g := range weave.groups {
				kept = kept.union(g.Interval)
			}
		}
		w.held.From = max(w.held.From, kept.pad(2*guard).From)
	}
}

// reachFrom is the earliest time that a step relies on if it changes a group that ends after t.
func (w *weave) reachFrom(t int64) int64 {
	reach := t
	for _, g := range w.groups {
		if g.To < t {
			continue
		}
		reach = min(reach, g.From)
		for _, scene := range g.scenes {
			first, _ := episode.Days(scene, w.setting)
			reach = min(reach, dayInterval(first).From)
		}
	}
	return reach
}

// dropEvents lets go of the dense tracks' events before t, and reports whether there were any.
func (w *weave) dropEvents(t int64) (dropped bool) {
	for _, track := range w.tracks {
		if i := firstAt(track.events, t); i > 0 {
			track.events, dropped = slices.Clone(track.events[i:]), true
		}
	}
	return dropped
}

// dropDerived lets go of what no step after t relies on, and reports whether there was any.
func (w *weave) dropDerived(t int64) (dropped bool) {
	old := func(n *node) bool {
		if n.group != nil {
			return n.group.To < t-int64(guard)
		}
		return n.End < t-int64(guard)
	}
	drop := func(nodes []*node) []*node {
		return slices.DeleteFunc(nodes, func(n *node) bool {
			if !old(n) {
				return false
			}
			w.index.remove(n)
			dropped = true
			return true
		})
	}
	for name, track := range w.tracks {
		for n, nodes := range track.blocks {
			if track.blocks[n] = drop(nodes); len(track.blocks[n]) == 0 {
				delete(track.blocks, n)
			}
		}
		if len(track.blocks)+len(track.events) == 0 {
			delete(w.tracks, name)
		}
	}
	for ref, one := range w.singles {
		one.nodes = drop(one.nodes)
		w.singles[ref] = one
		if len(one.nodes) == 0 && extentOf(one.evidence, w.setting).To < t-int64(guard) {
			delete(w.singles, ref)
			dropped = true
		}
	}
	for _, g := range slices.Clone(w.groups) {
		if g.To < t-int64(guard) {
			w.dropGroup(g)
			for _, scene := range g.scenes {
				delete(w.scenes, scene.ID)
			}
		}
	}
	// A day that has lost a scene must not be built on; such a day starts before t.
	if dropped {
		maps.DeleteFunc(w.days, func(n int, _ *day) bool { return dayInterval(n).From < t })
	}
	return dropped
}

// size counts the events that the window holds.
func (w *window) size() (n int) {
	for _, weave := range w.weaves {
		n += len(weave.singles)
		for _, track := range weave.tracks {
			n += len(track.events)
		}
	}
	return n
}
