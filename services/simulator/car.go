package simulator

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// The COVESA VSS paths that the car reports.
const (
	speedPath    = "Vehicle.Speed"
	odometerPath = "Vehicle.TraveledDistance"
	gearPath     = "Vehicle.Powertrain.Transmission.SelectedGear"
	doorPath     = "Vehicle.Cabin.Door.Row1.DriverSide.IsOpen"
	rearDoorPath = "Vehicle.Cabin.Door.Row2.PassengerSide.IsOpen"
	chargePath   = "Vehicle.Powertrain.TractionBattery.StateOfCharge.Current"
	chargingPath = "Vehicle.Powertrain.TractionBattery.Charging.IsCharging"

	gearPark, gearDrive = 126, 127
)

type car struct {
	*device
	odometerKm float64
	charge     float64 // Percent.
}

func (c *car) signal(t time.Time, path string, value any, unit string) {
	c.send(t, &event.VehicleSignal{Path: path, Value: value, Unit: unit})
}

// shift reports a change of gear, with the readings that the car sends along.
func (c *car) shift(t time.Time, gear int, door time.Time) {
	c.signal(door, doorPath, true, "")
	c.signal(door.Add(7*time.Second), doorPath, false, "")
	c.signal(t, gearPath, gear, "")
	c.signal(t, odometerPath, round(c.odometerKm, 10), "km")
	c.signal(t, chargePath, round(c.charge, 10), "percent")
}

// drive reports the legs of one drive. Between two, the car stands in gear while Ethan gets in or out.
func (w *world) drive(legs ...*journey) {
	c := w.car
	first, last := legs[0], legs[len(legs)-1]
	c.shift(first.start(), gearDrive, first.start().Add(-w.seconds(20, 40)))
	for i, j := range legs[:len(legs)-1] {
		w.reportLeg(j, legs[i+1].start())
		opened := j.end().Add(w.seconds(10, 30))
		c.signal(opened, rearDoorPath, true, "")
		c.signal(opened.Add(w.seconds(8, 20)), rearDoorPath, false, "")
	}
	w.reportLeg(last, last.end())
	c.send(last.end(), w.fix(last.at(last.end()), 4, true))
	c.signal(last.end(), speedPath, 0, "km/h")
	c.shift(last.end(), gearPark, last.end().Add(w.seconds(8, 25)))
}

// reportLeg sends the car's route, and then its position and speed until a time.
func (w *world) reportLeg(j *journey, until time.Time) {
	const (
		fixInterval  = 5 * time.Second
		percentPerKm = 0.28
	)
	c := w.car
	if !j.unguided {
		route := w.guidance(j.to, j.end().Add(-j.delay)) // The navigation foresees no jam.
		route.DistanceM = new(round(j.distanceM, 0.01))
		c.send(j.start().Add(3*time.Second), route)
	}

	for i, t := 0, j.start(); t.Before(until); i, t = i+1, t.Add(fixInterval) {
		m := j.at(t)
		if !m.underground {
			c.send(t, w.fix(m, 4, true))
		}
		if i%2 == 0 {
			c.signal(t, speedPath, round(m.speedMPS*3.6, 1), "km/h")
		}
	}
	c.odometerKm += j.distanceM / 1000
	c.charge -= j.distanceM / 1000 * percentPerKm
}

// guidance is what the navigation makes of the arrival that it has reason to expect.
func (w *world) guidance(to *place, expected time.Time) *event.VehicleRoute {
	lat, lon := w.degrees(to.point)
	return &event.VehicleRoute{Destination: to.name, Lat: &lat, Lon: &lon, ETA: expected.Add(w.minutes(-1, 2)).Truncate(time.Minute)}
}

// charge plugs the car in after the day's last drive, if it is low.
func (w *world) charge(d day) {
	const low, full, percentPerStep = 55, 80, 2.5
	c := w.car
	if c.charge > low {
		return
	}
	t := d.at(21*time.Hour + w.minutes(0, 30))
	c.signal(t, chargingPath, true, "")
	c.signal(t, chargePath, round(c.charge, 10), "percent")
	for c.charge < full {
		t, c.charge = t.Add(10*time.Minute), min(c.charge+percentPerStep, full)
		c.signal(t, chargePath, round(c.charge, 10), "percent")
	}
	c.signal(t.Add(time.Second), chargingPath, false, "")
}
