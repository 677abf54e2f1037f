package episode

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// homes is where home is on one day.
type homes struct {
	// known is the graph's homes.
	known []settings.Home
	// lodgings is where the nights around the day were spent, if no home is known. Outings begin and end
	// there, but nothing calls them home.
	lodgings []event.Place
	radiusM  float64
}

func findHomes(own, carried []Outline, known []settings.Home, s *settings.Household) homes {
	h := homes{known: known, radiusM: s.Strategy.Episodes.HomeRadiusM}
	if len(known) > 0 {
		return h
	}
	for _, outlines := range [][]Outline{carried, own} {
		for i := range outlines {
			o := &outlines[i]
			overnight := (o.kind == "stay" || o.kind == "sleep") && spansNight(o.local(o.Start), o.local(o.End))
			if overnight && o.place != (event.Place{}) && !slices.Contains(h.lodgings, o.place) {
				h.lodgings = append(h.lodgings, o.place)
			}
		}
	}
	return h
}

func (h homes) equal(other homes) bool {
	return h.radiusM == other.radiusM && slices.Equal(h.known, other.known) && slices.Equal(h.lodgings, other.lodgings)
}

func (h homes) none() bool { return len(h.known)+len(h.lodgings) == 0 }

// contain reports whether a place was, at an instant, home to one of some people, or their lodging.
func (h homes) contain(p event.Place, at int64, people string) bool {
	return h.isHome(p, at, people) || slices.ContainsFunc(h.lodgings, func(l event.Place) bool { return near(l, p, h.radiusM) })
}

// isHome takes a scene's word that it is at home, unless that is the home of another time or of other people.
func (h homes) isHome(p event.Place, at int64, people string) bool {
	if !p.Located() {
		return namedHome(p)
	}
	overruled := false
	for _, home := range h.known {
		reachM := max(h.radiusM, home.RadiusM)
		if namedHome(p) {
			reachM += samePlaceM
		}
		if !near(p, event.Place{Lat: home.Lat, Lon: home.Lon}, reachM) {
			continue
		}
		if home.HoldsAt(at) && h.belongs(home, people) {
			return true
		}
		overruled = true
	}
	return namedHome(p) && !overruled
}

// belongs reports whether a home is that of one of some people. The household's is everyone's. Failing
// that, someone who has none of their own has anybody's, and so does a scene that names nobody.
func (h homes) belongs(home settings.Home, people string) bool {
	isListed := func(person string) bool {
		return slices.ContainsFunc(h.known, func(other settings.Home) bool { return other.Person == person })
	}
	for person := range strings.FieldsSeq(people) {
		if person == home.Person || !isListed(person) && !isListed("") {
			return true
		}
	}
	return people == "" || home.Person == ""
}

// holdPlace judges a scene's place at the time as of which it is named, model.PlaceTime.
func (h homes) holdPlace(o *Outline) bool {
	if o.origin.Located() {
		return h.contain(o.place, o.End, o.people)
	}
	return h.contain(o.place, o.Start, o.people)
}

func (h homes) holdOrigin(o *Outline) bool { return h.contain(o.origin, o.Start, o.people) }

func (h homes) holdScene(sc *model.Scene) bool {
	return h.contain(sc.Place, model.PlaceTime(&sc.Stretch).UnixNano(), strings.Join(sc.People, " "))
}

// isLodging reports whether a place stands in for a home that is not known.
func (h homes) isLodging(p event.Place) bool { return len(h.known) == 0 && known(p) && !namedHome(p) }

func namedHome(p event.Place) bool { return strings.EqualFold(p.Name, "home") || p.Name == "家" }
