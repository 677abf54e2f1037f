package present

import (
	"cmp"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/travel"
)

// longestEstimate is the farthest arrival that is believed.
const longestEstimate = 24 * time.Hour

func routeOf(e *model.Evidence) *event.VehicleRoute { return e.Data.(*event.VehicleRoute) }

// route is the latest of the journey's devices or people, unless that has been ended or run.
func (f *Frame) route(p *Position) *model.Evidence {
	trip := p.Journey.Last()
	e := f.latestRoute(p.Journey[0].Start, func(e *model.Evidence) bool {
		return slices.Contains(trip.Sources, e.Source) || slices.Contains(trip.People, e.Person)
	})
	if e == nil {
		return nil
	}
	route := routeOf(e)
	// A route that ended where this trip began was the last leg's.
	ranOut := !e.Time.After(trip.Start) && !route.ETA.IsZero() && route.ETA.Sub(trip.Start) < time.Minute
	if ranOut || !e.Time.After(trip.Start) && travel.Within(trip.Origin, endOf(e), arrivedM) {
		return nil
	}
	return e
}

// latestRoute looks back to a little before a departure. It is nil if the latest route is empty.
func (f *Frame) latestRoute(departure time.Time, ours func(*model.Evidence) bool) *model.Evidence {
	from := model.FirstAt(f.Recent, departure.Add(-fusion.RouteLead).UnixNano())
	for _, e := range slices.Backward(f.Recent[from:]) {
		route, ok := e.Data.(*event.VehicleRoute)
		if !ok || !ours(e) {
			continue
		}
		if route.Destination == "" && route.ETA.IsZero() && route.Lat == nil && route.DistanceM == nil {
			return nil
		}
		return e
	}
	return nil
}

func endOf(e *model.Evidence) event.Place {
	route := routeOf(e)
	end := event.Place{Name: route.Destination}
	if route.Lat != nil && route.Lon != nil {
		end.Lat, end.Lon = *route.Lat, *route.Lon
	}
	return end
}

func (f *Frame) leadsTo(route *model.Evidence, o *calendar.Occurrence) bool {
	end := endOf(route)
	return f.placeTest(o, end)(end) || end.Name != "" && likeness(end.Name, cmp.Or(o.Place, o.Title)) > 0
}

// routeTo is the route that a person follows to an appointment or, before setting off, has planned to it.
func (f *Frame) routeTo(person string, p *Position, o *calendar.Occurrence, onMap bool) *model.Evidence {
	if !p.Journey.IsSeen() {
		return f.latestRoute(f.At, func(e *model.Evidence) bool {
			return f.leadsTo(e, o) && (e.Person == person || e.Person == "" && !f.isOnTrip(e.Source))
		})
	}
	route := f.route(p)
	if route == nil || f.leadsTo(route, o) {
		return route
	}
	// One place can have two names, so the trip's link is believed unless the map says otherwise.
	if serves(p.Journey.Last(), o) && (!onMap || !endOf(route).Located()) {
		return route
	}
	return nil
}

// isOnTrip reports whether a device has been on a trip lately, and so is with whoever made that.
func (f *Frame) isOnTrip(source string) bool {
	return slices.ContainsFunc(f.Scenes, func(s *model.Scene) bool {
		return s.IsTrip() && f.At.Sub(s.End) < fusion.RouteLead && slices.Contains(s.Sources, source)
	})
}

// navigate times an approach by the navigation, if that says enough. Failing that, it may complete the way.
func (f *Frame) navigate(a *Approach, p *Position, way *travel.Way, o *calendar.Occurrence) bool {
	e := f.routeTo(way.Person, p, o, way.To.Located())
	if e == nil {
		return false
	}
	route := routeOf(e)
	a.Destination = cmp.Or(route.Destination, a.Destination)
	a.Evidence = Cite(a.Evidence, e.Ref)
	if end := endOf(e); end.Located() {
		way.To = end
	}

	var left travel.Estimate
	switch takes := route.ETA.Sub(e.Time); {
	case !route.ETA.IsZero() && takes < longestEstimate:
		left = travel.Estimate{Likely: takes, Least: takes, Basis: "the navigation's estimate"}
		a.Navigated = true
	case route.DistanceM != nil:
		left = travel.ByRoute(*way, *route.DistanceM)
	default:
		return false
	}
	if !p.Journey.IsSeen() {
		f.depart(a, p, left)
		return true
	}
	a.ETA, a.Earliest, a.Basis = e.Time.Add(left.Likely), e.Time.Add(left.Least), left.Basis
	// Within its last minute of being believed, an estimate is no longer sure.
	a.Navigated = a.Navigated && !isOutrun(a.ETA, p, way)
	return !isOutrun(a.ETA.Add(time.Minute), p, way)
}

// isOutrun reports whether an arrival time is out of reach from where the person is now. Some cars say it
// only once.
func isOutrun(eta time.Time, p *Position, way *travel.Way) bool {
	if !way.From.Located() || !way.To.Located() {
		return false
	}
	return eta.Before(p.Seen.Add(travel.ByDistance(*way).Least / 2))
}
