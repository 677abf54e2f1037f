package model

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// Setting is what governs all of a household's history. When it changes, everything is derived
// again, so only what rarely changes belongs here.
type Setting struct {
	Strategy strategy.Strategy
	// Zone is the household's time zone, or UTC.
	Zone *time.Location
	// Home is the latest zone named home, or nil.
	Home *event.LocationZone
	// Corrections is the feedback and verdicts that change scenes, in order.
	Corrections []*Evidence
}

// DefaultSetting is the setting of a household that has stated nothing.
func DefaultSetting() *Setting { return &Setting{Strategy: strategy.Default(), Zone: time.UTC} }

// Local returns t in its own offset or, where that is zero, in the household's zone.
// The result never depends on this machine's zone.
func (s *Setting) Local(t time.Time) time.Time {
	_, offset := t.Zone()
	if offset == 0 {
		_, offset = t.In(s.Zone).Zone()
	}
	if offset == 0 {
		return t.UTC()
	}
	// RFC 3339 cannot write the seconds of a historical offset.
	return t.In(time.FixedZone("", offset/60*60))
}
