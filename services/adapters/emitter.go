package adapters

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters/scan"
	"github.com/weftlog/weft/services/adapters/units"
)

// Emitter is what a mapping writes to. It reads a record's fields, gives events their ids, and
// reports what is wrong. Once a required field has failed, the record emits nothing, so a
// mapping needs no error handling of its own.
type Emitter struct {
	// Clock reads the input's times.
	Clock scan.Clock
	// Decimal is the input's decimal mark, where that is known.
	Decimal scan.Decimal

	options Options
	sink    Sink
	ids     identities
	line    int
	failed  bool
}

// NewEmitter makes an emitter for one file or one message.
func NewEmitter(o Options, sink Sink) *Emitter {
	return &Emitter{Clock: scan.Clock{Zone: o.Zone, Order: o.DateOrder}, options: o, sink: sink}
}

// At starts a record. Line is zero if the format has none.
func (e *Emitter) At(line int) { e.line, e.failed = line, false }

// Next starts another record on the same line.
func (e *Emitter) Next() { e.failed = false }

// Failed says whether the current record has been given up.
func (e *Emitter) Failed() bool { return e.failed }

// Fail gives up the current record, and reports the first cause.
func (e *Emitter) Fail(format string, args ...any) {
	if !e.failed {
		e.sink.Damaged(e.line, fmt.Errorf(format, args...))
	}
	e.failed = true
}

// Damaged reports input that could not be read, and leaves the current record alone.
func (e *Emitter) Damaged(line int, err error) { e.sink.Damaged(line, err) }

// Skip says that the current record, or a part of it, is sound but has no event.
func (e *Emitter) Skip(reason string) {
	if !e.failed {
		e.sink.Skip(e.line, reason)
	}
}

// Note reports an assumption that was made about the whole input.
func (e *Emitter) Note(format string, args ...any) { e.sink.Note(fmt.Sprintf(format, args...)) }

// Number reads a required number.
func (e *Emitter) Number(field, text string) float64 {
	v, err := e.Decimal.Parse(text)
	if err != nil {
		e.Fail("%s: %w", field, err)
	}
	return v
}

// Optional reads a number that may be missing. A bad one is reported, and the record is kept.
func (e *Emitter) Optional(field, text string) *float64 {
	if text == "" {
		return nil
	}
	v, err := e.Decimal.Parse(text)
	if err == nil {
		return &v
	}
	if !errors.Is(err, scan.ErrMissing) && !e.failed {
		e.sink.Damaged(e.line, fmt.Errorf("%s: %w", field, err))
	}
	return nil
}

// Measure is Optional for a quantity that is written in one unit and wanted in another.
func (e *Emitter) Measure(field, text, from, to string) *float64 {
	v := e.Optional(field, text)
	if v == nil {
		return nil
	}
	converted, err := units.Convert(*v, from, to)
	if err != nil {
		e.sink.Damaged(e.line, fmt.Errorf("%s: %w", field, err))
		return nil
	}
	return &converted
}

// Time reads a required time.
func (e *Emitter) Time(field, text string) time.Time {
	t, err := e.Clock.Parse(text)
	if err != nil {
		e.Fail("%s: %w", field, err)
	}
	return t
}

// Near says where the input was recorded, so that times with no zone are read on the clock there.
func (e *Emitter) Near(lat, lon float64) {
	if e.options.ZoneAt == nil {
		return
	}
	otherwise := e.Clock
	e.Clock.Zone = sync.OnceValue(func() *time.Location {
		zone := e.options.ZoneAt(lat, lon)
		if zone == nil {
			return otherwise.Location()
		}
		e.Note("times with no zone were read in %s (the zone at their position)", zone)
		return zone
	})
}

// NearFirstRow is Near for the first position among a table's first rows. A coordinate's column may have any of
// some keys.
func (e *Emitter) NearFirstRow(table *scan.Table, latKeys, lonKeys []string) {
	lons := table.Sample(lonKeys...)
	for i, text := range table.Sample(latKeys...) {
		lat, latErr := e.Decimal.Parse(text)
		lon, lonErr := e.Decimal.Parse(lons[i])
		if latErr == nil && lonErr == nil && (lat != 0 || lon != 0) {
			e.Near(lat, lon)
			return
		}
	}
}

// Source joins a family and a device's name, in any script, into a source.
func (e *Emitter) Source(family, device string) string {
	if e.options.Device != "" {
		device = e.options.Device
	}
	return family + "/" + Handle(device)
}

// Person is whose input it is, or "".
func (e *Emitter) Person() string { return e.options.Person }

// Observation is an event before it has an id.
type Observation struct {
	Source string
	Time   time.Time
	Data   event.Payload
	// Person overrides Options.Person, for input that says whom it is about.
	Person string
	// Identity replaces the part of Data from which the id is made.
	Identity string
	// Repeatable means that an equal record at the same time is a second observation, as two
	// "ok"s in one minute are. Otherwise it is a copy, and is skipped.
	Repeatable bool

	// Item and Revision are for things that are edited at their source.
	Item     string
	Revision int64
}

// Add emits an ordinary observation.
func (e *Emitter) Add(source string, t time.Time, data event.Payload) {
	e.Observe(Observation{Source: source, Time: t, Data: data})
}

// Fix emits a position, without the values that receivers write for "unknown".
func (e *Emitter) Fix(source string, t time.Time, fix event.LocationFix) {
	if fix.Lat == 0 && fix.Lon == 0 {
		e.Skip("a position of 0, 0, which means no fix")
		return
	}
	for _, v := range []**float64{&fix.AccuracyM, &fix.SpeedMPS, &fix.HeadingDeg} {
		if *v != nil && **v < 0 {
			*v = nil
		}
	}
	if fix.HeadingDeg != nil {
		fix.HeadingDeg = new(math.Mod(*fix.HeadingDeg, 360))
	}
	e.Add(source, t, &fix)
}

// Observe emits an observation, unless the current record has failed.
func (e *Emitter) Observe(o Observation) {
	if e.failed {
		return
	}
	if o.Person == "" {
		o.Person = e.options.Person
	}

	ev := event.New(o.Source, "", o.Time, o.Data)
	id, fresh := e.ids.next(&o, ev.Data)
	if !fresh {
		e.Skip("a copy of an earlier record")
		return
	}
	ev.ID = id
	ev.Person = o.Person
	ev.Visibility = e.options.Visibility
	if o.Item != "" {
		// The person is part of the item, so that two people's copies do not replace each other.
		ev.Item, ev.Revision = digest([]byte(o.Person+"\x00"+o.Item)), max(o.Revision, 0)
	}
	e.sink.Emit(e.line, ev)
}

// Table starts reading a CSV file, and learns its decimal mark and the date order of the columns
// that hold times. The header is the first row that has every one of the required columns.
func (e *Emitter) Table(f *scan.File, required []string, timeColumns ...string) (*scan.Table, error) {
	table, err := scan.NewTable(f.Reader(), required, e.Damaged)
	if err != nil {
		return nil, err
	}
	e.Decimal = table.Decimal()
	for _, column := range timeColumns {
		if err := e.Clock.Settle(table.Sample(column), false); err != nil {
			return nil, err
		}
	}
	return table, nil
}
