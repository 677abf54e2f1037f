// Package units converts quantities between the units that devices write.
package units

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// unit is a linear map onto the first unit of its dimension.
type unit struct {
	dimension     string
	scale, offset float64
}

var known = func() map[string]unit {
	all := map[string]unit{}
	add := func(dimension string, scales map[string]float64) {
		for spellings, scale := range scales {
			for spelling := range strings.SplitSeq(spellings, "|") {
				all[spelling] = unit{dimension: dimension, scale: scale}
			}
		}
	}

	add("length", map[string]float64{
		"m|meter|meters|metre|metres|м": 1, "km|kilometer|kilometers|км": 1000, "cm": 0.01, "mm": 0.001,
		"mi|mile|miles": 1609.344, "yd|yard|yards": 0.9144, "ft|feet": 0.3048, "in": 0.0254,
	})
	add("speed", map[string]float64{
		"m/s|meters/second": 1, "km/h|km/hr|kph|kmh|kmph|км/ч": 1 / 3.6, "mph|mi/h|mi/hr": 0.44704,
		"ft/s": 0.3048, "kn|knots": 1852.0 / 3600,
	})
	add("mass", map[string]float64{
		"kg": 1, "g": 1e-3, "mg": 1e-6, "mcg|μg": 1e-9,
		"lb|lbs": 0.45359237, "oz": 0.028349523125, "st": 6.35029318,
	})
	add("volume", map[string]float64{
		"l|л": 1, "ml": 1e-3, "gal": 3.785411784, "fl_oz_us|fl.oz.": 0.0295735295625,
		"fl_oz_imp": 0.0284130625, "cup_us": 0.2365882365, "ft3": 28.316846592,
	})
	add("flow", map[string]float64{"l/h|l/hr|л/ч": 1, "cc/min": 0.06, "gal/h|gal/hr": 3.785411784})
	add("mass flow", map[string]float64{"g/s|g/sec": 1, "kg/h": 1 / 3.6, "lb/min": 453.59237 / 60})
	add("time", map[string]float64{"s|sec": 1, "ms": 1e-3, "min": 60, "h|hr": 3600, "d": 86400})
	add("rate", map[string]float64{"1/min|count/min|bpm|rpm|spm|об/мин": 1, "count/s|hz": 60})
	// Health apps write the dietary calorie, which is a kilocalorie, as Cal.
	add("energy", map[string]float64{"kj": 1, "j": 1e-3, "kcal|Cal": 4.184, "cal": 4.184e-3, "kwh": 3600, "wh": 3.6})
	add("power", map[string]float64{"w": 1, "kw": 1000, "hp": 745.69987158227})
	add("pressure", map[string]float64{
		"kpa|кпа": 1, "pa": 1e-3, "hpa|mbar|mb": 0.1, "bar|бар": 100, "psi": 6.894757293168,
		"mmhg": 0.133322387415, "inhg": 3.386389,
	})
	add("torque", map[string]float64{"nm": 1, "ft-lb|lb-ft": 1.3558179483314})
	add("acceleration", map[string]float64{"m/s^2|m/s2": 1})
	add("share", map[string]float64{"%|percent": 1, "fraction": 100})
	add("angle", map[string]float64{"degrees|°|deg": 1})
	add("voltage", map[string]float64{"v|в": 1})
	add("uptake", map[string]float64{"ml/kg/min|ml/(kg·min)|ml/min·kg|ml/(kg*min)": 1})
	// The only concentration that is converted is glucose, of 180.156 g/mol.
	add("glucose", map[string]float64{"mmol/l": 1, "mg/dl": 1 / 18.0156})

	add("temperature", map[string]float64{"celsius|degc|°c|°с": 1})
	for _, spelling := range []string{"fahrenheit", "degf", "°f"} {
		all[spelling] = unit{"temperature", 5.0 / 9, -32 * 5.0 / 9}
	}
	return all
}()

func find(spelling string) (unit, bool) {
	if u, ok := known[spelling]; ok {
		return u, true
	}
	// HealthKit writes a molar mass into the unit: mmol<180.15588>/L.
	if before, rest, ok := strings.Cut(spelling, "<"); ok {
		_, after, _ := strings.Cut(rest, ">")
		spelling = before + after
	}
	spelling = norm.NFKC.String(strings.ReplaceAll(spelling, "º", "°"))
	u, ok := known[strings.ToLower(strings.ReplaceAll(spelling, " ", ""))]
	return u, ok
}

// Convert expresses a value in another unit. It never guesses: an unknown unit is an error.
func Convert(v float64, from, to string) (float64, error) {
	if from == to {
		return v, nil
	}
	source, known := find(from)
	target, wanted := find(to)
	if !known || !wanted || source.dimension != target.dimension {
		return 0, fmt.Errorf("cannot convert the unit %q to %s", from, to)
	}
	if source == target {
		return v, nil
	}

	converted := (v*source.scale + source.offset - target.offset) / target.scale
	if math.IsInf(converted, 0) {
		return 0, fmt.Errorf("%g %s is too large", v, from)
	}
	// Drop the noise of the arithmetic, which also differs between processors.
	return strconv.ParseFloat(strconv.FormatFloat(converted, 'g', 10, 64), 64)
}

// metricOf names the replacement of each customary unit.
var metricOf = func() map[unit]string {
	all := map[unit]string{}
	for customary, metric := range map[string]string{
		"mi": "km", "yd": "m", "ft": "m", "in": "mm", "mph": "km/h", "ft/s": "m/s", "lb": "kg", "oz": "g", "st": "kg",
		"gal": "L", "ft3": "L", "fl_oz_us": "mL", "fl_oz_imp": "mL", "cup_us": "mL", "gal/h": "L/h", "lb/min": "g/s",
		"hp": "kW", "psi": "kPa", "inhg": "hPa", "ft-lb": "Nm", "degf": "°C",
	} {
		all[known[customary]] = metric
	}
	return all
}()

// Metric converts a quantity that has no fixed unit of its own out of customary units, and
// leaves any other as it is.
func Metric(v float64, from string) (float64, string) {
	source, _ := find(from)
	if to, ok := metricOf[source]; ok {
		if converted, err := Convert(v, from, to); err == nil {
			return converted, to
		}
	}
	return v, from
}
