package present

import (
	"cmp"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

const (
	// fetching is the time allowed for turning round and picking something up.
	fetching = 3 * time.Minute
	// winding is how much longer a road is than the straight line.
	winding = 1.3
	// longestEstimate is the farthest arrival that is believed.
	longestEstimate = 24 * time.Hour
)

// estimate works out how a trip stands against the appointment that it serves, if anything says
// how far there is to go.
func (v *view) estimate(p *event.Presence, trip *model.Scene) {
	progress := &event.Progress{Destination: p.Next.Place}
	// The way to go is taken at the trip's own mean speed.
	reach := func(from time.Time, metres float64, basis string) {
		left := metres / trip.Figures.DistanceM * trip.Figures.DurationS
		if left >= 0 && left < longestEstimate.Seconds() && trip.Figures.DurationS > 0 {
			progress.ETA = from.Add(time.Duration(left * float64(time.Second)))
			progress.Basis = basis + " at the trip's mean speed"
		}
	}
	head := func(to event.Place) {
		if to.Located() && p.Place.Located() {
			reach(p.Seen, winding*geo.DistanceM(p.Place.Lat, p.Place.Lon, to.Lat, to.Lon), "the distance to the destination")
		}
	}

	if e := v.route(trip); e != nil {
		route := e.Data.(*event.VehicleRoute)
		progress.Destination = cmp.Or(route.Destination, progress.Destination)
		cite(p, e.Ref)
		switch {
		case !route.ETA.IsZero() && route.ETA.Sub(e.Time) < longestEstimate:
			progress.ETA, progress.Basis = route.ETA, "the navigation's estimate"
		case route.DistanceM != nil:
			reach(e.Time, *route.DistanceM, "the route's length")
		case route.Lat != nil && route.Lon != nil:
			head(event.Place{Lat: *route.Lat, Lon: *route.Lon})
		}
	}
	if progress.ETA.IsZero() {
		head(v.find(p.Next.Place))
	}
	if progress.ETA.IsZero() {
		return
	}
	if progress.ETA.Before(v.at) {
		progress.ETA = v.at
	}

	// Going back takes as long as coming did, and then the whole trip starts again.
	zone := trip.End.Location()
	progress.ETA = progress.ETA.Round(time.Second).In(zone)
	progress.TurnBackETA = progress.ETA.Add(2*v.at.Sub(trip.Start) + fetching).Round(time.Second)
	progress.SpareS = p.Next.Start.Sub(progress.ETA).Round(time.Second).Seconds()
	progress.CanTurnBack = !progress.TurnBackETA.After(p.Next.Start)
	p.Trip = progress
}

// route is the latest route of a trip's devices or people.
func (v *view) route(trip *model.Scene) *model.Evidence {
	for _, e := range slices.Backward(v.recent) {
		if trip.Start.Sub(e.Time) > fusion.RouteLead {
			break
		}
		route, ok := e.Data.(*event.VehicleRoute)
		if !ok || !slices.Contains(trip.Sources, e.Source) && !slices.Contains(trip.People, e.Person) {
			continue
		}
		// A route that ended where this trip began was the last leg's.
		if !e.Time.After(trip.Start) && !route.ETA.IsZero() && route.ETA.Sub(trip.Start) < time.Minute {
			return nil
		}
		return e
	}
	return nil
}

// find looks for a named place among the zones and scenes at hand.
func (v *view) find(name string) event.Place {
	for _, e := range slices.Backward(v.recent) {
		if zone, ok := e.Data.(*event.LocationZone); ok && fusion.SamePlace(zone.Place, name) {
			return event.Place{Lat: zone.Lat, Lon: zone.Lon}
		}
	}
	for _, scene := range slices.Backward(v.scenes) {
		if scene.Place.Located() && fusion.SamePlace(v.named(scene.Place).Name, name) {
			return scene.Place
		}
	}
	return event.Place{}
}

func sayProgress(p *event.Progress, next *event.Upcoming) string {
	margin := func(arrival time.Time) string {
		spare := next.Start.Sub(arrival)
		if spare < 0 {
			return model.SayDuration(-spare) + " late"
		}
		return "with " + model.SayDuration(spare) + " to spare"
	}
	return "Arriving at " + p.ETA.Format("15:04") + " for “" + text.Clip(next.Title, maxNameRunes) + "”, " + margin(p.ETA) +
		"; turning back would arrive at " + p.TurnBackETA.Format("15:04") + ", " + margin(p.TurnBackETA)
}
