package pages

import "github.com/weftlog/weft/pkg/event"

// Edition is the reply of GET markdown.
type Edition struct {
	// Pages is the text of each file, by path.
	Pages    map[string]string `json:"pages"`
	Position event.Position    `json:"position"`
	// Events counts the viewer's events up to Position, and EventsBefore those up to the parameter
	// after. If that is less than the earlier reply's Events, something has been forgotten.
	Events       uint64 `json:"events"`
	EventsBefore uint64 `json:"events_before"`
}
