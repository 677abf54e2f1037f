package fusion

import (
	"math"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// From a device's fixes to a path that can be believed.

const (
	// thinning is the least time between the points of a path. Denser fixes add only jitter.
	thinning = 5 * second
	// longestJump is how long a receiver may report a wrong position before it is believed.
	longestJump = 6 * minute
	// longestStale is that for a position which nothing could have got to or from.
	longestStale = 30 * minute
	// motorwayMPS is as fast as anything goes between two nearby halts.
	motorwayMPS = 30
	// uselessM is an accuracy that says no more than which town it is.
	uselessM = 5000
)

// context is the least time that a block's path goes on into its margins.
func context(s *settings.Household) int64 { return max(shortestStay(s), longestJump) + 30*second }

// contextEvents is the least number of events that it goes on for.
const contextEvents = 3

// contextEnd is the index that lies enough events from events[i], in a direction of 1 or -1 and within the margin
// of a time. Coarse fixes, repeated ones and reports of motion do not count, so that a path spans a tunnel.
func contextEnd(events []*model.Evidence, i, direction, enough int, at int64, s *settings.Household) int {
	for counted := 0; counted < enough && i+direction >= 0 && i+direction < len(events); {
		i += direction
		fix, isFix := events[i].Data.(*event.LocationFix)
		switch {
		case max(events[i].At-at, at-events[i].At) > longestStep:
			return i
		case isFix && positive(fix.AccuracyM) > s.Strategy.Fusion.WorstAccuracyM, events[i].Type == event.TypeMotionActivity:
		case isFix && i > 0 && repeats(fix, events[i-1]):
		default:
			counted++
		}
	}
	return i
}

// repeats reports whether a fix has the very position of the one before it, on a device that is carried. A
// receiver never gives the same one twice, so a phone that does so is going by Wi-Fi or by memory.
func repeats(fix *event.LocationFix, before *model.Evidence) bool {
	last, ok := before.Data.(*event.LocationFix)
	return ok && last.Lat == fix.Lat && last.Lon == fix.Lon && !fromCar(before)
}

// trace draws the path of a block, with as much of its margins as can change how it is read.
// It appends to points, which is empty.
func trace(points path, w window, s *settings.Household) path {
	lo := min(model.FirstAt(w.events, w.events[w.lo].At-context(s)), contextEnd(w.events, w.lo, -1, contextEvents, w.events[w.lo].At, s))
	hi := max(model.FirstAt(w.events, w.events[w.hi-1].At+context(s)), contextEnd(w.events, w.hi-1, 1, contextEvents, w.events[w.hi-1].At, s)+1)

	slot, lastBand, scale := int64(math.MinInt64), math.Inf(1), 0.0
	for _, e := range w.events[lo:hi] {
		// Slots are fixed in time, so that neighbouring blocks keep the same fixes.
		if e.At/thinning == slot {
			continue
		}
		if fix, ok := e.Data.(*event.LocationFix); ok && usable(fix) {
			if band := math.Floor(fix.Lat * 100); band != lastBand {
				scale, lastBand = eastM((band+0.5)/100), band
			}
			points = append(points, point{at: e.At, lat: fix.Lat, lon: fix.Lon, eastM: scale,
				slackM: positive(fix.AccuracyM), reportedMPS: positive(fix.SpeedMPS)})
			slot = e.At / thinning
		}
	}
	f := &s.Strategy.Fusion
	points = points.withoutCoarse(f.WorstAccuracyM).withoutJumps(f.StayRadiusM).withoutStale()
	points.clock()
	return points
}

// usable refuses useless fixes, and the 0,0 of a receiver that has no position yet.
func usable(fix *event.LocationFix) bool {
	return (fix.Lat != 0 || fix.Lon != 0) && positive(fix.AccuracyM) <= uselessM && fix.Sureness() >= 0.2
}

// withoutCoarse drops, in place, the coarse points that add nothing to the finer ones around them: those
// close to one in time, and those that agree with where the finer ones on both sides put the device.
func (p path) withoutCoarse(coarseM float64) path {
	kept, next := p[:0], 0
	var before point
	for i, at := range p {
		if at.slackM <= coarseM {
			kept, before = append(kept, at), at
			continue
		}
		for next < len(p) && (next <= i || p[next].slackM > coarseM) {
			next++
		}
		afterFine, beforeFine := before.at != 0, next < len(p)
		switch {
		case afterFine && at.at-before.at <= denseStep, beforeFine && p[next].at-at.at <= denseStep:
		case afterFine && beforeFine && p[next].at-before.at <= longestJump:
		case afterFine && beforeFine && apart(before, p[next]) <= coarseM && apart(before, at) <= 2*at.slackM:
			at.lat, at.lon = before.lat, before.lon // It still shows that the device was not silent.
			kept = append(kept, at)
		case afterFine && at.lat == before.lat && at.lon == before.lon && (beforeFine || before.reportedMPS > drivingMPS):
			// It repeats the last good position, which the device has left.
		default:
			kept = append(kept, at)
		}
	}
	return kept
}

// withoutJumps drops, in place, the points that leap off the path and leap back.
func (p path) withoutJumps(radiusM float64) path {
	kept := p[:min(len(p), 1)]
	for i := 1; i < len(p); i++ {
		from := kept[len(kept)-1]
		if leap := apart(from, p[i]); leap > radiusM {
			if back := max(p.landing(from, i, leap), p.staleUntil(kept, i)); back > i {
				i = back - 1
				continue
			}
			if i == len(p)-1 && len(kept) > 1 && speed(from, p[i]) > topSpeedMPS {
				break
			}
		}
		kept = append(kept, p[i])
	}
	return kept
}

// landing is where the path comes straight back after it leapt from the points so far to p[i], or zero if
// it went on from there. A real errand is traced on its way out, or is seen for longer.
func (p path) landing(from point, i int, leapM float64) int {
	for j := i + 1; j < len(p) && p[j-1].at-p[i].at <= longestJump && p[j].at-p[j-1].at <= longestStep; j++ {
		back := apart(from, p[j])
		if back < leapM/2 {
			return j
		}
		if back > 1.5*leapM || apart(p[i], p[j]) > leapM/3 {
			break
		}
	}
	return 0
}

// staleUntil is where the path resumes after it leapt from the points so far to p[i], kept to that spot, and leapt away
// again, both faster than anything could. It is zero if it did not.
func (p path) staleUntil(kept path, i int) int {
	from := kept[len(kept)-1]
	if kept.reaches(p[i], 0) {
		return 0
	}
	j := i + 1
	for j < len(p) && apart(p[i], p[j]) <= 2*besideM+p[j].slackM {
		j++
	}
	if j == len(p) || p[j-1].at-p[i].at > longestStale || p[j-1:j].reaches(p[j], 0) {
		return 0
	}
	// A fast train or an aeroplane leaps too, but then the way without the spot is as fast.
	if speed(p[j-1], p[j]) > 2*max(speed(from, p[j]), motorwayMPS/2) {
		return j
	}
	return 0
}

// withoutStale drops, in place, the points from which the next cannot be reached in time. A phone that has
// lost the sky goes on reporting where it was, so the earlier of the two is the wrong one.
func (p path) withoutStale() path {
	kept := p[:min(len(p), 1)]
	for i := 1; i < len(p); i++ {
		onward := 0.0
		if i+1 < len(p) {
			onward = speed(p[i], p[i+1])
		}
		n := len(kept)
		if !kept.reaches(p[i], onward) {
			n = kept.frozenFrom(p[i].at - longestStale)
		}
		for n > 0 && !kept[:n].reaches(p[i], onward) && p[i].at-kept[n-1].at <= longestJump {
			n--
		}
		if n > 0 && p[i].at-kept[n-1].at <= longestStep && !kept[:n].reaches(p[i], onward) {
			n = len(kept) // Dropping more would not help, so the path breaks here.
		}
		kept = append(kept[:n], p[i])
	}
	return kept
}

// frozenFrom is the length of the path without the points at its end that only repeat one position, if that
// began after a time. The first of them is kept, unless it broke a silence.
func (p path) frozenFrom(since int64) int {
	last := p[len(p)-1]
	first := len(p) - 1
	for first > 0 && p[first-1].lat == last.lat && p[first-1].lon == last.lon && p[first].at-p[first-1].at <= longestStep {
		first--
	}
	switch {
	case p[first].at < since || first == len(p)-1:
		return len(p)
	case first == 0 || p[first].at-p[first-1].at > longestStep:
		return first
	}
	return first + 1
}

// reaches reports whether anything could get from the end of the path to a point, and go on at a speed.
func (p path) reaches(to point, onwardMPS float64) bool {
	const (
		doubtM = 300
		// A vehicle that speeds up and then brakes gains this times the square of the time.
		gain    = 0.15
		takeOff = 20 * minute
	)
	from := p[len(p)-1]
	metres := apart(from, to) - doubtM - from.slackM - to.slackM
	if metres <= 0 {
		return true
	}
	cruise := onwardMPS
	if len(p) > 1 {
		cruise = max(cruise, speed(p[len(p)-2], from))
	}
	t := seconds(to.at - from.at)
	if to.at-from.at >= takeOff {
		return metres <= topSpeedMPS*t
	}
	return metres <= t*min(float64(1.5*cruise)+min(gain*t, motorwayMPS), topSpeedMPS)
}
