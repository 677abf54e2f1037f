package answer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// site is what a query's place or origin means.
type site struct {
	// label is what a sentence calls it.
	label string
	// role is home or work, which depend on the person and the time. Otherwise names has every spelling.
	role  string
	names []string
	// area says that the names are of a town, a region or a country.
	area bool
}

// site resolves a name. A place of that name comes before a town, and a part of a name counts if only one has it.
func (c *computation) site(field, name string) (*site, error) {
	if name == "" {
		return nil, nil
	}
	key, v := keyOf(name), c.Vocabulary()
	switch {
	case graph.MeansHome(name):
		return &site{label: "home", role: "home"}, nil
	case key == "work":
		return &site{label: "work", role: "work"}, nil
	}
	spelled := func(among []string) []string {
		return model.Filter(among, func(known string) bool { return keyOf(known) == key })
	}
	if names := spelled(v.Places); names != nil {
		return &site{label: names[0], names: names}, nil
	}
	if names := spelled(v.Areas); names != nil {
		return &site{label: names[0], names: names, area: true}, nil
	}
	if names := model.Filter(v.Places, func(known string) bool { return hasTerms(known, name) }); len(names) == 1 {
		return &site{label: names[0], names: names}, nil
	}
	known := addNew([]string{"home", "work"}, slices.Concat(v.Places, v.Areas)...)
	return nil, mistake(field, "no one place, town or country in memory is called %s; there are %s", quoted(name), choices(nearestFirst(name, known)))
}

// hasTerms reports whether a name has every word of another.
func hasTerms(name, part string) bool {
	terms, wanted := text.Terms(name), text.Terms(part)
	return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(term string) bool { return !slices.Contains(terms, term) })
}

// covers reports whether a place, named as it was at a time, is the site. No site covers everything.
func (c *computation) covers(s *site, p *event.Place, people []string, t time.Time) bool {
	switch {
	case s == nil:
		return true
	case p == nil:
		return false
	case s.area:
		return towns.IsNear(*p) && slices.Contains(s.names, p.Town) || slices.Contains(s.names, p.Region) || slices.Contains(s.names, p.Country)
	case s.role == "":
		return slices.Contains(s.names, p.Name)
	case p.Name == "":
		return false
	case strings.EqualFold(p.Name, s.role):
		return true
	}
	return slices.ContainsFunc(people, func(person string) bool {
		return (len(c.persons) == 0 || slices.Contains(c.persons, person)) && c.hasRole(person, s.role, p.Name, t)
	})
}

// hasRole reports whether the graph had the place of a name as a person's home or work. The view weft.daily must agree.
func (m *Memory) hasRole(person, role, name string, t time.Time) bool {
	return slices.ContainsFunc(m.edges[person], func(f *event.Fact) bool {
		held := f.Property == role && !t.Before(f.ValidFrom) && (f.ValidTo.IsZero() || t.Before(f.ValidTo))
		return held && m.entities[f.Object] != nil && m.entities[f.Object].NameAt(t) == name
	})
}

// samePlace reports whether two places are one: by name or, where neither has any, by nearness.
func samePlace(a, b *event.Place) bool {
	const withinM, branchM = 200, 2000
	if !a.Located() || !b.Located() {
		return a.Name != "" && strings.EqualFold(a.Name, b.Name)
	}
	apart := geo.DistanceM(a.Lat, a.Lon, b.Lat, b.Lon)
	return a.Name == b.Name && (apart <= withinM || a.Name != "" && apart <= branchM)
}

// justOutside reports whether a spot with no name is within a short walk of a place.
func justOutside(spot, p *event.Place) bool {
	return spot.Name == "" && spot.Located() && p.Located() && geo.DistanceM(spot.Lat, spot.Lon, p.Lat, p.Lon) <= longestStroll
}

func isKnown(p *event.Place) bool { return p != nil && (p.Name != "" || p.Located()) }

// nameOf is what a result calls a place: its name, or else its town.
func nameOf(p *event.Place) string {
	switch {
	case !isKnown(p):
		return ""
	case p.Name == "" && p.Town != "" && p.TownDistanceM == 0:
		return p.Town
	}
	return cmp.Or(p.Name, towns.Where(*p))
}

// placeParts gives the word for a place under each give and group_by that is about one.
var placeParts = map[string]func(*event.Place) string{
	"place": nameOf,
	"town": func(p *event.Place) string {
		if p == nil || !towns.IsNear(*p) {
			return ""
		}
		return p.Town
	},
	"country": func(p *event.Place) string { return cmp.Or(p, &event.Place{}).Country },
}

// placeOfPhoto is where a photo's own record puts it.
func placeOfPhoto(e *model.Evidence, gazetteer *graph.Gazetteer) event.Place {
	p := towns.Locate(e.Where())
	p.Name = cmp.Or(e.Data.(*event.PhotoTaken).Place, gazetteer.NameAt(p, e.Time))
	return p
}
