package steward

import (
	"context"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/search/mention"
)

// ForgetIdentities adds identities to a household's ledger, and hides the events that have them or depend on
// them. It returns the number of those. A running steward then erases them.
func ForgetIdentities(ctx context.Context, log *eventlog.Log, household string, ledger []eventlog.Identity) (events int, err error) {
	named := make(map[eventlog.Identity]bool, len(ledger))
	for _, id := range ledger {
		named[id] = true
	}
	hasher := log.Hasher(household)
	s := newSearch(log, household, func(e *event.Event, _ event.Position) (mention.Match, error) {
		id, _ := hasher.Event(e.Ref())
		if named[id] {
			return mention.Match{Level: mention.Sure}, nil
		}
		return mention.Match{}, nil
	})
	s.known = ledger
	_, chosen, err := s.intend(ctx)
	return len(chosen.Positions), err
}

// Reapply forgets again what the ledger folder names and a restored log has brought back. It
// returns the number of events.
func Reapply(ctx context.Context, log *eventlog.Log) (events int, err error) {
	missing, err := log.Unapplied()
	if err != nil {
		return 0, err
	}
	ledgers := map[string][]eventlog.Identity{}
	for _, forget := range missing {
		ledgers[forget.Household] = append(ledgers[forget.Household], forget.Ledger...)
	}
	for household, ledger := range ledgers {
		found, err := ForgetIdentities(ctx, log, household, ledger)
		if err != nil {
			return events, err
		}
		if err := log.FinishForget(ctx, log.PartitionOf(household)); err != nil {
			return events, err
		}
		events += found
	}
	return events, nil
}
