// Package towns is the offline gazetteer: it gives a point on the map its town, region and country.
//
// The towns are GeoNames' (geonames.org, CC BY 4.0): those of 1,000 people or more, and seats of
// government. They are pinned by go.mod, and a change to them or to this package's tables raises
// memory.RulesVersion. They are read on first use.
package towns

import (
	"math"

	"github.com/weftlog/weft/pkg/event"
)

const (
	// townRadiusM is how far a town is taken to reach from its centre, unless it is one of the cities.
	townRadiusM = 2000
	// reachM is the distance beyond which a town says nothing of a place.
	reachM = 200_000
)

// At returns the locality of a point. It is empty at 0, 0, which stands for no point, and further
// than reachM from any town.
func At(lat, lon float64) event.Locality {
	onMap := math.Abs(lat) <= 90 && math.Abs(lon) <= 180
	if !onMap || lat == 0 && lon == 0 {
		return event.Locality{}
	}
	all, from := loaded(), newViewpoint(lat, lon)
	nearest := all.nearest(from)
	if nearest == nil {
		return event.Locality{}
	}

	// The data lists a city's quarters as towns. A border between regions is no such thing.
	if city := all.cityAround(from, nearest.area); city != nil {
		return all.locality(city)
	}
	locality := all.locality(nearest)
	if distanceM := from.distanceM(nearest); distanceM > townRadiusM {
		locality.TownDistanceM = math.Round(distanceM/1000) * 1000
	}
	return locality
}

// Locate returns a place with its locality filled in.
func Locate(p event.Place) event.Place {
	p.Locality = At(p.Lat, p.Lon)
	return p
}
