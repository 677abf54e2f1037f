package store

import (
	"cmp"
	"encoding/json"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// This file gives the SQL views what they cannot work out: zones, which are pinned in the build, and the instances
// of a series. Each depends on one event and is kept in its row, so it is forgotten and replayed with it.

const (
	day = 24 * time.Hour
	// The most that a zone's clock and a series' schedule add to a row, roughly.
	clockBytes, scheduleBytes = 16 << 10, 64 << 10
)

// Size is about how many bytes the row takes to write, at most.
func (r *EvidenceRow) Size() int {
	if entry, ok := r.Data.(*event.CalendarEntry); ok && entry.RRule != "" {
		return len(r.JSON) + scheduleBytes
	}
	if householdZone(r.Evidence) != nil {
		return len(r.JSON) + clockBytes
	}
	return len(r.JSON)
}

// localOffset is an event's own offset or, if that is zero, that of the zone at its position.
func localOffset(e *model.Evidence) int32 {
	if offset := model.Offset(e.Time); offset != 0 {
		return int32(offset)
	}
	return int32(model.Offset(model.Local(e.Time, cmp.Or(settings.ZoneAt(e.Where()), time.UTC))))
}

// householdZone is the zone that an event would give its household, or nil.
func householdZone(e *model.Evidence) *time.Location {
	if home, ok := e.Data.(*event.LocationZone); ok && memory.NamesHome(home) {
		return cmp.Or(settings.ZoneAt(event.Place{Lat: home.Lat, Lon: home.Lon}), time.UTC)
	}
	return memory.StatedZone(e)
}

// clockOf is the column clock: the changes of householdZone, as JSON. UTC, which stands for an unknown zone, has none.
func clockOf(e *model.Evidence) []byte {
	switch zone := householdZone(e); zone {
	case nil:
		return nil
	case time.UTC:
		return []byte("[]")
	default:
		if encoded, ok := clocks.Load(zone.String()); ok {
			return encoded.([]byte)
		}
		from := time.Date(event.MinYear-1, 1, 1, 0, 0, 0, 0, time.UTC)
		encoded, _ := json.Marshal(clockChanges(zone, from, from.AddDate(event.MaxYear-event.MinYear+3, 0, 0))) // Integers cannot fail.
		clocks.Store(zone.String(), encoded)
		return encoded
	}
}

// clocks holds clockOf by the name of each zone, since one takes centuries of changes to work out.
var clocks sync.Map

// clockChanges lists pairs of a Unix second and the offset that a zone has from then on.
func clockChanges(zone *time.Location, from, to time.Time) (changes [][2]int64) {
	for t := from.In(zone); t.Before(to); {
		offset := int64(model.Offset(t))
		if len(changes) == 0 || changes[len(changes)-1][1] != offset {
			changes = append(changes, [2]int64{t.Unix(), offset})
		}
		_, end := t.ZoneBounds()
		if end.IsZero() {
			break
		}
		// Past a zone's table, Go ends the last period of a leap year a day early.
		if !end.After(t) {
			end = t.Add(day)
		}
		t = end
	}
	return changes
}

// scheduleOf is the column schedule: an entry's calendar.Schedule, as JSON.
func scheduleOf(e *model.Evidence) []byte {
	schedule := calendar.ScheduleOf(e)
	if schedule == nil {
		return nil
	}
	stored := struct {
		*calendar.Schedule
		// Steps is the differences between walls, which are shorter and compress to almost nothing.
		Steps []int64    `json:"steps,omitempty"`
		Clock [][2]int64 `json:"clock,omitempty"`
	}{Schedule: schedule}
	if walls := schedule.Walls; len(walls) > 0 {
		stored.Clock = clockChanges(schedule.Zone, time.Unix(walls[0], 0).Add(-2*day), time.Unix(walls[len(walls)-1]+schedule.LengthS, 0).Add(2*day))
	}
	stored.Steps = schedule.Walls
	for i := len(stored.Steps) - 1; i > 0; i-- {
		stored.Steps[i] -= stored.Steps[i-1]
	}
	encoded, _ := json.Marshal(stored) // Text and integers cannot fail.
	return encoded
}
