package calendar

import (
	"slices"
	"strings"
	"time"

	"github.com/teambition/rrule-go"

	"github.com/weftlog/weft/services/internal/memory/portable"
)

// A rule past one of these limits, like one that cannot be read, leaves only the entry's own start.
const (
	maxStartsPerDay = 24
	maxRuleBytes    = 512
	maxInterval     = 10000
)

// maxCountedS is how far a COUNT is followed. The series ends there if it has not run out.
const maxCountedS = 50 * 366 * dayS

// rule is a recurrence rule over wall-clock seconds.
//
// The library parses it, but does not expand it: its iterator always walks from the first
// instance, and cannot be stopped while it looks for a date that never comes (30 February).
// Testing only the days that were asked for costs the same at any age, and always ends.
type rule struct {
	rrule.ROption
	first, last int64   // The first start, and a bound on the last.
	clocks      []int64 // Seconds after midnight, sorted.
}

func readRule(text string, first int64, allDay bool, zone *time.Location) *rule {
	if len(text) > maxRuleBytes {
		return nil
	}
	text = strings.ToUpper(strings.Trim(text, "; \r\n"))
	// The library would load the zone of a DTSTART line from the host, and the entry has its own start.
	text = text[strings.LastIndexByte(text, '\n')+1:]
	option, err := rrule.StrToROptionInLocation(text, zone)
	if err != nil || option.Freq > rrule.HOURLY || option.Interval > maxInterval || len(option.Byeaster) > 0 {
		return nil
	}
	r := &rule{ROption: *option, first: first, last: never}
	r.Interval = max(r.Interval, 1)
	if r.Freq == rrule.HOURLY && (allDay || len(r.Bysetpos) > 0) {
		return nil
	}

	r.defaultDays()
	if allDay {
		r.clocks = []int64{0}
	} else if !r.listClocks() {
		return nil
	}

	if !r.Until.IsZero() {
		r.last = wallOf(r.Until.In(zone))
		if _, until, _ := strings.Cut(text, "UNTIL="); len(until) <= len(rrule.DateFormat) || until[len(rrule.DateFormat)] != 'T' {
			r.last = portable.FloorDiv(r.last+dayS/2, dayS)*dayS + dayS - 1 // A date includes its whole day.
		}
		r.last = max(r.last, first)
	}
	if r.Count > 0 {
		last, left := first, r.Count
		r.starts(first, first+maxCountedS, func(wall int64) bool {
			last, left = wall, left-1
			return left > 0
		})
		r.last = last
	}
	return r
}

// defaultDays takes from the first start what the rule leaves unsaid.
func (r *rule) defaultDays() {
	if len(r.Byyearday)+len(r.Bymonthday)+len(r.Byweekday) > 0 {
		return
	}
	day := portable.FloorDiv(r.first, dayS)
	date := dateOf(day)
	switch {
	case r.Freq == rrule.WEEKLY || len(r.Byweekno) > 0:
		weekdays := [...]rrule.Weekday{rrule.MO, rrule.TU, rrule.WE, rrule.TH, rrule.FR, rrule.SA, rrule.SU}
		r.Byweekday = []rrule.Weekday{weekdays[weekdayOf(day)]}
	case r.Freq <= rrule.MONTHLY:
		r.Bymonthday = []int{date.Day()}
		if r.Freq == rrule.YEARLY && len(r.Bymonth) == 0 {
			r.Bymonth = []int{int(date.Month())}
		}
	}
}

// listClocks lists the times of day, and reports whether they are valid and few enough.
func (r *rule) listClocks() bool {
	hour, minute, second := time.Unix(r.first, 0).UTC().Clock()
	hours, minutes, seconds := orOnly(r.Byhour, hour), orOnly(r.Byminute, minute), orOnly(r.Bysecond, second)
	if r.Freq == rrule.HOURLY && len(r.Byhour) == 0 {
		hours = make([]int, 24)
		for h := range hours {
			hours[h] = h
		}
	}
	if len(hours)*len(minutes)*len(seconds) > maxStartsPerDay {
		return false
	}

	for _, h := range hours {
		for _, m := range minutes {
			for _, s := range seconds {
				if min(h, m, s) < 0 || h > 23 || max(m, s) > 59 {
					return false
				}
				r.clocks = append(r.clocks, int64(h*3600+m*60+s))
			}
		}
	}
	slices.Sort(r.clocks)
	r.clocks = slices.Compact(r.clocks)
	return true
}

func orOnly(list []int, only int) []int {
	if len(list) == 0 {
		return []int{only}
	}
	return list
}

// starts yields the starts from lo to hi inclusive, in order. The first start always counts.
func (r *rule) starts(lo, hi int64, yield func(wall int64) bool) {
	if lo <= r.first && r.first <= hi && !yield(r.first) {
		return
	}
	lo, hi = max(lo, r.first+1), min(hi, r.last)
	origin, _, _ := r.period(portable.FloorDiv(r.first, dayS))
	interval, lastDay := int64(r.Interval), portable.FloorDiv(hi, dayS)

	var buffer [maxStartsPerDay]int64
	for day := portable.FloorDiv(lo, dayS); day <= lastDay; {
		index, begin, end := r.period(day)
		from, to := day, min(end, lastDay+1)
		day = end
		if r.Freq != rrule.HOURLY && (index-origin)%interval != 0 {
			continue
		}
		if len(r.Bysetpos) > 0 {
			from, to = begin, end
		}

		for _, wall := range r.pick(r.expand(buffer[:0], from, to)) {
			if r.Freq == rrule.HOURLY && (portable.FloorDiv(wall, 3600)-portable.FloorDiv(r.first, 3600))%interval != 0 {
				continue
			}
			if lo <= wall && wall <= hi && !yield(wall) {
				return
			}
		}
	}
}

// period numbers the year, month, week or day that holds a day, and gives its days, end excluded.
func (r *rule) period(day int64) (index, begin, end int64) {
	switch r.Freq {
	case rrule.YEARLY:
		year := dateOf(day).Year()
		return int64(year), dayOf(year, 1, 1), dayOf(year+1, 1, 1)
	case rrule.MONTHLY:
		year, month, _ := dateOf(day).Date()
		return int64(year)*12 + int64(month), dayOf(year, month, 1), dayOf(year, month+1, 1)
	case rrule.WEEKLY:
		begin = r.weekStart(day)
		return portable.FloorDiv(begin, 7), begin, begin + 7
	}
	return day, day, day + 1
}

func (r *rule) expand(walls []int64, from, to int64) []int64 {
	for day := from; day < to; day++ {
		if r.fallsOn(day) {
			for _, clock := range r.clocks {
				walls = append(walls, day*dayS+clock)
			}
		}
	}
	return walls
}

// pick applies BYSETPOS to the starts of one period.
func (r *rule) pick(walls []int64) []int64 {
	if len(r.Bysetpos) == 0 {
		return walls
	}
	picked := walls[:0]
	for i, wall := range walls {
		if listed(r.Bysetpos, int64(i), int64(len(walls))) {
			picked = append(picked, wall)
		}
	}
	return picked
}

func (r *rule) fallsOn(day int64) bool {
	if len(r.Byweekday) > 0 && !r.onWeekday(day) {
		return false
	}
	if len(r.Bymonth)+len(r.Bymonthday)+len(r.Byyearday)+len(r.Byweekno) == 0 {
		return true
	}

	year, month, _ := dateOf(day).Date()
	if len(r.Bymonth) > 0 && !slices.Contains(r.Bymonth, int(month)) {
		return false
	}
	if len(r.Bymonthday) > 0 {
		if begin := dayOf(year, month, 1); !listed(r.Bymonthday, day-begin, dayOf(year, month+1, 1)-begin) {
			return false
		}
	}
	if len(r.Byyearday) > 0 {
		if begin := dayOf(year, 1, 1); !listed(r.Byyearday, day-begin, dayOf(year+1, 1, 1)-begin) {
			return false
		}
	}
	if len(r.Byweekno) > 0 {
		// A week belongs to the year that has most of it, so week 1 is the one with 4 January.
		year = dateOf(r.weekStart(day) + 3).Year()
		begin := r.weekStart(dayOf(year, 1, 4))
		return listed(r.Byweekno, (day-begin)/7, (r.weekStart(dayOf(year+1, 1, 4))-begin)/7)
	}
	return true
}

func (r *rule) onWeekday(day int64) bool {
	for _, weekday := range r.Byweekday {
		if weekday.Day() != weekdayOf(day) {
			continue
		}
		if weekday.N() == 0 || r.Freq > rrule.MONTHLY {
			return true
		}

		year, month, _ := dateOf(day).Date()
		begin, end := dayOf(year, month, 1), dayOf(year, month+1, 1)
		if r.Freq == rrule.YEARLY && len(r.Bymonth) == 0 {
			begin, end = dayOf(year, 1, 1), dayOf(year+1, 1, 1)
		}
		if n := int64(weekday.N()); n == (day-begin)/7+1 || -n == (end-1-day)/7+1 {
			return true
		}
	}
	return false
}

func (r *rule) weekStart(day int64) int64 { return day - int64(weekdayOf(day)-r.Wkst.Day()+7)%7 }

// listed reports whether a list names index i of n, counting from 1 or back from -1.
func listed(list []int, i, n int64) bool {
	return slices.Contains(list, int(i+1)) || slices.Contains(list, int(i-n))
}

// weekdayOf counts from Monday, as the library does. Day 0 was a Thursday.
func weekdayOf(day int64) int { return int((day%7 + 10) % 7) }

func dateOf(day int64) time.Time { return time.Unix(day*dayS, 0).UTC() }

func dayOf(year int, month time.Month, day int) int64 {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / dayS
}
