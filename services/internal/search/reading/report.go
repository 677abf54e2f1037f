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
	report := ReportOf(e)
	r := Reading{Source: e.Source, ID: e.ID, Person: e.Person, Position: e.Position, At: e.At, Offset: int32(model.Offset(e.Time)), Unit: report.Unit}
	r.Number, r.Numeric = report.Value.(float64)
	if sensor, ok := e.Data.(*event.SensorState); ok {
		r.State = sensor.State
		if n, err := strconv.ParseFloat(sensor.State, 64); err == nil && !math.IsNaN(n) && !math.IsInf(n, 0) {
			r.Number, r.Numeric = n, true
		}
	} else if !r.Numeric {
		encoded, _ := json.Marshal(report.Value) // A string, a boolean and nil cannot fail to encode.
		r.State = string(encoded)
	}
	return r
}
