package fusion

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// Where a person was while they were not on a journey. At each instant one piece is believed, and the choice
// depends only on that instant and the hours before it, so every group of stays makes the same one.

// glance is how far past its end a stay looks at first: enough to see the journey that ends it.
const glance = longestLead + minute

// stint is a time for which a piece of a stay is believed, or a journey.
type stint struct {
	part
	piece *Piece
	// own says that the piece is in the group whose scenes are being made.
	own     bool
	journey *journey
}

// timeline is one person's stints around a group of their pieces, in order.
type timeline struct {
	stints   []stint
	journeys []*journey
	// all is the pieces that it was made from, which are those within the window.
	all    []*Piece
	window part
}

// timelineOf reads far enough to find what follows the group, or to know that nothing does.
func timelineOf(own []*Piece, around Around, s *settings.Household) (tl *timeline) {
	start, end := extent(own)
	for _, lookahead := range lookaheads {
		window := part{from: start - carriedFor, to: end + max(lookahead, glance+shortestStay(s))}
		all := piecesOf(own[0].owner(), window.from, window.to, around)
		all = withoutStrays(all, end+int64(Overnight), around, s)
		if tl != nil && len(all) == len(tl.all) && lookahead < int64(MaxReach) {
			continue
		}
		tl = &timeline{all: all, window: window}
		tl.resolve(own, start, around, s)
		if tl.followed(s) {
			break
		}
	}
	return tl
}

// followed reports whether a stint that is well within the window comes after the group's last.
func (tl *timeline) followed(s *settings.Household) bool {
	for i, c := range slices.Backward(tl.stints) {
		if c.own {
			// Near the window's end, a journey beyond it could have begun earlier than the stint that is seen.
			certain := max(c.to, tl.window.to-longestLead-shortestStay(s))
			return slices.ContainsFunc(tl.stints[i+1:], func(next stint) bool { return next.to > c.to && next.from <= certain })
		}
	}
	return !slices.ContainsFunc(tl.stints, func(c stint) bool { return c.journey != nil && tl.cuts(c.part, s) })
}

// cuts reports whether a time may go on beyond the window.
func (tl *timeline) cuts(pt part, s *settings.Household) bool {
	return pt.to >= tl.window.to-shortestStay(s) || pt.from <= tl.window.from+shortestStay(s)
}

// resolve finds the stints from a time on.
func (tl *timeline) resolve(own []*Piece, since int64, around Around, s *settings.Household) {
	moving, still := make([]*Piece, 0, len(tl.all)), make([]*Piece, 0, len(tl.all))
	for _, p := range tl.all {
		if p.move != nil {
			moving = append(moving, p)
		} else if p.End >= since-longestStep {
			still = append(still, p)
		}
	}
	journeys := slices.DeleteFunc(journeysOf(moving, tl.all, s), func(j *journey) bool {
		if j.to < since || j.length() == 0 {
			return true
		}
		cut := tl.cuts(j.part, s)
		j.lead(tl.all, around, s)
		return !cut && !j.happened(s)
	})
	tl.journeys = journeys
	tl.stints = make([]stint, 0, len(journeys)+len(still)+2)
	for _, j := range journeys {
		tl.stints = append(tl.stints, stint{part: j.part, journey: j})
	}

	// Present is where each piece could be believed, and believed where no other outranks it.
	trails := trailsOf(tl.all, s)
	present, mine := make([][]part, len(still)), make([]bool, len(still))
	whole := make([]part, len(still))
	for i, q := range still {
		whole[i] = part{from: q.Start, to: q.End}
		present[i], mine[i] = trails.carried(q, whole[i:i+1:i+1], s), q.among(own)
		for _, j := range journeys {
			present[i] = without(present[i], j.from, j.to)
			// A fix that borders on a silence stands at the journey's end, so that the silence has an owner.
			if j.wokeBy(q) && q.Start > j.from {
				tl.stints = append(tl.stints, stint{part: part{from: j.from, to: j.from}, piece: q, own: mine[i]})
			} else if at, ok := j.leftAt(q, still); ok && !tl.cuts(j.part, s) {
				tl.stints = append(tl.stints, stint{part: part{from: at, to: at}, piece: q, own: mine[i]})
			}
		}
	}

	believed := slices.Clone(present)
	for i, a := range still {
		for k := i + 1; k < len(still) && still[k].Start < a.End; k++ {
			if b := still[k]; mine[i] != mine[k] || mine[i] && !samePlace(a, b, s) {
				winner, loser := i, k
				if outranks(b, a, s) {
					winner, loser = k, i
				}
				for _, pt := range present[winner] {
					believed[loser] = without(believed[loser], pt.from, pt.to)
				}
			}
		}
		for _, pt := range believed[i] {
			tl.stints = append(tl.stints, stint{part: pt, piece: a, own: mine[i]})
		}
	}
	slices.SortStableFunc(tl.stints, func(a, b stint) int {
		if a.from != b.from || a.to != b.to || a.piece == nil || b.piece == nil {
			return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
		}
		return ComparePieces(a.piece, b.piece)
	})
}

// wokeBy reports whether a piece is the fix with which a phone woke, as the journey began or soon after. It
// then says where the journey began.
func (j *journey) wokeBy(q *Piece) bool {
	start := j.start()
	if start == nil || start.move.waking == nil || !q.stay.edge() || !q.stay.silentBefore {
		return false
	}
	return q.first == start.move.waking.first && j.from <= q.Start && q.Start-j.from <= longestLead &&
		(j.origin == nil || apart(j.origin.stay.centre, q.stay.centre) <= q.stay.edgeM)
}

// leftAt reports whether a piece that the journey takes in is the last position before a silence. It then says
// where the journey ended.
func (j *journey) leftAt(q *Piece, still []*Piece) (at int64, ok bool) {
	if !q.stay.silentAfter || q.End <= j.from || q.End > j.to || q.End == j.to && q.length() == 0 {
		return 0, false
	}
	later := func(p *Piece) bool {
		return p.End > q.End && p.Start <= j.to && (p.stay != nil || p.move.path != nil || p.track == "")
	}
	return j.to, !slices.ContainsFunc(j.pieces, later) && !slices.ContainsFunc(still, later)
}

// outranks is the order in which pieces that put a person in two places are believed.
func outranks(a, b *Piece, s *settings.Household) bool {
	switch {
	case a.isVisit() != b.isVisit():
		return a.isVisit()
	case a.isVisit() && a.length() != b.length():
		return a.length() < b.length() // A shop is within its mall.
	case atHome(a.stay.centre, s) != atHome(b.stay.centre, s):
		return atHome(b.stay.centre, s) // Things are left at home.
	}
	return cmp.Or(cmp.Compare(weight(a.first, s), weight(b.first, s)), model.Compare(a.first, b.first), ComparePieces(a, b)) > 0
}
