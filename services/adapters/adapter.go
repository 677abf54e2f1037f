// Package adapters says what an adapter is: a small mapping from a device's own format to events.
package adapters

import (
	"bufio"
	"context"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// Options is what the user said about the input.
type Options struct {
	Person     string
	Visibility event.Visibility
	// Device overrides the device part of the source.
	Device string
	// Zone gives the zone of times that have none. An adapter calls it only when it meets one,
	// so that the caller can say which zone was used.
	Zone func() *time.Location
	// DateOrder is dmy, mdy or ymd, for files in which it is ambiguous.
	DateOrder string
	// Name is the file's path, for the formats that say things only there.
	Name string
}

// Sink takes what an adapter reads.
type Sink interface {
	// Emit takes an event. The sink applies Options.Person and Visibility, and validates it.
	// An error means stop, and the adapter returns it.
	Emit(event.Event) error
	// Skip reports input that gave no event. Line is zero if the format has no lines.
	Skip(line int, reason string)
}

// Format is an adapter for a kind of file.
type Format interface {
	// Name is the value of --format.
	Name() string
	// Detect looks at the file's name and at its first 64 KB.
	Detect(name string, head []byte) bool
	// Read streams the file. Text has already been decoded to UTF-8 without a BOM.
	Read(ctx context.Context, r *bufio.Reader, o Options, out Sink) error
}
