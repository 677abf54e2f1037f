package event

import "encoding/json"

// TypeRegistration is the type of the event that says what the events of a custom type mean.
const TypeRegistration = "memory.type"

// Registration gives a custom type a schema, and its fields a meaning. Of those for one type, the latest by time
// governs all history.
type Registration struct {
	Type string `json:"type" rule:"format=customType"` // The custom type, which starts with "x.".
	Name string `json:"name,omitempty"`                // What a person would call it. The default is the type's words.
	// Schema is the JSON Schema of the events' data. It is required unless the type is removed.
	Schema json.RawMessage `json:"schema,omitempty" rule:"object"`
	// Entity is the field that names the thing that an event is about, if a device reports on several.
	Entity string `json:"entity,omitempty" rule:"format=fieldPath"`
	// PerPerson keeps each person's values and states apart, by the event's person.
	PerPerson bool              `json:"per_person,omitempty"`
	Fields    []RegisteredField `json:"fields,omitempty"`
	// Removed makes the type as if it had never been registered.
	Removed bool `json:"removed,omitempty"`
	Certainty
}

// What a registered field is read as.
const (
	AsText  = "text"  // A string or a list of them, for recall.
	AsValue = "value" // A number.
	AsState = "state" // A string, a boolean or a code, which holds until another is reported.
)

// RegisteredField gives one field of a custom type's data a meaning.
type RegisteredField struct {
	Field string `json:"field" rule:"format=fieldPath"` // Its key, or nested keys with dots between them.
	As    string `json:"as" rule:"oneof=text|value|state"`
	// Name is what a person would call a value or a state. The default is the type's name and the field's words.
	Name string `json:"name,omitempty"`
	Unit string `json:"unit,omitempty"` // A value's unit.
	Adds bool   `json:"adds,omitempty"` // The values are amounts that add up, not levels.
	Kind string `json:"kind,omitempty"` // A Home Assistant device class, as in sensor.state.
	Room string `json:"room,omitempty"`
}

// EventType implements Payload.
func (*Registration) EventType() string { return TypeRegistration }
