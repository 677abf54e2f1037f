// Package owntracks reads the messages of the OwnTracks app, and the Recorder's .rec files.
package owntracks

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
)

// Format reads a .rec file: on each line a time, a label and a message. It also reads bare
// messages, as lines or an array.
type Format struct{}

var (
	recLine    = regexp.MustCompile(`(?m)^\d{4}-\d\d-\d\d[T ][^{\n]+\{.*"_type"`)
	recFolders = regexp.MustCompile(`(?:^|/)(rec/[^/]+/[^/]+)/[^/]+$`)
	anyTopic   = regexp.MustCompile(`"topic"\s*:\s*("[^"]*")`)
)

// Name implements adapters.Format.
func (Format) Name() string { return "owntracks" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool {
	return recLine.MatchString(f.Head) || f.HasKeys("_type", "tst")
}

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	// The Recorder keeps a device's files in rec/USER/DEVICE, which is shaped like its topic.
	var fallback string
	if m := recFolders.FindStringSubmatch(f.Name); m != nil {
		fallback = m[1]
	} else if m := anyTopic.FindStringSubmatch(f.Head); m != nil {
		fallback = gjson.Parse(m[1]).Str
	}
	read := func(line int, v gjson.Result) {
		out.At(line)
		message(out, cmp.Or(v.Get("topic").Str, fallback), v)
	}

	if !recLine.MatchString(f.Head) {
		return f.Values(out.Damaged, read)
	}
	return scan.Lines(f.Reader(), out.Damaged, func(number int, line []byte) {
		if len(bytes.Trim(line, " \t`")) == 0 {
			return
		}
		if v, err := scan.ParseJSON(line[max(bytes.IndexByte(line, '{'), 0):]); err != nil {
			out.Damaged(number, err)
		} else {
			read(number, v)
		}
	})
}

// Message maps one message. The topic is owntracks/USER/DEVICE, with or without a suffix such as
// /event; if it is empty, the message's own is used.
func Message(out *adapters.Emitter, topic string, payload []byte) {
	v, err := scan.ParseJSON(payload)
	if err != nil {
		out.Fail("%w", err)
		return
	}
	for _, v := range v.Array() {
		out.Next()
		message(out, cmp.Or(topic, v.Get("topic").Str), v)
	}
}

func deviceOf(topic string) string {
	parts := strings.Split(topic, "/")
	switch parts[len(parts)-1] {
	case "event", "waypoint", "waypoints", "beacon", "step", "info", "status", "dump", "cmd":
		parts = parts[:len(parts)-1]
	}
	return cmp.Or(strings.Join(parts[max(len(parts)-2, 0):], "-"), "owntracks")
}

// message dispatches on the type, because waypoints and transitions have coordinates too.
func message(out *adapters.Emitter, topic string, v gjson.Result) {
	source := out.Source("phone", deviceOf(topic))
	text := func(key string) string { return v.Get(key).String() }

	switch kind := text("_type"); kind {
	case "location":
		out.Fix(source, out.Time("tst", text("tst")), event.LocationFix{
			Lat: out.Number("lat", text("lat")), Lon: out.Number("lon", text("lon")),
			AccuracyM: out.Optional("acc", text("acc")), AltitudeM: out.Optional("alt", text("alt")),
			SpeedMPS: out.Measure("vel", text("vel"), "km/h", "m/s"), HeadingDeg: out.Optional("cog", text("cog")),
		})
	case "transition":
		if text("desc") == "" {
			out.Skip("a transition at a region with no name")
			return
		}
		out.Add(source, out.Time("tst", text("tst")), &event.LocationTransition{Place: text("desc"), Direction: text("event")})
	case "waypoint":
		waypoint(out, source, v)
	case "waypoints", "configuration":
		for _, v := range v.Get("waypoints").Array() {
			out.Next()
			waypoint(out, source, v)
		}
	case "beacon":
		if text("uuid") == "" {
			out.Fail("uuid: %w", scan.ErrMissing)
		}
		out.Add(source, out.Time("tst", text("tst")), &event.ProximitySeen{
			Object:  cmp.Or(text("desc"), text("uuid")+":"+text("major")+":"+text("minor")),
			RSSIDBm: out.Optional("rssi", text("rssi")),
		})
	case "encrypted":
		out.Fail("the message is encrypted: clear the app's encryption key")
	case "":
		out.Fail("_type: %w", scan.ErrMissing)
	default:
		out.Skip("a message of type " + scan.Quote(kind) + ", which observes nothing")
	}
}

func waypoint(out *adapters.Emitter, source string, v gjson.Result) {
	radius := out.Optional("rad", v.Get("rad").String())
	if radius == nil || *radius <= 0 {
		out.Skip("a waypoint with no radius")
		return
	}
	out.Add(source, out.Time("tst", v.Get("tst").String()), &event.LocationZone{
		Place: v.Get("desc").String(), RadiusM: *radius,
		Lat: out.Number("lat", v.Get("lat").String()), Lon: out.Number("lon", v.Get("lon").String()),
	})
}
