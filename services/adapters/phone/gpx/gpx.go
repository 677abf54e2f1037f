// Package gpx reads GPX 1.0 and 1.1.
package gpx

import (
	"cmp"
	"regexp"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
	"github.com/weftlog/weft/services/adapters/wearable"
)

// Format maps track points to fixes, and their extensions to heart rate, cadence and power.
type Format struct{}

// Name implements adapters.Format.
func (Format) Name() string { return "gpx" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool { return f.Root() == "gpx" }

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	// The schema says that times are UTC, with or without a Z.
	out.Clock = scan.In(time.UTC, out.Clock.Order)

	var phone, watch string
	return scan.XML(f.Reader(), out.Damaged, func(e *scan.Element) bool {
		out.At(e.Line)
		switch e.Name {
		case "trkpt":
			if phone == "" {
				device := deviceOf(e.Above("gpx").Attr("creator"))
				phone, watch = out.Source("phone", device), out.Source("wearable", device)
			}
			point(out, phone, watch, e)
		case "wpt":
			out.Skip("a waypoint, which marks a place and not a visit")
		case "rtept":
			out.Skip("a point of a planned route")
		default:
			return e.Name == "trkseg"
		}
		return true
	})
}

var versionOrLink = regexp.MustCompile(`(?i)(\s+v?\d[\d.]*(\s|$)|\s+-\s|\s*\(|\s*https?:).*`)

// deviceOf names the recorder without its version, so that an update does not make a new device.
func deviceOf(creator string) string {
	return cmp.Or(versionOrLink.ReplaceAllString(creator, ""), "gpx")
}

func point(out *adapters.Emitter, phone, watch string, e *scan.Element) {
	number := func(names ...string) *float64 {
		for _, name := range names {
			if found := e.Find(name); found != nil {
				return out.Optional(name, found.Text())
			}
		}
		return nil
	}

	when := e.Find("time").Text()
	if when == "" {
		out.Skip("a track point with no time")
		return
	}
	t := out.Time("time", when)
	if t.Unix() <= 0 {
		out.Skip("a track point from a clock that was not set")
		return
	}

	out.Fix(phone, t, event.LocationFix{
		Lat: out.Number("lat", e.Attr("lat")), Lon: out.Number("lon", e.Attr("lon")),
		AltitudeM: number("ele"), SpeedMPS: number("speed"), HeadingDeg: number("course", "bearing", "heading"),
		AccuracyM: number("hAcc", "accuracy"),
	})
	wearable.Pulse(out, watch, t, number("hr", "heartrate"))
	wearable.Effort(out, watch, t, number("cad", "cadence"), number("power", "PowerInWatts"))
}
