package fusion

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// Where a person was while they were not on a journey. At each instant one piece is believed, and the choice
// depends only on that instant and the hours before it, so every group of stays makes the same one.

const (
	// carriedFor is how long a device that changed place is taken to be the one that its person has on them.
	carriedFor = 12 * hour
	// glance is how far past its end a stay looks at first: enough to see the journey that ends it.
	glance = longestLead + minute
)

// claim is a time for which a piece of a stay is believed, or a journey.
type claim struct {
	part
	piece *Piece
	// own says that the piece is in the group whose scenes are being made.
	own     bool
	journey *journey
}

// timeline is one person's claims around a group of their pieces, in order.
type timeline struct {
	claims   []claim
	journeys []*journey
	// all is the pieces that it was made from, which are those within the window.
	all    []*Piece
	window part
}

// timelineOf reads far enough to find what follows the group, or to know that nothing does.
func timelineOf(own []*Piece, around Around, s *settings.Household) (tl *timeline) {
	start, end := extent(own)
	for _, horizon := range horizons {
		window := part{from: start - carriedFor, to: end + max(horizon, glance+shortestStay(s))}
		all := piecesOf(own[0].owner(), window.from, window.to, around)
		if tl != nil && len(all) == len(tl.all) && horizon < int64(MaxReach) {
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

// followed reports whether a claim that is well within the window comes after the group's last.
func (tl *timeline) followed(s *settings.Household) bool {
	for i, c := range slices.Backward(tl.claims) {
		if c.own {
			return slices.ContainsFunc(tl.claims[i+1:], func(next claim) bool {
				return next.from >= c.to && next.to > c.to && next.from < tl.window.to-longestLead-shortestStay(s) || next.to > c.to && next.from <= c.to
			})
		}
	}
	return !slices.ContainsFunc(tl.claims, func(c claim) bool { return c.journey != nil && tl.cuts(c.part, s) })
}

// cuts reports whether a time may go on beyond the window.
func (tl *timeline) cuts(pt part, s *settings.Household) bool {
	return pt.to >= tl.window.to-shortestStay(s) || pt.from <= tl.window.from+shortestStay(s)
}

// resolve finds the claims from a time on.
func (tl *timeline) resolve(own []*Piece, since int64, around Around, s *settings.Household) {
	var moving, still []*Piece
	for _, p := range tl.all {
		if p.move != nil {
			moving = append(moving, p)
		} else if p.End >= since-longestStep {
			still = append(still, p)
		}
	}
	journeys := slices.DeleteFunc(journeysOf(moving, tl.all, s), func(j *journey) bool {
		return j.to < since || j.length() == 0 || !tl.cuts(j.part, s) && !j.happened(s)
	})
	tl.journeys = journeys
	for _, j := range journeys {
		j.lead(tl.all, around, s)
		tl.claims = append(tl.claims, claim{part: j.part, journey: j})
	}

	trails := trailsOf(tl.all, s)
	present, mine := make([][]part, len(still)), make([]bool, len(still))
	spans := make([]part, len(still))
	for i, q := range still {
		spans[i] = part{from: q.Start, to: q.End}
		present[i], mine[i] = trails.carried(q, spans[i:i+1:i+1], s), q.among(own)
		for _, j := range journeys {
			present[i] = without(present[i], j.from, j.to)
			if j.wokeBy(q) && q.Start > j.from {
				tl.claims = append(tl.claims, claim{part: part{from: j.from, to: j.from}, piece: q, own: mine[i]})
			} else if at, ok := j.leftAt(q, still); ok && !tl.cuts(j.part, s) {
				tl.claims = append(tl.claims, claim{part: part{from: at, to: at}, piece: q, own: mine[i]})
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
			tl.claims = append(tl.claims, claim{part: pt, piece: a, own: mine[i]})
		}
	}
	slices.SortStableFunc(tl.claims, func(a, b claim) int {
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

// mark is a located piece of one device, with when that last changed place.
type mark struct {
	*Piece
	// That change counts until expires.
	moved, expires int64
}

// trails is each device's marks, in order. A device's visits are a trail of their own.
type trails [][]mark

// trailsOf is nil unless there are several, since only then can one have been left behind.
func trailsOf(all []*Piece, s *settings.Household) trails {
	if !slices.ContainsFunc(all, func(p *Piece) bool { return !sameTrail(p, all[0]) }) {
		return nil
	}
	var ts trails
	for _, p := range all {
		if _, ok := p.lastSeen(); !ok {
			continue
		}
		i := slices.IndexFunc(ts, func(trail []mark) bool { return sameTrail(trail[0].Piece, p) })
		if i < 0 {
			i = len(ts)
			ts = append(ts, []mark{})
		}
		m := mark{p, math.MinInt64, math.MinInt64}
		var before *Piece
		if n := len(ts[i]); n > 0 {
			before, m.moved, m.expires = ts[i][n-1].Piece, ts[i][n-1].moved, ts[i][n-1].expires
		}
		switch {
		case p.isVisit():
			m.moved, m.expires = p.Start, p.End
		case p.move != nil && farApart(p.move.from, p.move.to, s):
			m.moved, m.expires = p.Start, p.End+carriedFor
		case before != nil && p.elsewhere(before, s):
			m.moved, m.expires = p.Start, before.End+carriedFor
		}
		ts[i] = append(ts[i], m)
	}
	return ts
}

func sameTrail(a, b *Piece) bool { return a.track == b.track && a.source() == b.source() }

// lastSeen is where a piece ends, if it says.
func (p *Piece) lastSeen() (point, bool) {
	if p.move != nil {
		return p.move.to, p.move.path != nil
	}
	return p.stay.centre, p.stay.located
}

// elsewhere reports whether two pieces end in places that cannot be one.
func (p *Piece) elsewhere(q *Piece, s *settings.Household) bool {
	a, aLocated := p.lastSeen()
	b, bLocated := q.lastSeen()
	if p.isVisit() || q.isVisit() {
		a.slackM += venueM
	}
	return aLocated && bLocated && farApart(a, b, s)
}

func farApart(a, b point, s *settings.Household) bool {
	return apart(a, b) > 2*s.Strategy.Fusion.TripDistanceM+a.doubtM()+b.doubtM()
}

// carried is the parts of a piece's time in which its device was not left behind: in which no device that
// changed place more lately was somewhere else.
func (ts trails) carried(q *Piece, open []part, s *settings.Household) []part {
	i := slices.IndexFunc(ts, func(trail []mark) bool { return sameTrail(trail[0].Piece, q) })
	if i < 0 || len(ts) < 2 || !q.stay.located {
		return open
	}
	at, _ := slices.BinarySearchFunc(ts[i], q, func(m mark, q *Piece) int { return ComparePieces(m.Piece, q) })
	own := ts[i][at]
	for k, trail := range ts {
		if k == i {
			continue
		}
		first, _ := slices.BinarySearchFunc(trail, q.Start, func(m mark, at int64) int { return after(m.Start, at) })
		for n := max(first-1, 0); n < len(trail) && trail[n].Start <= q.End; n++ {
			m := trail[n]
			if m.expires <= q.Start || !m.elsewhere(q, s) {
				continue
			}
			from, to := m.Start, m.expires
			if n+1 < len(trail) {
				to = min(to, trail[n+1].Start)
			}
			// A device that was silent throughout the other's absence may have been along.
			if !slices.ContainsFunc(ts[i], func(o mark) bool { return o.End >= m.moved && o.Start <= m.End }) {
				to = min(to, m.End)
			}
			if own.moved >= m.moved {
				from = max(from, own.expires)
			}
			open = without(open, from, to)
		}
	}
	return open
}

// lone reports whether a piece of a stay is one fix between two silences.
func (p *Piece) lone() bool { return p.length() == 0 && p.stay.silentBefore && p.stay.silentAfter }

// samePlace reports whether two pieces of stays can be at one place. It is given the earlier first.
func samePlace(a, b *Piece, s *settings.Household) bool {
	x, y := a.stay, b.stay
	if !x.located || !y.located {
		if x.name != "" && y.name != "" {
			return strings.EqualFold(x.name, y.name)
		}
		return a == b || 2*a.overlap(b.Start, b.End) > min(a.length(), b.length())
	}
	withinM := max(max(2*s.Strategy.Fusion.StayRadiusM, s.Strategy.Fusion.TripDistanceM)+max(x.centre.doubtM(), y.centre.doubtM()), x.edgeM, y.edgeM)
	// Movement between them was seen, and came to no trip.
	if a.track != "" && a.track == b.track && !y.silentBefore {
		withinM += float64(2 * s.Strategy.Fusion.StayRadiusM)
	}
	// A lone fix may be a poor one, and a visit's position is its venue's.
	if a.lone() || b.lone() || a.isVisit() != b.isVisit() && a.overlap(b.Start, b.End) > 0 {
		withinM = max(withinM, wakeM)
	}
	return apart(x.centre, y.centre) <= withinM
}
