package episode

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

const (
	// slack is how far apart two scenes can be and still follow each other directly.
	slack = int64(10 * time.Minute)
	// samePlaceM allows for a car parked down the street, and for the rounding of outlines.
	samePlaceM = 300
	// A stay that covers deadOfNightHour and lasts minNight is where the night was spent.
	// A shorter sleep in the daytime is a nap.
	deadOfNightHour = 3
	minNight        = 3 * time.Hour
)

// homes is where home is on one day.
type homes struct {
	places  []event.Place
	radiusM float64
}

// findHomes returns the stated home or, failing that, wherever the nights around the day were spent.
func findHomes(own, carried []Outline, s *settings.Household) homes {
	h := homes{radiusM: s.Strategy.Episodes.HomeRadiusM}
	if zone := s.Home; zone != nil {
		return homes{[]event.Place{{Name: zone.Place, Lat: zone.Lat, Lon: zone.Lon}}, max(h.radiusM, zone.RadiusM)}
	}
	for _, outlines := range [][]Outline{carried, own} {
		for i := range outlines {
			o := &outlines[i]
			overnight := (o.kind == "stay" || o.kind == "sleep") && spansNight(o.local(o.Start), o.local(o.End))
			if (overnight && known(o.place) || namedHome(o.place) && o.place.Located()) && !slices.Contains(h.places, o.place) {
				h.places = append(h.places, o.place)
			}
		}
	}
	return h
}

func spansNight(start, end time.Time) bool {
	dead := time.Date(start.Year(), start.Month(), start.Day(), deadOfNightHour, 0, 0, 0, start.Location())
	if dead.Before(start) {
		dead = dead.Add(24 * time.Hour)
	}
	return end.Sub(start) >= minNight && !dead.After(end)
}

func (h homes) contain(p event.Place) bool {
	return namedHome(p) || slices.ContainsFunc(h.places, func(home event.Place) bool { return near(home, p, h.radiusM) })
}

func namedHome(p event.Place) bool { return strings.EqualFold(p.Name, "home") || p.Name == "家" }

func known(p event.Place) bool { return p != event.Place{} }

// near compares places by their coordinates or, without those, by name.
func near(a, b event.Place, radiusM float64) bool {
	if a.Located() && b.Located() {
		return geo.Within(a.Lat, a.Lon, b.Lat, b.Lon, radiusM)
	}
	return a.Name != "" && strings.EqualFold(a.Name, b.Name)
}

// kindFor says which kind of episode a scene calls for. Moments means that it does not say
// where anyone was, and so follows the scenes around it.
func (h homes) kindFor(o *Outline) string {
	switch o.kind {
	case "conversation":
		return Topic
	case "activity":
		return Home
	case "leaving", "arriving":
		return Outing
	case "call", "moment":
		return Moments
	case "sleep":
		if hour := o.hour(o.Start); o.length() >= minNight || hour >= 20 || hour < latestSleepHour {
			return Night
		}
		return Moments
	}
	atHome := h.contain(o.place)
	switch {
	case o.distanceM >= distanceStepM && (known(o.place) || isJourney(o.kind)):
		return Outing
	case isJourney(o.kind) && (o.kind != "walk" || known(o.origin) && !h.contain(o.origin)):
		return Outing
	case atHome:
		return Home
	case known(o.place):
		return Outing
	}
	return Moments
}

// endsAtHome reports whether a scene of an outing brings it home.
func (h homes) endsAtHome(o *Outline) bool {
	if o.kind == "arriving" && !known(o.place) {
		return true // Only a home has door sensors.
	}
	return o.kind != "leaving" && h.contain(o.place)
}
