// Package reading is the terms in which typed queries ask the archive for sensors' states, cars' signals and
// metrics. Those are too many to keep in a view.
package reading

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// Max is the most readings or summaries that one query may take in, and MaxScanned the most that it may summarise.
const (
	Max        = 1_000_000
	MaxScanned = 10_000_000
)

// ErrTooMany refuses a query that needs more.
var ErrTooMany = fmt.Errorf("this needs over %d readings one by one, or over %d in all: ask about a shorter time", Max, MaxScanned)

// Grain is the time whose readings a summary stands for. Every zone's days begin on one.
const Grain = 15 * time.Minute

// Reading is what one event reported, or a summary of one device's readings in a Grain.
type Reading struct {
	Source, ID, Person string
	Position           event.Position
	// At is in Unix nanoseconds, Length in nanoseconds, and Offset in seconds east of UTC, as published.
	At, Length int64
	Offset     int32
	// Number is valid if Numeric. State is a sensor's own text or, for what is no number, JSON.
	Numeric bool
	Number  float64
	State   string
	Unit    string
	// Count and Sum are of the numbers that it stands for.
	Count int
	Sum   float64
}

// Ref names its event.
func (r *Reading) Ref() event.Ref { return event.Ref{Source: r.Source, ID: r.ID} }

// Time is At, in UTC.
func (r *Reading) Time() time.Time { return time.Unix(0, r.At).UTC() }

// Value is as it was published, in an event of some type.
func (r *Reading) Value(eventType string) (value any) {
	switch {
	case eventType == event.TypeSensorState:
		return r.State
	case r.Numeric:
		return r.Number
	}
	_ = json.Unmarshal([]byte(r.State), &value) // What cannot be read is unavailable.
	return value
}

// SameValue reports whether two readings say the same.
func (r *Reading) SameValue(o *Reading) bool {
	return r.Number == o.Number && r.State == o.State && r.Unit == o.Unit
}

// Compare orders readings by time, source and id, since positions depend on arrival.
func Compare(a, b Reading) int { return a.compare(&b) }

func (r *Reading) compare(o *Reading) int {
	if r.At != o.At {
		return cmp.Compare(r.At, o.At)
	}
	return model.CompareRefs(r.Ref(), o.Ref())
}

// Pick says which of a Grain's readings stands for them all.
type Pick int

// The picks. With Each, nothing is summarised.
const (
	Each Pick = iota
	Earliest
	Latest
	Lowest
	Highest
)

// Filter selects current readings. An empty field lets everything through.
type Filter struct {
	// Types may have custom.AnyType, and Entities the custom.Stem of some.
	Types, Entities []string
	// Source is a device, or a family.
	Source string
	// People are whose readings to take. The empty handle stands for those that name nobody.
	People []string
	// From and To are Unix nanoseconds, and both are included. To is required.
	From, To int64
	Pick     Pick
	// Daily lets a summary stand for more than a Grain of one date, where the readings' offset gives the date.
	Daily bool
}

// Series is one sensor or signal of one device, or one person's metric on one device.
type Series struct {
	Entity string
	// Latest is the event that last reported it. If that is of a registered type, its data is this series' reading.
	Latest *model.Evidence
	// Since is when it took its latest value, with the offset that was published.
	Since time.Time
}

// Archive is one viewer's readings.
type Archive interface {
	// Series lists them by source, entity and person. Each one's Since is only its latest report.
	Series(f Filter) ([]Series, error)
	// AddSince corrects the Since of some series that a filter gave, at the cost of a second pass.
	AddSince(f Filter, series []Series) error
	// Readings lists them by time, source and id. The list must not be changed.
	Readings(f Filter) ([]Reading, error)
}
