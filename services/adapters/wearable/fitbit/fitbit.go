// Package fitbit reads the Fitbit folder of Google Takeout: the JSON files of "Global Export
// Data", and the CSV files of "Physical Activity".
package fitbit

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
	"github.com/weftlog/weft/services/adapters/wearable"
)

const day = 24 * time.Hour

// series describes a file of {dateTime, value}. The files state neither their unit nor their zone.
type series struct {
	metric, unit string
	path         string // Of the number, within an entry.
	length       time.Duration
	local        bool // Otherwise the times are UTC.
}

var allSeries = map[string]series{
	"heart_rate":                {"heart_rate", "bpm", "value.bpm", 0, false},
	"steps":                     {"steps", "count", "value", time.Minute, false},
	"distance":                  {"distance", "cm", "value", time.Minute, false},
	"calories":                  {"total_energy", "kcal", "value", time.Minute, true},
	"resting_heart_rate":        {"resting_heart_rate", "bpm", "value.value", day, true},
	"demographic_vo2_max":       {"vo2_max", "mL/kg/min", "value.filteredDemographicVO2Max", day, true},
	"very_active_minutes":       {"very_active_time", "min", "value", day, true},
	"moderately_active_minutes": {"moderately_active_time", "min", "value", day, true},
	"lightly_active_minutes":    {"lightly_active_time", "min", "value", day, true},
	"sedentary_minutes":         {"sedentary_time", "min", "value", day, true},
}

// csvSeries describes the CSV files, by the key of their column. Their times are in UTC, and say so.
var csvSeries = map[string]series{
	"beatsperminute": {metric: "heart_rate", unit: "bpm"},
	"steps":          {metric: "steps", unit: "count", length: time.Minute},
	"distance":       {metric: "distance", unit: "m", length: time.Minute},
}

var (
	datedName = regexp.MustCompile(`^([a-z0-9_]+)-\d{4}-\d\d-\d\d`)
	csvName   = regexp.MustCompile(`^(heart_rate|steps|distance)_\d{4}-\d\d-\d\d`)
)

// Format maps series to samples, and sleep and exercise logs to sessions.
type Format struct{}

// Name implements adapters.Format.
func (Format) Name() string { return "fitbit" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool {
	return f.HasKeys("dateTime", "value") || f.HasKeys("logId", "dateOfSleep") || f.HasKeys("logId", "activityName") ||
		f.HasKeys("logId", "weight", "bmi") || csvName.MatchString(f.Base()) && f.HasColumns("timestamp")
}

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	// Dates are month first in every country.
	out.Clock.Order = scan.MDY
	r := reader{out: out, source: out.Source("wearable", "fitbit")}

	var read func(gjson.Result)
	switch {
	case !f.HasKeys():
		return r.table(f)
	case f.HasKeys("dateOfSleep"):
		read = r.sleep
	case f.HasKeys("activityName"):
		read = r.exercise
	case f.HasKeys("weight", "bmi"):
		read = r.weight
	default:
		name := seriesName(f)
		if name == "" {
			return errors.New(`only a Fitbit file's name says what it measures: give it its name back, such as "steps-2024-05-31.json"`)
		}
		read = func(v gjson.Result) { r.point(name, v) }
	}
	return f.Values(out.Damaged, func(line int, v gjson.Result) {
		out.At(line)
		read(v)
	})
}

func seriesName(f *scan.File) string {
	base := strings.ToLower(f.Base())
	if m := datedName.FindStringSubmatch(base); m != nil {
		return m[1]
	}
	switch {
	case f.HasKeys("bpm"):
		return "heart_rate"
	case f.HasKeys("date", "error"):
		return "resting_heart_rate"
	}
	for name := range allSeries {
		if strings.HasPrefix(base, name) {
			return name
		}
	}
	return ""
}

type reader struct {
	out    *adapters.Emitter
	source string
}

// utc reads a time that is in UTC without saying so.
func (r reader) utc(field, text string) time.Time {
	t, err := time.Parse("01/02/06 15:04:05", text) // The usual form, of which there are millions.
	if err != nil {
		clock := scan.In(time.UTC, scan.MDY)
		t, err = clock.Parse(text)
	}
	if err != nil {
		r.out.Fail("%s: %w", field, err)
	}
	return t
}

func (r reader) sample(s series, t time.Time, value float64) {
	wearable.Reading{Metric: s.metric, Value: value, Unit: s.unit, Start: t, End: t.Add(s.length)}.Emit(r.out, r.source)
}

func (r reader) point(name string, v gjson.Result) {
	s, ok := allSeries[name]
	if !ok {
		r.out.Skip("a point of " + scan.Quote(name) + ", which has no metric")
		return
	}
	readTime := r.utc
	if s.local {
		readTime = r.out.Time
	}
	t, value := readTime("dateTime", v.Get("dateTime").String()), r.out.Number("value", v.Get(s.path).String())
	if value == 0 && s.path != "value" {
		r.out.Skip("a zero, which Fitbit writes when it has no reading")
		return
	}
	r.sample(s, t, value)
}

func (r reader) table(f *scan.File) error {
	table, err := r.out.Table(f, []string{"timestamp"})
	if err != nil {
		return err
	}
	return table.Rows(func(row scan.Row) {
		r.out.At(row.Line)
		for i, name := range row.Header.Names {
			if s, ok := csvSeries[scan.Key(name)]; ok {
				r.sample(s, r.utc("timestamp", row.Get("timestamp")), r.out.Number(name, row.Cells[i]))
				return
			}
		}
		r.out.Skip("a row with no known column")
	})
}

func (r reader) sleep(v gjson.Result) {
	out := r.out
	// The logs come newest first, so each is placed in the zone on its own.
	at := func(field string, v gjson.Result) time.Time {
		out.Clock = scan.Clock{Zone: out.Clock.Zone, Order: scan.MDY}
		return out.Time(field, v.Get(field).String())
	}
	session := event.HealthSession{Kind: "sleep", End: at("endTime", v)}
	if scan.First(v, "mainSleep", "isMainSleep").Type == gjson.False {
		session.Kind = "nap"
	}
	wearable.Session(out, r.source, at("startTime", v), session)

	for _, level := range v.Get("levels.data").ForEach {
		out.Next()
		start := at("dateTime", level)
		seconds := min(out.Number("seconds", level.Get("seconds").String()), day.Seconds())
		wearable.Stage(out, r.source, start, start.Add(time.Duration(seconds)*time.Second), level.Get("level").String())
	}
}

func (r reader) exercise(v gjson.Result) {
	out := r.out
	start := r.utc("startTime", v.Get("startTime").String())
	millis := min(out.Number("duration", v.Get("duration").String()), 1e10)
	wearable.Session(out, r.source, start, event.HealthSession{
		Kind: wearable.Kind(v.Get("activityName").String()), End: start.Add(time.Duration(millis) * time.Millisecond),
		DistanceM:  out.Measure("distance", v.Get("distance").String(), v.Get("distanceUnit").String(), "m"),
		EnergyKcal: out.Optional("calories", v.Get("calories").String()),
	})
}

// weight is exported in pounds, whatever the account shows.
func (r reader) weight(v gjson.Result) {
	out := r.out
	out.Note("weights were read as pounds, which is how Fitbit exports them")
	t := out.Time("date", v.Get("date").String()+" "+cmp.Or(v.Get("time").String(), "00:00:00"))
	r.sample(series{metric: "body_mass", unit: "lb"}, t, out.Number("weight", v.Get("weight").String()))
	if bmi := out.Optional("bmi", v.Get("bmi").String()); bmi != nil {
		r.sample(series{metric: "body_mass_index"}, t, *bmi)
	}
	if fat := out.Optional("fat", v.Get("fat").String()); fat != nil {
		r.sample(series{metric: "body_fat", unit: "%"}, t, *fat)
	}
}
