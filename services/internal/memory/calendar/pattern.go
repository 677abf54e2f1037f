package calendar

import (
	"time"

	"github.com/teambition/rrule-go"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/portable"
)

// Pattern is the outline of an entry: when it starts and how, if at all, it repeats.
type Pattern struct {
	Start  time.Time
	AllDay bool
	// ZoneUnknown says that Start is in UTC because neither the entry nor the household gives a zone.
	ZoneUnknown bool
	// A series repeats every Interval Units: hour, day, week, month or year. A single entry has no Unit.
	Unit     string
	Interval int
	// Weekdays, indexed by time.Weekday, are the days that a daily or weekly series keeps to, if any.
	Weekdays [7]bool
	// Until is when a series has ended, or zero if it never does.
	Until time.Time
}

// PatternOf outlines an entry. It reports false for one that is cancelled or cannot be read.
func PatternOf(entry *model.Evidence, homeZone *time.Location) (Pattern, bool) {
	en := readEntry(entry, homeZone)
	if en == nil || en.cancelled() {
		return Pattern{}, false
	}
	p := Pattern{Start: en.local(en.start), AllDay: en.allDay}
	p.ZoneUnknown = model.Offset(p.Start) == 0 && en.clock == time.UTC
	r := en.rule
	if r == nil {
		return p, true
	}

	p.Unit, p.Interval = [...]string{"year", "month", "week", "day", "hour"}[r.Freq], r.Interval
	if r.Freq == rrule.WEEKLY || r.Freq == rrule.DAILY {
		// The household's clock may be on another day than the series' own.
		shift := int(portable.FloorDiv(wallOf(p.Start), dayS) - portable.FloorDiv(r.first, dayS))
		for _, weekday := range r.Byweekday {
			p.Weekdays[(weekday.Day()+1+shift+7)%7] = true
		}
	}
	if r.last != never {
		p.Until = en.local(en.endOf(timeOf(r.last, en.zone)))
	}
	return p, true
}
