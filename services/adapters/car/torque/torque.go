// Package torque reads the trip logs of the Torque app.
package torque

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/car"
	"github.com/weftlog/weft/services/adapters/scan"
)

const (
	deviceTime = "devicetime"
	gpsTime    = "gpstime"
)

// Format maps each row to a fix and to a signal for each of the car's readings.
type Format struct{}

// Name implements adapters.Format.
func (Format) Name() string { return "torque" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool { return f.HasColumns(deviceTime) }

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	table, err := out.Table(f, []string{deviceTime}, deviceTime)
	if err != nil {
		return err
	}

	out.NearFirstRow(table, []string{"latitude", "gpslatitude"}, []string{"longitude", "gpslongitude"})

	// Device Time has no zone, but GPS Time is written in the same one and names it.
	l := log{out: out, source: out.Source("car", "torque"), gps: out.Clock}
	for _, text := range table.Sample(gpsTime) {
		if t, err := l.gps.Parse(text); err == nil {
			l.zone = t.Location()
			break
		}
	}
	out.Clock.Zone = func() *time.Location {
		if l.zone == nil {
			return l.gps.Location()
		}
		return l.zone
	}
	return table.Rows(l.row)
}

type log struct {
	out     *adapters.Emitter
	source  string
	columns car.Columns
	gps     scan.Clock
	zone    *time.Location
}

func (l *log) row(row scan.Row) {
	out := l.out
	out.At(row.Line)
	fixed, err := l.gps.Parse(row.Get(gpsTime))
	if err == nil {
		l.zone = fixed.Location()
	} else if strings.Trim(row.Get(gpsTime), "-") != "" {
		out.Damaged(row.Line, fmt.Errorf("GPS Time: %w", err))
	}
	t := out.Time("Device Time", row.Get(deviceTime))
	if out.Failed() {
		return
	}

	var fix event.LocationFix
	var lat, lon *float64
	for i, c := range l.columns.Of(row) {
		cell := row.Cells[i]
		switch c.Key {
		case deviceTime, gpsTime, "":
		case "latitude", "gpslatitude":
			lat = cmp.Or(lat, out.Optional(c.Name, cell))
		case "longitude", "gpslongitude":
			lon = cmp.Or(lon, out.Optional(c.Name, cell))
		case "gpsspeed", "speedgps":
			fix.SpeedMPS = cmp.Or(fix.SpeedMPS, out.Measure(c.Name, cell, c.Unit, "m/s"))
		case "altitude", "gpsaltitude":
			fix.AltitudeM = cmp.Or(fix.AltitudeM, out.Measure(c.Name, cell, cmp.Or(c.Unit, "m"), "m"))
		case "bearing", "gpsbearing":
			fix.HeadingDeg = cmp.Or(fix.HeadingDeg, out.Optional(c.Name, cell))
		case "gpsaccuracy":
			fix.AccuracyM = out.Measure(c.Name, cell, c.Unit, "m")
		case "g", "horizontaldilutionofprecision", "gpssatellites":
			out.Skip("a reading of the phone's own sensors")
		default:
			c.Reading(out, l.source, t, cell)
		}
	}

	if lat != nil && lon != nil {
		fix.Lat, fix.Lon = *lat, *lon
		out.Fix(l.source, cmp.Or(fixed, t), fix)
	} else if lat != nil || lon != nil {
		out.Skip("half of a position")
	}
}
