// Package tcx reads Garmin's Training Center XML.
package tcx

import (
	"cmp"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
	"github.com/weftlog/weft/services/adapters/wearable"
)

// Format maps each activity to a session, and its track points to fixes and samples.
type Format struct{}

// Name implements adapters.Format.
func (Format) Name() string { return "tcx" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool { return f.Root() == "TrainingCenterDatabase" }

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	// The device is named only after its track, too late for a stream.
	r := reader{out: out, source: out.Source("wearable", "tcx")}
	return scan.XML(f.Reader(), out.Damaged, func(e *scan.Element) bool {
		out.At(e.Line)
		switch {
		case e.Name == "Trackpoint" && e.Above("Course") != nil:
			out.Skip("a point of a planned course")
		case e.Name == "Trackpoint":
			r.point(e)
		case e.Name == "Activity":
			r.activity(e)
		default:
			return false
		}
		return true
	})
}

type reader struct {
	out    *adapters.Emitter
	source string
	last   time.Time // Of the current activity's points.
}

func (r *reader) number(e *scan.Element, name string) *float64 {
	return r.out.Optional(name, e.Find(name).Text())
}

func (r *reader) point(e *scan.Element) {
	out := r.out
	t := out.Time("Time", e.Child("Time").Text())
	if t.After(r.last) {
		r.last = t
	}
	wearable.Pulse(out, r.source, t, r.number(e.Child("HeartRateBpm"), "Value"))
	wearable.Effort(out, r.source, t, cmp.Or(r.number(e, "Cadence"), r.number(e, "RunCadence")), r.number(e, "Watts"))

	if position := e.Child("Position"); position != nil {
		out.Fix(r.source, t, event.LocationFix{
			Lat:       out.Number("LatitudeDegrees", position.Child("LatitudeDegrees").Text()),
			Lon:       out.Number("LongitudeDegrees", position.Child("LongitudeDegrees").Text()),
			AltitudeM: r.number(e, "AltitudeMeters"), SpeedMPS: r.number(e, "Speed"),
		})
	}
}

func (r *reader) activity(e *scan.Element) {
	out := r.out
	start := out.Time("StartTime", cmp.Or(e.Child("Lap").Attr("StartTime"), e.Child("Id").Text()))

	// A lap's time leaves out its pauses, so the last point may be later.
	end, distance, energy := r.last, 0.0, 0.0
	r.last = time.Time{}
	for _, lap := range e.All("Lap") {
		total := func(name string) float64 { return *cmp.Or(r.number(lap, name), new(0.0)) }
		distance += total("DistanceMeters")
		energy += total("Calories")
		length := time.Duration(min(total("TotalTimeSeconds"), 1e7)*1000) * time.Millisecond
		if finish := out.Time("StartTime", lap.Attr("StartTime")).Add(length); finish.After(end) {
			end = finish
		}
	}
	if end.IsZero() {
		out.Skip("an activity with no laps")
		return
	}
	wearable.Session(out, r.source, start, event.HealthSession{
		Kind: wearable.Kind(e.Attr("Sport")), End: end, DistanceM: &distance, EnergyKcal: &energy,
	})
}
