package steward

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/store"
)

func checkRule(rule event.RetentionRule) string {
	known := strings.HasPrefix(rule.Type, "x.") || slices.ContainsFunc(event.Types(), func(t string) bool { return fits(rule.Type, t) })
	switch {
	case !known:
		return fmt.Sprintf("no event type fits %q", rule.Type)
	case rule.Days < 1 || rule.Days > 36500:
		return "a rule keeps events for 1 to 36500 days"
	}
	return ""
}

// Rules returns a household's retention rules, as far as the archive has them. The set that
// arrived last is in force: a clock that ran fast must not keep a rule deleting after it was lifted.
func (s *Steward) Rules(ctx context.Context, household string) ([]event.RetentionRule, error) {
	chosen, err := s.Store.Evidence(ctx, household, store.EvidenceFilter{Viewer: store.Everyone, Types: []string{event.TypeRetentionChosen}})
	if err != nil || len(chosen) == 0 {
		return nil, err
	}
	last := slices.MaxFunc(chosen, func(a, b *model.Evidence) int { return cmp.Compare(a.Position, b.Position) })
	set, _ := last.Data.(*event.RetentionChosen)
	if set == nil || last.Deleted {
		return nil, nil
	}
	return set.Rules, nil
}

// expire applies every household's rules.
func (s *Steward) expire(ctx context.Context) error {
	households, err := s.Store.HouseholdsWith(ctx, event.TypeRetentionChosen)
	for _, household := range households {
		err = errors.Join(err, s.expireOne(ctx, household))
	}
	return err
}

func (s *Steward) expireOne(ctx context.Context, household string) error {
	// An archive that is behind could hold rules that have since been loosened.
	if err := s.Sync(ctx, household); err != nil {
		return err
	}
	rules, err := s.Rules(ctx, household)
	if err != nil {
		return err
	}
	rules = slices.DeleteFunc(rules, func(rule event.RetentionRule) bool { return checkRule(rule) != "" })
	due, err := s.anyExpired(ctx, household, rules)
	if err != nil || !due {
		return err
	}
	// The lost events may include later rules, which keep more.
	if slices.ContainsFunc(s.Log.Gaps(household), eventlog.Gap.Open) {
		s.Logger.Warn("retention is paused until weft repair has been run, because the log has a gap", "household", household)
		return nil
	}
	_, err = s.Forget(ctx, household, Selector{Expire: rules})
	return err
}

// anyExpired asks the archive, so that the log need not be read when the only old events are ones that
// the rules keep.
func (s *Steward) anyExpired(ctx context.Context, household string, rules []event.RetentionRule) (bool, error) {
	oldest, err := s.Store.Oldest(ctx, household)
	if err != nil {
		return false, err
	}
	x := &expiry{rules: rules, now: time.Now()}
	undecided := false
	for typ, at := range oldest {
		switch x.statusOf(typ, at) {
		case expires:
			return true, nil
		case expiresUnlessSpared:
			undecided = true
		}
	}
	if !undecided {
		return false, nil
	}

	evidence, err := s.Store.Evidence(ctx, household, store.EvidenceFilter{Viewer: store.Everyone, Types: memory.GlobalTypes})
	if err != nil {
		return false, err
	}
	schedule := newSchedule(evidence)
	return slices.ContainsFunc(evidence, func(e *model.Evidence) bool {
		// An earlier revision goes only with the latest.
		return x.statusOf(e.Type, e.Time) == expiresUnlessSpared && !schedule.outdated[e.Ref] && !x.spares(e, schedule)
	}), nil
}
