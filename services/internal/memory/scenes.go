package memory

import (
	"slices"

	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/portable"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// deriveScenes makes one view's scenes from its sorted evidence: pieces, then groups, then scenes.
func deriveScenes(evidence []*model.Evidence, s *settings.Household) []*model.Scene {
	lanes := derivePieces(evidence, s)
	cal := calendar.New(model.Filter(evidence, calendar.IsEntry), s.Zone)

	var scenes []*model.Scene
	for lane := range fusion.Lane(fusion.Lanes) {
		if !MakesScenes(lane, s) {
			continue
		}
		for _, group := range lanes[lane].groups(s) {
			around := &surroundings{group: Never, lanes: lanes, calendar: cal}
			for _, p := range group {
				around.group = around.group.Union(Interval{p.Start, p.End})
			}
			scenes = append(scenes, GroupScenes(group, around, s)...)
		}
	}
	slices.SortFunc(scenes, CompareScenes)
	return scenes
}

// derivePieces summarises every block of every track, and returns the pieces by lane.
func derivePieces(evidence []*model.Evidence, s *settings.Household) []lanePieces {
	tracks := map[string][]*model.Evidence{}
	for _, e := range evidence {
		if track := fusion.Track(e); track != "" {
			tracks[track] = append(tracks[track], e)
		}
	}
	lanes := make([]lanePieces, fusion.Lanes)
	for track, events := range tracks {
		block, _ := fusion.Grain(track)
		for i, e := range events {
			var pieces []*fusion.Piece
			if block == 0 {
				pieces = fusion.Pieces(track, events[i:i+1:i+1], 0, 0, s)
			} else if n := portable.FloorDiv(e.At, block); i == 0 || n != portable.FloorDiv(events[i-1].At, block) {
				pieces = BlockPieces(track, events, n, s)
			}
			for _, p := range pieces {
				lanes[p.Lane].pieces = append(lanes[p.Lane].pieces, p)
			}
		}
	}
	for i := range lanes {
		lanes[i].sort()
	}
	return lanes
}

// lanePieces is all the pieces of one lane.
type lanePieces struct {
	pieces []*fusion.Piece // Sorted, so by Start.
	// latestEnd[i] is the latest End in pieces[:i+1]. Unlike End itself, it can be searched.
	latestEnd []int64
}

func (l *lanePieces) sort() {
	slices.SortFunc(l.pieces, fusion.ComparePieces)
	l.latestEnd = make([]int64, len(l.pieces))
	latest := Never.To
	for i, p := range l.pieces {
		latest = max(latest, p.End)
		l.latestEnd[i] = latest
	}
}

// overlapping visits, in order, the index of every piece that overlaps the interval.
func (l *lanePieces) overlapping(in Interval, visit func(i int)) {
	if in.Empty() {
		return
	}
	first, _ := slices.BinarySearch(l.latestEnd, in.From)
	for i := first; i < len(l.pieces) && l.pieces[i].Start <= in.To; i++ {
		if l.pieces[i].End >= in.From {
			visit(i)
		}
	}
}

// groups partitions the pieces into connected sets, each sorted. It is a union-find in which a
// set's root is its first piece.
func (l *lanePieces) groups(s *settings.Household) [][]*fusion.Piece {
	parent := make([]int, len(l.pieces))
	root := func(i int) int {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	for i, p := range l.pieces {
		parent[i] = i
		// Joining is symmetric, so each piece need only try those before it.
		from, _ := fusion.JoinRange(p, s)
		l.overlapping(Interval{from, p.Start}, func(earlier int) {
			if earlier >= i {
				return
			}
			if a, b := root(earlier), root(i); a != b && fusion.Joins(l.pieces[earlier], p, s) {
				parent[max(a, b)] = min(a, b)
			}
		})
	}

	byRoot := make([][]*fusion.Piece, len(l.pieces))
	for i, p := range l.pieces {
		byRoot[root(i)] = append(byRoot[root(i)], p)
	}
	return slices.DeleteFunc(byRoot, func(group []*fusion.Piece) bool { return group == nil })
}

// surroundings is the fusion.Around of one group.
type surroundings struct {
	group    Interval
	lanes    []lanePieces
	calendar *calendar.Calendar
}

func (a *surroundings) Pieces(lane fusion.Lane, from, to int64) []*fusion.Piece {
	found := make([]*fusion.Piece, 0, 128) // On the stack, so that only the copy is allocated.
	l := &a.lanes[lane]
	l.overlapping(WithinReach(a.group, from, to), func(i int) { found = append(found, l.pieces[i]) })
	return append([]*fusion.Piece(nil), found...)
}

func (a *surroundings) Calendar(from, to int64) []calendar.Occurrence {
	in := WithinReach(a.group, from, to)
	if in.Empty() {
		return nil
	}
	return a.calendar.Between(in.From, in.To)
}
