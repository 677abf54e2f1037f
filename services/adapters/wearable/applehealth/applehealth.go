// Package applehealth reads the export.xml of Apple's Health app. The file's name is translated,
// and its content is not, so it is found by content.
package applehealth

import (
	"cmp"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
	"github.com/weftlog/weft/services/adapters/wearable"
)

// maxNames bounds the names of devices and types that are remembered.
const maxNames = 10_000

// Format maps records to samples, workouts to sessions, and old exports' routes to fixes. Newer
// exports keep routes in GPX files beside this one.
type Format struct{}

// Name implements adapters.Format.
func (Format) Name() string { return "apple-health" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool { return f.Root() == "HealthData" }

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	r := reader{out: out, sources: map[string]string{}, metrics: map[string]string{}}
	return scan.XML(f.Reader(), out.Damaged, func(e *scan.Element) bool {
		out.At(e.Line)
		switch e.Name {
		case "Record":
			// The records of a correlation, such as a blood pressure, are also listed on their own.
			if e.Above("Correlation") == nil {
				r.record(e)
			}
		case "Workout":
			r.workout(e)
		case "Location":
			r.location(e)
		case "WorkoutStatistics":
			return false
		case "ActivitySummary":
			out.Skip("a day's summary, which repeats its records")
		case "ClinicalRecord", "Audiogram", "VisionPrescription":
			out.Skip("a medical document")
		}
		return true
	})
}

type reader struct {
	out              *adapters.Emitter
	sources, metrics map[string]string
}

// remembered saves working out the same few names for millions of records.
func remembered(known map[string]string, name string, compute func(string) string) string {
	value, ok := known[name]
	if !ok {
		value = compute(name)
		if len(known) < maxNames && len(name) < 256 {
			known[strings.Clone(name)] = value
		}
	}
	return value
}

func (r *reader) source(e *scan.Element) string {
	return remembered(r.sources, e.Attr("sourceName"), func(name string) string { return wearable.HealthKitSource(r.out, name) })
}

func typeName(identifier string) string {
	for _, prefix := range []string{"HKQuantityTypeIdentifier", "HKCategoryTypeIdentifier", "HKDataType"} {
		identifier = strings.TrimPrefix(identifier, prefix)
	}
	return identifier
}

func (r *reader) record(e *scan.Element) {
	out, source := r.out, r.source(e)
	identifier, value := e.Attr("type"), e.Attr("value")
	name := typeName(identifier)
	if name == "" {
		out.Fail("type: %w", scan.ErrMissing)
	}
	start := out.Time("startDate", e.Attr("startDate"))
	end := out.Time("endDate", cmp.Or(e.Attr("endDate"), e.Attr("startDate")))
	metric := remembered(r.metrics, name, wearable.HealthKitMetric)

	switch {
	case name == "SleepAnalysis":
		wearable.Stage(out, source, start, end, strings.TrimPrefix(value, "HKCategoryValueSleepAnalysis"))
	case name == "MindfulSession":
		wearable.Session(out, source, start, event.HealthSession{Kind: "mindfulness", End: end})
	case strings.HasPrefix(identifier, "HKCategory"):
		// A category that only says that something happened has the value "not applicable".
		sample := &event.HealthSample{Metric: "x." + metric, Value: true, End: end}
		if word := strings.TrimPrefix(strings.TrimPrefix(value, "HKCategoryValue"), name); word != "" && word != "NotApplicable" {
			sample.Value = wearable.SnakeCase(word)
		}
		out.Add(source, start, sample)
	default:
		reading := wearable.Reading{Metric: metric, Value: out.Number("value", value), Unit: e.Attr("unit"), Start: start, End: end}
		reading.FromHealthKitPercent()
		reading.Emit(out, source)
	}
}

func (r *reader) workout(e *scan.Element) {
	out := r.out
	session := event.HealthSession{
		Kind:       wearable.Kind(strings.TrimPrefix(e.Attr("workoutActivityType"), "HKWorkoutActivityType")),
		End:        out.Time("endDate", e.Attr("endDate")),
		DistanceM:  out.Measure("totalDistance", e.Attr("totalDistance"), e.Attr("totalDistanceUnit"), "m"),
		EnergyKcal: out.Measure("totalEnergyBurned", e.Attr("totalEnergyBurned"), e.Attr("totalEnergyBurnedUnit"), "kcal"),
	}
	// Since iOS 16, the totals are in elements of their own.
	for _, total := range e.All("WorkoutStatistics") {
		switch name := typeName(total.Attr("type")); {
		case strings.HasPrefix(name, "Distance") && session.DistanceM == nil:
			session.DistanceM = out.Measure(name, total.Attr("sum"), total.Attr("unit"), "m")
		case name == "ActiveEnergyBurned" && session.EnergyKcal == nil:
			session.EnergyKcal = out.Measure(name, total.Attr("sum"), total.Attr("unit"), "kcal")
		}
	}
	wearable.Session(out, r.source(e), out.Time("startDate", e.Attr("startDate")), session)
}

func (r *reader) location(e *scan.Element) {
	out := r.out
	number := func(name string) *float64 { return out.Optional(name, e.Attr(name)) }
	out.Fix(r.source(e.Parent), out.Time("date", e.Attr("date")), event.LocationFix{
		Lat: out.Number("latitude", e.Attr("latitude")), Lon: out.Number("longitude", e.Attr("longitude")),
		AltitudeM: number("altitude"), AccuracyM: number("horizontalAccuracy"), SpeedMPS: number("speed"), HeadingDeg: number("course"),
	})
}
