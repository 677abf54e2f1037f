package present

import (
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/travel"
)

// provisional is the journey of someone whose fixes have left a place, or nil. A trip shows only minutes
// later, and may then come and go as it is revised.
func provisional(p *Position, person string, origin event.Place) travel.Journey {
	if !origin.Located() || !p.Point.Located() || travel.Within(p.Point, origin, 2*wanderM) {
		return nil
	}

	trip := &model.Scene{Closes: p.Seen.Add(leavingFor)}
	trip.Inferred = true
	trip.Origin, trip.Place = origin, p.Point
	trip.Start, trip.End = p.Seen, p.Seen
	if person != "" {
		trip.People = []string{person}
	}
	for _, e := range slices.Backward(p.track) {
		if travel.Within(e.Where(), origin, 2*wanderM) || trip.Start.Sub(e.Time) > leavingFor {
			break
		}
		trip.Start = slices.MinFunc([]time.Time{trip.Start, e.Time}, time.Time.Compare)
		if !slices.Contains(trip.Sources, e.Source) {
			trip.Sources = append(trip.Sources, e.Source)
		}
	}
	return travel.Journey{trip}
}

// mayGoOn reports whether a trip ended so lately that it may yet go on.
func (f *Frame) mayGoOn(trip *model.Scene) bool {
	return f.At.Sub(trip.End) < travel.LongestStop && !f.IsHome(trip.Place)
}
