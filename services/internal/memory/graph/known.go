package graph

import (
	"cmp"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// What gave a place its name, from the highest rank down.
const (
	ByZone     = "zone"
	ByPerson   = "person"
	ByVisit    = "visit"
	ByCalendar = "calendar"
	ByRoutine  = "routine" // It is someone's home or work.
	ByGeocoder = "geocoder"
)

// MaxNameRunes is the length at which a name is cut.
const MaxNameRunes = maxNameRunes

// Place is all that the graph knows of a place. Unlike an entity, it may have no name and one stay.
type Place struct {
	*event.Entity
	// Parts are the places that were merged into it.
	Parts []*event.Entity
	// NamedBy is empty if it has no name.
	NamedBy string
	// StatedHome says that it is a zone that says, or said, where home is.
	StatedHome bool
	// Geocoded says that a geocoder has been asked about it.
	Geocoded bool
	// Stays are in time order.
	Stays []Stay
}

// Stay is one scene at a place.
type Stay struct {
	First  event.Ref
	Start  time.Time
	People []string
}

// MeansHome reports whether a zone of this name says where home is.
func MeansHome(name string) bool { return meansHome(name) }

// Places lists every place, with the parts of a merged one as one.
func (g *Graph) Places() []*Place {
	var places []*Place
	for _, s := range g.atlas.sites {
		if s.into == nil {
			places = append(places, g.describe(s))
		}
	}
	return places
}

// PlaceAt returns the place that covers a point, and the circle of it that does: its own, or a part's.
// Both are nil if there is none.
func (g *Graph) PlaceAt(at event.Point) (*Place, *event.Entity) {
	s := g.atlas.covering(event.Place{Lat: at.Lat, Lon: at.Lon})
	if s == nil {
		return nil, nil
	}
	return g.describe(s.whole()), s.Entity
}

// FindPlaces takes an id to mean that place or part alone. A name means every place that is called so
// or, if none is, that has it as an alias.
func (g *Graph) FindPlaces(asked string) []*event.Entity {
	if s := g.atlas.byID[asked]; s != nil {
		return []*event.Entity{s.Entity}
	}
	key := keyOf(asked)
	answers := func(name string) bool { return key != "" && keyOf(name) == key }
	var named, aliased []*event.Entity
	for _, s := range g.atlas.sites {
		switch {
		case s.into != nil:
		case answers(s.Name):
			named = append(named, s.Entity)
		case slices.ContainsFunc(s.Aliases, answers):
			aliased = append(aliased, s.Entity)
		}
	}
	if named == nil {
		return aliased
	}
	return named
}

func (g *Graph) describe(s *site) *Place {
	p := &Place{Entity: s.Entity, StatedHome: s.zone && s.stated, Geocoded: s.geocoded}
	if s.Name != "" {
		p.NamedBy = cmp.Or(s.namedBy, ByRoutine)
	}
	for _, part := range s.parts {
		p.Parts = append(p.Parts, part.Entity)
	}
	for _, stay := range s.stays {
		p.Stays = append(p.Stays, Stay{First: stay.first, Start: stay.cite().time, People: slices.Collect(stay.who())})
	}
	return p
}
