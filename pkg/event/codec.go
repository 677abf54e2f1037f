package event

import (
	"encoding/json"
	"fmt"
	"time"
)

// FieldError says which field of an event is wrong, and why.
type FieldError struct {
	Field  string // A path such as data.lat; empty if the whole event is at fault.
	Reason string
}

func (e *FieldError) Error() string {
	if e.Field == "" {
		return e.Reason
	}
	return e.Field + ": " + e.Reason
}

// New makes an event that carries the payload. A payload that JSON cannot hold, such as one
// with a NaN, leaves Data empty, and Validate reports it.
func New(source, id string, t time.Time, p Payload) Event {
	data, _ := json.Marshal(p)
	return Event{ID: id, Source: source, Type: p.EventType(), Time: t, Data: data}
}

// Payload decodes the event's data. It returns nil for a type without a schema.
func (e Event) Payload() (Payload, error) {
	empty := payloads[e.Type]
	if empty == nil {
		return nil, nil
	}
	p := empty()
	if err := json.Unmarshal(e.Data, p); err != nil {
		return nil, fmt.Errorf("decode %s: %w", e.Type, err)
	}
	return p, nil
}

type wire struct {
	SpecVersion string          `json:"specversion"`
	ID          string          `json:"id"`
	Source      string          `json:"source"`
	Type        string          `json:"type"`
	Time        time.Time       `json:"time"`
	Person      string          `json:"person,omitempty"`
	Visibility  Visibility      `json:"visibility,omitempty"`
	Item        string          `json:"item,omitempty"`
	Revision    int64           `json:"revision,omitempty"`
	Deleted     bool            `json:"deleted,omitempty"`
	Data        json.RawMessage `json:"data"`
}

// MarshalJSON writes the event as a structured CloudEvent.
func (e Event) MarshalJSON() ([]byte, error) {
	return json.Marshal(wire{"1.0", e.ID, e.Source, e.Type, e.Time, e.Person, e.Visibility, e.Item, e.Revision, e.Deleted, e.Data})
}

// Decode reads an event that is known to be valid, without checking it again.
func Decode(raw []byte) (Event, error) {
	var w wire
	err := json.Unmarshal(raw, &w)
	return Event{w.ID, w.Source, w.Type, w.Time, w.Person, w.Visibility, w.Item, w.Revision, w.Deleted, w.Data, nil}, err
}

// Parse reads and checks one event. Its error is a *FieldError.
func Parse(raw []byte) (Event, error) {
	e, err := Decode(raw)
	if err == nil {
		_, err = e.Payload()
	}
	if err != nil {
		return e, &FieldError{Reason: err.Error()}
	}
	return e, nil
}

// Validate reports what Parse would refuse.
func (e Event) Validate() error {
	raw, err := e.MarshalJSON()
	if err == nil {
		_, err = Parse(raw)
	}
	return err
}
