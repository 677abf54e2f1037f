package present

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// The signals that describe a car, and the limits on reading them.
const (
	battery = "Vehicle.Powertrain.TractionBattery."

	speedPath        = "Vehicle.Speed"
	chargePath       = battery + "StateOfCharge.Current"
	shownChargePath  = battery + "StateOfCharge.Displayed"
	chargingPath     = battery + "Charging.IsCharging"
	batteryRangePath = battery + "Range"
	RangePath        = "Vehicle.Powertrain.Range"
	fuelPath         = "Vehicle.Powertrain.FuelSystem.RelativeLevel"

	// staleAfter is the silence past which a car may well have been used unseen. A parked one is silent overnight.
	staleAfter = 24 * time.Hour
	// SameReport is how much older than a car's last report a value may be, and not have its own age said.
	SameReport = time.Hour
	// longestHalt is how long after its last evidence an open drive still counts as going on.
	longestHalt = 3 * time.Minute
	// maxRange, in any unit, keeps a faulty reading from overflowing.
	maxRange = 1e9
)

// CarEntities are the states that Cars reads.
var CarEntities = []string{event.CarLocation, speedPath, chargePath, shownChargePath, chargingPath, batteryRangePath, RangePath, fuelPath}

// metresIn has the units in which a range is understood. VSS gives it in metres.
var metresIn = map[string]float64{"": 1, "m": 1, "km": 1000, "mi": 1609.344, "miles": 1609.344}

// Cars describes each car at a time, from its last event up to then for each of CarEntities. The other
// arguments are those of Now.
func Cars(at time.Time, scenes []*model.Scene, latest []*model.Evidence, name func(event.Place) string, s *settings.Household) []event.Car {
	clocks := memory.NewClocks(s, scenes...)
	bySource := map[string]*car{}
	for _, e := range latest {
		if bySource[e.Source] == nil {
			bySource[e.Source] = &car{Car: event.Car{Source: e.Source, Evidence: []event.Ref{}}, at: at, clocks: clocks, signals: map[string]*model.Evidence{}}
		}
		bySource[e.Source].add(e)
	}

	cars := []event.Car{}
	for _, source := range slices.Sorted(maps.Keys(bySource)) {
		c := bySource[source]
		c.followDrives(scenes)
		if c.Place != (event.Place{}) {
			c.Place.Name = cmp.Or(name(c.Place), c.Place.Name)
			c.Place = towns.Locate(c.Place)
		}
		c.Stale = at.Sub(c.Reported) > staleAfter
		c.Summary = c.sayWhere() + c.readLevels()
		cars = append(cars, c.Car)
	}
	return cars
}

// car is one that is being described.
type car struct {
	event.Car
	at      time.Time
	clocks  *memory.Clocks
	signals map[string]*model.Evidence
	// last is its latest event, and placedBy the one that Place rests on.
	last, placedBy event.Ref
	drive          *model.Scene
}

func (c *car) add(e *model.Evidence) {
	local := e.Time
	if model.Offset(local) == 0 {
		local, _ = c.clocks.OfEvent(e)
	}
	if local.After(c.Reported) {
		c.Reported, c.last = local, e.Ref
	}
	if signal, ok := e.Data.(*event.VehicleSignal); ok {
		c.signals[signal.Path] = e
	}
	if place := e.Where(); place.Located() {
		c.Place, c.Seen, c.placedBy = place, local, e.Ref
	}
}

// followDrives finds the drive under way. A car that gives no fixes is where its last drive ended, if a phone saw that.
func (c *car) followDrives(scenes []*model.Scene) {
	for _, scene := range scenes {
		if !scene.IsTrip() || scene.Inferred || scene.Start.After(c.at) || !slices.Contains(scene.Sources, c.Source) {
			continue
		}
		if c.at.Before(scene.End) || c.at.Before(scene.Closes) && c.at.Sub(scene.End) <= longestHalt && !c.isStopped() {
			c.Driving, c.drive = true, scene
		}
		if !scene.End.After(c.at) && scene.Place.Located() && scene.End.Sub(c.Seen) > longestHalt {
			c.Place, c.Seen, c.placedBy = scene.Place, scene.End, scene.First
		}
	}
}

// isStopped reports whether the car has said that it is charging, which ends a drive at once.
func (c *car) isStopped() bool {
	e := c.signals[chargingPath]
	return e != nil && e.Data.(*event.VehicleSignal).Value == true && c.at.Sub(e.Time) <= longestHalt
}

func (c *car) cite(ref event.Ref) {
	if !slices.Contains(c.Evidence, ref) {
		c.Evidence = append(c.Evidence, ref)
	}
}

func (c *car) sayWhere() string {
	_, device, _ := strings.Cut(c.Source, "/")
	said, seen := "The car “"+text.Clip(device, maxNameRunes)+"”", "has not said where it is"
	if !c.Seen.IsZero() {
		seen = "was last seen " + towns.AtPlace(c.Place) + ", " + c.ago(c.Seen)
		c.cite(c.placedBy)
	}
	if c.Driving {
		said += " has been on a drive since " + c.drive.Start.Format("15:04") + ", and"
		c.cite(c.drive.First)
	}
	said += " " + seen + "."

	switch {
	case c.Stale:
		said += " It has reported nothing since " + c.Reported.Format("2 January 2006") + ", so this may be out of date."
	case c.Seen.IsZero() || c.Reported.Sub(c.Seen) > SameReport:
		said += " It last reported " + c.ago(c.Reported) + "."
	}
	c.cite(c.last)
	return said
}

func (c *car) ago(t time.Time) string {
	const day = 24 * time.Hour
	age := c.at.Sub(t)
	switch {
	case age < time.Minute:
		return "just now"
	case age >= 2*day:
		return model.SayCount(int(age/day), "day") + " ago"
	}
	return model.SayDuration(age) + " ago"
}

// signal gives the first of some signals that say much the same, unless it is unavailable or far older than another.
// Taking the newest would make a range jump between a car's two estimates.
func (c *car) signal(paths ...string) (chosen *model.Evidence, value *event.VehicleSignal) {
	value = &event.VehicleSignal{}
	for _, path := range paths {
		e := c.signals[path]
		if e != nil && (value.Value == nil || e.Time.Sub(chosen.Time) > SameReport) {
			chosen, value = e, e.Data.(*event.VehicleSignal)
		}
	}
	return chosen, value
}

// readLevels fills in the charge, fuel and range, and returns a sentence about them, if there are any.
func (c *car) readLevels() string {
	var said []string
	say := func(e *model.Evidence, words string) {
		if c.Reported.Sub(e.Time) > SameReport {
			words += " (" + c.ago(e.Time) + ")"
		}
		said = append(said, words)
		c.cite(e.Ref)
	}

	e, signal := c.signal(chargePath, shownChargePath)
	if percent, ok := signal.Value.(float64); ok {
		c.ChargePercent = &percent
		say(e, fmt.Sprintf("battery %.0f%%", percent))
	}
	e, signal = c.signal(chargingPath)
	// A car that has set off since is not charging, whatever it last said.
	if charging, ok := signal.Value.(bool); ok {
		c.Charging = new(charging && !c.movedSince(e.Time))
		c.cite(e.Ref)
		if *c.Charging {
			say(e, "charging")
		}
	}
	e, signal = c.signal(fuelPath)
	if percent, ok := signal.Value.(float64); ok {
		c.FuelPercent = &percent
		say(e, fmt.Sprintf("fuel %.0f%%", percent))
	}
	e, signal = c.signal(RangePath, batteryRangePath)
	if distance, ok := signal.Value.(float64); ok && metresIn[signal.Unit] > 0 && math.Abs(distance) < maxRange {
		c.RangeM = new(math.Round(distance * metresIn[signal.Unit]))
		say(e, fmt.Sprintf("range %.0f km", *c.RangeM/1000))
	}
	if len(said) == 0 {
		return ""
	}
	return " " + text.Capital(strings.Join(said, ", ")) + "."
}

func (c *car) movedSince(t time.Time) bool {
	e, signal := c.signal(speedPath)
	speed, _ := signal.Value.(float64)
	return c.Driving || speed > 0 && e.Time.After(t)
}
