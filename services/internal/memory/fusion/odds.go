package fusion

import "github.com/weftlog/weft/services/internal/memory/settings"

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

// past is 0 up to lo and 1 from hi on, times a weight.
func past(x, lo, hi, weight float64) float64 {
	x, lo, hi = float64(x), float64(lo), float64(hi) // Or some processors would fuse them with the products that they are.
	return float64(weight * min(max((x-lo)/(hi-lo), 0), 1))
}

// odds gives the log odds of each means. The weights are written by hand: about 1 for a hint, 3 for good
// evidence, and 8 for what a body or a machine cannot do.
func (f *features) odds(s *settings.Household) (odds [allMeans]float64) {
	limits := &s.Strategy.Fusion
	// Rare fixes give only a mean speed, which a short drive with its parking can have too.
	clear := max(f.seen, f.saidWalk+f.saidRun+f.saidRide)
	fastest := max(f.briskMPS, f.meanMPS)

	odds[byFoot] = 1.5 + past(clear, 0, 0.5, 3) - past(f.meanMPS, 0.7*limits.WalkSpeedMPS, 1.2*limits.WalkSpeedMPS, 8) -
		past(f.meanMPS, limits.WalkSpeedMPS, 2*limits.WalkSpeedMPS, 16)
	if f.gait != gaitWalk {
		odds[byFoot] -= 5
	}

	// By speed alone a run is a slow bicycle, and the rarer of the two.
	odds[byRunning] = past(clear, 0, 0.5, 3) - 1.4 + past(f.saidRun, 0.1, 0.6, 6) - past(f.saidRide+f.saidDrive, 0, 0.5, 4) -
		past(fastest, 0.85*limits.RunSpeedMPS, 1.4*limits.RunSpeedMPS, 5) - past(f.meanMPS, limits.RunSpeedMPS, 2*limits.RunSpeedMPS, 16)

	// A phone in a car never says "walk", but one on a scooter does.
	odds[byBicycle] = past(clear, 0, 0.6, 3.5) - 1 + past(f.saidRide, 0, 0.5, 3) + past(f.saidWalk, 0.2, 0.6, 1) + past(f.turns, 0.6, 1.3, 1.5) - past(f.saidDrive, 0.2, 0.8, 4) -
		past(fastest, 0.85*limits.RideSpeedMPS, 1.4*limits.RideSpeedMPS, 5) - past(f.halts, 0.5, 1.2, past(fastest, 5, 8, 2)) - past(f.idle, 0.2, 0.45, past(fastest, 4.5, 7, 2)) - past(f.meanMPS, 0.65*limits.RideSpeedMPS, 1.5*limits.RideSpeedMPS, 13)
	if f.gait == gaitWalk {
		odds[byRunning] -= 2
		odds[byBicycle] -= 2.5
	}

	// People park by the door, and walk to a stop or a station, where they wait.
	public := past(f.walkedToM, 150, 500, 1) + past(f.walkedFromM, 150, 450, 1.5) + past(f.waitedS, 60, 240, 0.7) + past(f.saidTransit, 0, 0.5, 6)
	if f.changes {
		public++
	}
	tooFast := past(f.meanMPS, 0.75*limits.DriveSpeedMPS, 1.25*limits.DriveSpeedMPS, 8)
	odds[byCar] = -tooFast - past(f.sprints, 2, 6, 2)

	// A bus halts every few hundred metres, and seldom gets far above the town's speed limit.
	odds[byBus] = public - 1 + past(f.halts, 0.25, 1, 1.5) + past(f.stopping, 0.1, 0.6, 1) + past(f.seen, 0.3, 0.7, -past(f.halts, 0.25, 0.05, 1.5)) - past(fastest, 12, 17, 1.5) - past(f.metres, 900, 400, 1.5) - float64(2*tooFast)

	// A train goes straight, runs fast between halts, and goes underground.
	odds[byRail] = public - 3.5 + past(f.seen, 0.3, 0, 1.5) + float64(past(f.metres, 3000, 10000, 1)*past(f.turns, 0.3, 0.05, 1.5)*min(past(f.sprints, 0, 1.5, 1)+past(f.dark, 0.2, 0.6, 1)+past(fastest, 30, 40, 1), 1)) +
		past(f.sprints, 1, 4, 3) + past(fastest, 30, 40, 2) + past(f.dark, 0.3, 0.7, 1.5+past(public, 0, 1.5, 1.5)) - past(f.halts, 0.6, 1.2, 1) - past(f.meanMPS, 8, 4, 1.5) + float64(tooFast/4)
	return odds
}
