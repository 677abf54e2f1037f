package fusion

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// otherPlaceWords turn the name of a place into that of another: School Lane is not the school.
var otherPlaceWords = text.Terms("street st road rd lane avenue ave boulevard square drive way home")

// MeansPlace reports whether what a calendar entry says of its place means a named one. It is stricter than
// SamePlace, since it alone decides where the appointment is.
func MeansPlace(said, named string) bool {
	wanted := text.Terms(name(named))
	within := func(some, all []string) bool {
		return len(some) > 0 && !slices.ContainsFunc(some, func(term string) bool { return !slices.Contains(all, term) })
	}
	for i, part := range strings.FieldsFunc(withoutMapLinks(said), func(r rune) bool { return strings.ContainsRune(",，;\n()（）|", r) }) {
		terms := text.Terms(name(part))
		// A name of one word is part of too many others. Only the first part may be short for a name, as the rest is its address.
		specific := len(wanted) > 1 || len(terms) <= 2 || text.IsHan([]rune(part)[0])
		other := slices.ContainsFunc(terms, func(term string) bool {
			return slices.Contains(otherPlaceWords, term) && !slices.Contains(wanted, term)
		})
		if within(wanted, terms) && specific && !other || i == 0 && (within(terms, wanted) || len(wanted) > 2 && SamePlace(part, named)) {
			return true
		}
	}
	return false
}

// withoutMapLinks drops the links that only show where a place is.
func withoutMapLinks(place string) string {
	if !strings.Contains(place, "://") {
		return place
	}
	return strings.Join(slices.DeleteFunc(strings.Split(place, " "), func(word string) bool {
		return strings.Contains(word, "://") && strings.Contains(word, "map")
	}), " ")
}

// isElsewhere reports whether zones show that an appointment's place is not where a stay is.
func (d *draft) isElsewhere(place string) bool {
	// Someone may park or wait this far off.
	const nearM = 500

	elsewhere := false
	for zone := range d.setting.PlacesAt(d.start) {
		if place == "" || !d.Place.Located() || !MeansPlace(place, zone.Place) {
			continue
		}
		if geo.Within(d.Place.Lat, d.Place.Lon, zone.Lat, zone.Lon, zone.RadiusM+nearM) {
			return false
		}
		elsewhere = true
	}
	return elsewhere
}
