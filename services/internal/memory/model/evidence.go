// Package model holds the values that the pure core takes and gives.
package model

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// Evidence is one logged event with its data decoded. It is shared, and never modified.
type Evidence struct {
	event.Ref
	Type string
	Time time.Time
	At   int64 // Time in Unix nanoseconds, which is cheaper to compare.
	// Person is empty when unknown.
	Person  string
	Private bool

	Deleted     bool
	extraWeight uint16
	Item        string
	Revision    int64

	// Data is a *Custom for a custom type, and may be nil for a deleted item.
	Data event.Payload

	// Position and Received depend on arrival, so no rule may decide anything by them.
	Position event.Position
	received int64 // Unix nanoseconds, or zero. Millions of these are held, so they are kept small.
}

// NewEvidence decodes a valid event.
func NewEvidence(e event.Event, position event.Position, received time.Time) *Evidence {
	// Data that passed validation under an older schema must not halt a reader.
	data, _ := e.Payload()
	evidence := evidenceOf(&e, data)
	evidence.SetArrival(position, received)
	return evidence
}

// ReadEvidence is NewEvidence for the JSON of a valid event, as one of many. It shares no memory with raw.
func ReadEvidence(r *event.Reader, raw []byte, position event.Position, received time.Time) (*Evidence, error) {
	e, data, err := r.Decode(raw)
	if err != nil {
		return nil, fmt.Errorf("decode the event at %s: %w", position, err)
	}
	evidence := PendingEvidence(&e, data)
	evidence.SetArrival(position, received)
	return evidence, nil
}

// PendingEvidence is what an event.Reader has read, before it has a place in the log. It shares no memory with the
// reader's input.
func PendingEvidence(e *event.Event, data event.Payload) *Evidence {
	evidence := evidenceOf(e, data)
	if custom, ok := evidence.Data.(*Custom); ok {
		custom.JSON = bytes.Clone(custom.JSON)
	}
	return evidence
}

func evidenceOf(e *event.Event, data event.Payload) *Evidence {
	if data == nil && event.IsCustom(e.Type) {
		data = &Custom{Type: e.Type, JSON: e.Data}
	}
	return &Evidence{
		Ref: event.Ref{Source: e.Source, ID: e.ID}, Type: e.Type, Time: e.Time, At: e.Time.UnixNano(),
		Person: e.Person, Private: e.Visibility == event.Private,
		Item: e.Item, Revision: e.Revision, Deleted: e.Deleted,
		Data: data, extraWeight: uint16(WeightOf(len(e.ID)+len(e.Item)+len(e.Data)) - 1),
	}
}

// bytesPerWeight is about the RAM that an ordinary event takes, with its share of what is derived from it.
const bytesPerWeight = 750

// A scene weighs as much as SceneWeight events, with its share of the episodes, and ItemsPerWeight items of which only
// a hash is kept as much as one.
const SceneWeight, ItemsPerWeight = 4, 50

// WeightOf is the weight of an event of some size. Limits on RAM count weights, so a long text counts as many events.
func WeightOf(size int) int { return 1 + size/bytesPerWeight }

// Weight is one for an ordinary event.
func (e *Evidence) Weight() int { return 1 + int(e.extraWeight) }

// Weigh adds up the weights of some events.
func Weigh(evidence []*Evidence) (weight int) {
	for _, e := range evidence {
		weight += e.Weight()
	}
	return weight
}

// SetArrival says where and when the event entered the log. It is only for evidence that is not yet shared.
func (e *Evidence) SetArrival(position event.Position, received time.Time) {
	e.Position, e.received = position, 0
	if !received.IsZero() {
		e.received = received.UnixNano()
	}
}

// Received is when the event entered the log, or zero if it has not.
func (e *Evidence) Received() time.Time {
	if e.received == 0 {
		return time.Time{}
	}
	return time.Unix(0, e.received).UTC()
}

// Compare orders evidence by time, then source and id.
func Compare(a, b *Evidence) int {
	if a.At != b.At {
		return cmp.Compare(a.At, b.At)
	}
	return CompareRefs(a.Ref, b.Ref)
}

// CompareRefs orders identities by source, then id.
func CompareRefs(a, b event.Ref) int {
	if a.Source != b.Source {
		return strings.Compare(a.Source, b.Source)
	}
	return strings.Compare(a.ID, b.ID)
}

// MaxInterval bounds how long one event's interval can be for the rules. A longer one is cut.
const MaxInterval = 31 * 24 * time.Hour

// End is when the event's interval ends, or its time if it has none.
func (e *Evidence) End() time.Time {
	var end time.Time
	switch d := e.Data.(type) {
	case *event.LocationVisit:
		end = d.End
	case *event.MotionActivity:
		end = d.End
	case *event.CallLogged:
		end = d.End
	case *event.HealthSample:
		end = d.End
	case *event.HealthSession:
		end = d.End
	}
	switch {
	case !end.After(e.Time):
		return e.Time
	case end.Sub(e.Time) > MaxInterval:
		return e.Time.Add(MaxInterval)
	}
	return end
}

// VisibleTo reports whether the event feeds a person's view. The empty viewer is the household.
func (e *Evidence) VisibleTo(viewer string) bool { return !e.Private || e.Person == viewer }

// FirstAt is the index of the first of some sorted events that is at or after t.
func FirstAt(events []*Evidence, t int64) int {
	return sort.Search(len(events), func(i int) bool { return events[i].At >= t })
}

// Visible returns the evidence that feeds a viewer's memory. If that is all of it, it is not copied.
func Visible[E interface{ VisibleTo(viewer string) bool }](evidence []E, viewer string) []E {
	if !slices.ContainsFunc(evidence, func(e E) bool { return !e.VisibleTo(viewer) }) {
		return evidence
	}
	return Filter(evidence, func(e E) bool { return e.VisibleTo(viewer) })
}

// Filter returns the elements to keep, in a new slice. Unlike slices.DeleteFunc, it leaves a shared
// list as it is, and allocates nothing if it keeps nothing.
func Filter[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, one := range all {
		if keep(one) {
			kept = append(kept, one)
		}
	}
	return kept
}
