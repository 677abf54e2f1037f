package fusion

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// Arrivals that are known before a stay shows them. Whatever closes a trip early must also part it from what
// follows, or the trip would reopen when its people drive on.

// destinationM is how far from its navigation's destination a car may stop.
const destinationM = 150

// arrivals lists the halts at which a party's host had got somewhere: it was parked, or stood at a known place.
// Those with no way between them are one.
func (pa party) arrivals(s *settings.Household) []halt {
	l := pa[0].leg
	if l.stated != nil || l.gait == gaitWait {
		return nil
	}
	// A car knows best when it stood. Of several phones, any may be the first to show it.
	if l.car {
		pa = pa[:1]
	}
	var halts []halt
	for _, st := range pa {
		for _, p := range st.journey.pieces {
			for _, h := range p.move.halts {
				during := l.from < h.from && h.from <= l.to
				shared := st.leg == l || !l.goesOn(h.part, s) && st.aboard.overlap(h.from, h.from) > -pullingOut && st.from < h.from
				if during && shared && (h.parked || l.standsAtKnownPlace(h, s)) {
					halts = append(halts, h)
				}
			}
		}
	}
	slices.SortStableFunc(halts, func(a, b halt) int { return cmp.Compare(a.from, b.from) })

	var all []halt
	since := l.from
	for _, h := range halts {
		switch n := len(all) - 1; {
		case h.from > since && l.goesOn(part{from: since, to: h.from}, s):
			all = append(all, h)
		case n >= 0:
			all[n].to = max(all[n].to, h.to)
		}
		since = max(since, h.to)
	}
	return all
}

// goesOn reports whether a part of a leg goes far enough to be a trip.
func (l *leg) goesOn(during part, s *settings.Household) bool {
	const shortestDrive = 2 * minute

	clipped := *l
	clipped.part = during
	if l.own() == nil {
		return during.length() > shortestDrive
	}
	return during.length() > 0 && clipped.reachM() > s.Strategy.Fusion.TripDistanceM
}

// standsAtKnownPlace reports whether a halt is in a zone, or at the destination that was then set.
func (l *leg) standsAtKnownPlace(h halt, s *settings.Household) bool {
	const briskMPS, longestPause = 25, 90 * second

	if l.own() == nil || l.gait == gaitWalk && h.length() < longestPause {
		return false
	}
	here := l.path.at(h.from + h.length()/2)
	// A phone that has lost its way leaps to a place where it has been, most often the one that it left.
	if i := l.path.step(h.from); !l.car && i > 0 && i < len(l.path) {
		returned := h.from-l.from < longestJump && !farApart(l.path.at(l.from), here, s)
		if returned || speed(l.path[i-1], l.path[i]) > briskMPS {
			return false
		}
	}
	if zoneAt(here, s) != "" {
		return true
	}
	var latest *model.Evidence
	l.journey.eachRoute(func(e *model.Evidence) {
		if e.At < h.from && (latest == nil || e.At > latest.At) {
			latest = e
		}
	})
	return latest != nil && isDestination(here, latest)
}

// isDestination reports whether a point is where a route leads.
func isDestination(p point, route *model.Evidence) bool {
	r := route.Data.(*event.VehicleRoute)
	return r.Lat != nil && r.Lon != nil && apart(p, point{lat: *r.Lat, lon: *r.Lon}) <= destinationM
}

// eachRoute visits the navigation targets that were set during the journey, or shortly before it.
func (j *journey) eachRoute(visit func(*model.Evidence)) {
	for _, p := range j.pieces {
		if p.move.route != nil {
			visit(p.move.route)
		}
		for i := range p.move.slots {
			if route := p.move.slots[i].route; route != nil {
				visit(route)
			}
		}
	}
}

// endAt closes the trip at an arrival from which its host has not gone on.
func (t *trip) endAt(h halt, s *settings.Household) {
	t.closes = h.from + shortestPark
	host := t.host
	if h.parked || apart(host.path.at(h.from), host.path.at(host.to)) <= s.Strategy.Fusion.StayRadiusM {
		t.to = max(min(t.to, h.from), t.from)
	}
}

// alight closes a trip in a vehicle that nothing has yet followed, if its people's devices say that they have got out.
func (t *trip) alight(s *settings.Household) {
	const longestLight = 2 * minute

	host := t.host
	if t.closes != 0 || host.gait != gaitMotor || host.stated != nil || t.way.to != host.journey.to {
		return
	}
	for _, share := range t.shares {
		if len(share.heard) == 0 || share.next != nil {
			continue
		}
		if _, ok := host.underWay(s); !ok {
			return
		}
		walked, still := share.saidSinceWheels()
		switch {
		case walked > t.from && share.walksFrom(walked) && (host.to < walked || host.walksFrom(walked)):
			t.to, t.closes = min(t.to, walked), walked+shortestPark
		// Phones also say that they are still at a red light.
		case still && host.standing() >= longestLight:
			t.to = max(min(t.to, host.to-host.standing()), t.from)
			t.closes = t.to + longestLight
		}
	}
	t.alighted = t.closes != 0
}

// saidSinceWheels reads the reports after the last of a vehicle: when one first said that it was on foot, or zero,
// and whether one said that it was still.
func (c *course) saidSinceWheels() (walked int64, still bool) {
	for _, r := range slices.SortedStableFunc(slices.Values(c.heard), func(a, b report) int { return cmp.Compare(a.from, b.from) }) {
		switch {
		case r.mode == modeStill:
			still = true
		case onFoot(r.mode):
			walked = cmp.Or(walked, r.from)
		default:
			walked, still = 0, false
		}
	}
	return walked, still
}

// walksFrom reports whether the course's fixes bear out that it was on foot from a time on. A phone in a
// tunnel may say so too, and then has no new position.
func (c *course) walksFrom(at int64) bool {
	const briskMPS, glimpse = 2.5, 15 * second

	since := c.path[c.path.step(at-tickLength):]
	if len(since) < 2 || since[len(since)-1].at-since[0].at < glimpse || since[0].at-at > denseStep || since[1].repeats(since[0]) {
		return false
	}
	return !slices.ContainsFunc(since, func(p point) bool {
		return apart(since[0], p) > float64(briskMPS*seconds(p.at-since[0].at))+since[0].doubtM()+p.doubtM()+besideM
	})
}

// standing is how long the course has been at a standstill, at its end.
func (c *course) standing() int64 {
	for _, p := range slices.Backward(c.journey.pieces) {
		for _, h := range p.move.halts {
			if !h.parked && h.to >= c.path[len(c.path)-1].at {
				return h.length()
			}
		}
	}
	return 0
}
