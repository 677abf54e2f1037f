package topics

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// signalKinds gives one word to the signals that a car has several of, or that a home's sensors have a word for.
// The first whose part and end a path has applies.
var signalKinds = []struct{ part, end, kind string }{
	{"", ".IsLocked", "lock"},
	{".Window", "", "window"},
	{".Trunk.", ".IsOpen", "trunk"},
	{".Door.", ".IsOpen", "door"},
	{".Seat.", ".IsOccupied", "occupancy"},
	{"", ".Tire.Pressure", "tire_pressure"},
	{".StateOfCharge.", "", "battery"},
	{".Media.", "", "media"},
	{"", "Temperature", "temperature"},
	{"", gearEnd, "gear"},
}

const gearEnd = "Gear"

// StateKind is the last token of a state's subject: a sensor's device class, a metric, or a word for a car's signal.
func StateKind(s event.State) string {
	var fallback string
	switch s.Type {
	case event.TypeHealthSample:
		fallback = strings.TrimPrefix(s.Entity, "x.")
	case event.TypeVehicleSignal, event.TypeLocationFix:
		fallback = signalKind(s)
	case event.TypeSensorState:
		if domain, _, ok := strings.Cut(s.Entity, "."); ok {
			fallback = domain
		}
	default:
		_, fallback, _ = strings.Cut(custom.Stem(s.Entity), "/")
	}
	return cmp.Or(token(s.Kind), token(fallback), "other")
}

func signalKind(s event.State) string {
	for _, rule := range signalKinds {
		if strings.Contains(s.Entity, rule.part) && strings.HasSuffix(s.Entity, rule.end) {
			return rule.kind
		}
	}
	return s.Name
}

// token keeps a text's ASCII letters and digits, in lower case and with an underscore between words, up to a handle's length.
func token(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	joined := strings.Join(words, "_")
	return joined[:min(len(joined), event.MaxHandleLength)]
}

// isMeasurement reports whether a reading is a position, or a number that is not a code for a state.
func isMeasurement(e *model.Evidence, r reading.Report, types custom.Types) bool {
	_, number := r.Value.(float64)
	switch d := e.Data.(type) {
	case *event.LocationFix:
		return true
	case *event.VehicleSignal:
		return number && !strings.HasSuffix(d.Path, gearEnd)
	case *event.SensorState:
		_, err := strconv.ParseFloat(d.State, 64)
		switched := d.Unit == "" && (d.State == "0" || d.State == "1")
		return err == nil && !switched
	case *model.CustomReading:
		_, field := types.FieldOf(d.Entity)
		return number && field != nil && field.As == event.AsValue
	}
	return number
}
