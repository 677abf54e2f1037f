package live

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/fusion"
)

// Pieces are most of a dataflow's memory, and are needed for less long than the scenes made of them, which
// their days still need. So an old group's pieces are evicted first, and it keeps its scenes.
//
// What later evidence will need is only estimated, and a wrong estimate costs time but never gives a wrong
// result. Each eviction records, by lane, the latest time that it dropped. A step that reaches back to such
// a cutoff is abandoned, and Apply asks for that range to be loaded again.

// A night's sleep or a day's visit is reported when it is over, so all pieces are kept for longestReport. Few of
// those are also late, so before the floor, the earliest time at which evidence is still expected, usualReport will do.
const longestReport, usualReport = 14 * time.Hour, 3 * time.Hour

// reportedFrom is the earliest start of an event that is still expected.
func reportedFrom(latest int64, keep time.Duration) int64 {
	return latest - int64(max(longestReport, keep+usualReport))
}

// cutoffs holds a time for each lane, and for the calendar.
type cutoffs [fusion.Lanes + 1]int64

func cutoffsAt(t int64) (c cutoffs) {
	for lane := range c {
		c[lane] = t
	}
	return c
}

// crosses reports whether a read reaches back to its lane's cutoff.
func (c *cutoffs) crosses(r read) bool { return r.From <= c[r.lane] && c[r.lane] != math.MinInt64 }

// lost is the latest time of what a dataflow has evicted. A step must stay after it.
type lost struct {
	// Up to pieces, there is nothing left to join or look at. Up to reads, a group that looked at that time
	// would not learn of a change.
	pieces, reads cutoffs
}

func nothingLost() lost { return lost{cutoffsAt(math.MinInt64), cutoffsAt(math.MinInt64)} }

func (g *group) evicted() bool { return g.nodes == nil }

// needed finds from when each lane's pieces are likely to be needed for evidence after the floor.
func (f *dataflow) needed(floor, reported int64) cutoffs {
	from := cutoffsAt(reported)
	changing := floor - int64(maxGrain)
	for lane := range fusion.Lane(fusion.Lanes) {
		from[lane] = min(from[lane], changing-int64(fusion.FarthestJoin(lane, f.setting)))
	}
	for _, g := range f.groups {
		if g.evicted() {
			continue
		}
		joinable := slices.ContainsFunc(g.nodes, func(n *node) bool {
			_, to := fusion.JoinRange(n.Piece, f.setting)
			return to >= changing
		})
		if joinable || slices.ContainsFunc(g.reads, func(r read) bool { return r.To >= changing }) {
			from[g.lane] = min(from[g.lane], g.To)
			for _, r := range g.reads {
				from[r.lane] = min(from[r.lane], r.From)
			}
		}
	}
	return from
}

// dropPieces evicts the pieces that evidence after the floor should not need, and reports
// whether there were any.
func (f *dataflow) dropPieces(floor, reported int64) (dropped bool) {
	from, singles := f.needed(floor, reported), len(f.singles)
	drop := func(n *node) {
		n.leave()
		f.lost.pieces[n.Lane], dropped = max(f.lost.pieces[n.Lane], n.End), true
	}
	for _, g := range f.groups {
		if g.evicted() || g.To >= from[g.lane] {
			continue
		}
		for _, n := range g.nodes {
			drop(n)
		}
		for _, r := range g.reads {
			f.lost.reads[r.lane] = max(f.lost.reads[r.lane], r.To)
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
	for name, track := range f.tracks {
		blocks := len(track.blocks)
		for n, nodes := range track.blocks {
			track.blocks[n] = sweep(nodes)
			if len(track.blocks[n]) == 0 {
				delete(track.blocks, n)
			}
		}
		track.blocks = shrunk(track.blocks, blocks)
		if len(track.blocks)+len(track.events) == 0 {
			delete(f.tracks, name)
		}
	}
	for ref, one := range f.singles {
		f.singles[ref] = single{one.evidence, sweep(one.nodes)}
	}
	maps.DeleteFunc(f.singles, func(_ event.Ref, one single) bool {
		old := len(one.nodes) == 0 && extentOf(one.evidence, f.setting).To < reported
		dropped = dropped || old
		return old
	})
	f.index.sweep()
	f.singles = shrunk(f.singles, singles)
	return dropped
}

// shrunk copies a map that has lost much of its size, since a map keeps the room that it once needed.
func shrunk[M ~map[K]V, K comparable, V any](m M, was int) M {
	if len(m) >= was*3/4 {
		return m
	}
	return maps.Collect(maps.All(m))
}
