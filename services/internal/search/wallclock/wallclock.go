// Package wallclock finds the instant at which a clock read a date or a time: the clock of a time zone,
// or that of someone who travels.
//
// A reading is given as a time in UTC. A clock that is put back shows some readings twice, and one that is
// put forward skips some. Both functions return the first instant at which it had reached the reading, so
// consecutive days neither overlap nor leave a gap.
package wallclock

import (
	"cmp"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// Reach is how far from a reading the scenes that Following needs may lie.
const Reach = 3 * 24 * time.Hour

// maxOffset is more than any clock has been ahead of UTC.
const maxOffset = 24 * time.Hour

// In returns the first instant at which the clock of a zone had reached a reading.
func In(reading time.Time, zone *time.Location) time.Time {
	return reachedAfter(reading.Add(-maxOffset), reading, zone)
}

func reachedAfter(from, reading time.Time, zone *time.Location) time.Time {
	for {
		from = from.In(zone)
		at := reading.Add(-time.Duration(model.Offset(from)) * time.Second)
		if at.Before(from) {
			at = from
		}
		_, change := from.ZoneBounds()
		if !change.After(from) || at.Before(change) {
			return model.AtOffset(at, model.Offset(from))
		}
		from = change
	}
}

// mark is the clock that someone was on at an instant.
type mark struct {
	at   time.Time
	zone *time.Location
}

// Following is In for a clock that follows some scenes: at each instant it is that of the nearest start or
// end of one. Without any, it is that of the household's zone.
func Following(reading time.Time, scenes []*model.Scene, household *time.Location) time.Time {
	var marks []mark
	for _, s := range scenes {
		if !s.ZoneUnknown {
			marks = append(marks, markOf(s.Start, cmp.Or(s.Origin, s.Place), household), markOf(s.End, s.Place, household))
		}
	}
	if marks == nil {
		return In(reading, household)
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return a.at.Compare(b.at) })

	from := reading.Add(-maxOffset)
	for i, m := range marks[:len(marks)-1] {
		until := m.at.Add(marks[i+1].at.Sub(m.at) / 2)
		if at := reachedAfter(from, reading, m.zone); at.Before(until) {
			return at
		}
		if until.After(from) {
			from = until
		}
	}
	return reachedAfter(from, reading, marks[len(marks)-1].zone)
}

// markOf prefers a zone that has the time's offset to the offset alone, since the clocks may change before
// the next mark.
func markOf(at time.Time, place event.Place, household *time.Location) mark {
	for _, zone := range []*time.Location{settings.ZoneAt(place), household} {
		if zone != nil && model.Offset(at.In(zone)) == model.Offset(at) {
			return mark{at, zone}
		}
	}
	return mark{at, time.FixedZone("", model.Offset(at))}
}
