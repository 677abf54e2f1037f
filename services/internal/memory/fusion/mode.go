package fusion

import (
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// mode is how a leg was made, as far as that is known.
type mode struct {
	kind, activity string
	// confidence is how sure the kind is.
	confidence float64
	// by is what can be said for sure of the means, such as "train" or "road".
	by string
}

func (m mode) sure() bool { return m.confidence >= event.SureMode }

// guessed is the mode of a trip that nothing saw. Only a flight can be told by its ends.
func (m mode) guessed() mode {
	if m.activity == "flight" && m.sure() {
		return m
	}
	return mode{kind: m.kind, confidence: min(m.confidence, 0.6)}
}

func (m mode) fastestMPS() float64 {
	switch m.activity {
	case "flight":
		return speeds[modeFly].fastest
	case modeRun:
		return 1.5 * speeds[modeRun].fastest
	}
	return speeds[m.kind].fastest
}

const (
	// longestWalkM is the farthest that a trip which nothing saw is guessed to be on foot.
	longestWalkM = 1500
	// shortestFlightM is the least distance that is taken for a flight.
	shortestFlightM = 150000
)

var (
	byCarMode = mode{kind: modeDrive, confidence: 0.99}
	byAirMode = mode{kind: modeTransit, activity: "flight", confidence: 0.95}
)

// flew reports whether nothing on the ground goes so far in so little time.
func flew(metres float64, length int64) bool {
	const fastestTrainMPS, fastestDayMPS = 85, 45

	mps := metres / seconds(max(length, second))
	return metres >= shortestFlightM && mps > fastestTrainMPS || metres >= 10*shortestFlightM && mps > fastestDayMPS
}

// guessMode is the mode of a trip of which only the straight distance and the longest time are known.
func guessMode(metres float64, length int64) mode {
	const longestDriveM = 600000

	mps := metres / seconds(max(length, second))
	switch {
	case flew(metres, length):
		return byAirMode
	case metres > longestDriveM || mps > 35:
		return mode{kind: modeTransit, confidence: 0.6}
	case metres > 0 && metres <= longestWalkM && mps < 2:
		return mode{kind: modeWalk, confidence: 0.6}
	}
	return mode{kind: modeDrive, confidence: 0.4}
}

// withModes decides the mode of each of one person's legs, which are in order.
func withModes(legs []*leg, s *settings.Household) []*leg {
	for lo, hi := 0, 1; lo < len(legs); lo, hi = hi, hi+1 {
		if m, ok := legs[lo].knownMode(); ok {
			legs[lo].mode = m
			continue
		}
		for next := hi; next < len(legs) && legs[next].from-legs[hi-1].to <= longestChange; next++ {
			if legs[next].sameVehicle(legs[hi-1]) {
				hi = next + 1
			} else if legs[next].gait != gaitWait {
				break
			}
		}
		decide(legs[lo:hi], legs[:lo], legs[hi:], s)
	}
	// One vehicle can look like two, such as a bicycle in a bus's slow stretch.
	kept := legs[:0]
	for _, l := range legs {
		if n := len(kept) - 1; n >= 0 && kept[n].course == l.course && kept[n].stated == nil && l.stated == nil &&
			l.gait != gaitWait && kept[n].gait != gaitWait && (kept[n].mode.kind == l.mode.kind || l.taxis(kept[n]) || kept[n].taxis(l)) {
			if l.mode == byAirMode || kept[n].mode != byAirMode && l.length() > kept[n].length() {
				kept[n].mode, kept[n].gait = l.mode, l.gait
			}
			kept[n].to = l.to
			continue
		}
		kept = append(kept, l)
	}
	return kept
}

// taxis reports whether a leg is the slow way to or from the runway of the flight beside it.
func (l *leg) taxis(flight *leg) bool { return flight.mode == byAirMode && l.gait == gaitRide }

// knownMode is a leg's mode where that needs no weighing.
func (l *leg) knownMode() (m mode, ok bool) {
	driver := func(p *Piece) bool { return p.fromCar() && 2*p.overlap(l.from, l.to) > p.length() }
	switch {
	case l.gait == gaitWait:
		return mode{}, true
	case l.stated != nil && l.meanMPS() <= speeds[l.stated.move.mode].fastest:
		return statedMode(l.stated), true
	case slices.ContainsFunc(l.journey.pieces, driver):
		return byCarMode, true
	}
	return byAirMode, flew(l.distanceM(), l.length())
}

// sameVehicle reports whether a leg goes on in the vehicle of an earlier one: both are on wheels, and nobody
// walked between them.
func (l *leg) sameVehicle(earlier *leg) bool {
	_, known := l.knownMode()
	return !known && l.gait >= gaitRide && l.gait == earlier.gait
}

// decide weighs the evidence of the legs of one vehicle, or of a walk, each by its length. Before and after
// are the person's other legs.
func decide(legs, before, after []*leg, s *settings.Household) {
	// People do change vehicles at a stop, so what a leg itself rules out stays ruled out.
	const ruledOut = 5

	legs = model.Filter(legs, func(l *leg) bool { return l.gait != gaitWait })
	all := make([]*features, len(legs))
	var sprints float64
	for i, l := range legs {
		all[i] = l.features(before, after)
		sprints += all[i].sprints
		// A short stay that ends a fast run may be a station.
		if i+1 < len(legs) && legs[i+1].from-l.to <= longestCrawl {
			sprints += past(all[i].briskMPS, 20, 30, 1)
		}
	}

	var pooled [allMeans]float64
	var length float64
	own := make([][allMeans]float64, len(legs))
	for i, l := range legs {
		all[i].sprints = sprints
		own[i] = all[i].odds(s)
		weight := seconds(max(l.length(), second))
		length += weight
		for by, odds := range own[i] {
			pooled[by] += float64(weight * odds)
		}
	}
	for i, l := range legs {
		odds, top := own[i], slices.Max(own[i][:])
		for by := range odds {
			odds[by] = min(pooled[by]/length, slices.Max(pooled[:])/length+odds[by]-top+ruledOut)
		}
		l.mode = all[i].verdict(odds)
	}
}

// statedMode believes a device's account of a whole trip, as far as the device itself does.
func statedMode(p *Piece) mode {
	m := mode{kind: p.move.mode, confidence: min(max(confidence(p.first), 0.3), 0.95)}
	switch m.kind {
	case modeRun:
		m.kind, m.activity = modeWalk, modeRun
	case modeFly:
		m.kind, m.activity = modeTransit, "flight"
	case modeTransit:
		m.by = "public transport"
	}
	if p.move.vague {
		m.confidence = min(m.confidence, 0.5)
	}
	if !m.sure() {
		m.activity, m.by = "", ""
	}
	return m
}
