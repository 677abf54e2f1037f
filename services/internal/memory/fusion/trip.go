package fusion

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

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
	// resumed is when it set off from an arrival, and closes when an arrival closes it. Either may be zero.
	resumed, closes int64
	// alighted says that only a device's word closes it.
	alighted bool
	id       string
}

func (t *trip) isWait() bool { return t.host.gait == gaitWait && !t.apart }

// pullingOut is how long before and after a halt someone who seems to get in or out did so at it.
const pullingOut = 30 * second

// trips cuts a party wherever it arrived and went on, or someone got in or out.
func (pa party) trips(s *settings.Household) []*trip {
	pa = pa.coalesced()
	host := pa[0].leg
	stops := []int64{host.from, host.to}
	arrivals := pa.arrivals(s)
	calls := arrivals
	if n := len(arrivals) - 1; n >= 0 && !host.goesOn(part{from: arrivals[n].to, to: host.to}, s) {
		calls = arrivals[:n]
	}
	for _, h := range calls {
		stops = append(stops, h.from)
	}
	var all []*trip
	for i := 1; i < len(pa); i++ {
		st := &pa[i]
		woke := st.from == st.journey.from && st.journey.origin != nil && st.aboard.from-host.from < longestLead && host.startsAt(st.journey.origin, s)
		if woke {
			st.aboard.from = host.from
		}
		if st.to == st.journey.to && host.to <= st.freeUntil && st.staysAboard(host) {
			// Anyone but the driver may have got out at the next arrival.
			until := host.to
			if n := slices.IndexFunc(calls, func(h halt) bool { return h.to+pullingOut >= st.aboard.to }); n >= 0 && !st.drives(host) {
				until = calls[n].from
			}
			st.aboard.to, st.to = until, max(st.to, until)
		}
		for _, at := range []*int64{&st.aboard.from, &st.aboard.to} {
			if n := slices.IndexFunc(arrivals, func(h halt) bool { return h.overlap(*at, *at) >= -pullingOut }); n >= len(calls) {
				*at = host.to
			} else if n >= 0 {
				*at = calls[n].from
			}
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
		for _, h := range calls {
			if h.from == t.way.from {
				t.resumed = h.to
			}
			if h.from == t.way.to {
				t.closes = h.from
			}
		}
		if t.way.to == host.to && len(calls) < len(arrivals) {
			t.endAt(arrivals[len(calls)], s)
		}
		t.alight(s)
		all = append(all, t)
	}
	return all
}

// coalesced makes one seat of a person's legs that follow each other, such as those that a jam seemed to be.
func (pa party) coalesced() party {
	guests := pa[1:]
	slices.SortStableFunc(guests, func(a, b seat) int { return cmp.Or(cmp.Compare(a.owner, b.owner), cmp.Compare(a.from, b.from)) })
	kept := pa[:1]
	for _, st := range guests {
		last := &kept[len(kept)-1]
		if last.course != st.course || last.to != st.from {
			kept = append(kept, st)
			continue
		}
		last.to, last.aboard.to = st.to, max(last.aboard.to, st.aboard.to)
		if last.gait < st.gait {
			last.gait, last.mode = st.gait, st.mode
		}
	}
	return kept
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
	return between.length() <= sameStop/2 || between.reachM() <= 2*s.Strategy.Fusion.TogetherM+l.path.at(a).slackM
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

// course is an outline of the way that a trip took, by its host's path or else another member's. It is nil if none has one.
func (t *trip) course() path {
	if t.apart {
		var whole path
		for _, share := range t.shares {
			whole = append(whole, share.own()...)
		}
		return whole
	}
	for _, l := range append([]*leg{t.host}, t.shares...) {
		clipped := *l
		if l == t.host {
			clipped.part = t.way
		}
		if own := clipped.own(); len(own) > 1 {
			course := own.thinned(max(minute, clipped.length()/30))
			course[0], course[len(course)-1] = l.path.at(clipped.from), l.path.at(clipped.to)
			return course
		}
	}
	return nil
}

// session is the most believed of the trip's workouts, or nil.
func (t *trip) session(s *settings.Household) (best *Piece) {
	for _, p := range t.singles {
		if p.move.session != nil && (best == nil || weight(p.first, s) > weight(best.first, s)) {
			best = p
		}
	}
	return best
}

// travelling is the time that its members' journeys take.
func (t *trip) travelling() part {
	all := t.part
	for _, share := range t.shares {
		// Devices disagree a little on when one and the same leg began or ended.
		if share.journey.from < share.from {
			all.from = min(all.from, share.journey.from)
		}
		if share.journey.to > share.to {
			all.to = max(all.to, share.journey.to)
		}
	}
	return all
}

// mode is the surest of its members' modes.
func (t *trip) mode() mode {
	return slices.MaxFunc(t.shares, func(a, b *leg) int { return cmp.Compare(a.mode.confidence, b.mode.confidence) }).mode
}

// unseen reports whether no device says anything of the time between the trip's ends.
func (t *trip) unseen() bool {
	return !slices.ContainsFunc(t.shares, func(l *leg) bool {
		if l.stated != nil {
			return !l.stated.move.vague
		}
		own := l.own()
		return len(own) != 2 || own[1].at-own[0].at <= denseStep || l.car || l.saidFor(l.gait, gaitWait) != 0
	})
}

// route is the latest navigation target that holds for the trip, or nil.
func (t *trip) route() (latest *model.Evidence) {
	until := t.way.to
	if t.closes != 0 {
		until = t.to // One that is set after arriving is for the next trip.
	}
	for _, share := range t.shares {
		share.journey.eachRoute(func(e *model.Evidence) {
			isOwn := e.At > t.way.from || share.from == share.journey.from && t.resumed == 0
			if e.At <= until && (latest == nil || model.Compare(e, latest) >= 0) && (isOwn || t.continues(e)) {
				latest = e
			}
		})
	}
	return latest
}

// continues reports whether a route that was set for an earlier leg had not run its course at the stop.
func (t *trip) continues(route *model.Evidence) bool {
	reached := t.host.own() != nil && isDestination(t.host.path.at(t.way.from), route)
	return !reached && route.Data.(*event.VehicleRoute).ETA.UnixNano() > t.way.from+2*sameStop
}
