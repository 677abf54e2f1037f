package store

import (
	"fmt"

	"github.com/weftlog/weft/services/internal/problem"
)

// DefaultMaxHouseholdEvents is about 4 GB, and 50 times the four weeks that a simulated household can need at once.
const DefaultMaxHouseholdEvents = 5_000_000

// ErrTooMuch is the class of a read that would hold more of one household than the limit. Trying again does not help.
var ErrTooMuch = problem.Unavailable("this household has more events close together, or more text, than the setting max_household_events lets Weft hold at once; " +
	"its events are intact: forget some, or raise that and restart")

// SetMaxHouseholdEvents sets the limit, in model.Evidence.Weight. It must be called before any read.
func (s *Store) SetMaxHouseholdEvents(weight int) { s.maxHeld = weight }

// CheckHeld refuses a weight of one household's events that is past the limit.
func (s *Store) CheckHeld(weight int) error {
	if weight <= s.maxHeld {
		return nil
	}
	return ErrTooMuch.Wrap(fmt.Errorf("more than %d events' worth of one household is needed at once (max_household_events)", s.maxHeld))
}
