package live

import (
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// maxGrain bounds a track's block plus its margin.
const maxGrain = 90 * time.Minute

// node is a piece with the pieces that it joins.
type node struct {
	*fusion.Piece
	joins []*node
	group *group
	// twin is the household's node for the same piece, if this node is in a person's view and there is one.
	twin *node
	// gone says that it has been replaced or evicted.
	gone bool
}

func (n *node) interval() memory.Interval { return memory.Interval{From: n.Start, To: n.End} }

// join links a new node with those of an index that may be the same activity.
func (n *node) join(x *pieceIndex, s *settings.Household) {
	from, to := fusion.JoinRange(n.Piece, s)
	joins := make([]*node, 0, 32) // On the stack, so that only the copy is allocated.
	x.each(n.Lane, memory.Interval{From: from, To: to}, func(other *node) {
		if n.joinsWith(other, s) {
			joins = append(joins, other)
			other.joins = append(other.joins, n)
		}
	})
	n.joins = append(n.joins, joins...)
}

func (n *node) joinsWith(other *node, s *settings.Household) bool {
	if n.shared() && other.shared() {
		return slices.Contains(n.twin.joins, other.twin)
	}
	return fusion.Joins(other.Piece, n.Piece, s)
}

// leave marks a node as gone, and unlinks it.
func (n *node) leave() {
	n.gone = true
	for _, other := range n.joins {
		other.joins = slices.DeleteFunc(other.joins, func(joined *node) bool { return joined == n })
	}
}

// calendarLane is the lane number that a read of the calendar has.
const calendarLane = fusion.Lane(fusion.Lanes)

// read is a range of one lane that a group looked at.
type read struct {
	lane fusion.Lane
	memory.Interval
}

// group is a connected set of pieces, and the scenes made of it.
type group struct {
	memory.Interval
	lane      fusion.Lane
	nodes     []*node
	reads     []read
	lanesRead laneSet
	// relies covers all that it looked at, and all that could have joined it.
	relies memory.Interval
	scenes []*model.Scene
	slot   int // Its index in dataflow.groups.
	stale  bool
}

// gather finds the group that holds the seed.
func gather(seed *node) *group {
	size := 1
	if seed.group != nil {
		size += len(seed.group.nodes)
	}
	g := &group{Interval: memory.Never, lane: seed.Lane, nodes: append(make([]*node, 0, size), seed)}
	seed.group = g
	for i := 0; i < len(g.nodes); i++ {
		n := g.nodes[i]
		g.Interval = g.Union(n.interval())
		for _, other := range n.joins {
			if other.group != g {
				other.group = g
				g.nodes = append(g.nodes, other)
			}
		}
	}
	return g
}

// makeScenes fuses the group's pieces.
func (g *group) makeScenes(index *pieceIndex, cal *calendar.Calendar, s *settings.Household) {
	pieces := piecesOf(g.nodes)
	slices.SortFunc(pieces, fusion.ComparePieces)
	g.scenes = memory.GroupScenes(pieces, &around{g, index, cal}, s)
}

// around shows a group its surroundings, and notes what it asked for.
type around struct {
	group    *group
	index    *pieceIndex
	calendar *calendar.Calendar
}

func (a *around) note(lane fusion.Lane, from, to int64) memory.Interval {
	in := memory.WithinReach(a.group.Interval, from, to)
	if in.Empty() {
		return in
	}
	// A rule often looks at one time again, a little farther each time.
	for i := range a.group.reads {
		if r := &a.group.reads[i]; r.lane == lane && r.Overlaps(in) {
			r.Interval = r.Union(in)
			return in
		}
	}
	a.group.reads = append(a.group.reads, read{lane, in})
	return in
}

func (a *around) Pieces(lane fusion.Lane, from, to int64) []*fusion.Piece {
	found := make([]*fusion.Piece, 0, 128) // On the stack, so that only the copy is allocated.
	a.index.each(lane, a.note(lane, from, to), func(n *node) { found = append(found, n.Piece) })
	pieces := append([]*fusion.Piece(nil), found...)
	slices.SortFunc(pieces, fusion.ComparePieces)
	return pieces
}

func (a *around) Calendar(from, to int64) []calendar.Occurrence {
	in := a.note(calendarLane, from, to)
	if in.Empty() {
		return nil
	}
	return a.calendar.Between(in.From, in.To)
}
