package travel

import (
	"math"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// Way is what someone has left to travel. Both ends are located.
type Way struct {
	Person   string
	From, To event.Place
	At       time.Time
	// Journey is the one under way, or nil, and Fixes is one device's latest on it, in order.
	Journey Journey
	Fixes   []*model.Evidence
}

func (w Way) began() time.Time {
	if w.Journey == nil {
		return w.At
	}
	return w.Journey[0].Start
}

// Estimate is how long a way will take.
type Estimate struct {
	// Likely is the best guess, and Least what a good run would take.
	Likely, Least time.Duration
	// Basis says where they come from.
	Basis string
}

// Estimate uses past trips if there are any that way, and otherwise the distance.
func (h *History) Estimate(w Way) Estimate {
	if known, ok := h.estimate(w); ok {
		return known
	}
	return ByDistance(w)
}

const (
	// winding is how much longer a road is than the straight line, and direct how much if it has been heading
	// straight for the destination.
	winding, direct = 1.3, 1.1
	// headingM is the length of way that shows a heading.
	headingM = 500
	// goodRunShare is how much of the likely time a way may take if only its length is known.
	goodRunShare = 0.7
	// walkableM is the farthest that people are taken to walk, unless they have been walking for keepsWalking.
	walkableM    = 1500
	keepsWalking = 10 * time.Minute
	// priorWeight is how much time on the move counts as much as the usual speed.
	priorWeight = time.Minute
)

// means is a way of moving, with the speed that is usual for it in a town, stops included.
type means struct {
	speedMPS float64
	// movingShare is the share of its time that it is not held up.
	movingShare float64
	words       string
}

var (
	onFoot    = means{1.35, 1, "on foot"}
	byBicycle = means{4.5, 0.9, "by bicycle"}
	byRoad    = means{9, 0.85, "by road"}
)

// shareAt is how much of a speed is kept up. A motorway has no lights.
func (m means) shareAt(speedMPS float64) float64 {
	if speedMPS > roadBands[0].speedMPS {
		return 1
	}
	return m.movingShare
}

// roadBands are the speeds of the later parts of a long way, which leaves the town.
var roadBands = []struct{ beyondM, speedMPS float64 }{{20_000, 22}, {5_000, 13}}

func meansOf(trip *model.Scene) means {
	switch trip.Kind {
	case "walk":
		return onFoot
	case "ride":
		return byBicycle
	}
	return byRoad
}

func (w Way) means() means {
	walked := time.Duration(0)
	if w.Journey.IsSeen() {
		trip := w.Journey.Last()
		// A guess that it is a bicycle may be a car in slow traffic.
		if trip.Kind == "ride" && trip.ModeConfidence < event.SureMode && trip.Figures.MaxSpeedMPS > 1.5*byBicycle.speedMPS {
			return byRoad
		}
		if meansOf(trip) != onFoot {
			return meansOf(trip)
		}
		walked = w.At.Sub(trip.Start)
	}
	if ApartM(w.From, w.To) <= walkableM || walked >= keepsWalking && w.isDirect() {
		return onFoot
	}
	return byRoad
}

// ByDistance estimates from the straight line alone.
func ByDistance(w Way) Estimate {
	factor := winding
	if w.isDirect() {
		factor = direct
	}
	straightM, m := ApartM(w.From, w.To), w.means()
	e := w.atSpeed(factor*straightM, m, "the distance")
	// A bicycle that is only a guess may be a car.
	if m == byRoad || m == byBicycle && w.Journey.Last().ModeConfidence < event.SureMode {
		e.Least = min(e.Least, byMotorway(straightM))
	}
	return e
}

// ByRoute estimates from the length of a route. The way's ends need not be located.
func ByRoute(w Way, lengthM float64) Estimate {
	return w.atSpeed(lengthM, byRoad, "the route's length")
}

func (w Way) atSpeed(lengthM float64, m means, basis string) Estimate {
	speed, seconds := w.speed(m), 0.0
	for _, band := range roadBands {
		if m == byRoad && lengthM > band.beyondM {
			seconds += (lengthM - band.beyondM) / max(speed, band.speedMPS)
			lengthM = band.beyondM
		}
	}
	likely := scale(time.Second, seconds+lengthM/speed)
	return Estimate{Likely: likely, Least: scale(likely, goodRunShare), Basis: basis + ", " + m.words}
}

// byMotorway is a good run by road: through a town, and then straight on at a motorway's speed.
func byMotorway(straightM float64) time.Duration {
	const townM, townMPS, motorwayMPS = 5000, 12, 31

	return scale(time.Second, min(straightM, townM)/townMPS+max(straightM-townM, 0)/motorwayMPS)
}

// speed weighs the usual one against that of the fixes. It leaves out stops and jams, which say little of the
// rest of the way, and count as they pass.
func (w Way) speed(m means) float64 {
	metres := m.speedMPS * priorWeight.Seconds()
	seconds := priorWeight.Seconds()
	for i := 1; i < len(w.Fixes); i++ {
		stepM := ApartM(w.Fixes[i-1].Where(), w.Fixes[i].Where())
		stepS := w.Fixes[i].Time.Sub(w.Fixes[i-1].Time).Seconds()
		// Much faster is a leap of the fixes, or a leg by other means.
		if speed := stepM / stepS; speed > m.speedMPS/3 && speed < 5*m.speedMPS {
			metres += stepM * m.shareAt(speed)
			seconds += stepS
		}
	}
	return metres / seconds
}

// Came is how long the journey so far would take again, without its stops and jams.
func (w Way) Came() time.Duration {
	elapsed := w.At.Sub(w.began())
	if w.Journey != nil && !w.Journey.IsSeen() {
		// Its first part went unseen.
		back := Way{From: w.From, To: w.Journey[0].Origin, At: w.At}
		return max(elapsed, back.atSpeed(ApartM(back.From, back.To), w.means(), "").Likely)
	}
	if len(w.Journey) != 1 || len(w.Fixes) == 0 || !Within(w.Fixes[0].Where(), w.Journey[0].Origin, sameEndM) {
		return elapsed
	}
	lengthM, from := 0.0, w.Journey[0].Origin
	for _, fix := range w.Fixes {
		lengthM += ApartM(from, fix.Where())
		from = fix.Where()
	}
	sinceFix := w.At.Sub(w.Fixes[len(w.Fixes)-1].Time)
	return min(elapsed, sinceFix+scale(time.Second, lengthM/w.speed(meansOf(w.Journey[0]))))
}

// isDirect reports whether the latest stretch led straight towards the destination.
func (w Way) isDirect() bool {
	const straight = 0.95

	for i := len(w.Fixes) - 1; i >= 0; i-- {
		earlier := w.Fixes[i].Where()
		if cameM := ApartM(earlier, w.From); cameM >= headingM {
			return ApartM(earlier, w.To)-ApartM(w.From, w.To) >= straight*cameM
		}
	}
	return false
}

func scale(d time.Duration, factor float64) time.Duration {
	// A year is beyond any estimate that is believed, and far within a Duration.
	const longest = 365 * 24 * time.Hour
	return time.Duration(math.Min(float64(d)*factor, float64(longest)))
}
