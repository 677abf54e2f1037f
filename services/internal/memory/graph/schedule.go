package graph

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/memory/model"
)

// minShiftS is how far apart two sets of weekdays must be for a habit to give each its own time.
const minShiftS = 20 * 60

// describeTimes says when a habit happens: "on Tuesdays at 18:00, and on Thursdays at 19:00".
func describeTimes(habit []occurrence) string {
	const roundS = 15 * 60

	firstWeekday := func(shift []occurrence) (first int) {
		first = 7
		for _, o := range shift {
			first = min(first, int(weekdayOf(o.day())+6)%7) // The week begins on Monday.
		}
		return first
	}
	all := shifts(habit)
	slices.SortFunc(all, func(a, b []occurrence) int { return cmp.Compare(firstWeekday(a), firstWeekday(b)) })

	told := make([]string, len(all))
	for i, shift := range all {
		var weekdays [7]bool
		for _, o := range shift {
			weekdays[weekdayOf(o.day())] = true
		}
		usual := time.Unix((usualClock(shift)+dayStartS+roundS/2)/roundS*roundS, 0).UTC()
		told[i] = describeWeekdays(weekdays) + " at " + model.SayClock(usual, zoneUnknown(habit))
	}
	return strings.Join(told, ", and ")
}

// shifts divides a habit into the sets of weekdays that have times of their own. A division must put nine
// occurrences in ten on their own side, so that a time which merely varies stays one.
func shifts(habit []occurrence) [][]occurrence {
	usual := usualByWeekday(habit)
	var early, late []occurrence
	var widestS int64
	for _, cut := range slices.Compact(slices.Sorted(maps.Values(usual)))[1:] {
		before := model.Filter(habit, func(o occurrence) bool { return usual[weekdayOf(o.day())] < cut })
		after := model.Filter(habit, func(o occurrence) bool { return usual[weekdayOf(o.day())] >= cut })
		from, to := usualClock(before), usualClock(after)
		middle := (from + to) / 2
		tooLate := model.Filter(before, func(o occurrence) bool { return o.clockS() >= middle })
		tooEarly := model.Filter(after, func(o occurrence) bool { return o.clockS() <= middle })
		if 10*len(tooLate) <= len(before) && 10*len(tooEarly) <= len(after) && to-from >= max(minShiftS, widestS+1) {
			early, late, widestS = before, after, to-from
		}
	}
	if early == nil {
		return [][]occurrence{habit}
	}
	return append(shifts(early), shifts(late)...)
}

// clocksOf lists the times of day of some occurrences, sorted.
func clocksOf(all []occurrence) []int64 {
	clocks := make([]int64, len(all))
	for i, o := range all {
		clocks[i] = o.clockS()
	}
	slices.Sort(clocks)
	return clocks
}

func usualClock(all []occurrence) int64 { return clocksOf(all)[len(all)/2] }

func usualByWeekday(all []occurrence) map[time.Weekday]int64 {
	usual := map[time.Weekday]int64{}
	for day := time.Sunday; day <= time.Saturday; day++ {
		if on := model.Filter(all, func(o occurrence) bool { return weekdayOf(o.day()) == day }); len(on) > 0 {
			usual[day] = usualClock(on)
		}
	}
	return usual
}

func describeWeekdays(days [7]bool) string {
	switch days {
	case [7]bool{true, true, true, true, true, true, true}:
		return "every day"
	case [7]bool{false, true, true, true, true, true, false}:
		return "on weekdays"
	}

	var names []string
	for day := time.Monday; day <= time.Saturday+1; day++ {
		if days[day%7] {
			names = append(names, (day%7).String()+"s")
		}
	}
	if len(names) == len(days)-1 {
		return "every day but " + time.Weekday(slices.Index(days[:], false)).String()
	}
	if last := len(names) - 1; last > 0 {
		return "on " + strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return "on " + names[0]
}
