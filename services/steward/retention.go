package steward

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/store"
)

const day = 24 * time.Hour

// settings are the types that no rule expires, since the latest governs however old it is.
var settings = []string{event.TypeStrategyChosen, event.TypeRetentionChosen}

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

// expired reports whether the rules no longer keep an event of a type and time. Cutoffs fall on
// UTC midnights, as keys do, so that a day is sealed again once rather than at every sweep.
func expired(rules []event.RetentionRule, typ string, at, now time.Time) bool {
	var closest event.RetentionRule
	for _, rule := range rules {
		if fits(rule.Type, typ) && closest.Type != typ && (rule.Type == typ || len(rule.Type) > len(closest.Type)) {
			closest = rule
		}
	}
	return closest.Days > 0 && !slices.Contains(settings, typ) && at.Before(now.Truncate(day).AddDate(0, 0, -closest.Days))
}

// Rules returns a household's retention rules, as far as they have been archived.
func (s *Steward) Rules(ctx context.Context, household string) ([]event.RetentionRule, error) {
	chosen, err := s.Store.Evidence(ctx, household, store.EvidenceFilter{Viewer: store.Everyone, Types: []string{event.TypeRetentionChosen}})
	if err != nil || len(chosen) == 0 {
		return nil, err
	}
	latest, _ := chosen[len(chosen)-1].Data.(*event.RetentionChosen)
	if latest == nil {
		return nil, nil
	}
	return latest.Rules, nil
}

// expire applies every household's rules. The archive says cheaply whether anything is due.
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
	oldest, err := s.Store.Oldest(ctx, household)
	for typ, at := range oldest {
		if err == nil && expired(rules, typ, at, time.Now()) {
			_, err = s.Forget(ctx, household, Selector{Expire: rules})
			return err
		}
	}
	return err
}
