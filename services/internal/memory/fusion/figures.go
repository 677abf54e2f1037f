package fusion

import (
	"math"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// A trip's ends, length and speed.

// findEnds sets where a trip began and ended, by its course and by the stays on either side. Stays during it
// are conflicts. It reports whether the trip is known to be over.
func (d *draft) findEnds(t *trip, course path, around Around) (arrived bool) {
	s := d.setting
	beside := shortestStay(s)
	// A course that misses a good part of the trip does not show that end of it.
	var seenStart, seenEnd bool
	if course != nil {
		first, last := course[0], course[len(course)-1]
		d.Origin, d.Place = placeAt(first, s), placeAt(last, s)
		seenStart, seenEnd = first.at-t.from <= denseStep, t.to-last.at <= denseStep
	}
	// A device's own trip goes between its own visits.
	if stated := t.host.stated; stated != nil && stated.move.session == nil {
		seenStart, seenEnd = false, false
	}

	var before, after, during *Piece
	for _, share := range t.shares {
		j := share.journey
		arrived = arrived || share.to < j.to
		if share.car {
			continue
		}
		near := piecesOf(share.owner, t.from-beside, t.to+beside, around)
		// The stay on either side may lie beyond a silence.
		if share.previous != nil && share.previous.End < t.from-beside && seenStart {
			near = append(near, share.previous)
		}
		if share.next != nil && share.next.Start > t.to+beside && share.to == j.to && seenEnd && !share.next.mayBeWaking(around) {
			near = append(near, share.next)
		}
		for _, q := range near {
			switch {
			case q.stay == nil || q.stay.edge():
			case t.apart && q.overlap(t.from, t.to) >= 0:
				during = better(during, q)
			case q.overlap(t.from, t.to) > beside && !j.sees(q.track) && j.contradicts(q, s):
				d.dispute(j.witness(q), q)
				if course == nil && q.Start < t.from {
					before = better(before, q)
				}
			default:
				if q.End > t.to && share.to >= j.to && (!seenEnd || q.stay.includes(course[len(course)-1], q.Start > t.to+beside, s)) {
					after, arrived = better(after, q), true
				}
				if q.Start < t.from && share.from == j.from && (!seenStart || q.stay.includes(course[0], false, s)) {
					before = better(before, q)
				}
			}
		}
		if j.origin != nil && share.from == j.from {
			before = better(before, j.origin)
		}
		// Across silences, a trip that has no fixes came back to one place, and a flight went between two.
		if from, to := share.previous, share.next; share.part == j.part && to != nil && to.stay != nil {
			if course == nil && from != nil && from.stay != nil && samePlace(from, to, s) {
				before, after = better(before, from), better(after, to)
			} else if j.flownM() > 0 && after == nil {
				after = to
			}
		}
	}

	if during != nil && course == nil {
		d.Place = during.stay.refine(d.Place, s)
	}
	if before != nil && !t.apart {
		d.Origin = before.stay.refine(d.Origin, s)
	}
	if after != nil && !t.apart {
		d.Place = after.stay.refine(d.Place, s)
	}
	return arrived
}

// better is the piece of a stay that tells more of its place. The first may be nil.
func better(a, b *Piece) *Piece {
	if a == nil || a.stay.name == "" && (b.stay.name != "" || b.isVisit() && !a.isVisit()) {
		return b
	}
	return a
}

// contradicts reports whether a piece of a stay cannot be where the journey was.
func (j *journey) contradicts(q *Piece, s *settings.Household) bool {
	p := j.witness(q)
	if p == nil {
		return false
	}
	return p.move.path == nil || q.stay.located && p.move.path.farthestFrom(q.stay.centre) > s.Strategy.Fusion.TripDistanceM+q.stay.centre.slackM
}

// witness is a piece of the journey that another device made during a piece of a stay, or nil.
func (j *journey) witness(q *Piece) *Piece {
	i := slices.IndexFunc(j.pieces, func(p *Piece) bool { return p.source() != q.source() && p.overlap(q.Start, q.End) > 0 })
	if i < 0 {
		return nil
	}
	return j.pieces[i]
}

// measure sets a trip's distance and top speed. Each interval's distance comes from the device that saw it best.
func (d *draft) measure(t *trip, m mode) {
	var distances tallies
	var leadM, signalledMPS, tracedMPS float64
	count := func(p *Piece, during part) {
		trust := weight(p.first, d.setting)
		switch {
		case p.track == "":
			trust += 0.001 // A device's own total is better than ours of its fixes.
		case p.move.sparse || p.move.from.slackM > d.setting.Strategy.Fusion.WorstAccuracyM:
			trust /= 2 // Straight lines between rare fixes cut every corner.
		}
		if pt := p.travelled(during); pt.amount > 0 {
			distances = distances.add(p, trust, pt)
		}
	}
	for _, p := range t.singles {
		if !p.move.vague || p.move.session == nil && d.Inferred {
			count(p, part{from: min(t.from, t.way.from), to: max(t.to, t.way.to)})
		}
	}
	for _, share := range t.shares {
		j := share.journey
		for _, p := range j.pieces {
			if p.track == "" || p.fromCar() != share.car || share.overlap(p.Start, p.End) < 0 {
				continue
			}
			count(p, part{from: max(share.from, t.way.from), to: min(share.to, t.way.to)})
			for _, sl := range p.move.slots {
				if share.from <= sl.first.At && sl.last.At <= share.to {
					signalledMPS, tracedMPS = max(signalledMPS, sl.signalledMPS), max(tracedMPS, sl.tracedMPS)
				}
			}
		}
		if j.origin != nil && share.from == j.from && len(t.shares) == 1 {
			leadM = apart(j.origin.stay.centre, j.start().move.from)
		}
	}

	distanceM := leadM + distances.total(skew(d.setting))
	if record := t.record(d.setting); record != nil && record.move.distanceM > 0 {
		distanceM = record.move.distanceM
	}
	// Fixes miss what was driven between them, and an odometer only what was driven before its first reading or after its last.
	if odometerM, slackM := t.odometerM(); odometerM-slackM > distanceM {
		distanceM = odometerM
	}
	if d.Origin.Located() && d.Place.Located() && (t.singles == nil || distanceM == 0) {
		distanceM = max(distanceM, geo.DistanceM(d.Origin.Lat, d.Origin.Lon, d.Place.Lat, d.Place.Lon))
	}
	d.compareDistances(distances, t.length())

	// A figure that nothing could reach is left out, rather than believed.
	meanMPS, fastest := distanceM/seconds(max(t.length(), second)), m.fastestMPS()
	if t.apart {
		fastest = speeds[modeDrive].fastest
	}
	// So is one so low that the fixes must have missed most of the way.
	missed := t.singles == nil && !d.Inferred && !t.host.car && meanMPS < speeds[modeWalk].slowest
	if !missed && (meanMPS <= fastest || distanceM <= d.setting.Strategy.Fusion.TripDistanceM) {
		d.Figures.DistanceM = round(distanceM, 1)
	}
	topMPS := tracedMPS
	if signalledMPS > 0 {
		topMPS = signalledMPS
	}
	const brakingMPS2 = 3
	if topMPS <= min(fastest, max(2*meanMPS, math.Sqrt(brakingMPS2*distanceM))) && topMPS >= 0.9*meanMPS {
		d.Figures.MaxSpeedMPS = round(topMPS, 10)
	}
}

// record is a workout that lasted about as long as the trip, or nil. It has the figures that its owner saw, and the
// fixes from just before and after it add only jitter.
func (t *trip) record(s *settings.Household) *Piece {
	p := t.session(s)
	if p == nil || p.move.vague || max(p.Start-t.from, t.from-p.Start, p.End-t.to, t.to-p.End) > shortestStay(s) {
		return nil
	}
	// A short one may be only a part, such as the first leg after a stop.
	if shared := p.overlap(t.from, t.to); 10*shared < 9*p.length() || 4*shared < 3*t.length() {
		return nil
	}
	return p
}

// compareDistances records devices that saw the whole trip and measured it differently.
func (d *draft) compareDistances(distances tallies, length int64) {
	for i := 1; i < len(distances); i++ {
		best, other := distances[0], distances[i]
		whole := min(best.length, other.length) > length/5*4
		if whole && other.weight > 0.6*best.weight && other.first.Source != best.first.Source && math.Abs(other.total-best.total) > best.total/5+wakeM {
			d.conflict("distance", best.first, other.first,
				best.first.Source+" measured "+sayDistance(best.total)+" and "+other.first.Source+" "+sayDistance(other.total))
		}
	}
}
