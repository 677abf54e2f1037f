package calendar

import (
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/pkg/tz"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/portable"
)

const (
	dayS       = 24 * 60 * 60
	maxLengthS = int64(model.MaxInterval / time.Second) // A longer occurrence is cut.
	never      = int64(1) << 40                         // Unix seconds beyond any date that can be written.
)

// entry is a calendar entry with its times read.
type entry struct {
	evidence *model.Evidence
	data     *event.CalendarEntry
	zone     *time.Location // Whose clock the series keeps.
	start    time.Time
	lengthS  int64 // Whole days if allDay, whatever the clocks do.
	allDay   bool
	from, to int64 // Unix seconds that enclose every occurrence.

	// clock is the zone that an offset of zero is shown in: the one that the entry names, else the household's.
	clock *time.Location

	rule         *rule // Nil for a single entry.
	skippedTimes map[int64]bool
	skippedDays  map[int64]bool
}

// readEntry returns nil for evidence that is not an entry with a readable start.
func readEntry(e *model.Evidence, homeZone *time.Location) *entry {
	data, ok := e.Data.(*event.CalendarEntry)
	if !ok || e.Deleted {
		return nil
	}
	stated, _ := tz.Load(data.TZ) // Nil if the entry names none.
	zone := stated
	if zone == nil || len(data.Start) == len(time.DateOnly) {
		zone = homeZone
	}
	start, allDay, ok := ParseTime(data.Start, zone)
	if !ok {
		return nil
	}

	// An offset says nothing of summer time, so the household's zone stands in where it agrees.
	_, own := start.Zone()
	if _, zoned := start.In(zone).Zone(); stated == nil && own != zoned {
		zone = time.FixedZone("", own)
	}
	en := &entry{evidence: e, data: data, zone: zone, start: start.In(zone).Truncate(time.Second), allDay: allDay}
	en.clock = homeZone
	if stated != nil && !allDay && !isUTC(stated) {
		en.clock = stated
	}

	end, _, hasEnd := ParseTime(data.End, zone)
	switch {
	case allDay && hasEnd:
		en.lengthS = max(portable.FloorDiv(wallOf(end.In(zone))-wallOf(en.start)+dayS/2, dayS), 1) * dayS
	case allDay:
		en.lengthS = dayS
	case hasEnd:
		en.lengthS = max(end.Unix()-start.Unix(), 0)
	}
	en.lengthS = min(en.lengthS, maxLengthS)
	en.from, en.to = start.Unix(), en.endOf(en.start).Unix()

	if data.RRule != "" && data.RecurrenceID == "" {
		first := wallOf(en.start)
		if allDay {
			first = portable.FloorDiv(first, dayS) * dayS
		}
		en.rule = readRule(data.RRule, first, allDay, zone)
		if en.rule != nil {
			// The last start is on the wall clock, which is within a day of UTC.
			en.to = max(en.to, en.rule.last+en.lengthS+dayS)
		}
	}
	return en
}

func (en *entry) cancelled() bool {
	return strings.EqualFold(en.data.Status, "cancelled") || strings.EqualFold(en.data.Status, "canceled")
}

func (en *entry) endOf(start time.Time) time.Time {
	if en.allDay {
		return timeOf(portable.FloorDiv(wallOf(start), dayS)*dayS+en.lengthS, en.zone)
	}
	return start.Add(time.Duration(en.lengthS) * time.Second)
}

// exclude removes the instances that start at the given times, or on the given dates.
func (en *entry) exclude(starts []string) {
	for _, text := range starts {
		t, isDate, ok := ParseTime(text, en.zone)
		if !ok {
			continue
		}
		if en.skippedDays == nil {
			en.skippedDays, en.skippedTimes = map[int64]bool{}, map[int64]bool{}
		}
		if isDate || en.allDay {
			en.skippedDays[portable.FloorDiv(wallOf(t), dayS)] = true
		} else {
			en.skippedTimes[t.Unix()] = true
		}
	}
}

// instances yields, in order, at least the instances that touch from..to, in Unix seconds.
func (en *entry) instances(from, to int64, yield func(start, end time.Time) bool) {
	if en.rule == nil {
		yield(en.start, en.endOf(en.start))
		return
	}

	const clockChangeS = 2 * 60 * 60
	lo := wallOf(time.Unix(from-en.lengthS, 0).In(en.zone)) - clockChangeS
	hi := wallOf(time.Unix(to, 0).In(en.zone)) + clockChangeS
	var previous time.Time
	en.rule.starts(lo, hi, func(wall int64) bool {
		start := en.start
		if wall != en.rule.first {
			start = timeOf(wall, en.zone)
		}
		// When clocks go forward, two hours of an hourly series name one instant.
		if start.Equal(previous) || en.skippedDays[portable.FloorDiv(wall, dayS)] || en.skippedTimes[start.Unix()] {
			return true
		}
		previous = start
		return yield(start, en.endOf(start))
	})
}

// ParseTime reads an RFC 3339 time, or a date, which starts at midnight in the zone.
func ParseTime(text string, zone *time.Location) (t time.Time, isDate, ok bool) {
	if len(text) < len(time.DateOnly) {
		return t, false, false
	}
	if len(text) == len(time.DateOnly) {
		t, err := time.Parse(time.DateOnly, text)
		return timeOf(t.Unix(), zone), true, err == nil
	}
	t, err := time.ParseInLocation(time.RFC3339, text, time.UTC)
	return t, false, err == nil
}

// isUTC reports whether a zone is one of the names for UTC, which say nothing of local time.
func isUTC(zone *time.Location) bool {
	name, offset := time.Unix(0, 0).In(zone).Zone()
	return offset == 0 && (name == "UTC" || strings.Contains(zone.String(), "GMT"))
}

func (en *entry) local(t time.Time) time.Time { return model.Local(t, en.clock) }

// wallOf is what t's clock reads, as seconds since it read 1970.
func wallOf(t time.Time) int64 {
	_, offset := t.Zone()
	return t.Unix() + int64(offset)
}

// timeOf is when a zone's clock reads wall. As in RFC 5545, a time that happens twice is the
// first, and one that is skipped takes the offset from before the change; time.Date promises neither.
func timeOf(wall int64, zone *time.Location) time.Time {
	_, before := time.Unix(wall-dayS, 0).In(zone).Zone()
	t := time.Unix(wall-int64(before), 0).In(zone)
	if _, after := t.Zone(); after != before {
		if later := time.Unix(wall-int64(after), 0).In(zone); wallOf(later) == wall {
			return later
		}
	}
	return t
}

// IsEntry reports whether an event is a calendar entry.
func IsEntry(e *model.Evidence) bool { return e.Type == event.TypeCalendarEntry }
