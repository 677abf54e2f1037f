package graph

import (
	"cmp"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/portable"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

const (
	hourS = 60 * 60
	dayS  = settings.DaySeconds

	// A night is spent where someone is at this hour.
	nightS = 3 * hourS
	// A stay of minEveningS that lasts until bedtimeS is taken to go on through a silent night.
	bedtimeS, minEveningS = 22 * hourS, 3 * hourS
	// A working day is at least minWorkS between these hours, from Monday to Friday.
	workStartS, workEndS = 9 * hourS, 17 * hourS
	minWorkS             = 3 * hourS
	// maxStayDays is how many days of one stay are counted.
	maxStayDays = 31
)

// presence is one night, or one working day, at a site. A night has the day of its morning.
type presence struct {
	day  int64
	site *site
	seen *Sighting
	// called says that a visit called the site home, or work.
	called bool
}

// step is a stay or a trip in one person's course. A site is nil where there is no place.
type step struct {
	*Sighting
	begins, ends *site
}

// courses lists each person's stays and trips, in time order.
func (m *merger) courses(sites []*site, sightings []Sighting) map[string][]step {
	siteOf := make(map[*Sighting]*site, len(sightings))
	for _, s := range sites {
		for _, stay := range s.stays {
			siteOf[stay] = s
		}
	}
	covering := func(p event.Place) *site {
		if s := m.atlas.covering(p); s != nil && p.Located() {
			return s.whole()
		}
		return nil
	}

	courses := map[string][]step{}
	for i := range sightings {
		s := &sightings[i]
		next := step{s, siteOf[s], siteOf[s]}
		if s.isTrip() {
			next.begins, next.ends = covering(s.origin), covering(s.destination)
		} else if next.begins == nil {
			continue
		}
		for who := range s.who() {
			courses[who] = append(courses[who], next)
		}
	}
	// A car that is parked at work has no person, and must not give the household a job.
	if len(courses) > 1 && someoneStayed(courses) {
		delete(courses, household)
	}
	return courses
}

func someoneStayed(courses map[string][]step) bool {
	for who, course := range courses {
		if who != household && slices.ContainsFunc(course, func(s step) bool { return !s.isTrip() }) {
			return true
		}
	}
	return false
}

// nights lists where a course spent its nights: seen at 03:00, in a visit called home, or in a silence. The
// night of a shift counts for where it was slept off.
func (m *merger) nights(course []step, shifts []nightShift) []presence {
	var nights []presence
	add := func(day int64, at *site, seen *Sighting, called bool) {
		if keyOf(at.Name) != propWork {
			nights = append(nights, presence{day, m.dwelling(at), seen, called})
		}
	}

	worked := make(map[*Sighting]bool, len(shifts))
	for _, shift := range shifts {
		worked[shift.work.seen] = true
		add(shift.work.day, shift.rest.ends, shift.rest.Sighting, false)
	}

	wentOut := false // On this day, so far.
	for i, s := range course {
		s.eachDay(func(day, from, to int64) {
			if !s.isTrip() && !worked[s.Sighting] && spendsNight(from, to) {
				add(day, s.ends, s.Sighting, false)
			}
		})
		// Fusion calls every stay near a zone home, which adds nothing to the zone.
		if meansHome(s.place.Name) && s.place.Located() && !m.dwelling(s.ends).stated {
			add(nightAfter(s.wallS()), s.ends, s.Sighting, true)
		}

		wentOut = wentOut || s.isTrip() || i > 0 && course[i-1].ends != s.begins && nightAfter(course[i-1].wallS()) == nightAfter(s.wallS())
		tonight, isLast := nightAfter(s.endWallS()), i+1 == len(course)
		if !isLast && nightAfter(course[i+1].wallS()) <= tonight {
			continue
		}
		// Seen nowhere else, a place where days begin and end may be the only one at which the phone is on.
		resumes := wentOut && !isLast && course[i+1].begins == s.ends
		if s.ends != nil && s.ends.RadiusM > 0 && (resumes || s.lastsUntilBedtime()) && (!s.ends.zone || s.ends.home) {
			add(tonight, s.ends, s.Sighting, false)
		}
		wentOut = false
	}
	return byDay(nights)
}

// workdays lists a course's working days and nights. Nobody works where they sleep, or after a night away from home.
func workdays(course []step, nights []presence, shifts []nightShift) []presence {
	slept := make(map[int64]*site, len(nights))
	for _, night := range nights {
		slept[night.day] = night.site
	}

	var days []presence
	for _, shift := range shifts {
		if !shift.work.site.home {
			days = append(days, shift.work)
		}
	}
	for _, s := range course {
		if s.isTrip() || s.ends.home {
			continue
		}
		s.eachDay(func(day, from, to int64) {
			away := slept[day] != nil && !slept[day].home
			if spendsWorkday(day, from, to) && !away && slept[day+1] != s.ends {
				days = append(days, presence{day, s.ends, s.Sighting, keyOf(s.place.Name) == propWork})
			}
		})
	}
	return byDay(days)
}

// byDay sorts presences, and keeps one for each day and site.
func byDay(all []presence) []presence {
	slices.SortStableFunc(all, func(a, b presence) int { return cmp.Compare(a.day, b.day) })
	kept := all[:0]
	for _, p := range all {
		i := len(kept) - 1
		for i >= 0 && kept[i].day == p.day && kept[i].site != p.site {
			i--
		}
		if i >= 0 && kept[i].day == p.day {
			kept[i].called = kept[i].called || p.called
		} else {
			kept = append(kept, p)
		}
	}
	return kept
}

func spendsNight(from, to int64) bool { return from <= nightS && nightS <= to }

func spendsWorkday(day, from, to int64) bool {
	weekday := weekdayOf(day)
	return weekday != time.Saturday && weekday != time.Sunday && min(to, workEndS)-max(from, workStartS) >= minWorkS
}

// nightAfter is the first night after a time on the wall clock.
func nightAfter(wallS int64) int64 { return portable.FloorDiv(wallS-nightS, dayS) + 1 }

// endWallS is the end of the part of a stay that is counted.
func (s *Sighting) endWallS() int64 {
	return s.wallS() + min(int64(s.length/time.Second), maxStayDays*dayS)
}

func (s *Sighting) lastsUntilBedtime() bool {
	end := s.endWallS()
	return end-s.wallS() >= minEveningS && end >= (nightAfter(end)-1)*dayS+bedtimeS
}

// eachDay visits the days of a stay. From and to are seconds after that day's midnight.
func (s *Sighting) eachDay(visit func(day, from, to int64)) {
	from, to := s.wallS(), s.endWallS()
	for day := portable.FloorDiv(from, dayS); day <= portable.FloorDiv(to, dayS); day++ {
		visit(day, from-day*dayS, to-day*dayS)
	}
}

// weekdayOf takes days since 1970, which began on a Thursday.
func weekdayOf(day int64) time.Weekday { return time.Weekday((day%7 + 11) % 7) }
