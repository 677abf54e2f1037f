// Package autoexport reads the JSON of the Health Auto Export app, saved or posted.
package autoexport

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
	"github.com/weftlog/weft/services/adapters/wearable"
)

// device stands for every device: the app merges them, and which ones it names varies from one
// sync of the same interval to the next.
const device = "health-auto-export"

// Format reads a saved document.
type Format struct{}

// Name implements adapters.Format.
func (Format) Name() string { return "health-auto-export" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool {
	return f.HasKeys("data", "metrics") || f.HasKeys("data", "workouts")
}

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	text, err := scan.Whole(f.Reader())
	if err != nil {
		return err
	}
	return Document(out, text)
}

// Document maps metrics and workouts, of either version. An error means that it is not such a
// document, or that it breaks off; what came before has been emitted.
func Document(out *adapters.Emitter, text []byte) error {
	metrics, workouts, err := readEntries(out, text)
	d := document{out: out, source: out.Source("wearable", device), period: periodOf(metrics)}
	for _, e := range metrics {
		d.metric(e)
	}
	for _, e := range workouts {
		d.workout(e)
	}
	return err
}

type document struct {
	out    *adapters.Emitter
	source string
	period time.Duration
}

const day = 24 * time.Hour

// periodOf finds the period over which the app summed or averaged, which the document does not
// state: a day if every point is at midnight, an hour if every one is on the hour, else none.
func periodOf(metrics []*entry) time.Duration {
	period, points := day, 0
	clock := scan.Clock{}
	for _, metric := range metrics {
		if metric.fields["name"].Str == "sleep_analysis" {
			continue
		}
		for _, point := range metric.lists["data"] {
			t, err := clock.Parse(point.Get("date").String())
			points++
			switch {
			case err != nil:
			case t.Minute() != 0 || t.Second() != 0:
				return 0
			case t.Hour() != 0:
				period = time.Hour
			}
		}
	}
	if period == time.Hour && points < 2 {
		return 0
	}
	return period
}

func (d *document) metric(e *entry) {
	name, unit := e.fields["name"].String(), e.fields["units"].String()
	d.out.At(e.line)
	if name == "" {
		d.out.Fail("a metric's name: %w", scan.ErrMissing)
		return
	}
	name = wearable.SnakeCase(name)
	for _, p := range e.lists["data"] {
		d.out.At(p.line)
		switch point := p.Result; name {
		case "sleep_analysis":
			d.sleep(point)
		case "blood_pressure":
			d.sample(point, "blood_pressure_systolic", unit, "systolic")
			d.sample(point, "blood_pressure_diastolic", unit, "diastolic")
		default:
			d.sample(point, name, unit, "qty", "Avg", "avg")
		}
	}
}

// sums are the metrics whose total for a period only grows as the period goes on.
var sums = []string{"steps", "floors", "distance", "active_energy", "basal_energy", "exercise_time", "stand_time"}

func (d *document) sample(point gjson.Result, name, unit string, keys ...string) {
	out := d.out
	r := wearable.Reading{Metric: wearable.HealthKitMetric(name), Unit: unit}
	r.Start = out.Time("date", scan.First(point, "date", "startDate", "start").String())
	r.Value = out.Number(name, scan.First(point, keys...).String())
	if end := scan.First(point, "endDate", "end"); end.Exists() {
		r.End = out.Time("end", end.String())
	} else if d.period > 0 {
		r.End = r.Start.Add(d.period)
	}
	if r.Metric == "body_fat" || r.Metric == "oxygen_saturation" {
		r.FromHealthKitPercent() // Some versions of the app pass the fraction on.
	}

	sample := r.Payload(out)
	o := adapters.Observation{Source: d.source, Time: r.Start, Data: sample}
	// Each sync sends the current period's figure again, further on, so it is an edited item.
	// A sum's revision is its size, and most "x." metrics are sums. Of two averages, the id picks one.
	if r.Start.Second() == 0 {
		o.Item = fmt.Sprint(name, " ", r.Start.Unix(), " ", d.period)
		if value, _ := sample.Value.(float64); slices.Contains(sums, r.Metric) || sample.Metric != r.Metric {
			o.Revision = int64(min(value*1000, event.MaxRevision))
		}
	}
	out.Observe(o)
}

func (d *document) sleep(point gjson.Result) {
	out := d.out
	text := func(keys ...string) string { return scan.First(point, keys...).String() }
	if stage := point.Get("value"); stage.Type == gjson.String {
		start, end := out.Time("startDate", text("startDate", "start")), out.Time("endDate", text("endDate", "end"))
		wearable.Stage(out, d.source, start, end, stage.Str)
		return
	}

	// A night that is synced before it is over is sent again with a later end.
	start, end := out.Time("sleepStart", text("sleepStart", "inBedStart")), out.Time("sleepEnd", text("sleepEnd", "inBedEnd"))
	out.Observe(adapters.Observation{
		Source: d.source, Time: start, Data: &event.HealthSession{Kind: "sleep", End: end},
		Item: "sleep " + strconv.FormatInt(start.Unix(), 10), Revision: end.Unix(),
	})
}

func (d *document) workout(e *entry) {
	out := d.out
	total := func(key, to string) *float64 {
		return out.Measure(key, e.fields[key].Get("qty").String(), e.fields[key].Get("units").String(), to)
	}
	out.At(e.line)
	wearable.Session(out, d.source, out.Time("start", e.fields["start"].String()), event.HealthSession{
		Kind: wearable.Kind(e.fields["name"].String()), End: out.Time("end", e.fields["end"].String()),
		DistanceM: total("distance", "m"), EnergyKcal: cmp.Or(total("activeEnergyBurned", "kcal"), total("activeEnergy", "kcal")),
	})

	for _, list := range []string{"heartRateData", "route"} {
		for _, p := range e.lists[list] {
			out.At(p.line)
			text := func(keys ...string) string { return scan.First(p.Result, keys...).String() }
			t := out.Time("date", text("date", "timestamp"))
			if list == "heartRateData" {
				wearable.Pulse(out, d.source, t, out.Optional("heart rate", text("Avg", "qty")))
				continue
			}
			out.Fix(d.source, t, event.LocationFix{
				Lat: out.Number("latitude", text("latitude", "lat")), Lon: out.Number("longitude", text("longitude", "lon")),
				AltitudeM: out.Optional("altitude", text("altitude")), SpeedMPS: out.Optional("speed", text("speed")),
				HeadingDeg: out.Optional("course", text("course")), AccuracyM: out.Optional("horizontalAccuracy", text("horizontalAccuracy")),
			})
		}
	}
}
