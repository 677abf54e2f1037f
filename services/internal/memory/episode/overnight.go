package episode

import (
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// isOvernight reports whether a scene is a stop that takes in the night and goes on into the morning, as a late
// party does not.
func isOvernight(kind string, start, end time.Time) bool {
	const untilMorning = 2 * time.Hour

	return isStop(kind) && spansNight(start, end) && spansNight(start, end.Add(-untilMorning))
}

func (part *Part) isNightAway(sc *model.Scene) bool {
	return isOvernight(sc.Kind, sc.Start, sc.End) && !part.homes.holdScene(sc)
}

// tellNightAway tells an outing that ends with a night away from home. The night does not count as time out.
func (p *planner) tellNightAway(r *run, was string) string {
	night := r.scenes[len(r.scenes)-1]
	place := night.place
	place.Name = text.Clip(place.Name, maxNameRunes)
	stayed := " stayed overnight"
	if known(place) {
		stayed += " " + towns.AtPlace(place)
	}
	if len(r.scenes) == 1 {
		return stayed + ", from " + night.clock(night.Start)
	}

	day := &run{scenes: r.scenes[:len(r.scenes)-1]}
	first := day.scenes[0]
	// Like home, the lodging is not among the places that they went to.
	lodged := *p
	lodged.homes.lodgings = append(slices.Clip(p.homes.lodgings), night.place)
	if !isJourney(first.kind) || first.untimed || near(first.origin, night.place, samePlaceM) {
		return lodged.tellTimeOut(day, was) + ", and" + stayed
	}
	// They did not come back, so the day has no length of time out.
	s := " set out at " + first.clock(first.Start)
	stops := &run{scenes: model.Filter(day.scenes, func(o *Outline) bool { return isStop(o.kind) })}
	if places := lodged.placesOf(stops); len(places) > 0 {
		s += ", stopped " + prose(places)
	}
	if how := tellTravel(day.scenes); how != "" {
		s += " (" + how + ")"
	}
	return s + ", and" + stayed
}
