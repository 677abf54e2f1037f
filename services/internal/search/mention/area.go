package mention

import (
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/geo"
)

// nearM is how far outside a place an event that names it may be. Phones locate visits loosely.
const nearM = 1000

// area is the ground that a subject covers.
type area struct {
	own []*event.Entity
	// neighbours are the other places that overlap it, but are neither inside it nor around it.
	neighbours []*event.Entity
}

func distanceM(e *event.Entity, lat, lon float64) float64 {
	return geo.DistanceM(e.Lat, e.Lon, lat, lon)
}

func (a *area) addNeighbour(other *event.Entity) {
	overlaps := func(e *event.Entity) bool {
		apart := distanceM(e, other.Lat, other.Lon)
		nested := apart+min(e.RadiusM, other.RadiusM) <= max(e.RadiusM, other.RadiusM)
		return !nested && apart < e.RadiusM+other.RadiusM
	}
	if slices.ContainsFunc(a.own, overlaps) {
		a.neighbours = append(a.neighbours, other)
	}
}

// holds doubts a point that memory would put at the place next door.
func (a *area) holds(lat, lon float64) Match {
	var best Match
	for _, e := range a.own {
		fromCentre := distanceM(e, lat, lon)
		if fromCentre > e.RadiusM {
			continue
		}
		m := sure("it lies within the place")
		nearer := func(other *event.Entity) bool { return distanceM(other, lat, lon) < min(fromCentre, other.RadiusM) }
		if slices.ContainsFunc(a.neighbours, nearer) {
			m = m.AtMostDoubtful("nearer to another")
		}
		best = best.Or(m)
	}
	return best
}

func (a *area) near(lat, lon float64) bool {
	return slices.ContainsFunc(a.own, func(e *event.Entity) bool { return distanceM(e, lat, lon) <= e.RadiusM+nearM })
}
