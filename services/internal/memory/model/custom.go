package model

// Custom is the data of an event of a custom type. What it means depends on the household's registrations,
// which package custom applies.
type Custom struct {
	Type string
	JSON []byte
	// Text is what recall searches. It is empty until a registration has been applied.
	Text string
}

// EventType implements event.Payload.
func (c *Custom) EventType() string { return c.Type }

// CustomReading is one value or state of an event of a registered type. It stands in for the event's data.
type CustomReading struct {
	Type, Entity, Name string
	Kind, Room, Unit   string
	Value              any // A float64, string, bool, or nil for unavailable.
}

// EventType implements event.Payload.
func (r *CustomReading) EventType() string { return r.Type }
