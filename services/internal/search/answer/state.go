package answer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// signalNames has the everyday names of the signals that people ask about.
var signalNames = map[string]string{
	event.CarLocation:          "Location",
	"Vehicle.TraveledDistance": "Odometer",
	chargePath:                 "Battery level",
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

// sensorName is for a sensor that gives none: binary_sensor.front_door is "Front door".
func sensorName(entity string) string {
	name := entity[strings.LastIndexByte(entity, '.')+1:]
	return cmp.Or(text.Capital(strings.ReplaceAll(name, "_", " ")), entity)
}

// StateOf is a series' latest state, in local time.
func (m *Memory) StateOf(series reading.Series) event.State {
	e := series.Latest
	s := event.State{Source: e.Source, Type: e.Type, Person: e.Person, Evidence: e.Ref}
	s.Seen = m.localTime(e)
	s.Since = m.published(series.Since, e.Person)
	if series.Since.Equal(e.Time) {
		s.Since = s.Seen
	}
	switch d := e.Data.(type) {
	case *event.SensorState:
		s.Entity, s.Name, s.Value, s.Unit = d.Entity, cmp.Or(d.Name, sensorName(d.Entity)), d.State, d.Unit
		s.Kind, s.Room = d.Kind, d.Room
	case *event.VehicleSignal:
		s.Entity, s.Name, s.Value, s.Unit = d.Path, signalName(d.Path), d.Value, d.Unit
	case *event.HealthSample:
		s.Entity, s.Name, s.Value, s.Unit = d.Metric, text.Capital(metricName(d.Metric)), d.Value, cmp.Or(d.Unit, event.Metrics[d.Metric])
	case *model.CustomReading:
		s.Entity, s.Name, s.Value, s.Unit = d.Entity, d.Name, d.Value, d.Unit
		s.Kind, s.Room = d.Kind, d.Room
	case *event.LocationFix:
		place := towns.Locate(e.Where())
		place.Name = m.gazetteer.NameAt(place, e.Time)
		s.Entity, s.Name, s.Value = event.CarLocation, signalName(event.CarLocation), place
	}
	return s
}

var (
	onWords      = text.WordSet("on open opened opening closing true detected wet occupied playing paused running heat cool charging")
	offWords     = text.WordSet("off closed shut false clear dry idle standby stopped")
	generalWords = text.WordSet("on off open opened closed shut true false")
	binaryWords  = text.WordSet("detected wet occupied running charging clear dry stopped")
	unknownWords = text.WordSet("unavailable unknown none")
	openingKinds = text.WordSet("door garage_door garage window opening gate")
)

// stateWord is a value of a state that is no number, as a word.
type stateWord string

// wordOf is "" for a value that says only that the device is unavailable.
func wordOf(s *event.State, value any) stateWord {
	var word string
	switch v := value.(type) {
	case bool:
		word = map[bool]string{true: "on", false: "off"}[v]
	case string:
		word = v
	}
	on, off := strings.EqualFold(word, "on"), strings.EqualFold(word, "off")
	opens := openingKinds[s.Kind] || strings.HasSuffix(s.Entity, "Open") || s.Kind == "" && hasTerms(s.Name, "door")
	switch {
	case unknownWords[strings.ToLower(word)]:
		return ""
	case !on && !off:
		return stateWord(word)
	case strings.HasSuffix(s.Entity, "IsLocked"):
		return either(on, "locked", "unlocked")
	case s.Kind == "lock":
		return either(on, "unlocked", "locked")
	case opens:
		return either(on, "open", "closed")
	}
	return either(on, "on", "off")
}

func either(first bool, a, b stateWord) stateWord {
	if first {
		return a
	}
	return b
}

// switched says whether the word is a kind of on, if it is a kind of on or off.
func (s stateWord) switched() (on, ok bool) {
	word := strings.ToLower(string(s))
	return onWords[word], onWords[word] || offWords[word]
}

// value is a boolean for a kind of on or off, and otherwise the word.
func (s stateWord) value() any {
	if on, ok := s.switched(); ok {
		return on
	}
	return string(s)
}

// is reports whether the word is what a query's state means.
func (s stateWord) is(wanted stateWord) bool {
	on, ok := s.switched()
	wantedOn, wantedOK := wanted.switched()
	// A player that is paused is not playing, but a sensor that says only on or off has no other word for "detected".
	general := generalWords[strings.ToLower(string(wanted))] || generalWords[string(s)] && binaryWords[strings.ToLower(string(wanted))]
	return strings.EqualFold(string(s), string(wanted)) || general && ok && wantedOK && on == wantedOn
}

// comparable reports whether the word says anything of a wanted one: a door that is open may or may not be locked.
func (s stateWord) comparable(wanted stateWord) bool {
	_, switches := s.switched()
	_, wantsSwitch := wanted.switched()
	locks := func(word stateWord) bool { return strings.HasSuffix(strings.ToLower(string(word)), "locked") }
	return switches == wantsSwitch && locks(s) == locks(wanted)
}
