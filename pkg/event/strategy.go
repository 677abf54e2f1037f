package event

import "encoding/json"

// TypeStrategyChosen is the type of the event that sets a household's strategy.
const TypeStrategyChosen = "memory.strategy"

// StrategyChosen sets the household's strategy. The latest by event time governs all history.
type StrategyChosen struct {
	Strategy json.RawMessage `json:"strategy" rule:"object"` // The whole strategy document.
	Motive   string          `json:"motive,omitempty"`       // Why it was chosen.
	Certainty
}

// EventType implements Payload.
func (*StrategyChosen) EventType() string { return TypeStrategyChosen }
