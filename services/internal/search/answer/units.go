package answer

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// conversion turns numbers into a unit: number*scale + shift.
type conversion struct {
	unit         string
	scale, shift float64
}

// apply converts the sum of some numbers.
func (c conversion) apply(sum float64, count int) float64 {
	return float64(sum*c.scale) + float64(c.shift*float64(count))
}

const (
	metresPerMile = 1609.344
	kgPerPound    = 0.45359237
)

var (
	celsius    = conversion{"°C", 1, 0}
	fahrenheit = conversion{"°C", 5.0 / 9, -160.0 / 9}

	// conversions takes the units that devices publish to the documented ones.
	conversions = map[string]conversion{
		"celsius": celsius, "degC": celsius, "C": celsius, "℃": celsius,
		"fahrenheit": fahrenheit, "degF": fahrenheit, "F": fahrenheit, "°F": fahrenheit, "℉": fahrenheit,
		"percent": {"%", 1, 0}, "count": {"", 1, 0}, "lb": {"kg", kgPerPound, 0}, "lbs": {"kg", kgPerPound, 0},
		"mi": {"km", metresPerMile / 1000, 0}, "miles": {"km", metresPerMile / 1000, 0}, "mph": {"km/h", metresPerMile / 1000, 0},
	}

	// signalUnits has VSS's units for the signals that are often sent without one.
	signalUnits = map[string]string{
		"Vehicle.TraveledDistance": "km", "Vehicle.Speed": "km/h", "Vehicle.Powertrain.Range": "m", "Vehicle.Powertrain.TractionBattery.Range": "m",
		chargePath: "%", "Vehicle.Powertrain.FuelSystem.RelativeLevel": "%",
		"Vehicle.Exterior.AirTemperature": "°C", "Vehicle.Cabin.HVAC.AmbientAirTemperature": "°C",
	}
)

// UnitOf is a state's unit as published or, for a car's signal that has none, as VSS gives it.
func UnitOf(s *event.State) string {
	if s.Unit == "count" {
		return ""
	}
	return cmp.Or(s.Unit, signalUnits[s.Entity])
}

// conversionOf takes an entity's readings in a unit to its documented one. A unit that Weft does not know stays as it is.
func conversionOf(entity, unit string) conversion {
	c, known := conversions[unit]
	if !known {
		c = conversion{unit, 1, 0}
	}
	switch documented := signalUnits[entity]; {
	case documented == "":
	case unit == "":
		c.unit = documented
	case documented == "km" && c.unit == "m":
		return conversion{"km", c.scale / 1000, 0}
	case documented == "m" && c.unit == "km":
		return conversion{"m", c.scale * 1000, 0}
	}
	return c
}

// askedUnits takes a result's unit to each one that a question may ask for.
var askedUnits = map[[2]string]conversion{
	{"m", "km"}: {"km", 0.001, 0}, {"m", "mi"}: {"miles", 1 / metresPerMile, 0}, {"m", "m"}: {"m", 1, 0},
	{"km", "mi"}: {"miles", 1000 / metresPerMile, 0}, {"km/h", "mi"}: {"mph", 1000 / metresPerMile, 0},
	{"m/s", "mi"}: {"mph", 3600 / metresPerMile, 0}, {"m/s", "km"}: {"km/h", 3.6, 0}, {"m/s", ""}: {"km/h", 3.6, 0},
	{"s", "s"}: {"seconds", 1, 0}, {"s", "min"}: {"minutes", 1.0 / 60, 0}, {"s", "h"}: {"hours", 1.0 / 3600, 0}, {"s", "d"}: {"days", 1.0 / daySeconds, 0},
	{"kg", "lb"}: {"lb", 1 / kgPerPound, 0}, {"°C", "°F"}: {"°F", 1.8, 32},
}

// sayAmount writes a number for a sentence, in the unit that was asked for if there is one.
func sayAmount(number float64, unit, asked string) string {
	const longest = 100 * 365 * daySeconds
	convert, ok := askedUnits[[2]string{unit, asked}]
	switch {
	case ok:
		number, unit = convert.apply(number, 1), convert.unit
	case unit == "s" && number >= 0 && number < longest:
		return model.SayDuration(time.Duration(math.Round(number)) * time.Second)
	case unit == "m" && math.Abs(number) >= 1000:
		number, unit = number/1000, "km"
	}
	if unit == "%" {
		return sayNumber(number) + unit
	}
	const maxUnitRunes = 16
	return strings.TrimSpace(sayNumber(number) + " " + text.Clip(unit, maxUnitRunes))
}

// sayNumber gives about three figures, or every whole one: 0.32, 8.55, 66.2, 42,606.
func sayNumber(number float64) string {
	decimals := 0
	switch size := math.Abs(number); {
	case size >= 1e15:
		return strconv.FormatFloat(number, 'g', 3, 64)
	case size < 10:
		decimals = 2
	case size < 100:
		decimals = 1
	}
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(number, 'f', decimals, 64), ".")
	for i := len(whole) - 3; i > 0 && whole[i-1] != '-'; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	return strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
}
