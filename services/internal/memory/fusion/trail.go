package fusion

import (
	"math"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/settings"
)

// Which of a person's devices they have on them.

// carriedFor is how long a device that changed place is taken to be the one that its person has on them.
const carriedFor = 12 * hour

// waypoint is a located piece of one device, with when that last changed place.
type waypoint struct {
	*Piece
	// That change counts until expires.
	moved, expires int64
}

// trails is each device's waypoints, in order. A device's visits are a trail of their own.
type trails [][]waypoint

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
		i := slices.IndexFunc(ts, func(trail []waypoint) bool { return sameTrail(trail[0].Piece, p) })
		if i < 0 {
			i = len(ts)
			ts = append(ts, []waypoint{})
		}
		m := waypoint{p, math.MinInt64, math.MinInt64}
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
	i := slices.IndexFunc(ts, func(trail []waypoint) bool { return sameTrail(trail[0].Piece, q) })
	if i < 0 || len(ts) < 2 || !q.stay.located {
		return open
	}
	at, _ := slices.BinarySearchFunc(ts[i], q, func(m waypoint, q *Piece) int { return ComparePieces(m.Piece, q) })
	own := ts[i][at]
	for k, trail := range ts {
		if k == i {
			continue
		}
		first, _ := slices.BinarySearchFunc(trail, q.Start, func(m waypoint, at int64) int { return firstAfter(m.Start, at) })
		for n := max(first-1, 0); n < len(trail) && trail[n].Start <= q.End; n++ {
			m := trail[n]
			// A visit is a device's judgement, which one stray fix does not overturn.
			stray := q.isVisit() && !m.isVisit() && (m.count <= 1 || m.move != nil && m.move.sparse)
			if m.expires <= q.Start || stray || !m.elsewhere(q, s) {
				continue
			}
			from, to := m.Start, m.expires
			if n+1 < len(trail) {
				to = min(to, trail[n+1].Start)
			}
			// A device that was silent throughout the other's absence may have been along.
			if !slices.ContainsFunc(ts[i], func(o waypoint) bool { return o.End >= m.moved && o.Start <= m.End }) {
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
