package event

import "time"

// CarLocation is the entity of the state that says where a car is. It comes from the car's fixes.
const CarLocation = "Vehicle.CurrentLocation"

// State is the value that a sensor, a car's signal or a metric had for a time.
type State struct {
	Source string `json:"source"`
	// Type is the type of the events that report it.
	Type string `json:"type"`
	// Entity is the sensor's entity, the signal's VSS path, the metric, or TYPE/FIELD of a registered type.
	Entity string `json:"entity"`
	// Name is what a person would call it.
	Name string `json:"name"`
	// Person is whose it is, if its events say.
	Person string `json:"person,omitempty"`
	// Kind and Room are a sensor's.
	Kind string `json:"kind,omitempty"`
	Room string `json:"room,omitempty"`
	// Value is as it was published, in Unit. That of CarLocation is a Place.
	Value any    `json:"value"`
	Unit  string `json:"unit"`
	// Since is when it took this value, and Seen when it last reported it. A topic leaves out a Since that it does not know.
	Since time.Time `json:"since,omitzero"`
	Seen  time.Time `json:"seen"`
	// Until is when it took another. Only a history has it.
	Until time.Time `json:"until,omitzero"`
	// Evidence is the event that last reported it.
	Evidence Ref `json:"evidence"`
}
