package graph

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/memory/model"
)

// minShiftS is how far apart two sets of weekdays must be for a habit to give each its own time.
const minShiftS = 20 * 60

// timing is when in the week something was done.
type timing struct {
	clockS  int64
	weekday time.Weekday
}

func (o occurrence) timing() timing { return timing{o.clockS(), weekdayOf(o.day())} }

// timings are sorted by time of day, so any selection of them is too.
type timings []timing

func timingsOf(all []occurrence) timings {
	sorted := make(timings, len(all))
	for i, o := range all {
		sorted[i] = o.timing()
	}
	slices.SortFunc(sorted, func(a, b timing) int { return cmp.Compare(a.clockS, b.clockS) })
	return sorted
}

func (all timings) usualClock() int64 { return all[len(all)/2].clockS }

func (all timings) weekdays() (has [7]bool) {
	for _, t := range all {
		has[t.weekday] = true
	}
	return has
}

// usualByWeekday has the usual clock of each of their weekdays.
func (all timings) usualByWeekday() (usual [7]int64) {
	var counts, passed [7]int
	for _, t := range all {
		counts[t.weekday]++
	}
	for _, t := range all {
		if passed[t.weekday] == counts[t.weekday]/2 {
			usual[t.weekday] = t.clockS
		}
		passed[t.weekday]++
	}
	return usual
}

// upTo counts those before a time of day.
func (all timings) upTo(clockS int64) int {
	return sort.Search(len(all), func(i int) bool { return all[i].clockS >= clockS })
}

// describeTimes says when a habit happens: "on Tuesdays at 18:00, and on Thursdays at 19:00".
func describeTimes(habit []occurrence) string {
	const roundS = 15 * 60

	firstWeekday := func(shift timings) (first int) {
		first = 7
		for _, t := range shift {
			first = min(first, int(t.weekday+6)%7) // The week begins on Monday.
		}
		return first
	}
	all := timingsOf(habit).shifts()
	slices.SortFunc(all, func(a, b timings) int { return cmp.Compare(firstWeekday(a), firstWeekday(b)) })

	told := make([]string, len(all))
	for i, shift := range all {
		usual := time.Unix((shift.usualClock()+dayStartS+roundS/2)/roundS*roundS, 0).UTC()
		told[i] = describeWeekdays(shift.weekdays()) + " at " + model.SayClock(usual, zoneUnknown(habit))
	}
	return strings.Join(told, ", and ")
}

// shifts divides a habit into the sets of weekdays that have times of their own. A division must put nine
// occurrences in ten on their own side, so that a time which merely varies stays one.
func (all timings) shifts() []timings {
	usual := all.usualByWeekday()
	var cuts []int64
	for day, happens := range all.weekdays() {
		if happens {
			cuts = append(cuts, usual[day])
		}
	}
	slices.Sort(cuts)

	var early, late, before, after timings
	var widestS int64
	for _, cut := range slices.Compact(cuts)[1:] {
		before, after = before[:0], after[:0]
		for _, t := range all {
			if usual[t.weekday] < cut {
				before = append(before, t)
			} else {
				after = append(after, t)
			}
		}
		from, to := before.usualClock(), after.usualClock()
		middle := (from + to) / 2
		tooLate, tooEarly := len(before)-before.upTo(middle), after.upTo(middle+1)
		if 10*tooLate <= len(before) && 10*tooEarly <= len(after) && to-from >= max(minShiftS, widestS+1) {
			early, late, widestS = slices.Clone(before), slices.Clone(after), to-from
		}
	}
	if early == nil {
		return []timings{all}
	}
	return append(early.shifts(), late.shifts()...)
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
