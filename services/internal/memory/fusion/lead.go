package fusion

import (
	"slices"

	"github.com/weftlog/weft/services/internal/memory/settings"
)

const (
	// longestLead is the longest that a phone is taken to have moved before it woke, and slowestLeadMPS its least speed.
	longestLead    = 12 * minute
	slowestLeadMPS = 1.2
)

// lead starts the journey from where its person last was, if their phone woke some way from there. All is what
// their devices showed, sorted.
func (j *journey) lead(all []*Piece, around Around, s *settings.Household) {
	const glimpse = 3 * minute

	first := j.start()
	if first == nil || first.move.waking == nil || first.Start-j.from > longestLead {
		return
	}
	last := lastBefore(j.from, all)
	if last == nil {
		// Every lane must find the same origin, however little it has read.
		last = lastBefore(j.from, piecesOf(first.owner(), j.from-int64(Overnight), j.from, around))
	}
	if last == nil || last.End >= j.from || last.stay == nil || !last.stay.located || last.stay.centre.slackM > s.Strategy.Fusion.WorstAccuracyM {
		return
	}
	metres := apart(last.stay.centre, first.move.from)
	if metres <= s.Strategy.Fusion.StayRadiusM {
		return
	}

	left, ok := first.leftWith(last.stay.centre, around, s)
	if !ok {
		if metres > first.move.waking.stay.edgeM {
			return
		}
		// Only the first minutes give the pace, so that the start does not move with every later fix.
		way := first.move.path
		soon := way[min(way.step(first.Start+glimpse), len(way)-1)]
		mps := max(soon.alongM/seconds(max(soon.at-first.Start, second)), slowestLeadMPS)
		left = first.Start - min(int64(metres/mps)*second, longestLead)
	}
	j.origin = last
	j.from = min(max(left, last.End), j.from)
}

// wentOnTo reports whether a point of the journey is well away from its origin, and farther than where its phone woke.
// A phone may wake when most of a short way is behind it, whereas one that wakes with a wrong position only comes back.
func (j *journey) wentOnTo(at point, s *settings.Household) bool {
	if j.origin == nil {
		return false
	}
	from := j.origin.stay.centre
	metres := apart(from, at) - at.doubtM()
	return metres > 2*s.Strategy.Fusion.TripDistanceM+from.doubtM() && metres > apart(from, j.start().move.from)
}

// mayBeWaking reports whether a piece is one fix after a silence, and the latest that is known. Its phone may be on its way.
func (p *Piece) mayBeWaking(around Around) bool {
	return p.stay != nil && p.lone() && nextAfter(p.owner(), p.End, around) == nil
}

// lastBefore is the piece that goes on longest of those that begin before a time, or nil.
func lastBefore(at int64, pieces []*Piece) (last *Piece) {
	for _, p := range pieces {
		if p.Start < at && (last == nil || p.End >= last.End) {
			last = p
		}
	}
	return last
}

// leftWith is when a car or a companion, beside which the piece begins, left a place.
func (p *Piece) leftWith(place point, around Around, s *settings.Household) (at int64, ok bool) {
	f, woke := &s.Strategy.Fusion, p.move.from
	others := slices.DeleteFunc(around.Pieces(laneMove, p.Start-longestLead, p.Start), func(q *Piece) bool {
		return q.move.path == nil || q.move.sparse || q.track == p.track
	})
	i := slices.IndexFunc(others, func(q *Piece) bool {
		return q.End >= p.Start-skew(s) && q.move.sketch.passes(woke, f.TogetherM, about(woke.at, s))
	})
	if i < 0 {
		return 0, false
	}
	nearestM := f.TogetherM + place.slackM
	for _, q := range others {
		for _, passed := range q.move.path {
			d := max(apart(passed, place), besideM)
			if q.track == others[i].track && p.Start-longestLead <= passed.at && passed.at < p.Start && d < nearestM {
				at, ok, nearestM = passed.at, true, d
			}
		}
	}
	return at, ok
}
