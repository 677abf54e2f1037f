package fusion

import (
	"slices"

	"github.com/weftlog/weft/services/internal/memory/settings"
)

// tidy makes decoded legs into those that a traveller would name. It keeps them a partition of their journey.
func tidy(legs []*leg, s *settings.Household) []*leg {
	// A vehicle that got nowhere was a receiver's noise.
	for _, l := range legs {
		if l.stated == nil && l.gait >= gaitRide && len(legs) > 1 && l.own() != nil && l.reachM() < 3*s.Strategy.Fusion.TripDistanceM {
			l.gait = gaitWalk
		}
	}
	legs = withoutCrawls(merged(legs))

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
	case l.gait == gaitWalk:
		return l.length() < shortestLeg || l.reachM() < shortestWalkM && l.saidFor(gaitWalk, gaitMotor) <= 0
	}
	return false
}

// merged joins, in place, the decoded legs of one gait that follow each other.
func merged(legs []*leg) []*leg {
	kept := legs[:1]
	for _, l := range legs[1:] {
		if last := kept[len(kept)-1]; last.gait == l.gait && last.stated == nil && l.stated == nil {
			last.to = l.to
		} else {
			kept = append(kept, l)
		}
	}
	return kept
}

// longestCrawl is the longest steady, slow traffic that is not taken for a walk between two vehicles.
const longestCrawl = 8 * minute

// withoutCrawls takes slow stretches on wheels for traffic, unless a device says that they were on foot.
func withoutCrawls(legs []*leg) []*leg {
	for lo := 1; lo < len(legs); lo++ {
		before, hi := legs[lo-1], lo
		for hi < len(legs) && legs[hi].stated == nil && legs[hi].gait <= gaitWalk {
			hi++
		}
		if hi == lo || before.gait < gaitRide || before.stated != nil {
			continue
		}
		slow := &leg{part: part{from: legs[lo].from, to: legs[hi-1].to}, course: before.course}
		if slow.length() >= longestCrawl && !slow.lurches() || slow.saidFor(gaitWalk, before.gait) > walkedOff {
			continue
		}
		// At the end of what is known, the vehicle may yet go on.
		goesOn := hi < len(legs) && legs[hi].gait == before.gait || hi == len(legs) && slow.next == nil && !slow.halted()
		if goesOn {
			for _, l := range legs[lo:hi] {
				l.gait = before.gait
			}
		}
	}
	return merged(legs)
}

// lurches reports whether a slow leg has spurts that nobody makes on foot, as a queue of traffic has.
func (l *leg) lurches() bool {
	const spurtMPS, oneIn = 4, 8

	ticks, spurts := l.ticksOf(), 0
	for _, t := range ticks {
		if t.mps > spurtMPS {
			spurts++
		}
	}
	return spurts*oneIn > len(ticks)
}

// walkedOff is the reports of about a minute on foot.
const walkedOff = 4

// halted reports whether a leg begins at a standstill, as it would if someone got out.
func (l *leg) halted() bool {
	const standstillMPS, within = 0.5, 90 * second

	return slices.ContainsFunc(l.ticks[l.tick(l.from-within/3):l.tick(l.from+within)], func(t tick) bool {
		return t.by != nil && t.mps < standstillMPS
	})
}
