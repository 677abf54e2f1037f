// Package adapters says what an adapter is: a small mapping from a device's own format to events.
package adapters

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters/scan"
)

// Format is an adapter for a kind of file.
type Format interface {
	// Name is the value of --format.
	Name() string
	// Detect looks at the file's name and head.
	Detect(f *scan.File) bool
	// Read streams the file into out. It reports a bad record to out and goes on; an error
	// means that the rest of the file cannot be read. When the caller wants it to stop, the
	// file's reader fails.
	Read(f *scan.File, out *Emitter) error
}

// Options is what the user said about the input.
type Options struct {
	Person     string
	Visibility event.Visibility
	// Device overrides the device part of every source.
	Device string
	// Zone gives the zone of times that have none; nil means UTC. It is called only for such a
	// time, so that the caller can say which zone was used.
	Zone func() *time.Location
	// ZoneAt, if not nil, gives the zone at a position, which comes before Zone for a time that has one.
	ZoneAt func(lat, lon float64) *time.Location
	// DateOrder says how to read dates such as 01/02/2024. Empty means that the input must show it.
	DateOrder scan.Order
}

// Sink takes what an adapter reads. A line is zero if the format has none.
type Sink interface {
	// Emit takes an event, which has not been validated.
	Emit(line int, e event.Event)
	// Skip reports sound input that has no event. Reasons are counted, so they hold no values.
	Skip(line int, reason string)
	// Damaged reports input that could not be read.
	Damaged(line int, err error)
	// Note reports an assumption that was made about the whole input.
	Note(text string)
}

// Batch is a Sink that keeps everything, for a message or a small document.
type Batch struct {
	Events  []event.Event
	Skipped []string
	Damage  []error
	Notes   []string
}

// Collect runs a mapping, and returns what it emitted.
func Collect(o Options, mapping func(out *Emitter)) Batch {
	var b Batch
	mapping(NewEmitter(o, &b))
	return b
}

// Emit implements Sink.
func (b *Batch) Emit(_ int, e event.Event) { b.Events = append(b.Events, e) }

// Skip implements Sink.
func (b *Batch) Skip(_ int, reason string) { b.Skipped = append(b.Skipped, reason) }

// Damaged implements Sink.
func (b *Batch) Damaged(line int, err error) { b.Damage = append(b.Damage, scan.AtLine(line, err)) }

// Note implements Sink.
func (b *Batch) Note(text string) { b.Notes = append(b.Notes, text) }
