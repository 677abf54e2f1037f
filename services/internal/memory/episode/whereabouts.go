package episode

import (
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

func spansNight(start, end time.Time) bool {
	dead := time.Date(start.Year(), start.Month(), start.Day(), deadOfNightHour, 0, 0, 0, start.Location())
	if dead.Before(start) {
		dead = dead.Add(24 * time.Hour)
	}
	return end.Sub(start) >= minNight && !dead.After(end)
}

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
		if hour := o.hour(o.Start); o.length() >= minNight || hour >= 20 || hour < o.nightEndsHour() {
			return Night
		}
		return Moments
	}
	atHome := h.holdPlace(o)
	switch {
	case isWait(o.kind, o.activity):
		return Outing
	case o.distanceM >= distanceStepM && (known(o.place) || isJourney(o.kind)):
		return Outing
	case isJourney(o.kind) && (o.kind != "walk" || known(o.origin) && !h.holdOrigin(o)):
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
	return o.kind != "leaving" && !isWait(o.kind, o.activity) && h.holdPlace(o)
}

// nameWorkplaces gives the stops at work the name by which their scenes are read.
func nameWorkplaces(outlines []Outline, workplaces []settings.Workplace) {
	for i := range outlines {
		o := &outlines[i]
		for _, w := range workplaces {
			isThere := isStop(o.kind) && near(o.place, event.Place{Lat: w.Lat, Lon: w.Lon}, w.RadiusM)
			if isThere && w.Name != "" && w.From <= o.Start && o.Start < w.To {
				o.place.Name = w.Name
			}
		}
	}
}
