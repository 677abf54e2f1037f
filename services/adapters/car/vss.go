// Package car turns the signals of any car into COVESA VSS paths, in the units that VSS gives them.
package car

import (
	"strings"
	"time"
	"unicode"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
	"github.com/weftlog/weft/services/adapters/units"
)

const battery = "Vehicle.Powertrain.TractionBattery."

// The VSS paths that more than one kind of car reports.
const (
	Speed          = "Vehicle.Speed"
	Odometer       = "Vehicle.TraveledDistance"
	Gear           = "Vehicle.Powertrain.Transmission.SelectedGear"
	Range          = "Vehicle.Powertrain.Range"
	EngineSpeed    = "Vehicle.Powertrain.CombustionEngine.Speed"
	FuelLevel      = "Vehicle.Powertrain.FuelSystem.RelativeLevel"
	OutsideTemp    = "Vehicle.Exterior.AirTemperature"
	InsideTemp     = "Vehicle.Cabin.HVAC.AmbientAirTemperature"
	Charge         = battery + "StateOfCharge.Current"
	ChargeShown    = battery + "StateOfCharge.Displayed"
	ChargeEnergy   = battery + "StateOfCharge.CurrentEnergy"
	ChargeLimit    = battery + "Charging.ChargeLimit"
	IsCharging     = battery + "Charging.IsCharging"
	IsPluggedIn    = battery + "Charging.IsChargingCableConnected"
	TimeToCharge   = battery + "Charging.TimeToComplete"
	BatteryRange   = battery + "Range"
	BatteryVoltage = battery + "CurrentVoltage"
	BatteryCurrent = battery + "CurrentCurrent"
	IsLocked       = "Vehicle.Cabin.Door.Row1.DriverSide.IsLocked"
	DriverDoor     = "Vehicle.Cabin.Door.Row1.DriverSide.IsOpen"
	DriverSeated   = "Vehicle.Cabin.Seat.Row1.DriverSide.IsOccupied"

	TireFrontLeft  = "Vehicle.Chassis.Axle.Row1.Wheel.Left.Tire.Pressure"
	TireFrontRight = "Vehicle.Chassis.Axle.Row1.Wheel.Right.Tire.Pressure"
	TireRearLeft   = "Vehicle.Chassis.Axle.Row2.Wheel.Left.Tire.Pressure"
	TireRearRight  = "Vehicle.Chassis.Axle.Row2.Wheel.Right.Tire.Pressure"
)

// vssUnits gives the unit of each path that has one.
var vssUnits = func() map[string]string {
	all := map[string]string{
		Speed: "km/h", Odometer: "km", Range: "m", BatteryRange: "m", EngineSpeed: "rpm",
		FuelLevel: "percent", Charge: "percent", ChargeShown: "percent", ChargeLimit: "percent",
		ChargeEnergy: "kWh", TimeToCharge: "s", BatteryVoltage: "V", BatteryCurrent: "A",
		OutsideTemp: "celsius", InsideTemp: "celsius",
		TireFrontLeft: "kPa", TireFrontRight: "kPa", TireRearLeft: "kPa", TireRearRight: "kPa",
	}
	for _, pid := range pids {
		if pid.unit != "" {
			all[pid.path] = pid.unit
		}
	}
	return all
}()

// Signal emits one signal. The value is a float64, string, bool, or nil for unavailable. A number
// is converted from unit to its path's own; an empty unit means that it is in that already.
func Signal(out *adapters.Emitter, source string, t time.Time, path string, value any, unit string) {
	signal := &event.VehicleSignal{Path: path, Value: value}
	if v, ok := value.(float64); ok {
		want, fixed := vssUnits[path]
		switch {
		case !fixed:
			signal.Value, signal.Unit = units.Metric(v, unit)
		case unit == "":
			signal.Unit = want
		default:
			converted, err := units.Convert(v, unit, want)
			if err != nil {
				out.Fail("%s: %w", path, err)
			}
			signal.Value, signal.Unit = converted, want
		}
	}
	out.Add(source, t, signal)
}

// GearNumber returns the VSS value of a gear letter, or nil.
func GearNumber(letter string) any {
	if n, ok := map[string]float64{"P": 126, "D": 127, "N": 0, "R": -1}[strings.ToUpper(letter)]; ok {
		return n
	}
	return nil
}

// Private makes a path for a signal that VSS does not define.
func Private(branch, name string) string {
	var b strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if strings.IndexFunc(word, func(r rune) bool { return r > unicode.MaxASCII }) >= 0 {
			word = scan.Key(adapters.Handle(word))
		}
		b.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	leaf := b.String()
	if leaf == "" || leaf[0] <= '9' {
		leaf = "Pid" + leaf
	}
	return "Vehicle.Private." + branch + "." + leaf
}
