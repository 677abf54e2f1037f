package alert

import (
	"time"

	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/search/present"
)

const (
	// lateMemory is how far back the start of lateness is looked for.
	lateMemory = 30 * time.Minute
	// An estimate wavers with each fix, so lateness ends only when the likely arrival has been on time for this long.
	timelyFor = 2 * time.Minute
)

// isLate reports whether someone's lateness has begun, and not ended. The past is asked at fixed times, so that
// one read finds what the last did.
func (c *check) isLate(g goer, o *calendar.Occurrence) bool {
	limit := o.Start.Add(present.Minutes(c.settings.LateMinutes))
	switch {
	case g.Navigated && (g.SpareS >= 0 || !g.Earliest.After(o.Start)), g.SpareS > closeSlack.Seconds():
		return false
	case g.Navigated && g.Earliest.After(limit):
		return true
	}
	// Whoever has only just been heard of has no past.
	if g.Earliest.After(limit) && c.Earlier(c.At.Truncate(step).Add(-step)).Approach(g.person, o) == nil {
		return true
	}
	timelyUntil := c.At
	for at := c.At.Truncate(step); c.At.Sub(at) < lateMemory && timelyUntil.Sub(at) <= timelyFor; at = at.Add(-step) {
		earlier := c.Earlier(at).Approach(g.person, o)
		switch {
		case earlier == nil:
			timelyUntil = at
		case earlier.Earliest.After(limit) && (earlier.Navigated || c.staysLate(g.person, o, at, limit)):
			return true
		case earlier.SpareS < 0:
			timelyUntil = at
		case earlier.Navigated:
			return false
		}
	}
	return false
}

// staysLate reports whether even a good run is still late half a step after a time, by when a stray fix is
// often put right.
func (c *check) staysLate(person string, o *calendar.Occurrence, at, limit time.Time) bool {
	at = at.Add(step / 2)
	if at.After(c.At) {
		c.wakeAt(at)
		return false
	}
	later := c.Earlier(at).Approach(person, o)
	return later != nil && later.Earliest.After(limit)
}
