package fusion

import (
	"math"
	"slices"

	"github.com/weftlog/weft/pkg/event"
)

// odometer is one reading of it. The true distance may be up to stepM more, as cars round it down.
type odometer struct {
	at            int64
	metres, stepM float64
}

var odometerUnitsM = map[string]float64{"": 1000, "km": 1000, "mi": 1609.344, "miles": 1609.344, "m": 1}

// odometerOf is zero for another signal, or an unknown unit.
func odometerOf(d *event.VehicleSignal, at int64) odometer {
	value, ok := d.Value.(float64)
	if !ok || d.Path != "Vehicle.TraveledDistance" || value <= 0 {
		return odometer{}
	}
	unitM := odometerUnitsM[d.Unit]
	o := odometer{at: at, metres: float64(value * unitM), stepM: unitM}
	if value != math.Trunc(value) {
		o.stepM = unitM / 10
	}
	return o
}

// odometers lists the readings of a trip's car during it, in time order.
func (t *trip) odometers() (readings []odometer) {
	i := slices.IndexFunc(t.shares, func(share *leg) bool { return share.car })
	if i < 0 {
		return nil
	}
	share := t.shares[i]
	for _, p := range share.journey.pieces {
		if !p.fromCar() {
			continue
		}
		for _, sl := range p.move.slots {
			for _, o := range sl.odometer {
				if o.metres > 0 && share.overlap(o.at, o.at) >= 0 {
					readings = append(readings, o)
				}
			}
		}
	}
	return readings
}

// odometerM is how far a trip's car says that it went, and by how much rounding may have raised that.
func (t *trip) odometerM() (metres, slackM float64) {
	var last odometer
	for _, next := range t.odometers() {
		gainedM, stepM := next.metres-last.metres, min(last.stepM, next.stepM)
		// A stale reading shows as a fall or, if it is the first, as a leap after it.
		if gainedM < 0 {
			continue
		}
		if last.metres > 0 && gainedM <= stepM+float64(speeds[modeDrive].fastest*seconds(next.at-last.at)) {
			metres += gainedM
			slackM = max(slackM, stepM)
		}
		last = next
	}
	return metres, slackM
}
