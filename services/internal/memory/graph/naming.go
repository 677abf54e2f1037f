package graph

import (
	"cmp"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// addNamed makes a place wherever someone has named or merged one. They come before the places that
// stays make, so that late stays cannot move one from under its name. A zone keeps its own name.
func (a *atlas) addNamed(claims []Claim) {
	spoken := &atlas{radiusM: a.radiusM, zones: a.zones, byID: a.byID, nearest: map[event.Point]*event.Entity{}}
	for _, c := range claims {
		if c.named != nil {
			spoken.hear(c)
		}
	}

	isWhole := map[*site]bool{}
	for _, s := range spoken.sites {
		isWhole[s.into] = true
	}
	for _, s := range spoken.sites {
		if s.given.name == "" && s.into == nil && !isWhole[s] {
			delete(a.byID, s.ID) // All that was said of it has been taken back.
			continue
		}
		a.sites = append(a.sites, s)
		a.locate(s)
		if key := keyOf(s.given.name); key != "" && a.byName[key] == nil {
			a.byName[key] = s
		}
	}
}

// hear applies one event to the places that the earlier ones have made.
func (a *atlas) hear(c Claim) {
	s := a.pin(event.Point{Lat: c.named.Lat, Lon: c.named.Lon}, c.ref, "named")
	if s.zone {
		return
	}
	given := naming{text.Clip(c.named.Place, maxNameRunes), c.cite}
	if keyOf(given.name) == "" || meansHome(given.name) { // Only a zone says where home is.
		given = naming{}
	}
	if c.named.Into == nil {
		s.given, s.into = given, nil
		return
	}

	whole := a.pin(*c.named.Into, c.ref, "into").whole()
	if whole == s || whole.zone && whole.home {
		return
	}
	s.into = whole
	if !whole.zone {
		whole.given = cmp.Or(given, whole.given, s.given)
	}
}

// pin returns the place that covers a point, or makes one there.
func (a *atlas) pin(at event.Point, by event.Ref, role string) *site {
	if s := a.covering(event.Place{Lat: at.Lat, Lon: at.Lon}); s != nil {
		return s
	}
	s := a.add(&event.Entity{ID: model.NewID(place, by.Source, by.ID, role), Kind: place, Lat: at.Lat, Lon: at.Lon, RadiusM: a.radiusM})
	s.unvisited = true
	a.locate(s)
	return s
}

// noteVisit gives a place that someone named the id of its first visit, which it had before it was named.
func (a *atlas) noteVisit(s *site, id string) {
	if s.unvisited && a.byID[id] == nil {
		delete(a.byID, s.ID)
		s.ID, a.byID[id] = id, s
		a.forgetNearest() // Ids break ties.
	}
	s.unvisited = false
}

// whole is the place that a site has been merged into, or else the site itself.
func (s *site) whole() *site {
	for s.into != nil {
		s = s.into
	}
	return s
}

// finishNames must run after home and work have named their places. It gives a geocoder's names to
// those that still have none, and to each part of a merged place the name of the whole.
func (m *merger) finishNames(claims []Claim) {
	for _, c := range claims {
		if c.geocoded != nil {
			m.addGeocoded(c)
		}
	}
	for _, s := range m.atlas.sites {
		if s.into == nil {
			continue
		}
		whole := s.whole()
		whole.parts = append(whole.parts, s)
		addAlias(whole.Entity, s.given.name)
		s.Name, s.Earlier, s.MergedInto = whole.Name, whole.Earlier, whole.ID
		m.entities[s.ID], m.entities[whole.ID] = s.Entity, whole.Entity
	}
}

func (m *merger) addGeocoded(c Claim) {
	s := m.atlas.covering(event.Place{Lat: c.geocoded.Lat, Lon: c.geocoded.Lon})
	if s == nil {
		return
	}
	s = s.whole()
	s.geocoded = true
	name := text.Clip(c.geocoded.Place, maxNameRunes)
	// A shop may be called Home.
	if s.Name != "" || keyOf(name) == "" || meansHome(name) || keyOf(name) == propWork {
		return
	}
	s.Name, s.namedBy, m.entities[s.ID] = name, ByGeocoder, s.Entity
	m.add(s.ID, propName, false, assertion{cite: c.cite, kind: kindPlace, rank: RankInferred, value: name})
}
