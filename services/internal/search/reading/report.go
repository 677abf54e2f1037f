package reading

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// Report is the part of a state that says which it is and what value it has. It is cheap to get, and comparable.
type Report struct {
	// Entity is empty for an event that is no reading.
	Entity string
	// Value is nil for a car's location.
	Value any
	Unit  string
}

// ReportOf is what an event says of a state.
func ReportOf(e *model.Evidence) Report {
	switch d := e.Data.(type) {
	case *event.SensorState:
		return Report{d.Entity, d.State, d.Unit}
	case *event.VehicleSignal:
		return Report{d.Path, d.Value, d.Unit}
	case *event.HealthSample:
		return Report{d.Metric, d.Value, cmp.Or(d.Unit, event.Metrics[d.Metric])}
	case *model.CustomReading:
		return Report{d.Entity, d.Value, d.Unit}
	case *event.LocationFix:
		if strings.HasPrefix(e.Source, "car/") {
			return Report{Entity: event.CarLocation}
		}
	}
	return Report{}
}

// PlacedStateOf is StateOf, in which a car's location has its place as the value.
func PlacedStateOf(e *model.Evidence, names *graph.Gazetteer) event.State {
	s := StateOf(e)
	if e.Type == event.TypeLocationFix {
		place := towns.Locate(e.Where())
		place.Name = names.NameAt(place, e.Time)
		s.Value = place
	}
	return s
}

// Of is an event's reading, as the archive would give it.
func Of(e *model.Evidence) Reading {
	_, r := Reported(e)
	r.Source, r.ID, r.Person = e.Source, e.ID, e.Person
	r.Position, r.At, r.Offset = e.Position, e.At, int32(model.Offset(e.Time))
	return r
}

// Reported is the entity that an event reports, if any, and a reading that has only its value and unit.
func Reported(e *model.Evidence) (entity string, r Reading) {
	if sensor, ok := e.Data.(*event.SensorState); ok {
		r.State, r.Unit = sensor.State, sensor.Unit
		if n, err := strconv.ParseFloat(sensor.State, 64); err == nil && !math.IsNaN(n) && !math.IsInf(n, 0) {
			r.Number, r.Numeric = n, true
		}
		return sensor.Entity, r
	}
	report := ReportOf(e)
	r.Unit = report.Unit
	r.Number, r.Numeric = report.Value.(float64)
	if !r.Numeric && report.Entity != "" && e.Type != event.TypeLocationFix {
		encoded, _ := json.Marshal(report.Value) // A string, a boolean and nil cannot fail to encode.
		r.State = string(encoded)
	}
	return report.Entity, r
}
