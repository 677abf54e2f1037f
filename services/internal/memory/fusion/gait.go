package fusion

import (
	"math"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/portable"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// The likeliest sequence of gaits, given every device's speeds and reports.

// gait is how someone moves, as far as a moment can show.
type gait uint8

const (
	gaitWait gait = iota
	gaitWalk
	gaitRide  // Running, or on a bicycle or scooter.
	gaitMotor // In any vehicle. Only the whole leg tells which.
	gaits
)

func gaitOf(mode string) gait {
	switch mode {
	case modeWalk:
		return gaitWalk
	case modeRun, modeRide:
		return gaitRide
	}
	return gaitMotor
}

// speedBands are the upper ends of the bands of speed, in m/s, and bandShares how much of its time each gait
// spends in each. A walk's speeds stop at a traffic light and stray with a receiver's noise.
var (
	speedBands = [...]float64{0.4, 0.8, 1.9, 2.5, 3.5, 5.5, 8, 12, math.Inf(1)}
	bandShares = [gaits][len(speedBands)]float64{
		gaitWait:  {0.66, 0.19, 0.09, 0.025, 0.015, 0.01, 0.005, 0.003, 0.002},
		gaitWalk:  {0.14, 0.17, 0.57, 0.06, 0.03, 0.015, 0.008, 0.004, 0.003},
		gaitRide:  {0.11, 0.04, 0.08, 0.11, 0.20, 0.28, 0.15, 0.025, 0.005},
		gaitMotor: {0.21, 0.06, 0.08, 0.04, 0.06, 0.10, 0.13, 0.15, 0.17},
	}
	bandScores = func() (scores [len(speedBands)][gaits]float64) {
		for g, shares := range bandShares {
			for band, share := range shares {
				scores[band][g] = portable.Log(share)
			}
		}
		return scores
	}()
)

// reportScores is what a tick of each report says for each gait. Phones call a scooter a walk and a bicycle a
// drive often enough that speed must be able to outvote them.
var reportScores = map[string][gaits]float64{
	modeStill:   {0, -0.6, -0.15, -0.1},
	modeWalk:    {-0.3, 0, -0.4, -0.8},
	modeRun:     {-0.5, 0, -0.1, -0.8},
	modeRide:    {-0.6, -0.7, 0, -0.5},
	modeDrive:   {-0.6, -1, -0.3, 0},
	modeTransit: {-0.6, -1, -0.8, 0},
	modeFly:     {-0.6, -1, -0.8, 0},
}

// changePrices is the price of going from one gait to another. Between two vehicles, people walk.
var changePrices = [gaits][gaits]float64{
	gaitWait:  {0, 2.5, 6, 6},
	gaitWalk:  {2.5, 0, 7, 6},
	gaitRide:  {6, 7, 0, 22},
	gaitMotor: {6, 6, 22, 0},
}

// decode finds the likeliest gaits of a time, by Viterbi's algorithm.
func (c *course) decode(during part, s *settings.Household) []*leg {
	lo := min(c.tick(during.from), len(c.ticks)-1)
	ticks := c.ticks[lo:max(c.tick(during.to), lo+1)]
	scale := usualWalkMPS / s.Strategy.Fusion.WalkSpeedMPS
	came := make([][gaits]gait, len(ticks))
	var best [gaits]float64
	for i := range ticks {
		scores, before := ticks[i].scores(scale), best
		for g := range gaits {
			best[g], came[i][g] = before[g], g
			for from := range gaits {
				if score := before[from] - changePrices[from][g]; score > best[g] {
					best[g], came[i][g] = score, from
				}
			}
			best[g] += scores[g]
		}
	}

	var legs []*leg
	g, to := gait(slices.Index(best[:], slices.Max(best[:]))), during.to
	for i := len(ticks) - 1; i >= 0; i-- {
		if i == 0 || came[i][g] != g {
			l := &leg{part: part{from: during.from, to: to}, course: c, gait: g}
			if i > 0 {
				l.from = min(max(c.at(lo+i), during.from), to)
			}
			legs = append(legs, l)
			g, to = came[i][g], l.from
		}
	}
	slices.Reverse(legs)
	return legs
}

// scores is the log likelihood of each gait. Scale multiplies the tick's speed.
func (t *tick) scores(scale float64) [gaits]float64 {
	// Neighbouring ticks are far from independent, so each counts for a part of one observation. A long step
	// counts for no more than a step of two minutes, however many ticks it spans.
	const worth, sharpS, longS = 0.35, 30, 120

	scores := t.said
	if t.blurS == 0 {
		return scores
	}
	band, mps := 0, t.mps*scale
	for mps >= speedBands[band] {
		band++
	}
	trust := worth * math.Sqrt(sharpS/min(max(t.blurS, sharpS), longS)) * min(longS/t.blurS, 1)
	for g := range gaits {
		scores[g] += float64(trust * bandScores[band][g])
		// A long step's speed is the least that it can have been.
		if t.blurS > longS && mps > fastestMean[g] {
			scores[g]--
		}
	}
	return scores
}

// fastestMean is the highest speed that each gait keeps up in a straight line.
var fastestMean = [gaits]float64{gaitWait: 0.5, gaitWalk: 2.2, gaitRide: 7, gaitMotor: topSpeedMPS}

// usualWalkMPS is the default of walk_speed_mps, for which the bands of speed are written.
const usualWalkMPS = 2.6
