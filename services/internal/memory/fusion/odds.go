package fusion

import (
	"math"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/portable"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// means is what a leg can be made by.
type means int

const (
	byFoot means = iota
	byRunning
	byBicycle
	byCar
	byBus
	byRail
	allMeans
)

// past is how far x has gone from lo towards hi, from 0 to 1, times a weight. Hi may be the lower.
func past(x, lo, hi, weight float64) float64 {
	x, lo, hi = float64(x), float64(lo), float64(hi) // Arguments that are products must not be fused.
	return float64(weight * min(max((x-lo)/(hi-lo), 0), 1))
}

// odds gives the log odds of each means. The weights are written by hand: about 1 for a hint, 3 for good
// evidence, and 8 or more for what a body or a machine cannot do.
func (f *features) odds(s *settings.Household) [allMeans]float64 {
	limits := &s.Strategy.Fusion
	tooFast := past(f.meanMPS, 0.75*limits.DriveSpeedMPS, 1.25*limits.DriveSpeedMPS, 8)
	return [allMeans]float64{
		byFoot:    f.walkOdds(limits.WalkSpeedMPS),
		byRunning: f.runOdds(limits.RunSpeedMPS),
		byBicycle: f.bicycleOdds(limits.RideSpeedMPS),
		byCar:     -tooFast - past(f.sprints, 2, 6, 2),
		byBus:     f.busOdds() - float64(2*tooFast),
		byRail:    f.railOdds() + float64(tooFast/4),
	}
}

// shown is how well the leg's low speed is attested. Rare fixes give only a mean, which a short drive with
// its parking can have too.
func (f *features) shown() float64 { return max(f.seen, f.saidWalk+f.saidRun+f.saidRide) }

func (f *features) fastest() float64 { return max(f.briskMPS, f.meanMPS) }

func (f *features) walkOdds(limitMPS float64) float64 {
	odds := 1.5 + past(f.shown(), 0, 0.5, 3)
	odds -= past(f.meanMPS, 0.7*limitMPS, 1.2*limitMPS, 8)
	odds -= past(f.meanMPS, limitMPS, 2*limitMPS, 16)
	if f.gait != gaitWalk {
		odds -= 5
	}
	return odds
}

// runOdds starts below a bicycle's, since by speed alone a run is a slow ride, and the rarer of the two.
func (f *features) runOdds(limitMPS float64) float64 {
	odds := past(f.shown(), 0, 0.5, 3) - 1.4
	odds += past(f.saidRun, 0.1, 0.6, 6)
	odds -= past(f.saidRide+f.saidDrive, 0, 0.5, 4)
	odds -= past(f.fastest(), 0.85*limitMPS, 1.4*limitMPS, 5)
	odds -= past(f.meanMPS, limitMPS, 2*limitMPS, 16)
	if f.gait == gaitWalk {
		odds -= 2
	}
	return odds
}

func (f *features) bicycleOdds(limitMPS float64) float64 {
	odds := max(past(f.shown(), 0, 0.6, 3.5), past(f.glimpsed, 0, 1, past(f.fastest(), 6, 4.5, 2))) - 1
	odds += past(f.saidRide, 0, 0.5, 3)
	odds += past(f.saidWalk, 0.2, 0.6, 1) // A phone in a car never says so, but one on a scooter does.
	odds += past(f.turns, 0.6, 1.3, 1.5)
	odds -= past(f.saidDrive, 0.2, 0.8, 4)
	odds -= past(f.fastest(), 0.85*limitMPS, 1.4*limitMPS, 5)
	odds -= past(f.meanMPS, 0.65*limitMPS, 1.5*limitMPS, 13)
	// A bicycle's mean speed, made of spurts and halts, is a vehicle in traffic.
	odds -= past(f.halts, 0.5, 1.2, past(f.fastest(), 5, 8, 2))
	odds -= past(f.idle, 0.2, 0.45, past(f.fastest(), 4.5, 7, 2))
	if f.gait == gaitWalk {
		odds -= 2.5
	}
	return odds
}

// publicOdds is for any public transport. People park by the door, but walk to a stop, and wait there.
func (f *features) publicOdds() float64 {
	odds := past(f.saidTransit, 0, 0.5, 6)
	odds += past(f.walkedToM, 150, 500, 1)
	odds += past(f.walkedFromM, 150, 450, 1.5)
	odds += past(f.waitedS, 60, 240, 0.7)
	if f.changes {
		odds++
	}
	return odds
}

// busOdds favours halts every few hundred metres, and speeds that keep near a town's limit.
func (f *features) busOdds() float64 {
	odds := f.publicOdds() - 1
	odds += past(f.halts, 0.25, 1, 1.5)
	odds += past(f.stopping, 0.1, 0.6, 1)
	odds -= past(f.halts, 0.25, 0.05, past(f.seen, 0.3, 0.7, 1.5))
	odds -= past(f.fastest(), 12, 17, 1.5)
	odds -= past(f.metres, 900, 400, 1.5)
	return odds
}

// railOdds favours fast runs between halts, and tunnels.
func (f *features) railOdds() float64 {
	odds := f.publicOdds() - 3.5
	odds += past(f.seen, 0.3, 0, 1.5) // Rare fixes would not show its stations.
	odds += max(past(f.sprints, 1, 4, 3), past(f.sprints, 0, 2, past(f.fastest(), 25, 32, 3)))
	odds += past(f.fastest(), 30, 40, 2)
	odds -= past(f.streets, 1, 4, past(f.fastest(), 25, 33, 4)) // A motorway is reached through streets.
	odds += past(f.dark, 0.3, 0.7, 1.5+past(f.publicOdds(), 0, 1.5, 1.5))
	odds -= past(f.halts, 0.6, 1.2, 1)
	odds -= past(f.meanMPS, 8, 4, 1.5)
	// A motorway is straight too, so a long way with no corners only adds to another sign.
	sign := min(past(f.sprints, 0, 1.5, 1)+past(f.dark, 0.2, 0.6, 1)+past(f.fastest(), 30, 40, 1), 1)
	odds += past(f.turns, 0.3, 0.05, past(f.metres, 3000, 10000, 1.5*sign))
	return odds
}

// mistakable reports whether something else can look just like a kind, however good its odds.
func (f *features) mistakable(kind string) bool {
	const fastRunMPS, slowCarMPS, fastCarMPS = 4, 6, 50

	switch kind {
	case modeDrive:
		return true // A taxi or a coach. It takes the car itself, or a device's word.
	case modeRide:
		return (f.fastest() < fastRunMPS || f.fastest() > slowCarMPS) && f.saidRide == 0
	case modeTransit:
		// A fast car, if there is nothing but speed to go by.
		return f.fastest() > 25 && f.meanMPS < fastCarMPS && f.sprints < 1.5 && f.dark < 0.3 && f.publicOdds() < 1
	}
	return false
}

// verdict turns scores, which are log odds, into a mode.
func (f *features) verdict(scores [allMeans]float64) mode {
	var chance [allMeans]float64
	top, sum := slices.Max(scores[:]), 0.0
	for by, score := range scores {
		chance[by] = portable.Exp(max(score-top, -30))
		sum += chance[by]
	}
	for by := range chance {
		chance[by] /= sum
	}

	var m mode
	for _, kind := range []mode{
		{kind: modeWalk, confidence: chance[byFoot] + chance[byRunning]},
		{kind: modeRide, confidence: chance[byBicycle]},
		{kind: modeDrive, confidence: chance[byCar]},
		{kind: modeTransit, confidence: chance[byBus] + chance[byRail]},
	} {
		if kind.confidence > m.confidence {
			m = kind
		}
	}
	m.confidence = min(math.Floor(100*m.confidence)/100, 0.95)
	if f.mistakable(m.kind) {
		m.confidence = min(m.confidence, 0.75)
	}
	switch {
	case !m.sure() && chance[byCar]+chance[byBus] >= event.SureMode:
		m.by = "road"
	case !m.sure():
	case chance[byRunning] >= event.SureMode:
		m.activity = modeRun
	case m.kind == modeWalk && chance[byFoot] < event.SureMode:
		m.by = "foot"
	case chance[byRail] >= event.SureMode:
		m.activity, m.by = "train", "train"
	case chance[byBus] >= event.SureMode:
		m.activity, m.by = "bus", "bus"
	case m.kind == modeTransit:
		m.by = "public transport"
	}
	return m
}
