package present

import (
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/travel"
)

// anchor puts back each stay that has drifted. The long stay of a phone that slept can move to the first fix of
// its waking, which is on the way out, until the next fix comes. It replaces scenes, and changes none.
func (f *Frame) anchor() {
	for i, stay := range f.Scenes {
		if stay.Kind != "stay" || f.At.Sub(stay.End) > leavingFor || stay.End.Sub(stay.Start) < fresh {
			continue
		}
		reports := model.Filter(since(f.Recent, stay.Start), func(e *model.Evidence) bool { return isSourceOf(e, stay) })
		fixes := model.Filter(reports, f.isSharpFix)
		if len(fixes) == 0 {
			continue
		}
		last := fixes[len(fixes)-1]
		if last.Time.Sub(stay.Start) < fresh || !travel.Within(stay.Place, last.Where(), 1) {
			continue
		}
		before := f.placeBefore(stay, fixes[:len(fixes)-1], reports)
		if before.Located() && !isNear(last, before) {
			anchored := *stay
			anchored.Place.Lat, anchored.Place.Lon = before.Lat, before.Lon
			f.Scenes[i] = &anchored
		}
	}
}

// placeBefore is where a stay was by its earlier fixes, or else its name, or the geofence that ended it, or the scene
// that led to it.
func (f *Frame) placeBefore(stay *model.Scene, fixes, reports []*model.Evidence) event.Place {
	if len(fixes) > 0 {
		return fixes[len(fixes)-1].Where()
	}
	name := stay.Place.Name
	for _, e := range reports {
		crossing, ok := e.Data.(*event.LocationTransition)
		if ok && name == "" && crossing.Direction == "leave" && e.Time.Sub(stay.Start) > fresh {
			name = crossing.Place
		}
	}
	if named := f.Find(name, stay.Place); named != nil {
		return named.Place()
	}
	for _, s := range slices.Backward(f.Scenes) {
		theirs := slices.ContainsFunc(stay.People, func(person string) bool { return travel.Includes(s, person) })
		if theirs && s.Place.Located() && s.Start.Before(stay.Start) && s.End.Sub(stay.Start) < travel.LongestStop {
			return s.Place
		}
	}
	return event.Place{}
}
