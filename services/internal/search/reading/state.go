package reading

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// StateOf is the state that an event reports, without its times. Entity is empty if it reports none, and a car's
// location has no value.
func StateOf(e *model.Evidence) event.State {
	r := ReportOf(e)
	s := event.State{Source: e.Source, Type: e.Type, Person: e.Person, Evidence: e.Ref, Entity: r.Entity, Value: r.Value, Unit: r.Unit}
	if r.Entity == "" {
		return s
	}
	switch d := e.Data.(type) {
	case *event.SensorState:
		s.Name, s.Kind, s.Room = SensorName(d.Name, d.Entity), d.Kind, d.Room
	case *event.VehicleSignal, *event.LocationFix:
		s.Name = signalName(r.Entity)
	case *event.HealthSample:
		s.Name = text.Capital(MetricName(d.Metric))
	case *model.CustomReading:
		s.Name, s.Kind, s.Room = d.Name, d.Kind, d.Room
	}
	return s
}

// signalNames has the everyday names of the signals that people ask about.
var signalNames = map[string]string{
	event.CarLocation:          "Location",
	"Vehicle.TraveledDistance": "Odometer",
	"Vehicle.Powertrain.TractionBattery.StateOfCharge.Current":             "Battery level",
	"Vehicle.Powertrain.TractionBattery.Charging.IsCharging":               "Charging",
	"Vehicle.Powertrain.TractionBattery.Charging.IsChargingCableConnected": "Charging cable",
	"Vehicle.Powertrain.TractionBattery.Charging.ChargeLimit":              "Charge limit",
	"Vehicle.Powertrain.TractionBattery.Range":                             "Battery range",
	"Vehicle.Powertrain.Range":                                             "Range",
	"Vehicle.Powertrain.FuelSystem.RelativeLevel":                          "Fuel level",
	"Vehicle.Powertrain.CombustionEngine.Speed":                            "Engine speed",
	"Vehicle.LowVoltageBattery.CurrentVoltage":                             "Starter battery voltage",
	"Vehicle.Exterior.AirTemperature":                                      "Outside temperature",
	"Vehicle.Cabin.HVAC.AmbientAirTemperature":                             "Cabin temperature",
	"Vehicle.Cabin.Door.Row1.DriverSide.IsLocked":                          "Lock",
}

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])`)

// signalName reads a VSS path as words, without the branches that only file it.
func signalName(path string) string {
	if name := signalNames[path]; name != "" {
		return name
	}
	words := strings.Fields(strings.ReplaceAll(wordStart.ReplaceAllString(path, "$1$3 $2$4"), ".", " "))
	words = slices.DeleteFunc(words, func(word string) bool { return filingWords[word] })
	return cmp.Or(text.Capital(strings.ToLower(strings.Join(words, " "))), path)
}

var filingWords = text.WordSet("Vehicle Private OBD Powertrain Chassis Body Is")

// SensorName is the name that a sensor gives or, for binary_sensor.front_door with none, "Front door".
func SensorName(given, entity string) string {
	if given != "" {
		return given
	}
	name := entity[strings.LastIndexByte(entity, '.')+1:]
	return cmp.Or(text.Capital(strings.ReplaceAll(name, "_", " ")), entity)
}

// metricNames has those that are not called by their own words.
var metricNames = map[string]string{"body_mass": "weight", "vo2_max": "VO2 max", "body_mass_index": "body mass index"}

// MetricName is what a person would call a metric.
func MetricName(metric string) string {
	return cmp.Or(metricNames[metric], strings.ReplaceAll(strings.TrimPrefix(metric, "x."), "_", " "))
}
