package importer

import (
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters/scan"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

// TestRealSamples imports files from real devices, and compares with figures that other programs
// computed from them.
func TestRealSamples(t *testing.T) {
	root := peer.Shared(t, "samples")
	imported := map[string]outcome{}

	for line := range strings.Lines(string(read(t, "testdata/samples.tsv"))) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Split(strings.TrimSpace(line), "\t")
		file, series := fields[0], fields[1]
		if _, ok := imported[file]; !ok {
			imported[file] = importPaths(t, Config{Zone: inZone("Asia/Tokyo"), ZoneGiven: true}, filepath.Join(root, file))
			if err := imported[file].report.Err(false); err != nil {
				t.Error(err)
			}
		}

		var count, times, values float64
		for _, e := range imported[file].events {
			if name, value := valueOf(t, e); name == series {
				count++
				times = times + float64(e.Time.UnixMicro())/1e6
				values += value
			}
		}
		for i, check := range []struct {
			what           string
			got, tolerance float64
		}{{"count", count, 0}, {"times", times, 0.1}, {"values", values, 1e-5 + 1e-8*math.Abs(values)}} {
			if want, err := strconv.ParseFloat(fields[2+i], 64); err == nil && math.Abs(check.got-want) > check.tolerance {
				t.Errorf("%s, %s: %s is %f, want %f", file, series, check.what, check.got, want)
			}
		}
	}
}

// valueOf reduces an event to the name of its series and to one number.
func valueOf(t *testing.T, e event.Event) (series string, value float64) {
	t.Helper()
	payload, err := e.Payload()
	if err != nil {
		t.Fatal(err)
	}
	lasting := func(end time.Time) float64 { return max(end.Sub(e.Time).Seconds(), 0) }

	series = e.Type
	switch p := payload.(type) {
	case *event.LocationFix:
		value = p.Lat + 2*p.Lon
	case *event.PhotoTaken:
		value = *p.Lat + 2**p.Lon
	case *event.LocationZone:
		value = p.RadiusM
	case *event.LocationVisit:
		value = lasting(p.End)
	case *event.MotionActivity:
		value = lasting(p.End)
	case *event.HealthSession:
		value = lasting(p.End)
	case *event.CallLogged:
		value = lasting(p.End)
	case *event.MessageText:
		value = float64(utf8.RuneCountInString(p.Text))
	case *event.SensorState:
		value, _ = strconv.ParseFloat(p.State, 64)
	case *event.CalendarEntry:
		start, _ := new(scan.Clock).Parse(p.Start)
		value = float64(start.Unix()) - 1.5e9
	case *event.VehicleSignal:
		series = p.Path
		value, _ = p.Value.(float64)
	case *event.HealthSample:
		series = p.Metric
		value, _ = p.Value.(float64)
	}
	return series, value
}
