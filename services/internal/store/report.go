package store

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// report is what an event says of a state, in the columns that let it be read without its JSON.
type report struct {
	entity, state, unit string
	number              *float64
}

func reportOf(e *model.Evidence) report {
	switch d := e.Data.(type) {
	case *event.HealthSample:
		unit := d.Unit
		if unit == "" {
			unit = event.Metrics[d.Metric]
		}
		return reportValue(d.Metric, d.Value, unit)
	case *event.VehicleSignal:
		return reportValue(d.Path, d.Value, d.Unit)
	case *model.CustomReading:
		return reportValue(d.Entity, d.Value, d.Unit)
	case *event.FactStated:
		if n, ok := d.Value.(float64); ok {
			return report{number: &n}
		}
	case *event.SensorState:
		r := report{entity: d.Entity, state: d.State, unit: d.Unit}
		if n, err := strconv.ParseFloat(d.State, 64); err == nil && !math.IsNaN(n) && !math.IsInf(n, 0) {
			r.number = &n
		}
		return r
	case *event.LocationFix:
		if strings.HasPrefix(e.Source, "car/") {
			return report{entity: event.CarLocation}
		}
	}
	return report{}
}

func reportValue(entity string, value any, unit string) report {
	if n, ok := value.(float64); ok {
		return report{entity: entity, number: &n, unit: unit}
	}
	// A string, a boolean and nil cannot fail to encode.
	encoded, _ := json.Marshal(value)
	return report{entity: entity, state: string(encoded), unit: unit}
}
