package store

import (
	"context"
	"fmt"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/problem"
)

// DefaultMaxHouseholdEvents is about 4 GB, and 50 times the four weeks that a simulated household can need at once.
const DefaultMaxHouseholdEvents = 5_000_000

// ErrTooMuch is the class of a read that would hold more of one household than the limit. Trying again does not help.
var ErrTooMuch = problem.Unavailable("this household has more events close together, more text or more scenes than the setting max_household_events lets Weft hold at once; " +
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

// Footprint is the weight of a household's scenes and items. They grow with its history, and some work holds them all.
func (s *Store) Footprint(ctx context.Context, household string) (int, error) {
	scenes, items := inHousehold(household), inHousehold(household)
	scenes.equal("class", string(memory.Scene))
	scenes.and("NOT removed AND (own OR viewer = '')")
	items.and("item != ''")
	var weight uint64
	err := s.one(ctx, fmt.Sprintf(`SELECT toUInt64(sum(weight)) FROM (
		SELECT count() * %d AS weight FROM weft_store.items FINAL WHERE %s
		UNION ALL SELECT intDiv(count(), %d) FROM weft_store.evidence WHERE %s)`,
		model.SceneWeight, scenes, model.ItemsPerWeight, items), &weight)
	return int(weight), err
}
