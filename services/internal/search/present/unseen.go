package present

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/travel"
)

// WasLostOnTheWay reports whether a person's fixes ceased while they were moving, at no known place. Where they
// were last seen then says nothing of where they are.
func (f *Frame) WasLostOnTheWay(person string) bool {
	p := f.Locate(person)
	if p.SetOff || len(p.track) == 0 || p.Place.Name != "" || f.Name(p.Point) != "" {
		return false
	}
	last := p.track[len(p.track)-1]
	base := f.lastPlaced(person)
	if base == nil || !base.IsTrip() || base.Inferred || f.At.Sub(last.Time) < travel.LongestStop {
		return false
	}
	// A trip that ends in a stop is cut back to when that began.
	return last.Time.Sub(base.End).Abs() < Call
}

// MayHaveRidden reports whether a car has gone to an appointment from where a person was last seen, and no scene
// has placed them since. They are then likelier to be in it than not.
func (f *Frame) MayHaveRidden(person string, o *calendar.Occurrence) bool {
	// For the first minutes of a trip a phone may sleep, or repeat its last position.
	const leeway = 3 * time.Minute

	p := f.Locate(person)
	if p.Journey.IsSeen() {
		return false
	}
	from, stillThere := p.Point, p.sure
	if p.Journey != nil {
		from, stillThere = p.Journey[0].Origin, p.Journey[0].Start
	}
	there := f.placeTest(o, p.Point)
	for _, trip := range f.Scenes {
		car := carOf(trip)
		awake := trip.Start.Add(leeway)
		if car == "" || f.At.Before(awake) || stillThere.After(awake) || !travel.Within(trip.Origin, from, 2*arrivedM) {
			continue
		}
		latest := f.latestTripOf(car)
		boundThere := func(rider string) bool { return travel.Includes(latest, rider) && f.Served(rider) == o }
		if there(latest.Place) || boundThere("") || slices.ContainsFunc(latest.People, boundThere) {
			return true
		}
	}
	return false
}

func isCar(source string) bool { return strings.HasPrefix(source, "car/") }

// carOf is the household's car that made a trip, or "".
func carOf(s *model.Scene) string {
	i := slices.IndexFunc(s.Sources, isCar)
	if i < 0 || !s.IsTrip() {
		return ""
	}
	return s.Sources[i]
}

func (f *Frame) latestTripOf(car string) (latest *model.Scene) {
	for _, s := range f.Scenes {
		if carOf(s) == car {
			latest = s
		}
	}
	return latest
}
