// Package carscanner reads the CSV exports of the Car Scanner app: a row for each reading, or a
// column for each. Both give only the time of day; the date is in the file's name.
package carscanner

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/car"
	"github.com/weftlog/weft/services/adapters/scan"
)

const (
	day = 24 * time.Hour
	// Every row repeats the position, so one that has not changed is a fix only this often.
	unchangedFixEvery = 30 * time.Second
)

var (
	longColumns = []string{"seconds", "pid", "value"}
	wideHeading = regexp.MustCompile(`(?i)longtitude|\(rpm\)|vehicle speed`)
	recordedAt  = regexp.MustCompile(`(\d{4}-\d\d-\d\d)[ _T](\d\d)[-_:.](\d\d)[-_:.](\d\d)`)
)

// Format maps readings to signals, and the phone's position to fixes.
type Format struct{}

// Name implements adapters.Format.
func (Format) Name() string { return "car-scanner" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool {
	return f.HasColumns(longColumns...) ||
		recordedAt.MatchString(f.Base()) && wideHeading.MatchString(f.Head) && f.HasColumns("time")
}

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	start, err := time.Parse(time.DateTime, recordedAt.ReplaceAllString(recordedAt.FindString(f.Base()), "$1 $2:$3:$4"))
	if err != nil {
		return errors.New(`the date of a Car Scanner log is only in its name: give the file its name back, such as "2024-05-31 17-45-00.csv"`)
	}
	l := log{out: out, source: out.Source("car", "car-scanner"), start: start, last: start}

	required, read := longColumns, l.longRow
	if !f.HasColumns(longColumns...) {
		required, read = []string{"time"}, l.wideRow
	}
	table, err := out.Table(f, required)
	if err != nil {
		return err
	}
	out.NearFirstRow(table, []string{"latitude"}, []string{"longtitude", "longitude"})
	defer l.flush()
	return table.Rows(read)
}

type log struct {
	out     *adapters.Emitter
	source  string
	columns car.Columns

	start, last time.Time // Clock readings, as if in UTC.
	checked     bool
	shift       time.Duration

	// The readings of one instant make one fix.
	fix, sent     event.LocationFix
	fixAt, sentAt time.Time
	fixLine       int
	located       bool
}

func (l *log) longRow(row scan.Row) {
	l.out.At(row.Line)
	seconds := l.out.Number("SECONDS", row.Get("seconds"))
	if seconds < 0 || seconds > 365*day.Seconds() {
		l.out.Fail("SECONDS: %g is not a time of day", seconds)
	}
	if row.Get("pid") == "" {
		l.out.Fail("PID: %w", scan.ErrMissing)
	}
	if l.out.Failed() {
		return
	}
	t := l.begin(row, time.Duration(math.Round(seconds*1e6))*time.Microsecond)
	l.reading(t, car.NewColumn(row.Get("pid"), row.Get("units")), row.Get("value"))
}

func (l *log) wideRow(row scan.Row) {
	l.out.At(row.Line)
	clock, err := time.Parse(time.TimeOnly, row.Get("time"))
	if err != nil {
		l.out.Fail("time: %s is not a time of day", scan.Quote(row.Get("time")))
		return
	}
	t := l.begin(row, clock.Sub(clock.Truncate(day)))
	for i, c := range l.columns.Of(row) {
		switch c.Key {
		case "time", "latitude", "longtitude", "longitude", "":
		default:
			l.reading(t, c, row.Cells[i])
		}
	}
}

// begin returns the time of a row, and takes its position.
func (l *log) begin(row scan.Row, sinceMidnight time.Duration) time.Time {
	wall := l.start.Truncate(day).Add(sinceMidnight)
	if !l.checked {
		l.checked = true
		if lead := (wall.Sub(l.start) + day + time.Minute) % day; lead > time.Hour {
			l.out.Note("the first row is not at the time in the file's name, so the log was taken to start at that time")
			l.shift = l.start.Sub(wall)
		}
	}
	wall = wall.Add(l.shift)
	if l.last.Sub(wall) > day/2 {
		wall = wall.Add(day)
		l.shift += day
	}
	l.last = wall

	t := l.out.Clock.Local(wall)
	if !t.Equal(l.fixAt) {
		l.flush()
		l.out.At(row.Line)
		l.fix = event.LocationFix{}
		l.fixAt = t
		l.fixLine = row.Line
		l.located = false
	}
	// The app spells it LONGTITUDE.
	lat, lon := l.out.Optional("latitude", row.Get("latitude")), l.out.Optional("longitude", row.Get("longtitude", "longitude"))
	if lat != nil && lon != nil {
		l.fix.Lat = *lat
		l.fix.Lon = *lon
		l.located = true
	}
	return t
}

func (l *log) reading(t time.Time, c car.Column, value string) {
	switch c.Key {
	case "speedgps":
		l.fix.SpeedMPS = cmp.Or(l.out.Measure(c.Name, value, c.Unit, "m/s"), l.fix.SpeedMPS)
	case "altitudegps":
		l.fix.AltitudeM = cmp.Or(l.out.Measure(c.Name, value, c.Unit, "m"), l.fix.AltitudeM)
	case "averagespeedgps":
		l.out.Skip("a running average of the phone's speed")
	default:
		c.Reading(l.out, l.source, t, value)
	}
}

func (l *log) flush() {
	moved := l.fix.Lat != l.sent.Lat || l.fix.Lon != l.sent.Lon
	if l.located && (moved || l.fixAt.Sub(l.sentAt) >= unchangedFixEvery) {
		l.out.At(l.fixLine)
		l.out.Fix(l.source, l.fixAt, l.fix)
		l.sent, l.sentAt = l.fix, l.fixAt
	}
}
