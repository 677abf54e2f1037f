package fusion

import (
	"cmp"
	"math"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/settings"
)

// Who went with whom.

const (
	// longestChange is the longest time between two journeys that are read together, as a change of vehicles.
	longestChange = 25 * minute
	// sameStop is how far apart in time two people may get in or out, and be taken to have done so together.
	sameStop = 2 * minute
)

func tripReach(*settings.Household) int64 { return longestChange }

// joinsTrip is generous, since the group is only what is read together.
func joinsTrip(a, b *Piece, s *settings.Household) bool {
	m, n := a.move, b.move
	switch {
	case a.owner() == b.owner() || a.source() == b.source():
		return true
	case a.overlap(b.Start, b.End) < 0:
		return false
	case m.path == nil || n.path == nil:
		return a.fromCar() != b.fromCar()
	}
	return m.sketch.meets(n.sketch, s) || n.sketch.meets(m.sketch, s)
}

// meets reports whether the path passes any point of another, at about its time.
func (p path) meets(other path, s *settings.Household) bool {
	return slices.ContainsFunc(other, func(q point) bool { return p.passes(q, s.Strategy.Fusion.TogetherM, about(q.at, s)) })
}

// about is the times that another device's clock may show for an instant.
func about(at int64, s *settings.Household) part { return part{from: at - skew(s), to: at + skew(s)} }

// seat is a leg, and the part of a host's leg for which it went along.
type seat struct {
	*leg
	aboard part
}

// party is a leg, its host, with those that went along with it. The host has the first seat.
type party []seat

// parties puts each leg with the best-seen leg that it keeps company with.
func parties(legs []*leg, s *settings.Household) []party {
	slices.SortStableFunc(legs, func(a, b *leg) int { return cmp.Compare(b.rankAsHost(), a.rankAsHost()) })
	var all []party
	for i := 0; i < len(legs); i++ {
		l, seated := legs[i], false
		for n := 0; n < len(all) && !seated; n++ {
			st, left, ok := all[n].board(l, s)
			if ok {
				all[n], legs, seated = append(all[n], st), append(legs, left...), true
			}
		}
		if !seated {
			all = append(all, party{{l, l.part}})
		}
	}
	return all
}

// rankAsHost ranks legs: a car's first, and then by how many minutes have a fix.
func (l *leg) rankAsHost() int64 {
	if l.car {
		return math.MaxInt64
	}
	own := l.own()
	// Standing where it ended counts for nothing, or whoever was dropped off would rank with the driver.
	n := len(own)
	for n > 1 && apart(own[n-2], own[len(own)-1]) <= destinationM {
		n--
	}
	if n == 0 {
		return 0
	}
	return min(int64(n)*minute, min(own[n-1].at, l.to)-l.from+minute)
}

// board seats a leg in the party, if it kept company with the host. Left is what it did before and after.
func (pa party) board(l *leg, s *settings.Household) (st seat, left []*leg, ok bool) {
	host := pa[0].leg
	if l.car || l.owner == host.owner || host.gait == gaitWait || l.overlap(host.from, host.to) <= 0 {
		return seat{}, nil, false
	}
	var own, aboard part
	switch {
	case l.drives(host):
		own = part{from: max(l.from, host.from), to: min(l.to, host.to)}
		aboard, ok = own, true
	case l.gait == gaitWait:
		own, aboard, ok = l.part, l.part, host.car && l.sitsIn(host, s)
	case l.own() != nil && host.own() != nil:
		own, aboard, ok = l.alongside(host, s)
		if ok && l.gait == gaitMotor && host.gait == gaitMotor {
			own, aboard = l.whileStraying(host, own, aboard, s)
		}
	case host.car && l.gait == gaitMotor && l.matches(host):
		own, aboard, ok = l.part, host.part, true
	}
	if !ok {
		return seat{}, nil, false
	}
	// Nobody has two seats at once.
	if slices.ContainsFunc(pa, func(other seat) bool {
		return other.owner == l.owner && other.aboard.overlap(aboard.from, aboard.to) > sameStop
	}) {
		return seat{}, nil, false
	}

	seated := *l
	for _, rest := range without([]part{l.part}, own.from, own.to) {
		alone := *l
		alone.part = rest
		if rest.length() < sameStop || alone.reachM() < 2*s.Strategy.Fusion.TripDistanceM {
			continue
		}
		left = append(left, &alone)
		if rest.from == l.from {
			seated.from = rest.to
		} else {
			seated.to = rest.from
		}
	}
	// A workout is one scene, so it is shared whole or not at all.
	divisible := l.session() == nil && host.session() == nil
	return seat{&seated, aboard}, left, divisible || left == nil && host.oneStop(aboard.from, host.from, s) && host.oneStop(aboard.to, host.to, s)
}

// whileStraying widens the time for which a leg was seen beside its host, over any on either side in which its
// phone only had a wrong position: the host did not stop to let anyone in or out, or the phone leapt away and got no further.
func (l *leg) whileStraying(host *leg, own, aboard part, s *settings.Household) (part, part) {
	strays := func(rest part, parted int64) bool {
		alone := *l
		alone.part = rest
		if rest.length() <= 0 || rest.length() > longestCrawl {
			return false
		}
		_, underWay := alone.underWay(s)
		return host.drivesOnAt(parted) || !underWay && alone.reachM() >= 2*s.Strategy.Fusion.TripDistanceM
	}
	if strays(part{from: l.from, to: own.from}, aboard.from) {
		own.from, aboard.from = l.from, min(aboard.from, max(l.from, host.from))
	}
	if strays(part{from: own.to, to: l.to}, aboard.to) {
		own.to, aboard.to = l.to, max(aboard.to, min(l.to, host.to))
	}
	return own, aboard
}

// drivesOnAt reports whether a leg is in the middle of its way about a time, and shows no stop then.
func (l *leg) drivesOnAt(at int64) bool {
	const within, slowMPS = 45 * second, 3

	if at-l.from < within || l.to-at < within {
		return false
	}
	near := l.path.between(at-within, at+within)
	for i := 1; i < len(near); i++ {
		if near[i].mps < slowMPS || speed(near[i-1], near[i]) < slowMPS || !l.car && near[i].at-near[i-1].at > within {
			return false
		}
	}
	return true
}

// drives reports whether the host is a car that names the leg's person.
func (l *leg) drives(host *leg) bool {
	return host.car && slices.ContainsFunc(l.journey.pieces, func(p *Piece) bool {
		return p.source() == host.owner && p.overlap(max(l.from, host.from), min(l.to, host.to)) > 0
	})
}

// sitsIn reports whether a wait was beside a car, in the middle of its drive.
func (l *leg) sitsIn(car *leg, s *settings.Household) bool {
	own, at := l.own(), l.from+l.length()/2
	return own != nil && car.own() != nil && car.from+2*sameStop < l.from && l.to < car.to &&
		car.path.passes(own.at(at), besideM, about(at, s))
}

// matches reports whether a leg has the times and the speed of a car's, where one of them has no positions.
func (l *leg) matches(car *leg) bool {
	shared := l.overlap(car.from, car.to)
	own, cars := l.meanMPS(), car.meanMPS()
	return 3*shared >= 2*max(l.length(), car.length()) && (own == 0 || cars == 0 || math.Abs(own-cars) < cars/4)
}

// alongside finds the longest time for which a leg kept to the host's path, on its own clock and on the host's.
func (l *leg) alongside(host *leg, s *settings.Household) (own, aboard part, ok bool) {
	const strays = 2 // Fixes in a row that may miss.

	f, points, hosts := &s.Strategy.Fusion, l.own(), host.own()
	// The first and last fixes may be where the person was waiting, or had been for a while.
	when := func(i int) part {
		during := about(points[i].at, s)
		if i == 0 {
			during.to = max(during.to, points[1].at)
		} else if i == len(points)-1 {
			during.from = min(during.from, points[i-1].at)
		}
		return during
	}
	var best, run struct {
		first, last int
		reachM      float64
	}
	misses, next := strays+1, int64(math.MinInt64)
	for i := range points {
		if points[i].at < next && i < len(points)-1 {
			continue
		}
		next = points[i].at + 30*second
		if !hosts.passes(points[i], f.TogetherM, when(i)) {
			misses++
			continue
		}
		if misses > strays {
			run.first, run.reachM = i, 0
		}
		misses = 0
		run.last, run.reachM = i, max(run.reachM, apart(points[run.first], points[i]))
		if run.reachM >= best.reachM {
			best = run
		}
	}
	onHost := func(i int) int64 {
		at, _ := hosts.nearest(points[i], when(i))
		return min(max(at, host.from), host.to)
	}
	own = part{from: max(points[best.first].at, l.from), to: min(points[best.last].at, l.to)}
	aboard = part{from: onHost(best.first), to: onHost(best.last)}

	// Paths that cross or part are near for a while too, so they must share a good way, or nearly all of one.
	enoughM := float64(4 * f.TogetherM)
	if l.gait == gaitMotor || host.gait == gaitMotor {
		enoughM = float64(2 * enoughM)
	}
	enough := best.reachM >= enoughM || best.reachM > 0.7*min(l.reachM(), host.reachM())
	return own, aboard, enough && aboard.length() > 0 && own.length() > 0
}
