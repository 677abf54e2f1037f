package fusion

import (
	"cmp"
	"math"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/settings"
)

// From everyone's legs to trips: legs that coincide are one, and are cut where their company changes.

const (
	// longestChange is the longest time between two journeys that are read together, as one outing.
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
	slices.SortStableFunc(legs, func(a, b *leg) int { return cmp.Compare(b.claimToHost(), a.claimToHost()) })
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

// claimToHost ranks legs: a car's first, and then by how many minutes have a fix.
func (l *leg) claimToHost() int64 {
	if l.car {
		return math.MaxInt64
	}
	return min(int64(len(l.own())), l.length()/minute+1)
}

// board seats a leg in the party, if it kept company with the host. Left is what it did before and after.
func (pa party) board(l *leg, s *settings.Household) (st seat, left []*leg, ok bool) {
	host := pa[0].leg
	if l.car || l.owner == host.owner || l.gait == gaitWait || host.gait == gaitWait || l.overlap(host.from, host.to) <= 0 {
		return seat{}, nil, false
	}
	var own, aboard part
	switch {
	case l.drives(host):
		own = part{from: max(l.from, host.from), to: min(l.to, host.to)}
		aboard = own
	case l.own() != nil && host.own() != nil:
		own, aboard, ok = l.alongside(host, s)
	case host.car && l.gait == gaitMotor && l.matches(host):
		own, aboard, ok = l.part, host.part, true
	}
	if !ok && !l.drives(host) {
		return seat{}, nil, false
	}
	// One person's legs are in one scene only if nothing of theirs lies between.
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

// drives reports whether the host is a car that names the leg's person.
func (l *leg) drives(host *leg) bool {
	return host.car && slices.ContainsFunc(l.journey.pieces, func(p *Piece) bool {
		return p.source() == host.owner && p.overlap(max(l.from, host.from), min(l.to, host.to)) > 0
	})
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

// trip is a part of a party's way in which its company did not change.
type trip struct {
	part
	// host is the host's leg, and shares each member's own time that the trip holds the events of.
	host   *leg
	shares []*leg
	// way is the trip's time on the host's clock, which may be a little more than everyone's own.
	way part
	// singles is the workouts and devices' own accounts that it holds.
	singles []*Piece
	// apart marks a workout that is no part of its person's timeline, and so can overlap a stay.
	apart bool
}

// trips cuts a party wherever someone got in or out.
func (pa party) trips(s *settings.Household) []*trip {
	host := pa[0].leg
	stops := []int64{host.from, host.to}
	var all []*trip
	for i := 1; i < len(pa); i++ {
		st := &pa[i]
		woke := st.from == st.journey.from && st.journey.origin != nil && st.aboard.from-host.from < longestLead && host.startsAt(st.journey.origin, s)
		if woke {
			st.aboard.from = host.from
		}
		if st.to == st.journey.to && host.to <= st.freeUntil && st.staysAboard(host) {
			st.aboard.to, st.to = host.to, max(st.to, host.to)
		}
		for _, at := range []*int64{&st.aboard.from, &st.aboard.to} {
			nearest := slices.MinFunc(stops, func(a, b int64) int { return cmp.Compare(max(a-*at, *at-a), max(b-*at, *at-b)) })
			if host.oneStop(*at, nearest, s) {
				*at = nearest
			} else {
				stops = append(stops, *at)
			}
		}
		if st.aboard.length() <= 0 {
			all = append(all, party{{st.leg, st.part}}.trip(st.part))
		}
	}
	slices.Sort(stops)

	for i := 1; i < len(stops); i++ {
		t := pa.trip(part{from: stops[i-1], to: stops[i]})
		if n := len(all) - 1; n >= 0 && slices.Equal(all[n].owners(), t.owners()) && all[n].adjoins(t) {
			all[n].way.to, all[n].to = t.way.to, t.to
			for k, share := range t.shares {
				all[n].shares[k].to = share.to
			}
			continue
		}
		all = append(all, t)
	}
	return all
}

// staysAboard reports whether someone whose evidence has ended is taken to be still with the host.
func (st *seat) staysAboard(host *leg) bool {
	return st.drives(host) || host.to-st.to <= longestStep && st.to-st.aboard.to <= sameStop/4
}

// startsAt reports whether a leg begins at a piece of a stay.
func (l *leg) startsAt(stay *Piece, s *settings.Household) bool {
	return l.own() != nil && stay.stay.includes(l.path.at(l.from), true, s)
}

// oneStop reports whether two times of a leg are at the same stop.
func (l *leg) oneStop(a, b int64, s *settings.Household) bool {
	between := *l
	between.part = part{from: min(a, b), to: max(a, b)}
	if l.own() == nil {
		return between.length() <= sameStop
	}
	return between.length() <= sameStop/4 || between.reachM() <= 2*s.Strategy.Fusion.TogetherM+l.path.at(a).slackM
}

// trip makes the trip of those who were aboard for a part of the way. It lies within each person's own leg.
func (pa party) trip(way part) *trip {
	t := &trip{part: way, way: way, host: pa[0].leg}
	for _, st := range pa {
		if st.aboard.from > way.from || st.aboard.to < way.to {
			continue
		}
		share := *st.leg
		if st.aboard.from < way.from {
			share.from = min(max(way.from, st.from), st.to)
		}
		if way.to < st.aboard.to {
			share.to = min(max(way.to, st.from), st.to)
		}
		t.shares = append(t.shares, &share)
		if st.person != "" {
			t.from, t.to = max(t.from, share.from), min(t.to, share.to)
		}
	}
	slices.SortStableFunc(t.shares, func(a, b *leg) int { return cmp.Compare(a.owner, b.owner) })
	return t
}

func (t *trip) owners() []string {
	owners := make([]string, len(t.shares))
	for i, share := range t.shares {
		owners[i] = share.owner
	}
	return owners
}

// adjoins reports whether each member's share of the next trip follows straight on their share of this one.
func (t *trip) adjoins(next *trip) bool {
	for i, share := range t.shares {
		if share.to != next.shares[i].from || share.course != next.shares[i].course {
			return false
		}
	}
	return true
}
