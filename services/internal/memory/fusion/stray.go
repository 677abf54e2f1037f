package fusion

import (
	"slices"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// A stray is one fix that is far from the place where its phone lay just before and just after. A router that has
// moved house gives such fixes, whereas a real errand wakes a phone more than once. A path drops one that it sees
// both ways from, so these are the ones beside a silence.

// longestStray is the most time between the fixes on either side of a stray.
const longestStray = 2 * 60 * minute

// withoutStrays drops the pieces that only a stray made, of those that begin by a time.
func withoutStrays(pieces []*Piece, until int64, around Around, s *settings.Household) []*Piece {
	var strays []*Piece
	for i, p := range pieces {
		// A phone that lies still gives many lone fixes, and reading around each would be slow.
		resting := i > 0 && p.stay != nil && pieces[i-1].stay != nil && !p.stay.edge() && samePlace(pieces[i-1], p, s)
		if p.Start <= until && p.slight() && !resting && p.ofStray(around, s) {
			strays = append(strays, p)
		}
	}
	if strays == nil {
		return pieces
	}
	return model.Filter(pieces, func(p *Piece) bool { return !slices.Contains(strays, p) })
}

// slight reports whether a piece is no more than one fix, or one long step.
func (p *Piece) slight() bool {
	switch {
	case p.track == "" || p.fromCar():
		return false
	case p.stay != nil:
		return p.stay.edge() || p.lone()
	}
	return p.move.sparse && len(p.move.path) == 2 && p.move.reports == nil
}

// ofStray reads the piece's own surroundings, so that every group decides the same.
func (p *Piece) ofStray(around Around, s *settings.Household) bool {
	near := piecesOf(p.owner(), p.Start-longestStray, p.End+longestStray, around)
	own := model.Filter(near, func(q *Piece) bool { return q.track == p.track })
	at, found := slices.BinarySearchFunc(own, p, compareInLane)
	if !found {
		return false
	}
	// A lone fix on either side may be where the phone lay.
	joins := func(q *Piece) bool { return q.slight() && (q.move != nil || q.stay.edge()) }
	lo, hi := at, at
	for joins(p) && lo > 0 && joins(own[lo-1]) {
		lo--
	}
	for joins(p) && hi+1 < len(own) && joins(own[hi+1]) {
		hi++
	}
	rests := func(q *Piece) bool { return q.stay != nil && !q.stay.edge() }
	if lo == 0 || !rests(own[lo-1]) {
		return false
	}
	before, last := own[lo-1], own[hi]
	witnessed := func(until int64) bool {
		return slices.ContainsFunc(near, func(q *Piece) bool {
			return q.track != p.track && q.overlap(before.End, until) > 0 && (q.move != nil || q.elsewhere(before, s))
		})
	}
	// The latest fix is taken for a stray until another bears it out.
	if hi+1 == len(own) {
		first := own[lo]
		alone := first.first.At == last.End && (first.move != nil || !samePlace(before, first, s)) ||
			fixesAway(own[lo:], before.stay.centre) == 1
		return alone && last.End-before.End <= longestStray && !witnessed(last.End) && nextAfter(p.owner(), last.End, around) == nil
	}
	after := own[hi+1]
	if !rests(after) || after.Start-before.End > longestStray || !samePlace(before, after, s) {
		return false
	}
	return !witnessed(after.Start) && fixesAway(own[lo:hi+1], before.stay.centre) == 1
}

// fixesAway counts the positions of some slight pieces that are not at a place.
func fixesAway(pieces []*Piece, place point) int {
	times := map[int64]bool{}
	for _, p := range pieces {
		var points path
		if p.stay != nil {
			points = path{p.stay.centre}
		} else {
			points = p.move.path
		}
		for _, at := range points {
			if apart(at, place) > wakeM+at.doubtM()+place.doubtM() {
				times[at.at] = true
			}
		}
	}
	return len(times)
}
