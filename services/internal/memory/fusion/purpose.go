package fusion

import (
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// explain links a trip to what surrounds it: the front door, the appointment that it serves, and what stayed at
// home. It returns the end of its summary.
func (d *draft) explain(route *model.Evidence, arrived bool, around Around) (said string) {
	s := d.setting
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

	if route != nil && !arrived {
		if bound := name(route.Data.(*event.VehicleRoute).Destination); bound != "" && bound != d.Place.Name {
			said = ", bound for " + bound
		}
	}
	o, why := d.served(route, arrived, around)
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
