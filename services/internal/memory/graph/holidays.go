package graph

// minHolidayNights is more than a working week, so that a flat for the weekdays keeps its habits.
const minHolidayNights = 7

// holiday is the days of an absence, from that of leaving to that of coming back.
type holiday struct{ first, last int64 }

// holidays are one person's, in time order.
type holidays []holiday

// findHolidays finds the long runs of nights away from home, but for those that are too long to be a holiday.
func (m *merger) findHolidays(nights []presence) holidays {
	var found holidays
	for begin := 0; begin < len(nights); begin++ {
		end := begin
		// After a week's silence they may well have been home.
		for end < len(nights) && !nights[end].site.home && (end == begin || nights[end].day-nights[end-1].day <= minHolidayNights) {
			end++
		}
		if end == begin {
			continue
		}
		h := holiday{nights[begin].day - 1, nights[end-1].day}
		if end-begin >= minHolidayNights && h.last-h.first < int64(longDays(&m.setting.Strategy.Graph)) {
			found = append(found, h)
		}
		begin = end - 1
	}
	return found
}

// daysIn counts the days of holiday from one day to another, both included.
func (all holidays) daysIn(first, last int64) (days int64) {
	for _, h := range all {
		days += max(min(h.last, last)-max(h.first, first)+1, 0)
	}
	return days
}
