// Package wearable holds what the health formats share: Weft's metrics, kinds and units.
package wearable

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
	"github.com/weftlog/weft/services/adapters/units"
)

// Reading is a measurement in the device's own unit.
type Reading struct {
	// Metric is a name in event.Metrics, or any other, which gets the prefix "x.".
	Metric     string
	Value      float64
	Unit       string
	Start, End time.Time // End is zero for an instant.
}

// Payload converts the reading to its metric's unit. If it cannot, the record fails.
func (r Reading) Payload(out *adapters.Emitter) *event.HealthSample {
	sample := &event.HealthSample{Metric: r.Metric}
	if r.End.After(r.Start) {
		sample.End = r.End
	}

	unit, known := event.Metrics[r.Metric]
	if !known {
		sample.Metric = "x." + r.Metric
		sample.Value, sample.Unit = units.Metric(r.Value, r.Unit)
		return sample
	}
	if r.Metric == "body_mass_index" {
		r.Unit = unit // HealthKit calls it a count.
	}
	value, err := units.Convert(r.Value, r.Unit, unit)
	if err != nil {
		out.Fail("%s: %w", r.Metric, err)
	}
	sample.Value, sample.Unit = value, unit
	return sample
}

// Emit emits the reading.
func (r Reading) Emit(out *adapters.Emitter, source string) { out.Add(source, r.Start, r.Payload(out)) }

// Pulse emits a heart rate, unless it is missing or is the zero of a sensor with no contact.
func Pulse(out *adapters.Emitter, source string, t time.Time, bpm *float64) {
	if bpm != nil && *bpm > 0 {
		Reading{Metric: "heart_rate", Value: *bpm, Unit: "bpm", Start: t}.Emit(out, source)
	}
}

// Effort emits a workout's cadence and power, where the device measured them.
func Effort(out *adapters.Emitter, source string, t time.Time, cadence, watts *float64) {
	if cadence != nil {
		Reading{Metric: "cadence", Value: *cadence, Unit: "1/min", Start: t}.Emit(out, source)
	}
	if watts != nil {
		Reading{Metric: "power", Value: *watts, Unit: "W", Start: t}.Emit(out, source)
	}
}

// Session emits a sleep or a workout. Devices write a zero for a total that they did not measure.
func Session(out *adapters.Emitter, source string, start time.Time, s event.HealthSession) {
	for _, total := range []**float64{&s.DistanceM, &s.EnergyKcal} {
		if *total != nil && **total <= 0 {
			*total = nil
		}
	}
	out.Add(source, start, &s)
}

// stages maps each maker's words for the stages of sleep, by scan.Key.
var stages = map[string]string{
	"inbed": "in_bed", "awake": "awake", "wake": "awake", "restless": "awake",
	"asleep": "asleep", "asleepunspecified": "asleep", "unspecified": "asleep",
	"asleepcore": "light", "core": "light", "light": "light",
	"asleepdeep": "deep", "deep": "deep", "asleeprem": "rem", "rem": "rem",
}

// Stage emits a stage of sleep.
func Stage(out *adapters.Emitter, source string, start, end time.Time, name string) {
	stage, ok := stages[scan.Key(name)]
	if !ok {
		out.Fail("%s is not a known stage of sleep", scan.Quote(name))
	}
	out.Add(source, start, &event.HealthSample{Metric: "sleep_stage", Value: stage, End: end})
}

// kinds gives the beginnings of the words that name each kind of session. The first match wins.
var kinds = []struct{ kind, stems string }{
	{"paddle", "paddle paddling kayak canoe sup"},
	{"ski", "ski snowboard"},
	{"swim", "swim"},
	{"hike", "hik mountaineer"},
	{"run", "run jog treadmill"},
	{"walk", "walk"},
	{"ride", "cycl bik ebik ride spinning"},
	{"row", "row"},
	{"strength", "strength weight core"},
	{"yoga", "yoga pilates"},
	{"mindfulness", "mind meditat breath"},
	{"sport", "sport soccer football basketball baseball softball volleyball handball tennis badminton squash " +
		"racquetball pickleball padel golf hockey rugby cricket lacrosse bowling boxing kickboxing martial fencing wrestling"},
}

// Kind returns the session kind for an activity's name, such as "Outdoor Run" or "trail_running".
func Kind(activity string) string {
	words := strings.Split(SnakeCase(activity), "_")
	for _, k := range kinds {
		for stem := range strings.FieldsSeq(k.stems) {
			if slices.ContainsFunc(words, func(w string) bool { return strings.HasPrefix(w, stem) }) {
				return k.kind
			}
		}
	}
	return "workout"
}

// SnakeCase writes a name such as HeartRateVariabilitySDNN as heart_rate_variability_sdnn.
func SnakeCase(name string) string {
	var b strings.Builder
	for i, r := range name {
		if i > 0 && r >= 'A' && r <= 'Z' && name[i-1] >= 'a' && name[i-1] <= 'z' {
			b.WriteByte(' ')
		}
		b.WriteRune(r)
	}
	return strings.ReplaceAll(adapters.Handle(b.String()), "-", "_")
}
