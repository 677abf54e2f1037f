package fusion

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// explain links a trip to what surrounds it: the places that it left and entered, the front door, the
// appointment that it serves, and what stayed at home. It returns the end of its summary.
func (d *draft) explain(t *trip, arrived bool, around Around) (said string) {
	s := d.setting
	d.Origin.Name = cmp.Or(d.Origin.Name, d.crossed(leaving, d.start, around))
	d.Place.Name = cmp.Or(d.Place.Name, d.crossed(arriving, d.end, around))

	// Where home is not on the map, a door that is used as the trip begins suggests it.
	maybeHome := func(p event.Place) bool { return p.Name == homeName || p.Name == "" && (s.Home == nil || !p.Located()) }
	door := minutes(s.Strategy.Fusion.DoorMinutes)
	fromHome := d.Origin.Name == homeName
	if maybeHome(d.Origin) {
		fromHome = d.linkDoor(leaving, d.start-door, d.start+skew(s), around) || fromHome
	}
	if maybeHome(d.Place) && d.end-d.start > 2*skew(s) {
		d.linkDoor(arriving, d.end-skew(s), d.end+door, around)
	}
	if d.Kind == "workout" {
		return ""
	}

	if t.route != nil && !arrived {
		if bound := name(t.route.Data.(*event.VehicleRoute).Destination); bound != "" && bound != d.Place.Name {
			said = ", bound for " + bound
		}
	}
	o, why := d.served(t.route, around)
	if why != "" {
		d.link(event.Causal, o.Entry, "the trip serves "+d.sayOccurrence(o)+": "+why)
		said += ", for " + d.sayOccurrence(o)
	}

	if fromHome || why != "" && maybeHome(d.Origin) {
		ours := func(person string) bool {
			return len(d.People) == 0 || slices.Contains(d.People, person) || why != "" && Attends(person, o)
		}
		if things := d.linkLeftBehind(around, ours); things != nil {
			said += "; " + list(things) + " stayed behind"
		}
	}
	return said
}

var tripVerbs = map[string]string{
	"drive": "drove", "walk": "walked", "run": "ran", "ride": "rode", "transit": "travelled", "flight": "flew",
	"hike": "hiked", "swim": "swam", "row": "rowed", "paddle": "paddled", "ski": "skied",
	"yoga": "did yoga", "strength": "did strength training", "sport": "played sport", "mindfulness": "meditated",
}

func (d *draft) sayTrip(t *trip) string {
	did, known := tripVerbs[d.Activity]
	if d.Activity == "" {
		did = tripVerbs[d.Kind]
	} else if !known {
		did = "worked out"
		if d.Figures.DistanceM > 0 {
			did += " over"
		}
	}
	if d.Figures.DistanceM > 0 {
		did += " " + sayDistance(d.Figures.DistanceM)
	}

	from, to := d.Origin != event.Place{}, d.Place != event.Place{}
	switch {
	case t.located && t.reachM < d.setting.Strategy.Fusion.StayRadiusM, to && !t.located && d.Kind == "workout":
		did += " at " + model.PlaceMark
	case t.loops(), !t.located && from && d.Origin == d.Place:
		did += " from " + model.OriginMark + " and back"
	case from && to:
		did += " from " + model.OriginMark + " to " + model.PlaceMark
	case to:
		did += " to " + model.PlaceMark
	case from:
		did += " from " + model.OriginMark
	}

	switch {
	case d.end-d.start < second:
	case d.Figures.DistanceM > 0:
		did += " in " + d.duration()
	default:
		did += " for " + d.duration()
	}
	return d.sentence(did)
}
