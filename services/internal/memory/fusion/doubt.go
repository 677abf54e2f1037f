package fusion

import (
	"slices"

	"github.com/weftlog/weft/services/internal/memory/settings"
)

// Until when the next few events may undo the beginning or the end of a scene. Before then, the topics
// announce it only once it has lasted. These are event times, so nothing waits whose evidence is long past.

const (
	// joinWithin is how soon after a car has set off the phones in it show that.
	joinWithin = minute
	// longestDoubt is for what only time can bear out, such as a change of gait or a stay.
	longestDoubt = 12 * minute
)

// doubted is until when a spell at home is in doubt, or zero. The course through the home is read again with each
// beat, so a move may be undone: both the end of what was left, and what follows it, above all a mere presence.
func (sp *spell) doubted(all []*spell) int64 {
	start := sp.beats[0].Start
	cameFrom := func(other *spell) bool {
		return other != sp && other.beats[0].Start <= start && start-other.end <= briefPause
	}
	switch {
	case sp.left:
		return sp.end + longestDoubt
	case !slices.ContainsFunc(all, cameFrom):
		return 0
	case sp.activity == "":
		return start + longestDoubt
	}
	return start + freeMove
}

// underWay is when a path had gone far enough from a point to be a trip, and then gained ground again and
// again, which a wrong position does not.
func (p path) underWay(from point, s *settings.Household) (at int64, ok bool) {
	const gains, gainM = 3, 25

	reachM, gained := s.Strategy.Fusion.TripDistanceM, 0
	for _, next := range p {
		if metres := apart(from, next); metres-float64(next.doubtM()/2) > reachM {
			reachM = metres + gainM
			gained++
		}
		if gained == gains {
			return next.at, true
		}
	}
	return 0, false
}

// underWay is when a leg was seen to be so.
func (l *leg) underWay(s *settings.Household) (at int64, ok bool) {
	own := l.own()
	if own == nil {
		return l.from, true // A device says so.
	}
	return own[1:].underWay(l.path.at(l.from), s)
}

// doubted is until when it is in doubt that a journey began.
func (j *journey) doubted(s *settings.Household) int64 {
	first := j.start()
	if first == nil || first.fromCar() {
		return j.from
	}
	room := scratchPaths.Get().(*scratchPath)
	defer scratchPaths.Put(room)
	way := path(room[:0])
	for _, p := range j.pieces[:min(len(j.pieces), 4)] {
		if p.track == first.track {
			way = append(way, p.move.path...)
		}
	}
	if at, ok := way.underWay(first.move.from, s); ok {
		return at
	}
	return j.to + longestDoubt
}

// doubted is until when it is in doubt that a trip began. It is given all the trips of its group.
func (t *trip) doubted(trips []*trip, s *settings.Household) int64 {
	way := *t.host
	way.part = t.way
	setOff := max(t.way.from, t.resumed)
	at, ok := way.underWay(s)
	switch {
	case t.host.stated != nil || t.apart:
		return t.from
	// Company seems to change whenever one phone strays, and a gait whenever it is slow.
	case t.resumed == 0 && t.way.from > t.host.journey.from:
		return setOff + longestDoubt
	// Two whose paths have met may turn out to be one.
	case t.resumed == 0 && !t.host.car && slices.ContainsFunc(trips, func(other *trip) bool { return other != t && other.overlap(t.from, t.to) > 0 }):
		return setOff + longestDoubt
	// Every vehicle sets off at the pace of a bicycle.
	case t.mode().kind == modeRide:
		return setOff + longestDoubt
	case t.host.car && slices.ContainsFunc(t.shares, func(l *leg) bool { return l.person != "" }):
		return setOff + 3*joinWithin/4
	case !ok:
		return t.way.to + longestDoubt
	case t.host.car:
		return at + joinWithin/2
	}
	return max(at, setOff+joinWithin)
}
