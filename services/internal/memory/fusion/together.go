package fusion

import (
	"math"

	"github.com/weftlog/weft/services/internal/memory/settings"
)

func tripReach(s *settings.Household) int64 { return minutes(s.Strategy.Fusion.StayMinutes) }

func joinsTrip(a, b *Piece, s *settings.Household) bool {
	m, n := a.move, b.move
	shared := a.overlap(b.Start, b.End)
	mostly := func(p *Piece) bool { return shared >= 0 && 2*shared >= p.length() }

	switch {
	case a.source() == b.source() && (a.track != "") == (b.track != "") && m.session == nil && n.session == nil:
		// One device's own account goes on until its pace changes.
		return m.pace == n.pace && (a.track != "" || m.mode == n.mode) && b.Start-a.End < tripReach(s)
	case m.session != nil && n.session != nil:
		return sameOwner(a, b) && (mostly(a) || mostly(b))
	case m.session != nil:
		return sameOwner(a, b) && mostly(b) && !b.fromCar()
	case n.session != nil:
		return sameOwner(a, b) && mostly(a) && !a.fromCar()
	case (a.source() == b.source() || m.mode == "run" || n.mode == "run") && (a.track == "" && mostly(b) || b.track == "" && mostly(a)):
		// A device's own word for a stretch outweighs its fixes' pace, and a jog may be as slow as a walk.
		return sameOwner(a, b)
	case m.pace != n.pace && (m.pace != paceWalk || !mostly(a)) && (n.pace != paceWalk || !mostly(b)):
		return false
	case m.path != nil && n.path != nil:
		// Paces may differ: in a jam, a phone beside a car seems to be walking.
		return (m.pace == n.pace || a.fromCar() || b.fromCar()) && together(m.path, n.path, s)
	case m.pace != n.pace || !mostly(a) && !mostly(b):
		return false
	case sameOwner(a, b):
		return true
	}
	// A car that does not say where it is carries whoever goes at its speed.
	return (a.fromCar() && m.path == nil || b.fromCar() && n.path == nil) && a.fromCar() != b.fromCar() &&
		mostly(a) && mostly(b) && math.Abs(meanSpeed(a)-meanSpeed(b)) < meanSpeed(a)/4
}

func meanSpeed(p *Piece) float64 { return p.move.distanceM / seconds(max(p.length(), second)) }

// together reports whether two paths keep company, rather than cross or part.
func together(a, b path, s *settings.Household) bool {
	const samples, enough = 6, 4 * minute

	f := &s.Strategy.Fusion
	skew := skew(s)
	aEnd, bEnd := a[len(a)-1].at, b[len(b)-1].at
	from, to := max(a[0].at, b[0].at), min(aEnd, bEnd)
	// Paths that part begin alike, so they must share long enough, or all of the shorter.
	shorter, longer := min(aEnd-a[0].at, bEnd-b[0].at), max(aEnd-a[0].at, bEnd-b[0].at)
	if to-from < min(enough, longer/3, max(shorter, enough/2)) {
		return false
	}
	misses := 0
	for i := range int64(samples) {
		at := from + (to-from)/(samples-1)*i
		if !a.passes(b.at(at), f.TogetherM, skew) && !b.passes(a.at(at), f.TogetherM, skew) {
			misses++
			if misses > 1 {
				return false
			}
		}
	}
	return true
}
