package event

import "encoding/json"

const (
	// TypeStrategyChosen is the type of the event that sets a household's strategy.
	TypeStrategyChosen = "memory.strategy"
	// TypeStrategyRejected is the type of the event that records a candidate which failed a gate.
	TypeStrategyRejected = "memory.rejection"
)

// StrategyChosen sets the household's strategy. The latest by event time governs all history.
type StrategyChosen struct {
	Strategy json.RawMessage `json:"strategy" rule:"object"` // The whole strategy document.
	Motive   string          `json:"motive,omitempty"`       // Why it was chosen.
	Review   *StrategyReview `json:"review,omitempty"`       // Absent if it was published without passing the gates.
	Certainty
}

// EventType implements Payload.
func (*StrategyChosen) EventType() string { return TypeStrategyChosen }

// StrategyRejected records a candidate strategy that failed a gate. It changes no memory.
type StrategyRejected struct {
	Candidate json.RawMessage `json:"candidate" rule:"object"` // The document as it was proposed.
	Motive    string          `json:"motive,omitempty"`        // Why it was proposed.
	Review    StrategyReview  `json:"review"`
	Certainty
}

// EventType implements Payload.
func (*StrategyRejected) EventType() string { return TypeStrategyRejected }

// StrategyReview is the grounds of a decision about a strategy. It quotes no question or evidence.
type StrategyReview struct {
	Changes  []FieldChange   `json:"changes,omitempty"`                // From the strategy that was in force.
	Gates    []GateResult    `json:"gates,omitempty"`                  // In order, up to the first that failed.
	Results  []PairedResult  `json:"results,omitempty"`                // Of all labels, then of each category.
	Restores bool            `json:"restores,omitempty"`               // Whether this is a rollback.
	Rollback json.RawMessage `json:"rollback,omitempty" rule:"object"` // The whole strategy to which a rollback returns.
}

// FieldChange is one field on which two strategies differ.
type FieldChange struct {
	Path string          `json:"path"`
	From json.RawMessage `json:"from"`
	To   json.RawMessage `json:"to"`
}

// GateResult is what one gate made of a candidate.
type GateResult struct {
	Gate    string `json:"gate"`
	Outcome string `json:"outcome" rule:"oneof=passed|failed|skipped|waived"`
	Detail  string `json:"detail,omitempty"`
}

// PairedResult compares two strategies on the same labels, each scored from 0 to 1.
type PairedResult struct {
	Category string  `json:"category,omitempty"` // Absent for all labels together.
	Labels   int     `json:"labels"`
	Before   float64 `json:"before"`  // The mean score of the strategy in force.
	After    float64 `json:"after"`   // The mean score of the candidate.
	Low      float64 `json:"low"`     // The lower end of the 95% interval of after less before.
	High     float64 `json:"high"`    // Its upper end.
	P        float64 `json:"p"`       // The one-sided p-value of the gain.
	Changed  int     `json:"changed"` // How many labels' scores differ.
	Right    int     `json:"right"`   // How many were wholly right before.
	Broken   int     `json:"broken"`  // How many of those no longer are.
	Mended   int     `json:"mended"`  // How many have become wholly right.
}
