package event

// TypeRetentionChosen is the type of the event that sets a household's retention rules.
const TypeRetentionChosen = "memory.retention"

// RetentionChosen says how long a household keeps its events. The one that arrived last governs.
type RetentionChosen struct {
	Rules []RetentionRule `json:"rules,omitempty"` // Without rules, everything is kept.
	Certainty
}

// RetentionRule forgets events of a type once they are old. Of the rules that fit a type, the
// most specific one counts.
type RetentionRule struct {
	Type string `json:"type"`                        // A type, or a prefix and *.
	Days int    `json:"days" rule:"min=1,max=36500"` // Whole UTC days to keep, besides today.
}

// EventType implements Payload.
func (*RetentionChosen) EventType() string { return TypeRetentionChosen }
