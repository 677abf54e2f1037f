package fusion

import (
	"cmp"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

var verbs = map[string]string{
	"drive": "drove", "walk": "walked", "run": "ran", "ride": "rode", "flight": "flew",
	"hike": "hiked", "swim": "swam", "row": "rowed", "paddle": "paddled", "ski": "skied",
	"yoga": "did yoga", "strength": "did strength training", "sport": "played sport", "mindfulness": "meditated",
}

// shape is the form of a trip's way.
type shape uint8

const (
	shapeUnknown shape = iota
	shapeLine
	shapeLoop // It ends about where it began.
	shapeSpot // It never left the place.
)

// sayTrip writes a trip's or a workout's summary. It names a mode only where that is sure.
func (d *draft) sayTrip(m mode, way shape) string {
	did, by := verbs[cmp.Or(d.Activity, d.Kind)], m.by
	switch {
	case d.Kind == "workout" && did == "" && d.Figures.DistanceM > 0:
		did = "worked out over"
	case d.Kind == "workout":
		did = cmp.Or(did, "worked out")
	case did == "" || !m.sure():
		did = "travelled"
	}
	if d.Figures.DistanceM > 0 {
		did += " " + d.sayDistance()
	}
	if by != "" && d.Kind != "workout" {
		did += " by " + by
	}

	from, to := d.Origin != event.Place{}, d.Place != event.Place{}
	switch {
	case way == shapeSpot, to && way == shapeUnknown && d.Kind == "workout" && !from:
		did += " at " + model.PlaceMark
	case way == shapeLoop, way == shapeUnknown && from && to && (d.Origin == d.Place || d.Origin.Name != "" && d.Origin.Name == d.Place.Name && d.Kind == "workout"):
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
	case d.Inferred && d.end-d.start < day/2:
		did += ", at some time between " + d.clock(d.start) + " and " + d.clock(d.end)
	case d.Inferred:
		did += ", at some time in the " + d.duration() + " after " + d.clock(d.start)
	case d.Figures.DistanceM > 0:
		did += " in " + d.duration()
	default:
		did += " for " + d.duration()
	}
	return d.sentence(did)
}

func (d *draft) sayDistance() string {
	if d.Inferred {
		return "about " + sayDistance(d.Figures.DistanceM)
	}
	return sayDistance(d.Figures.DistanceM)
}

func (p path) shape(s *settings.Household) shape {
	if p == nil {
		return shapeUnknown
	}
	switch reachM := p.farthestFrom(p[0]); {
	case reachM < s.Strategy.Fusion.StayRadiusM:
		return shapeSpot
	case apart(p[0], p[len(p)-1]) <= reachM/3:
		return shapeLoop
	}
	return shapeLine
}
