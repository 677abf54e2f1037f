package memory

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/fusion"
)

// Pieces are most of what a weave holds, and are needed for less long than the scenes made of them,
// which their days need. So a group is settled first: it keeps its scenes, and loses its pieces.
// Which groups are settled is a guess. The horizons make it a safe one.

// leastKept is how long before the floor all pieces are kept, since a night's sleep or a day's
// visit is reported when it is over.
const leastKept = 14 * time.Hour

// horizon is a time for each lane, and for the calendar.
type horizon [fusion.Lanes + 1]int64

func horizonAt(t int64) (h horizon) {
	for lane := range h {
		h[lane] = t
	}
	return h
}

// crosses reports whether a read reaches back to the horizon.
func (h *horizon) crosses(r read) bool { return r.From <= h[r.lane] && h[r.lane] != math.MinInt64 }

// lost is the latest time of what a weave has let go of. A step must stay after it.
type lost struct {
	// pieces cannot be joined or looked at, and reads cannot learn of a change.
	pieces, reads horizon
}

func nothingLost() lost { return lost{horizonAt(math.MinInt64), horizonAt(math.MinInt64)} }

func (g *group) settled() bool { return g.nodes == nil }

// needed finds from when each lane's pieces are likely to be needed for evidence after the floor.
func (w *weave) needed(floor int64) horizon {
	from := horizonAt(floor - int64(leastKept))
	changing := floor - int64(maxGrain)
	for lane := range fusion.Lane(fusion.Lanes) {
		from[lane] = min(from[lane], changing-int64(fusion.FarthestJoin(lane, w.setting)))
	}
	for _, g := range w.groups {
		if g.settled() {
			continue
		}
		joinable := slices.ContainsFunc(g.nodes, func(n *node) bool {
			_, to := fusion.JoinRange(n.Piece, w.setting)
			return to >= changing
		})
		if joinable || slices.ContainsFunc(g.reads, func(r read) bool { return r.To >= changing }) {
			from[g.nodes[0].Lane] = min(from[g.nodes[0].Lane], g.To)
			for _, r := range g.reads {
				from[r.lane] = min(from[r.lane], r.From)
			}
		}
	}
	return from
}

// dropPieces lets go of the pieces that evidence after the floor should not need, and reports
// whether there were any.
func (w *weave) dropPieces(floor int64) (dropped bool) {
	from, hours, singles := w.needed(floor), len(w.index), len(w.singles)
	drop := func(n *node) {
		w.index.remove(n)
		w.lost.pieces[n.Lane], dropped = max(w.lost.pieces[n.Lane], n.End), true
	}
	for _, g := range w.groups {
		if g.settled() || g.To >= from[g.nodes[0].Lane] {
			continue
		}
		for _, n := range g.nodes {
			drop(n)
		}
		for _, r := range g.reads {
			w.lost.reads[r.lane] = max(w.lost.reads[r.lane], r.To)
		}
		g.nodes, g.reads = nil, nil
	}

	sweep := func(nodes []*node) []*node {
		return slices.DeleteFunc(nodes, func(n *node) bool {
			if n.group == nil && n.End < from[n.Lane] {
				drop(n)
			}
			return n.gone
		})
	}
	for name, track := range w.tracks {
		blocks := len(track.blocks)
		for n, nodes := range track.blocks {
			if track.blocks[n] = sweep(nodes); len(track.blocks[n]) == 0 {
				delete(track.blocks, n)
			}
		}
		if track.blocks = shrunk(track.blocks, blocks); len(track.blocks)+len(track.events) == 0 {
			delete(w.tracks, name)
		}
	}
	for ref, one := range w.singles {
		w.singles[ref] = single{one.evidence, sweep(one.nodes)}
	}
	maps.DeleteFunc(w.singles, func(_ event.Ref, one single) bool {
		old := len(one.nodes) == 0 && extentOf(one.evidence, w.setting).To < floor-int64(leastKept)
		dropped = dropped || old
		return old
	})
	w.index, w.singles = shrunk(w.index, hours), shrunk(w.singles, singles)
	return dropped
}

// shrunk copies a map that has lost much of its size, since a map keeps the room that it once needed.
func shrunk[M ~map[K]V, K comparable, V any](m M, was int) M {
	if len(m) >= was*3/4 {
		return m
	}
	return maps.Collect(maps.All(m))
}
