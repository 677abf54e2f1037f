// Package measure defines the everyday figures once: how devices that count the same thing are reconciled,
// which day a night or a week is, and how a trip was made. Days' summaries and typed queries both use it.
// The view weft.daily repeats its rules in SQL, and a test in e2e compares the three.
package measure

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/portable"
)

const (
	hourSeconds = 60 * 60
	daySeconds  = 24 * hourSeconds
)

// Date is a local calendar date, as days since 1970-01-01.
type Date int64

// Wall is the reading of t's own clock, in seconds, as though that were UTC.
func Wall(t time.Time) int64 { return t.Unix() + int64(model.Offset(t)) }

// DateAt is the date of a wall-clock second.
func DateAt(wall int64) Date { return Date(portable.FloorDiv(wall, daySeconds)) }

// DateOf is the date on t's own clock.
func DateOf(t time.Time) Date { return DateAt(Wall(t)) }

// Wall is the wall-clock second at which the date begins.
func (d Date) Wall() int64 { return int64(d) * daySeconds }

// Midnight is the start of the date, as though it were in UTC.
func (d Date) Midnight() time.Time { return time.Unix(d.Wall(), 0).UTC() }

func (d Date) String() string { return d.Midnight().Format(time.DateOnly) }

// Weekday counts from 0 for Monday.
func (d Date) Weekday() int { return (int(d.Midnight().Weekday()) + 6) % 7 }

// Monday is the first day of the date's week.
func (d Date) Monday() Date { return d - Date(d.Weekday()) }

// Morning is the date that a sleep belongs to: that on which it ends. One that ends after 18:00 is the
// first part of the coming night.
func Morning(sleep *event.Scene) Date { return DateAt(Wall(sleep.End) + 6*hourSeconds) }

// IsNap reports whether a sleep is no part of a night: its device says so, or it is under three hours
// and begins between 10:00 and 18:00.
func IsNap(sleep *event.Scene) bool {
	hour := sleep.Start.Hour()
	return sleep.Activity == "nap" || hour >= 10 && hour < 18 && sleep.End.Sub(sleep.Start) < 3*time.Hour
}

// Modes are the ways of covering a distance that are added up apart.
var Modes = []string{"walk", "run", "ride", "drive", "transit"}

// ModeOf is the one of Modes that a trip or workout counts for, or "". A guess counts as what was guessed.
func ModeOf(s *event.Scene) string {
	switch {
	case !s.IsTrip() && s.Kind != "workout":
		return ""
	case s.Activity == "run":
		return "run"
	case s.IsTrip():
		return s.Kind
	case s.Activity == "walk", s.Activity == "hike":
		return "walk"
	case s.Activity == "ride":
		return "ride"
	}
	return ""
}
