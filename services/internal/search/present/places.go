package present

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/travel"
)

// HomeName is what rules call the household's home, whatever its zone is called.
const HomeName = "home"

func isHomeName(name string) bool { return strings.EqualFold(name, HomeName) || name == "家" }

// Find returns the known place that a name means, or nil. The same name comes before a like one, then a zone
// before any other place, and then the one that is nearest to a point.
func (f *Frame) Find(name string, near event.Place) *event.Entity {
	if name == "" {
		return nil
	}
	home, stated := f.Setting.HomeAt(f.At.UnixNano())
	if stated && isHomeName(name) {
		return &event.Entity{Name: HomeName, Lat: home.Lat, Lon: home.Lon, RadiusM: home.RadiusM}
	}
	var best *event.Entity
	for _, place := range f.placesCalled(name) {
		if best == nil || travel.ApartM(near, place.Place()) < travel.ApartM(near, best.Place()) {
			best = place
		}
	}
	return best
}

// placesCalled lists the places that have a name or, failing that, one like it. Comparing names is slow, and
// rules ask about many earlier times, so the answer is kept.
func (f *Frame) placesCalled(name string) []*event.Entity {
	places, known := f.called[name]
	if known {
		return places
	}
	places = model.Filter(f.Places, func(p *event.Entity) bool { return isSameName(name, p.Name) })
	if len(places) == 0 {
		places = model.Filter(f.Places, func(p *event.Entity) bool { return !isHomeName(p.Name) && fusion.MeansPlace(name, p.Name) })
	}
	// A stop on the way to an appointment can get its name from the calendar, but somebody drew a zone.
	if slices.ContainsFunc(places, f.isZone) {
		places = model.Filter(places, f.isZone)
	}
	f.called[name] = places
	return places
}

func (f *Frame) isZone(place *event.Entity) bool {
	return slices.ContainsFunc(f.Setting.Places, func(z settings.StatedPlace) bool { return z.Lat == place.Lat && z.Lon == place.Lon })
}

func isSameName(a, b string) bool {
	return text.Fold(a) == text.Fold(b) || isHomeName(a) && isHomeName(b)
}

// likeness is 2 for one name, 1 for two that may be of one place, and else 0. A "Care Home" is not home.
func likeness(a, b string) int {
	switch {
	case isSameName(a, b):
		return 2
	case !isHomeName(a) && !isHomeName(b) && fusion.SamePlace(a, b):
		return 1
	}
	return 0
}

// IsHome reports whether a place is the home.
func (f *Frame) IsHome(place event.Place) bool {
	home := f.Find(HomeName, place)
	return isHomeName(place.Name) || home != nil && travel.Within(place, home.Place(), home.RadiusM+f.Setting.Strategy.Alerts.AwayM)
}
