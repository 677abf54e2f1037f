package graph

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory/portable"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

const (
	hourS = 60 * 60
	dayS  = settings.DaySeconds

	// A night is spent where someone is at this hour.
	nightS = 3 * hourS
	// A working day is at least minWorkS between these hours, from Monday to Friday.
	workStartS, workEndS = 9 * hourS, 17 * hourS
	minWorkS             = 3 * hourS
	// maxStayDays is how many days of one stay are counted.
	maxStayDays = 31
)

// presence is one night, or one working day, at a site.
type presence struct {
	day  int64
	site *site
	stay *Sighting
}

// tenure is the days over which a site was someone's home, or work.
type tenure []presence

// addHomeAndWork finds where each person lives and works, and names those places if nothing else has.
func (m *merger) addHomeAndWork(sites []*site) {
	homes := m.tenures(sites, func(_ *site, _, from, to int64) bool { return spendsNight(from, to) })
	current := map[*site]bool{}
	for _, tenures := range homes {
		for _, t := range tenures {
			t[0].site.home = true
		}
		current[tenures[len(tenures)-1][0].site] = true
	}
	oneHome := len(current) == 1 && !slices.ContainsFunc(sites, func(s *site) bool { return meansHome(s.Name) })
	m.assertTenures(propHome, homes, oneHome)

	m.assertTenures(propWork, m.tenures(sites, func(s *site, day, from, to int64) bool {
		return !s.home && spendsWorkday(day, from, to)
	}), len(m.members) <= 1)
}

func spendsNight(from, to int64) bool { return from <= nightS && nightS <= to }

func spendsWorkday(day, from, to int64) bool {
	weekday := weekdayOf(day)
	return weekday != time.Saturday && weekday != time.Sunday && min(to, workEndS)-max(from, workStartS) >= minWorkS
}

// eachDay visits the days of a stay. From and to are seconds after that day's midnight.
func (s *Sighting) eachDay(visit func(day, from, to int64)) {
	from := s.wallS()
	to := from + min(int64(s.length/time.Second), maxStayDays*dayS)
	for day := portable.FloorDiv(from, dayS); day <= portable.FloorDiv(to, dayS); day++ {
		visit(day, from-day*dayS, to-day*dayS)
	}
}

// tenures follows each person over the days that count.
func (m *merger) tenures(sites []*site, counts func(s *site, day, from, to int64) bool) map[string][]tenure {
	days := map[string][]presence{}
	for _, s := range sites {
		for _, stay := range s.stays {
			stay.eachDay(func(day, from, to int64) {
				if counts(s, day, from, to) {
					for _, who := range stay.who() {
						days[who] = append(days[who], presence{day, s, stay})
					}
				}
			})
		}
	}

	found := map[string][]tenure{}
	for who, all := range days {
		// A car that is parked at work has no person, and must not give the household a job.
		if who == household && len(days) > 1 {
			continue
		}
		slices.SortStableFunc(all, func(a, b presence) int { return cmp.Compare(a.day, b.day) })
		if tenures := m.chooseTenures(all); len(tenures) > 0 {
			found[who] = tenures
		}
	}
	return found
}

// chooseTenures divides someone's days into the sites that they kept to. A new site takes over once it has
// more days than the current one had, or MoveDays, with no day at the current one between. So a holiday
// moves nobody.
func (m *merger) chooseTenures(days []presence) []tenure {
	var tenures []tenure
	rivals := map[*site]tenure{}
	for _, p := range days {
		needed := m.schema.AnchorMinDays
		if n := len(tenures); n > 0 {
			if tenures[n-1][0].site == p.site {
				tenures[n-1] = tenures[n-1].with(p)
				clear(rivals)
				continue
			}
			needed = max(needed, min(m.schema.MoveDays, len(tenures[n-1])+1))
		}
		rivals[p.site] = rivals[p.site].with(p)
		if len(rivals[p.site]) >= needed {
			tenures = append(tenures, rivals[p.site])
			clear(rivals)
		}
	}
	return tenures
}

func (t tenure) with(p presence) tenure {
	if len(t) > 0 && t[len(t)-1].day == p.day {
		return t
	}
	return append(t, p)
}

// assertTenures adds the facts of home or of work. If plain, an unnamed place is called just "home" or "work".
func (m *merger) assertTenures(property string, tenures map[string][]tenure, plain bool) {
	people := slices.Sorted(maps.Keys(tenures))
	label := func(who string, s *site, name string) {
		if !plain && who != household {
			name = m.nameOf(who) + "'s " + name
		}
		s.Name, m.entities[s.ID] = cmp.Or(s.Name, name), s.Entity
	}
	for _, who := range people {
		label(who, tenures[who][len(tenures[who])-1][0].site, property)
	}

	for _, who := range people {
		m.entity(who, person, who)
		for _, t := range tenures[who] {
			s := t[0].site
			label(who, s, "former "+property)
			for _, p := range cited(t, m.schema.MaxEvidence) {
				m.add(who, property, false, assertion{cite: p.stay.cite(), kind: kindPlace, rank: RankInferred, value: s.Name, object: s.ID})
			}
		}
	}
}

// weekdayOf takes days since 1970, which began on a Thursday.
func weekdayOf(day int64) time.Weekday { return time.Weekday((day%7 + 11) % 7) }
