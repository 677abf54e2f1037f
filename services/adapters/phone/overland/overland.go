// Package overland reads the batches of GeoJSON features that the Overland app posts.
package overland

import (
	"bufio"
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
)

// motions is in order of precedence: a car at a red light is both driving and stationary.
var motions = []struct{ name, mode string }{
	{"driving", "drive"}, {"cycling", "ride"}, {"running", "run"}, {"walking", "walk"}, {"stationary", "still"},
}

// Format reads saved batches.
type Format struct{}

// Name implements adapters.Format.
func (Format) Name() string { return "overland" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool { return f.HasKeys("locations", "properties", "timestamp") }

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error { return Batch(out, f.Reader()) }

// Batch maps the body of a request.
func Batch(out *adapters.Emitter, body *bufio.Reader) error {
	return scan.JSON(body, []string{"locations"}, out.Damaged, func(path string, line int, v gjson.Result) {
		if path == "locations" {
			out.At(line)
			feature(out, v)
		}
	})
}

func feature(out *adapters.Emitter, v gjson.Result) {
	properties := v.Get("properties")
	text := func(key string) string { return properties.Get(key).String() }
	source := out.Source("phone", cmp.Or(text("device_id"), "overland"))
	position := func() (lat, lon float64) {
		return out.Number("latitude", v.Get("geometry.coordinates.1").String()), out.Number("longitude", v.Get("geometry.coordinates.0").String())
	}

	switch {
	case text("type") == "trip":
		out.Add(source, out.Time("start", text("start")), &event.MotionActivity{
			Mode: tripMode(text("mode")), End: out.Time("end", text("end")), DistanceM: out.Optional("distance", text("distance")),
		})
	case text("action") == "visit" && text("arrival_date") != "" && text("departure_date") != "":
		lat, lon := position()
		out.Add(source, out.Time("arrival_date", text("arrival_date")),
			&event.LocationVisit{End: out.Time("departure_date", text("departure_date")), Lat: &lat, Lon: &lon})
	case text("action") != "":
		out.Skip("a note of the app's own state, or a visit that has not ended")
	default:
		fix := event.LocationFix{
			AccuracyM: out.Optional("horizontal_accuracy", text("horizontal_accuracy")),
			SpeedMPS:  out.Optional("speed", text("speed")), HeadingDeg: out.Optional("course", text("course")),
		}
		// Core Location marks an invalid altitude with a negative accuracy.
		if properties.Get("vertical_accuracy").Float() >= 0 {
			fix.AltitudeM = out.Optional("altitude", text("altitude"))
		}
		fix.Lat, fix.Lon = position()
		t := out.Time("timestamp", text("timestamp"))
		out.Fix(source, t, fix)

		for _, motion := range motions {
			if properties.Get(`motion.#(=="` + motion.name + `")`).Exists() {
				out.Add(source, t, &event.MotionActivity{Mode: motion.mode})
				break
			}
		}
	}
}

func tripMode(mode string) string {
	switch mode {
	case "walk", "run":
		return mode
	case "bicycle", "scooter":
		return "ride"
	case "car", "car2go", "taxi", "motorcycle":
		return "drive"
	case "bus", "train", "tram", "metro", "boat", "gondola", "monorail":
		return "transit"
	case "plane", "helicopter":
		return "fly"
	}
	return "unknown"
}
