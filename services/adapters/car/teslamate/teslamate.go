// Package teslamate maps the values that TeslaMate publishes over MQTT.
package teslamate

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/car"
)

var numbers = map[string]struct{ path, unit string }{
	"speed": {car.Speed, "km/h"}, "odometer": {car.Odometer, "km"},
	"battery_level": {car.ChargeShown, "%"}, "usable_battery_level": {car.Charge, "%"},
	"charge_limit_soc": {car.ChargeLimit, "%"}, "time_to_full_charge": {car.TimeToCharge, "h"},
	"rated_battery_range_km": {car.BatteryRange, "km"},
	"inside_temp":            {car.InsideTemp, "celsius"}, "outside_temp": {car.OutsideTemp, "celsius"},
	"tpms_pressure_fl": {car.TireFrontLeft, "bar"}, "tpms_pressure_fr": {car.TireFrontRight, "bar"},
	"tpms_pressure_rl": {car.TireRearLeft, "bar"}, "tpms_pressure_rr": {car.TireRearRight, "bar"},
}

var flags = map[string]string{
	"locked": car.IsLocked, "plugged_in": car.IsPluggedIn, "driver_front_door_open": car.DriverDoor,
	"driver_rear_door_open":     "Vehicle.Cabin.Door.Row2.DriverSide.IsOpen",
	"passenger_front_door_open": "Vehicle.Cabin.Door.Row1.PassengerSide.IsOpen",
	"passenger_rear_door_open":  "Vehicle.Cabin.Door.Row2.PassengerSide.IsOpen",
	"trunk_open":                "Vehicle.Body.Trunk.Rear.IsOpen",
	"frunk_open":                "Vehicle.Body.Trunk.Front.IsOpen",
}

// Mapping reads the topics CAR/NAME, below teslamate/cars. They carry no time, so a retained
// value, which may be weeks old, gives no event. It is only kept, to tell whether the next value is a change.
type Mapping struct {
	latest adapters.Latest
}

// Map implements adapters.Mapping.
func (t *Mapping) Map(m adapters.Message, out *adapters.Emitter) {
	id, name, _ := strings.Cut(m.Topic, "/")
	source, text := out.Source("car", "tesla-"+id), string(m.Payload)
	// TeslaMate publishes everything again when it restarts.
	news := func(value any) bool { return !out.Failed() && t.latest.Changed(m.Topic, value) && !m.Retained }
	signal := func(path string, value any, unit string) {
		if news(value) {
			car.Signal(out, source, m.At, path, value, unit)
		}
	}

	switch number := numbers[name]; {
	case name == "shift_state":
		// A Tesla that is switched off reports no gear, and TeslaMate too takes that for parked.
		signal(car.Gear, car.GearNumber(cmp.Or(text, "P")), "")
	case text == "":
	case number.path != "":
		signal(number.path, out.Number(name, text), number.unit)
	case flags[name] != "":
		on, err := strconv.ParseBool(text)
		if err != nil {
			out.Fail("%s: want true or false", name)
		}
		signal(flags[name], on, "")
	case name == "charging_state":
		signal(car.IsCharging, text == "Charging", "")
	case name == "location":
		// Speed and heading are published apart and in any order, so they may be of the last position.
		if v, ok := m.JSON(out); ok {
			fix := event.LocationFix{Lat: out.Number("latitude", v.Get("latitude").Raw), Lon: out.Number("longitude", v.Get("longitude").Raw)}
			if news(fix) {
				out.Fix(source, m.At, fix)
			}
		}
	case name == "active_route":
		if v, ok := m.JSON(out); ok {
			// The distance changes every few seconds; only a new destination or arrival time is news.
			if r := route(out, v, m.At); news(r.Destination + r.ETA.Format(time.RFC3339)) {
				out.Add(source, m.At, r)
			}
		}
	}
}

// route is empty when the car is not navigating.
func route(out *adapters.Emitter, v gjson.Result, now time.Time) *event.VehicleRoute {
	r := &event.VehicleRoute{
		Destination: v.Get("destination").Str,
		Lat:         out.Optional("location.latitude", v.Get("location.latitude").String()),
		Lon:         out.Optional("location.longitude", v.Get("location.longitude").String()),
		DistanceM:   out.Measure("miles_to_arrival", v.Get("miles_to_arrival").String(), "mi", "m"),
	}
	const longestMinutes = 30 * 24 * 60
	if minutes := out.Optional("minutes_to_arrival", v.Get("minutes_to_arrival").String()); minutes != nil && math.Abs(*minutes) < longestMinutes {
		r.ETA = now.Add(time.Duration(*minutes * float64(time.Minute))).Round(time.Minute)
	}
	return r
}
