package rank

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/search/dates"
)

// Clocks gives the local time of the view's people.
func (x *Index) Clocks() *memory.Clocks { return x.clocks }

// Stamp writes a local time as a context does.
func Stamp(local time.Time, known bool) string {
	return local.Format("Mon 2006-01-02 ") + model.SayClock(local, !known)
}

// local puts one of an entry's times on its local clock.
func (x *Index) local(e *entry, t time.Time) (local time.Time, known bool) {
	switch v := e.output.(type) {
	case nil:
		if t.Equal(e.evidence.Time) {
			return x.clocks.OfEvent(e.evidence)
		}
		return x.clocks.Local(t, e.evidence.Person)
	case *model.Scene:
		return t, !v.ZoneUnknown
	case *model.Episode:
		return t, !v.ZoneUnknown
	}
	// Days and facts are in local time too, but do not say whether it is known.
	return t, model.Offset(t) != 0 || x.setting.HasZone()
}

// setWallTimes works out the wall-clock times of an entry.
func (x *Index) setWallTimes(e *entry) {
	start, _ := x.local(e, e.Start)
	end, _ := x.local(e, e.End)
	e.from, e.written = dates.Wall(start).Unix(), dates.Wall(start).Unix()
	e.to = max(e.from, dates.Wall(end).Unix())
	if due, ok := x.due(e.evidence); ok {
		e.from, e.to = dates.Wall(due).Unix(), dates.Wall(due).Unix()
	}
	e.day = dayOf(e.from)
}

func (x *Index) placeOfDay(day int32) int32 {
	place, known := x.dayPlaces[day]
	if !known {
		place = int32(len(x.days))
		x.dayPlaces[day] = place
		x.days = append(x.days, day)
	}
	return place
}

// due is when a calendar entry's first appointment starts, on the calendar's clock.
func (x *Index) due(e *model.Evidence) (time.Time, bool) {
	if e == nil {
		return time.Time{}, false
	}
	appointment, ok := e.Data.(*event.CalendarEntry)
	if !ok {
		return time.Time{}, false
	}
	start, _, ok := calendar.ParseTime(appointment.Start, x.setting.Zone)
	return x.setting.Local(start), ok
}

// dayOf numbers the day of a wall-clock time.
func dayOf(wall int64) int32 { return int32(settings.DayNumber(wall, settings.DayStartHour)) }

// noteClock files an event whose local time depends on its person's scenes.
func (x *Index) noteClock(s slot, e *model.Evidence) {
	if model.Offset(e.Time) != 0 && model.Offset(e.End()) != 0 {
		return
	}
	first, last := memory.ClockSlotOf(e.Person, e.Time), memory.ClockSlotOf(e.Person, e.End())
	x.inUTC[first] = append(x.inUTC[first], s)
	if last != first {
		x.inUTC[last] = append(x.inUTC[last], s)
	}
}

// clockChanged notes the events whose local time a scene may have changed.
func (x *Index) clockChanged(changed memory.ClockSlot) {
	for _, near := range changed.Around() {
		if x.inUTC[near] != nil {
			x.staleClocks[near] = true
		}
	}
}

// resetClocks works out again the wall-clock times of the events that clockChanged noted.
func (x *Index) resetClocks() {
	for stale := range x.staleClocks {
		for _, s := range x.inUTC[stale] {
			if e := &x.entries[s]; e.live {
				x.tally(e, -1)
				x.setWallTimes(e)
				x.unitDays[s] = x.placeOfDay(e.day)
				x.tally(e, 1)
			}
		}
	}
	clear(x.staleClocks)
}
