package feedback

import (
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/graph"
)

func pointsOf(n *event.PlaceNamed) []event.Point {
	points := []event.Point{{Lat: n.Lat, Lon: n.Lon}}
	if n.Into != nil {
		points = append(points, *n.Into)
	}
	return points
}

func centreOf(circle *event.Entity) event.Point { return event.Point{Lat: circle.Lat, Lon: circle.Lon} }

// isPrivatePlace reports whether a name or a merge is of a place that the household's view lacks or
// calls otherwise, or gives a centre that only private stays have.
func (v viewCheck) isPrivatePlace(n *event.PlaceNamed) (bool, error) {
	own, shared, err := v.bothGraphs()
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(pointsOf(n), func(at event.Point) bool {
		_, mine := own.PlaceAt(at)
		_, theirs := shared.PlaceAt(at)
		return mine != nil && (theirs == nil || mine.Name != theirs.Name || at == centreOf(mine) && at != centreOf(theirs))
	}), nil
}

// placeOnlyInThisView reports whether a name or a merge is of a place that this view has, and the
// household's does not. A zone does not count, since it may cover a whole town.
func (v viewCheck) placeOnlyInThisView(n *event.PlaceNamed) (bool, error) {
	own, shared, err := v.bothGraphs()
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(pointsOf(n), func(at event.Point) bool {
		mine, _ := own.PlaceAt(at)
		theirs, _ := shared.PlaceAt(at)
		return mine != nil && mine.NamedBy != graph.ByZone && theirs == nil
	}), nil
}
