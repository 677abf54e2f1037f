// Package timeline reads Google's location history in all its dialects: Takeout's Records,
// Semantic Location History and Timeline Edits, and the exports of Android and iOS.
package timeline

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
)

var lists = []string{"locations", "timelineObjects", "timelineEdits", "semanticSegments", "rawSignals"}

// Format maps positions to fixes, visits to visits, and journeys to motion.
type Format struct{}

// Name implements adapters.Format.
func (Format) Name() string { return "google-timeline" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool {
	for _, keys := range [][]string{
		{"locations", "latitudeE7"}, {"timelineObjects"}, {"timelineEdits"}, {"semanticSegments"}, {"rawSignals"},
		{"startTime", "topCandidate"}, {"startTime", "timelinePath"}, {"startTime", "timelineMemory"},
	} {
		if f.HasKeys(keys...) {
			return true
		}
	}
	return false
}

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	r := reader{out: out, account: out.Source("phone", "google-timeline")}
	return scan.JSON(f.Reader(), lists, out.Damaged, func(path string, line int, v gjson.Result) {
		out.At(line)
		switch path {
		case "locations":
			r.record(v)
		case "timelineObjects":
			r.timelineObject(v)
		case "timelineEdits":
			r.signal(r.device(v.Get("deviceId").String()), v.Get("rawSignal.signal"))
		case "semanticSegments", "":
			r.segment(v)
		case "rawSignals":
			r.signal(r.account, v)
		default:
			out.Skip(scan.Quote(path) + ", which has no times")
		}
	})
}

type reader struct {
	out     *adapters.Emitter
	account string // The source of what Google has already merged across devices.

	offsets             offsets
	lastTag, lastSource string
}

// device returns the source of one of the account's devices, so that each keeps its own track.
func (r *reader) device(tag string) string {
	if tag == "" {
		return r.account
	}
	if tag != r.lastTag {
		r.lastTag, r.lastSource = tag, r.out.Source("phone", "google-timeline-"+strings.Replace(tag, "-", "n", 1))
	}
	return r.lastSource
}

// position reads a point in any of its spellings.
func (r *reader) position(v gjson.Result) (lat, lon float64) {
	if text := scan.First(v, "latLng", "LatLng"); text.Exists() {
		v = text
	}
	if v.Type != gjson.String {
		return r.e7("latitude", scan.First(v, "latitudeE7", "latE7")), r.e7("longitude", scan.First(v, "longitudeE7", "lngE7"))
	}

	// "geo:1.5,2.5" on iOS, and "1.5°, 2.5°" on Android, where a locale may add decimal commas.
	text := strings.TrimPrefix(v.Str, "geo:")
	latText, lonText, ok := strings.Cut(text, ", ")
	if !ok {
		latText, lonText, _ = strings.Cut(text, ",")
	}
	const degrees = "Â° " // The Â is what a degree sign gains when it is decoded twice.
	return r.out.Number("latitude", strings.Trim(latText, degrees)), r.out.Number("longitude", strings.Trim(lonText, degrees))
}

func (r *reader) e7(name string, v gjson.Result) float64 {
	n := r.out.Number(name, v.String())
	if n > 180e7 {
		n -= 1 << 32 // Some exports wrote negative coordinates unsigned.
	}
	return n / 1e7
}

func hasPosition(v gjson.Result) bool {
	return v.Str != "" || scan.First(v, "latLng", "LatLng", "latitudeE7", "latE7").Exists()
}

// record reads an entry of Records.json. There may be millions, so its members are read in one pass.
func (r *reader) record(v gjson.Result) {
	out := r.out
	var fix event.LocationFix
	var lat, lon, activities gjson.Result
	var when, tag string
	for key, value := range v.ForEach {
		switch key.Str {
		case "latitudeE7":
			lat = value
		case "longitudeE7":
			lon = value
		case "timestamp", "timestampMs":
			when = value.String()
		case "deviceTag":
			tag = value.String()
		case "accuracy":
			fix.AccuracyM = out.Optional(key.Str, value.String())
		case "velocity":
			fix.SpeedMPS = out.Optional(key.Str, value.String())
		case "heading":
			fix.HeadingDeg = out.Optional(key.Str, value.String())
		case "altitude":
			fix.AltitudeM = out.Optional(key.Str, value.String())
		case "activity", "activitys":
			activities = value
		}
	}

	source := r.device(tag)
	if lat.Exists() || lon.Exists() {
		fix.Lat, fix.Lon = r.e7("latitudeE7", lat), r.e7("longitudeE7", lon)
		out.Fix(source, out.Time("timestamp", when), fix)
	} else {
		out.Skip("a record with no position")
	}
	for _, activity := range activities.ForEach {
		out.Next()
		r.guesses(source, activity, scan.First(activity, "activity", "activities"), 100)
	}
}

// signal reads a raw signal of Android's export or of Timeline Edits.
func (r *reader) signal(source string, v gjson.Result) {
	out := r.out
	if activity := v.Get("activityRecord"); activity.Exists() {
		r.guesses(source, activity, scan.First(activity, "probableActivities", "detectedActivities"), 1)
		return
	}
	p := v.Get("position")
	if !p.Exists() {
		out.Skip("a Wi-Fi scan, or another signal with no position")
		return
	}

	fix := event.LocationFix{
		AccuracyM: out.Optional("accuracyMeters", p.Get("accuracyMeters").String()),
		AltitudeM: out.Optional("altitudeMeters", p.Get("altitudeMeters").String()),
		SpeedMPS:  out.Optional("speedMetersPerSecond", p.Get("speedMetersPerSecond").String()),
	}
	if fix.AccuracyM == nil {
		fix.AccuracyM = out.Measure("accuracyMm", p.Get("accuracyMm").String(), "mm", "m")
	}
	fix.Lat, fix.Lon = r.position(scan.First(p, "point", "@this"))
	out.Fix(source, r.offsets.local(out.Time("timestamp", p.Get("timestamp").String())), fix)
}

// guesses emits the likeliest of the activities that a phone considered at an instant.
func (r *reader) guesses(source string, record, guesses gjson.Result, certain float64) {
	mode, confidence := likeliest(guesses)
	if mode == "unknown" {
		r.out.Skip("an activity that the phone could not tell")
		return
	}
	t := r.out.Time("timestamp", scan.First(record, "timestamp", "timestampMs").String())
	r.out.Add(source, r.offsets.local(t), &event.MotionActivity{Mode: mode, Certainty: certainty(confidence / certain)})
}

func likeliest(guesses gjson.Result) (mode string, confidence float64) {
	mode, confidence = "unknown", -1
	for _, guess := range guesses.ForEach {
		if c := scan.First(guess, "confidence", "probability").Float(); c > confidence {
			mode, confidence = modeOf(scan.First(guess, "type", "activityType").String()), c
		}
	}
	return mode, confidence
}

// certainty leaves out a probability of zero, which Google writes when it has none.
func certainty(probability float64) event.Certainty {
	if probability > 0 && probability <= 1 {
		return event.Certainty{Confidence: &probability}
	}
	return event.Certainty{}
}

// modeOf reads Android's IN_PASSENGER_VEHICLE and iOS's "in passenger vehicle" alike.
func modeOf(activity string) string {
	switch scan.Key(activity) {
	case "still":
		return "still"
	case "walking", "onfoot", "hiking", "walkingnordic", "snowshoeing", "inwheelchair":
		return "walk"
	case "running":
		return "run"
	case "cycling", "onbicycle":
		return "ride"
	case "invehicle", "inpassengervehicle", "inroadvehicle", "incar", "intaxi", "driving", "motorcycling",
		"infourwheelervehicle", "intwowheelervehicle":
		return "drive"
	case "inbus", "intrain", "insubway", "intram", "inferry", "inrailvehicle", "incablecar", "infunicular", "ingondolalift":
		return "transit"
	case "flying":
		return "fly"
	}
	return "unknown"
}
