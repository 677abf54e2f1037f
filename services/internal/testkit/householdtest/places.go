package householdtest

import (
	"fmt"
	"math/rand/v2"

	"github.com/weftlog/weft/pkg/event"
)

// placeNames names, merges and geocodes the places of some fixes. Most fixes are of a few places, so
// these events also correct one another.
func placeNames(r *rand.Rand, events []event.Event) (named []event.Event) {
	var fixes []event.Event
	for _, e := range events {
		if e.Type == event.TypeLocationFix && e.Visibility != event.Private {
			fixes = append(fixes, e)
		}
	}
	pointOf := func(e event.Event) event.Point {
		data, _ := e.Payload() // The simulator's events are valid.
		fix := data.(*event.LocationFix)
		return event.Point{Lat: fix.Lat, Lon: fix.Lon}
	}
	for i := range 24 {
		fix, name := pick(r, fixes...), pick(r, "", "Pottery", "The lake", "Library")
		at := pointOf(fix)
		data := pick[event.Payload](r,
			&event.PlaceNamed{Lat: at.Lat, Lon: at.Lon, Place: name},
			&event.PlaceNamed{Lat: at.Lat, Lon: at.Lon, Into: new(pointOf(pick(r, fixes...)))},
			&event.PlaceGeocoded{Lat: at.Lat, Lon: at.Lon, Place: name, Geocoder: "photon", Anchor: fix.Ref()},
		)
		e := event.New("assistant/weft", fmt.Sprint("place-", i), pick(r, events...).Time, data)
		if r.IntN(6) == 0 {
			e.Person, e.Visibility = "mei", event.Private
		}
		named = append(named, e)
	}
	return named
}
