package graph

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory/portable"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// dayStartS is when a habit's day begins.
const dayStartS = settings.DayStartHour * hourS

// gerunds says how a kind of workout or sleep reads as a habit.
var gerunds = table("going to sleep: sleep", "napping: nap", "walking: walk", "running: run", "hiking: hike", "cycling: ride",
	"swimming: swim", "rowing: row", "paddling: paddle", "skiing: ski", "strength training: strength", "playing sport: sport",
	"working out: workout")

// journeys says how a kind of trip, or its activity, reads as a habit. Not everyone in a car is driving it.
var journeys = table("going by car: drive", "going by public transport: transit", "going by bus: bus", "going by train: train",
	"flying: flight")

// doing is something that one person may do habitually.
type doing struct{ who, key, object string }

// occurrence is one time that it was done: a scene, or a calendar entry.
type occurrence struct {
	wallS  int64
	label  string
	seen   *Sighting
	booked *cite
}

func (o occurrence) day() int64    { return portable.FloorDiv(o.wallS-dayStartS, dayS) }
func (o occurrence) clockS() int64 { return o.wallS - dayStartS - o.day()*dayS }

func (o occurrence) cite() cite {
	if o.seen != nil {
		return o.seen.cite()
	}
	return *o.booked
}

// zoneUnknown reports whether most of some occurrences are in UTC for want of a local time.
func zoneUnknown(all []occurrence) bool {
	unknown := 0
	for _, o := range all {
		if o.seen != nil && o.seen.zoneUnknown || o.booked != nil && o.booked.zoneUnknown {
			unknown++
		}
	}
	return 2*unknown > len(all)
}

// addHabits looks for habits in workouts, sleep, activities at home, trips of a sure mode, and stays away from home.
func (m *merger) addHabits(sightings []Sighting, sites []*site) {
	repeats := map[doing][]occurrence{}
	note := func(s *Sighting, key, object, label string) {
		for who := range s.who() {
			what := doing{who, key, object}
			repeats[what] = append(repeats[what], occurrence{wallS: s.wallS(), label: label, seen: s})
		}
	}

	for i := range sightings {
		if s := &sightings[i]; s.kind == "workout" || s.kind == "sleep" || s.kind == "activity" || s.habitual {
			what := cmp.Or(s.activity, s.kind)
			note(s, what, "", cmp.Or(gerunds[what], journeys[what], what))
		}
	}
	labels := map[*site]string{}
	for _, a := range m.arrivals(sites) {
		if labels[a.site] == "" {
			labels[a.site] = "going to " + towns.Label(a.site.Place())
		}
		note(a.stay, a.site.ID, a.site.ID, labels[a.site])
	}
	m.addRepeats(repeats)
}

// addRepeats asserts the habits among things that were done repeatedly. A holiday neither makes a habit nor breaks one.
func (m *merger) addRepeats(repeats map[doing][]occurrence) {
	lapse := int64(m.schema.HabitLapseDays)
	for what, all := range repeats {
		away := m.holidays[what.who]
		all = slices.DeleteFunc(all, func(o occurrence) bool { return away.daysIn(o.day(), o.day()) > 0 })
		slices.SortStableFunc(all, func(a, b occurrence) int { return cmp.Compare(a.wallS, b.wallS) })

		var habits [][]occurrence
		for _, slot := range m.slots(all) {
			for begin, end := 0, 1; end <= len(slot); end++ {
				if end == len(slot) || slot[end].day()-slot[end-1].day() > lapse {
					if habit := m.regular(slot[begin:end], away); len(habit) > 0 {
						habits = append(habits, habit)
					}
					begin = end
				}
			}
		}

		// Numbered by age, a habit keeps its id while its days and usual time drift.
		slices.SortFunc(habits, func(a, b []occurrence) int { return cmp.Compare(a[0].wallS, b[0].wallS) })
		for i, habit := range habits {
			m.assertHabit(what, fmt.Sprintf("%s#%d", what.key, i), habit)
		}
	}
}

// slots groups occurrences by time of day, the busiest window first. Each slot is in time order.
func (m *merger) slots(all []occurrence) [][]occurrence {
	const maxSlots = 6

	if len(all) < m.schema.HabitMinWeeks {
		return nil
	}
	width := 2 * int64(m.schema.HabitToleranceMinutes) * 60

	var slots [][]occurrence
	for left := timingsOf(all); len(slots) < maxSlots; {
		var window timings
		for i, j := 0, 0; j < len(left); j++ {
			for left[j].clockS-left[i].clockS > width {
				i++
			}
			if j+1-i > len(window) {
				window = left[i : j+1]
			}
		}
		if len(window) < m.schema.HabitMinWeeks {
			break
		}

		// The window may cut through a weekday whose time is earlier or later than the others'.
		from, to := window[0].clockS, window[len(window)-1].clockS
		usual, happens := window.usualByWeekday(), window.weekdays()
		inside := func(t timing) bool {
			off := t.clockS - usual[t.weekday]
			return from <= t.clockS && t.clockS <= to || happens[t.weekday] && max(off, -off) <= width/2
		}
		slot := make([]occurrence, 0, len(window))
		all = slices.DeleteFunc(all, func(o occurrence) bool {
			taken := inside(o.timing())
			if taken && (len(slot) == 0 || slot[len(slot)-1].day() != o.day()) {
				slot = append(slot, o)
			}
			return taken
		})
		left = slices.DeleteFunc(left, inside)
		slots = append(slots, slot)
	}
	return slots
}

// regular keeps, in place, the occurrences, of which there is one a day at most, that fall on a habitual weekday.
func (m *merger) regular(slot []occurrence, away holidays) []occurrence {
	var counts [7]int
	for _, o := range slot {
		counts[weekdayOf(o.day())]++
	}
	first, last := slot[0].day(), slot[len(slot)-1].day()
	weeks := float64(last-first-away.daysIn(first, last))/7 + 1
	needed := max(m.schema.HabitMinWeeks, int(float64(m.schema.HabitMinShare*weeks)+0.5))

	// What happens on most days is a daily habit, even if by chance it has missed some Mondays.
	often := func(from, to time.Weekday) bool {
		total := 0
		for _, count := range counts[from : to+1] {
			if count < m.schema.HabitMinWeeks-1 {
				return false
			}
			total += count
		}
		return total >= needed*int(to+1-from)
	}
	daily, workdays := often(time.Sunday, time.Saturday), often(time.Monday, time.Friday)

	return slices.DeleteFunc(slot, func(o occurrence) bool {
		day := weekdayOf(o.day())
		return counts[day] < needed && !daily && (!workdays || day == time.Saturday || day == time.Sunday)
	})
}

func (m *merger) assertHabit(what doing, key string, habit []occurrence) {
	a := assertion{kind: kindHabit, rank: RankInferred, key: key, object: what.object}
	a.value = habit[0].label + " " + describeTimes(habit)
	if last := habit[len(habit)-1].cite().time; m.latest.Unix()-last.Unix() > int64(m.schema.HabitLapseDays)*dayS {
		a.to = last.AddDate(0, 0, 1)
	}

	m.entity(what.who, person, what.who)
	for _, o := range cited(habit, m.schema.MaxEvidence) {
		a.cite = o.cite()
		m.add(what.who, kindHabit, true, a)
	}
}
