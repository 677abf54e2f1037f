package graph

import (
	"cmp"
	"fmt"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// site is a place, with the stays there.
type site struct {
	*event.Entity
	stays []*Sighting // In time order.
	// names is what visits and stays called it, in time order.
	names []naming
	home  bool // It is, or was, someone's home.
	work  bool // It is, or was, someone's work.
	// stated says that a zone named home is, or was, here. dwelling is the site that its nights count for.
	stated   bool
	dwelling *site

	zone bool
	// given is the name that someone gave it, and namedBy says where its name is from.
	given   naming
	namedBy string
	// into is the place that it was merged into, which gets its stays and lists it among its parts.
	into  *site
	parts []*site
	// unvisited says that it was made by a name, and that no visit has given it an id yet.
	unvisited bool
	geocoded  bool
}

type naming struct {
	name string
	cite
}

// atlas finds the site of a stay, and makes one where there is none.
type atlas struct {
	radiusM      float64
	zones, found Gazetteer
	sites        []*site
	byID         map[string]*site
	byName       map[string]*site
	// nearest remembers the place that covers a point, until the places change. Most points come up again and again.
	nearest map[event.Point]*event.Entity
}

// findPlaces takes places from zones, and discovers the rest from visits and stays.
func (m *merger) findPlaces(claims []Claim, sightings []Sighting) []*site {
	a := &atlas{radiusM: m.schema.PlaceRadiusM, byID: map[string]*site{}, byName: map[string]*site{}, nearest: map[event.Point]*event.Entity{}}
	m.atlas = a
	m.addZones(claims, a)
	a.addNamed(claims)

	// Visits and stays are taken in one order of time, so that a place keeps the id of its first.
	next := 0
	visitsUntil := func(untilS int64) {
		for ; next < len(claims) && claims[next].time.Unix() <= untilS; next++ {
			if c := claims[next]; c.spot != nil && c.spot.radiusM == 0 && c.spot.Located() {
				s := a.siteAt(c.spot.Place, c.ref).whole()
				s.names = append(s.names, naming{c.spot.Name, c.cite})
			}
		}
	}
	for i := range sightings {
		if stay := &sightings[i]; stay.place.Located() || keyOf(stay.place.Name) != "" {
			visitsUntil(stay.startS)
			s := a.siteAt(stay.place, stay.first).whole()
			s.stays = append(s.stays, stay)
			// An appointment may have its name from a calendar, which bookedNames weighs against the other stays.
			booked := stay.kind == "appointment" && stay.place.Located()
			if s.Name == "" && keyOf(stay.place.Name) != "" && !booked {
				s.names = append(s.names, naming{stay.place.Name, stay.cite()})
			}
		}
	}
	visitsUntil(m.latest.Unix())

	m.nameSites(a.sites, claims)
	return a.sites
}

// addZones makes a place of each zone's name. The latest zone of a name says where it is.
func (m *merger) addZones(claims []Claim, a *atlas) {
	for _, c := range claims {
		if c.spot == nil || c.spot.radiusM == 0 {
			continue
		}
		id := keyOf(c.spot.Name)
		if e := m.entities[id]; id == household || e != nil && e.Kind != place {
			id = place + "/" + id
		}
		e := m.entity(id, place, c.spot.Name)
		e.Lat, e.Lon, e.RadiusM = c.spot.Lat, c.spot.Lon, c.spot.radiusM
		if a.byID[id] == nil {
			a.add(e).home = meansHome(e.Name)
		}
		at := fmt.Sprintf("%.5f, %.5f", e.Lat, e.Lon)
		m.add(id, "location", false, assertion{cite: c.cite, kind: kindPlace, rank: RankReported, value: at})
		m.zoneCites[c.ref] = c.cite
	}
	m.addFormerHomes(a)

	for _, s := range a.sites {
		// A stay's coordinates are coarse, and would miss a tight zone.
		const slackM = 40
		s.zone, s.namedBy = true, ByZone
		zone := *s.Entity
		zone.RadiusM += slackM
		a.zones.add(&zone)
		a.byName[keyOf(s.Name)] = s
	}
}

func (a *atlas) add(e *event.Entity) *site {
	s := &site{Entity: e}
	a.sites = append(a.sites, s)
	a.byID[e.ID] = s
	return s
}

// locate lets covering find a site that is new, or has moved.
func (a *atlas) locate(s *site) {
	a.found.add(s.Entity)
	a.forgetNearest()
}

// forgetNearest makes a new map, since clearing one costs all the room that it ever had.
func (a *atlas) forgetNearest() { a.nearest = map[event.Point]*event.Entity{} }

func (a *atlas) siteAt(p event.Place, first event.Ref) *site {
	key := keyOf(p.Name)
	if !p.Located() {
		if a.byName[key] == nil {
			a.byName[key] = a.add(&event.Entity{ID: model.NewID(place, key), Kind: place})
		}
		return a.byName[key]
	}

	s := a.covering(p)
	if s == nil || s.unvisited {
		id := model.NewID(place, first.Source, first.ID)
		s = cmp.Or(s, a.byID[id])
		if s == nil {
			s = a.add(&event.Entity{ID: id, Kind: place, Lat: p.Lat, Lon: p.Lon, RadiusM: a.radiusM})
			a.locate(s)
		}
		a.noteVisit(s, id)
	}
	if key != "" && a.byName[key] == nil {
		a.byName[key] = s
	}
	return s
}

// covering returns the zone that covers a point, or else the nearest other place that does, or nil.
func (a *atlas) covering(p event.Place) *site {
	at := event.Point{Lat: p.Lat, Lon: p.Lon}
	e, known := a.nearest[at]
	if !known {
		e = a.zones.nearest(p)
		if e == nil {
			e = a.found.nearest(p)
		}
		a.nearest[at] = e
	}
	if e == nil {
		return nil
	}
	return a.byID[e.ID]
}

// nameSites names each discovered place as someone did, or else as its visits most often do, or else
// as calendars do. It keeps those that have a name or enough stays.
func (m *merger) nameSites(sites []*site, claims []Claim) {
	booked := NewBookings(claims, m.setting)
	for _, s := range sites {
		if s.Name != "" {
			continue // A zone.
		}
		if s.into != nil {
			continue
		}
		namedBy := ByVisit
		if len(s.names) == 0 && len(booked.cites) > 0 {
			s.names, namedBy = bookedNames(s, booked), ByCalendar
		}
		best := commonest(s.names)
		s.home = meansHome(best)
		if s.given.name != "" {
			best, namedBy = s.given.name, ByPerson
			m.add(s.ID, propName, false, assertion{cite: s.given.cite, kind: kindPlace, rank: RankReported, value: best})
		}
		if best != "" {
			s.namedBy = namedBy
		}
		s.Name = text.Clip(best, maxNameRunes)
		for _, n := range s.names {
			addAlias(s.Entity, n.name)
			if n.name == best {
				m.add(s.ID, propName, false, assertion{cite: n.cite, kind: kindPlace, rank: RankInferred, value: s.Name})
			}
		}
		if s.Name != "" || len(s.stays) >= m.schema.PlaceMinStays {
			m.entities[s.ID] = s.Entity
		}
	}
}

// Bookings is the calendar entries that may name places.
type Bookings struct {
	calendar *calendar.Calendar
	cites    map[event.Ref]cite
}

// NewBookings finds the bookings among claims that Merge has sorted.
func NewBookings(claims []Claim, s *settings.Household) *Bookings {
	var entries []*model.Evidence
	cites := map[event.Ref]cite{}
	for i := range claims {
		c := &claims[i]
		if c.entry == nil {
			continue
		}
		if data := c.entry.Data.(*event.CalendarEntry); data.Place != "" || data.RecurrenceID != "" {
			entries = append(entries, c.entry)
			cites[c.ref] = c.cite
		}
	}
	return &Bookings{calendar.New(entries, s.Zone), cites}
}

// keptBy returns the place of the appointment that a stay kept, or no name. Someone who skips an
// appointment is at home or at work instead, so a stay must begin near the appointment's start.
func (b *Bookings) keptBy(stay *Sighting) naming {
	const punctual, overstay = 45 * time.Minute, 2 * time.Hour

	start := time.Unix(stay.startS, 0)
	for _, o := range b.calendar.Between(start.Add(-punctual).UnixNano(), start.Add(punctual).UnixNano()) {
		kept := !o.AllDay && o.Start.Sub(start).Abs() <= punctual && start.Add(stay.length).Sub(o.End) <= overstay &&
			start.Add(stay.length+lengthGrain).After(o.Start)
		if kept && isVenue(o.Place) && stay.includes(o.Entry.Person) {
			by := b.cites[o.Entry.Ref]
			by.time, by.confidence = o.Start, by.confidence*sightingConfidence
			return naming{o.Place, by}
		}
	}
	return naming{}
}

// bookedNames returns the places of the appointments that a site's stays kept, if a fair share did.
func bookedNames(s *site, booked *Bookings) []naming {
	const oneStayIn = 3

	var names []naming
	for _, stay := range s.stays {
		if kept := booked.keptBy(stay); kept.name != "" {
			names = append(names, kept)
		}
	}
	if len(names)*oneStayIn < len(s.stays) {
		return nil
	}
	return names
}

func meansHome(name string) bool { return keyOf(name) == propHome || name == "家" }

var remote = text.WordSet("online zoom teams webex skype meet phone virtual remote tbd tba http https 线上 在线 电话 视频 会议")

// isVenue reports whether an entry's place is somewhere to go.
func isVenue(name string) bool {
	for word := range text.Words(name) {
		if remote[text.Fold(word.Surface)] {
			return false
		}
	}
	return keyOf(name) != ""
}

// commonest returns the name that is given most often; of equals, the one that got there first.
func commonest(names []naming) string {
	best, counts := "", map[string]int{}
	for _, n := range names {
		counts[n.name]++
		if counts[n.name] > counts[best] {
			best = n.name
		}
	}
	return best
}
