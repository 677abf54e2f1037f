package fusion

import (
	"slices"

	"github.com/weftlog/weft/services/internal/memory/settings"
)

// withoutNoise takes a vehicle that got nowhere for a receiver's noise. It is given one journey's legs.
func withoutNoise(legs []*leg, s *settings.Household) []*leg {
	for _, l := range legs {
		if l.stated == nil && l.gait >= gaitRide && len(legs) > 1 && l.own() != nil && l.reachM() < 3*s.Strategy.Fusion.TripDistanceM {
			l.gait = gaitWalk
		}
	}
	return merged(legs)
}

// tidy makes one journey's legs into those that a traveller would name. It keeps them a partition of it.
func tidy(legs []*leg, s *settings.Household) []*leg {
	// A pause is part of a walk, unless it is a wait to board.
	for i, l := range legs {
		boards := i+1 < len(legs) && legs[i+1].gait == gaitMotor && l.length() >= shortestWait
		if l.gait == gaitWait && !boards && (i > 0 && legs[i-1].gait == gaitWalk || i+1 < len(legs) && legs[i+1].gait == gaitWalk) {
			l.gait = gaitWalk
		}
	}
	legs = merged(legs)

	// What is too slight to tell belongs to the leg beside it.
	for i := 0; i < len(legs) && len(legs) > 1; i++ {
		l := legs[i]
		if !l.slight(i, legs, s) {
			continue
		}
		if i > 0 && (i+1 == len(legs) || legs[i-1].gait != gaitWait) {
			legs[i-1].to = l.to
		} else {
			legs[i+1].from = l.from
		}
		legs = merged(slices.Delete(legs, i, i+1))
		i = -1
	}
	if len(legs) == 1 && legs[0].gait == gaitWait {
		legs[0].gait = gaitWalk // The journey did get somewhere.
	}
	return legs
}

// shortestWait is the shortest wait that is a scene.
const shortestWait = 2 * minute

// slight reports whether the ith leg is too little to be a scene.
func (l *leg) slight(i int, legs []*leg, s *settings.Household) bool {
	const shortestLeg, shortestWalkM = 90 * second, 60

	besideStated := i > 0 && legs[i-1].stated != nil || i+1 < len(legs) && legs[i+1].stated != nil
	switch {
	case l.stated != nil:
		return false
	case l.gait == gaitWait:
		return i == 0 || i+1 == len(legs) || l.length() < shortestWait
	case besideStated:
		return l.length() < shortestStay(s) && l.reachM() < 5*s.Strategy.Fusion.TripDistanceM && l.gait != gaitWalk ||
			l.reachM() < s.Strategy.Fusion.TripDistanceM
	// While it is the latest that is known, a vehicle may only have halted or lost its signal.
	case l.gait == gaitWalk && i > 0 && i+1 == len(legs) && l.next == nil && l.reachM() < s.Strategy.Fusion.TripDistanceM:
		return true
	case l.gait == gaitWalk:
		return l.length() < shortestLeg || l.reachM() < shortestWalkM && l.saidFor(gaitWalk, gaitMotor) <= 0
	}
	return false
}

// merged joins, in place, the decoded legs of one gait that follow each other.
func merged(legs []*leg) []*leg {
	kept := legs[:1]
	for _, l := range legs[1:] {
		if last := kept[len(kept)-1]; last.course == l.course && last.gait == l.gait && last.stated == nil && l.stated == nil {
			last.to = l.to
		} else {
			kept = append(kept, l)
		}
	}
	return kept
}
