package graph

import (
	"maps"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// firstNights is how many of its first nights say where a discovered home is.
const firstNights = 15

// Landmarks returns whose home each place was and when, and what places of work were called. It is the one idea of
// home: episodes and days are planned with it, and it gives the names by which scenes are read. A change means
// planning every day again, so ordinary nights and working days must leave it as it is.
func (g *Graph) Landmarks() settings.Landmarks {
	return settings.Landmarks{Homes: g.homes, Workplaces: g.workplaces()}
}

// workplaces lists each place of work under every name that it has had. Scenes have a zone's name already.
func (m *merger) workplaces() []settings.Workplace {
	var all []settings.Workplace
	for _, s := range m.atlas.sites {
		if !s.whole().work || s.zone || s.RadiusM == 0 {
			continue
		}
		w := settings.Workplace{Lat: s.Lat, Lon: s.Lon, RadiusM: s.RadiusM, From: settings.Ever}
		for _, earlier := range s.Earlier {
			w.Name, w.To = earlier.Name, earlier.Until.UnixNano()
			all = append(all, w)
			w.From = w.To
		}
		w.Name, w.To = s.Name, settings.Forever
		all = append(all, w)
	}
	return all
}

// addFormerHomes makes a zone of each stated home that the household has left, unless another covers it.
func (m *merger) addFormerHomes(a *atlas) {
	for _, h := range slices.Backward(m.setting.Homes) {
		covered := slices.ContainsFunc(a.sites, func(s *site) bool { return geo.Within(s.Lat, s.Lon, h.Lat, h.Lon, max(s.RadiusM, 1)) })
		if h.To != settings.Forever && !covered {
			e := m.entity(model.NewID(place, h.Zone.Source, h.Zone.ID), place, former+propHome)
			e.Lat, e.Lon, e.RadiusM = h.Lat, h.Lon, max(h.RadiusM, 1)
			a.add(e).home = true
		}
	}
}

// addHomeAndWork finds where each person lives and works, and names those places if nothing else has.
func (m *merger) addHomeAndWork(sites []*site, sightings []Sighting) {
	zones := m.statedSites()
	courses := m.courses(sites, sightings)
	people := maps.Clone(m.members)
	for who := range courses {
		people[who] = true
	}

	nights, homes := map[string][]presence{}, map[string][]*tenure{}
	shifts := map[string][]nightShift{}
	for _, who := range slices.Sorted(maps.Keys(people)) {
		shifts[who] = m.nightShifts(who, courses[who], sightings)
		nights[who] = m.nights(courses[who], shifts[who])
		if tenures := m.homeTenures(courses[who], nights[who], zones); len(tenures) > 0 {
			homes[who] = tenures
		}
	}
	m.centreHomes(homes, sites)
	m.homes = m.listHomes(homes, sites)
	m.assertTenures(propHome, homes, sites)
	for who := range homes {
		m.holidays[who] = m.findHolidays(nights[who])
	}

	works := map[string][]*tenure{}
	for who, course := range courses {
		if tenures := m.workTenures(course, nights[who], shifts[who]); len(tenures) > 0 {
			works[who] = tenures
		}
	}
	m.centreWork(works)
	m.assertTenures(propWork, works, sites)
}

// statedSites returns the site of each stated home, and makes those the first dwellings.
func (m *merger) statedSites() []*site {
	rules := &m.setting.Strategy
	sites := make([]*site, len(m.setting.Homes))
	for i, h := range m.setting.Homes {
		s := m.atlas.siteAt(event.Place{Name: propHome, Lat: h.Lat, Lon: h.Lon}, h.Zone)
		s.stated, s.dwelling, sites[i] = true, s, s
		m.addDwelling(s, max(rules.Episodes.HomeRadiusM, h.RadiusM+rules.Fusion.StayRadiusM))
	}
	return sites
}

// dwelling returns the site that a night at s counts for. One home's stays can scatter over neighbouring sites.
func (m *merger) dwelling(s *site) *site {
	if s.dwelling != nil {
		return s.dwelling
	}
	s.dwelling = s
	if s.RadiusM == 0 {
		return s
	}
	if e := m.dwellings.nearest(s.Place()); e != nil {
		s.dwelling = m.atlas.byID[e.ID]
	} else {
		m.addDwelling(s, m.setting.Strategy.Episodes.HomeRadiusM)
	}
	return s.dwelling
}

func (m *merger) addDwelling(s *site, radiusM float64) {
	m.dwellings.add(&event.Entity{ID: s.ID, Lat: s.Lat, Lon: s.Lon, RadiusM: radiusM})
}

// homeTenures takes someone's nights and the zones named home in one order of time.
func (m *merger) homeTenures(course []step, nights []presence, zones []*site) []*tenure {
	s := newSuccession(&m.setting.Strategy.Graph)
	for i := range m.setting.Homes {
		zone := &m.setting.Homes[i]
		for len(nights) > 0 && nights[0].at(nightS) < zone.Since {
			s.spend(nights[0])
			nights = nights[1:]
		}
		s.state(zone, zones[i], m.movedIn(course, zone, zones[i]))
	}
	for _, night := range nights {
		s.spend(night)
	}
	return s.finish()
}

// movedIn is when a zone makes a site home: at its own time or, if someone was there by then, when they arrived.
func (m *merger) movedIn(course []step, zone *settings.StatedHome, at *site) int64 {
	var last step
	for _, s := range course {
		if s.startS*int64(time.Second) <= zone.Since {
			last = s
		}
	}
	if last.Sighting == nil || last.isTrip() || m.dwelling(last.ends) != at {
		return zone.Since
	}
	return last.arrival()
}

// workTenures ends the last tenure if its person has long not gone to work. A phone that was off shows nothing.
func (m *merger) workTenures(course []step, nights []presence, shifts []nightShift) []*tenure {
	s := newSuccession(&m.setting.Strategy.Graph)
	for _, day := range workdays(course, nights, shifts) {
		s.spend(day)
	}
	tenures := s.finish()
	if t := s.current(); t != nil {
		last := t.days[len(t.days)-1]
		seen := map[int64]bool{}
		for _, later := range course {
			if day := nightAfter(later.wallS()) - 1; day > last.day {
				seen[day] = true
			}
		}
		if len(seen) >= s.rules.MoveDays && nightAfter(course[len(course)-1].wallS())-last.day > int64(longDays(s.rules)) {
			t.to = last.at(dayS)
		}
	}
	return tenures
}

// at is the instant, in Unix nanoseconds, at which the clock read some seconds after the day's midnight.
func (p presence) at(clockS int64) int64 {
	return (p.day*dayS + clockS - int64(p.seen.offsetS)) * int64(time.Second)
}

// centreHomes marks the sites of homes, and centres each discovered one where its first nights most often were.
// The first stay, which made the site, may have been at its edge, and changes with every backfill.
func (m *merger) centreHomes(homes map[string][]*tenure, sites []*site) {
	centred := map[*site]bool{}
	for _, who := range slices.Sorted(maps.Keys(homes)) {
		for _, t := range homes[who] {
			s := t.site
			if !centred[s] && !s.zone && s.given.name == "" && s.RadiusM > 0 {
				m.centre(s, t.days[:min(len(t.days), firstNights)])
			}
			centred[s] = true
		}
	}
	for _, s := range sites {
		s.home = s.home || centred[s.dwelling]
	}
}

// centreWork does for the sites of work what centreHomes does for homes.
func (m *merger) centreWork(works map[string][]*tenure) {
	for _, who := range slices.Sorted(maps.Keys(works)) {
		for _, t := range works[who] {
			s := t.site
			if !s.work && !s.zone && s.given.name == "" && s.RadiusM > 0 {
				m.centre(s, t.days[:min(len(t.days), firstNights)])
			}
			s.work = true
		}
	}
}

func (m *merger) centre(s *site, nights []presence) {
	counts, most := map[event.Point]int{}, 0
	first := s.Place()
	for _, night := range nights {
		at := event.Point{Lat: night.seen.place.Lat, Lon: night.seen.place.Lon}
		// Those of a trip, or of a distant part of a merged place, say nothing of this circle.
		if !geo.Within(first.Lat, first.Lon, at.Lat, at.Lon, 2*s.RadiusM) {
			continue
		}
		counts[at]++
		if counts[at] > most {
			s.Lat, s.Lon, most = at.Lat, at.Lon, counts[at]
		}
	}
	m.atlas.locate(s)
}

// listHomes gives the stated homes as the household's, and lists each person whose homes are other than those.
func (m *merger) listHomes(tenures map[string][]*tenure, sites []*site) []settings.Home {
	var stated, all []settings.Home
	for _, h := range m.setting.Homes {
		stated = append(stated, h.Home)
	}
	shared := len(tenures) == 0
	for _, who := range slices.Sorted(maps.Keys(tenures)) {
		var own []settings.Home
		for _, t := range tenures[who] {
			own = append(own, t.circles(sites)...)
		}
		if slices.Equal(own, stated) {
			shared = true
			continue
		}
		for _, h := range own {
			h.Person = who
			all = append(all, h)
		}
	}
	if shared {
		return append(stated, all...)
	}
	return all
}

// circles is where a tenure's home was: its site, and the places that were merged into that.
func (t *tenure) circles(sites []*site) []settings.Home {
	var circles []settings.Home
	for _, s := range sites {
		h := settings.Home{Lat: s.Lat, Lon: s.Lon, RadiusM: s.RadiusM, From: t.from, To: t.to}
		if s == t.site && t.zone != nil {
			h.Lat, h.Lon, h.RadiusM = t.zone.Lat, t.zone.Lon, t.zone.RadiusM
		}
		if s.whole() == t.site && s.RadiusM > 0 {
			circles = append(circles, h)
		}
	}
	return circles
}
