// Package settings holds what governs all of a household's history: its strategy, zone and home.
package settings

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// Household is one household's setting. When it changes, everything is derived again, so only
// what rarely changes belongs here.
type Household struct {
	Strategy strategy.Strategy
	// Zone is the household's time zone, or UTC.
	Zone *time.Location
	// Home is the latest zone named home, or nil.
	Home *event.LocationZone
	// Corrections is the feedback and verdicts that change scenes, in order.
	Corrections []*model.Evidence
}

// Default is the setting of a household that has stated nothing.
func Default() *Household { return &Household{Strategy: strategy.Default(), Zone: time.UTC} }

// Local returns t in its own offset or, where that is zero, in the household's zone.
func (s *Household) Local(t time.Time) time.Time { return model.Local(t, s.Zone) }
