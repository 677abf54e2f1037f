// Package event defines what devices publish to Weft and what Weft publishes back:
// CloudEvents 1.0 with typed data, and the scenes, episodes and facts derived from them.
package event

import (
	"encoding/json"
	"time"
)

// Visibility says who may see an event and what is derived from it.
type Visibility string

const (
	// Household is the default: every member of the household sees the event.
	Household Visibility = "household"
	// Private events feed only the view of the event's person.
	Private Visibility = "private"
)

// Event is one observation. Source and ID identify it within its household, for ever.
type Event struct {
	ID     string
	Source string // FAMILY/DEVICE
	Type   string
	// Time is when it was observed, or an interval's start. Its offset is kept, because
	// "that evening" is local.
	Time       time.Time
	Person     string
	Visibility Visibility // Empty means Household.

	// Item names a thing that is edited at its source. Per Source and Item, only the highest
	// Revision (then the greatest ID) feeds memory, and none does if that one is Deleted.
	Item     string
	Revision int64
	Deleted  bool

	Data json.RawMessage
	// Extensions holds every other attribute, as it was published.
	Extensions map[string]json.RawMessage
}

// Ref is an event's identity.
type Ref struct {
	Source string `json:"source"`
	ID     string `json:"id"`
}

// Ref returns the event's identity.
func (e Event) Ref() Ref { return Ref{e.Source, e.ID} }

func (r Ref) String() string { return r.Source + " " + r.ID }
