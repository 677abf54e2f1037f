package episode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// maxTimed is the longest silence whose inferred trip is still taken to say when someone left or arrived.
const maxTimed = 30 * time.Minute

// isUntimed reports whether a scene is a trip that happened at an unknown time within its hours.
func isUntimed(sc *model.Scene) bool { return sc.Inferred && sc.End.Sub(sc.Start) > maxTimed }

// isWait reports whether a scene is a wait between two legs of a journey.
func isWait(kind, activity string) bool { return kind == "stay" && activity == "waiting" }

func showsOuting(kind string) bool { return kind != "stay" && kind != "call" && kind != "moment" }

// modeOf is how someone surely travelled or exercised, or "" if that is only a guess.
func modeOf(sc *model.Scene) string {
	if sc.ModeGuessed() {
		return ""
	}
	return cmp.Or(sc.Activity, sc.Kind)
}

// destination is where an outing stopped longest or, with no stop, where it ended. If that is home, it is the
// furthest that it got from home. A place where someone only waited or changed is never it.
func (part *Part) destination(scenes []*model.Scene, origin event.Place) (place event.Place) {
	var legs []*model.Scene
	var longest float64
	for _, sc := range scenes {
		weight := 2 + sc.End.Sub(sc.Start).Seconds()
		switch {
		case sc.IsTrip():
			legs = append(legs, sc)
			continue
		case isWait(sc.Kind, sc.Activity) || !known(sc.Place) || part.homes.holdScene(sc):
			continue
		case sc.Kind == "moment":
			weight = 1
		case part.homes.none() && len(legs) == 0 && near(sc.Place, origin, samePlaceM):
			weight = 1 // With no home known, this is only where they set off from.
		case isOvernight(sc.Kind, sc.Start, sc.End) && near(sc.Place, origin, samePlaceM):
			weight = 2 // They only came back to their lodging, so any stop outweighs it.
		}
		if weight > longest {
			place, longest = sc.Place, weight
		}
	}
	if longest > 1 || len(legs) == 0 {
		return place
	}

	last := legs[len(legs)-1]
	isRound := near(origin, last.Place, samePlaceM)
	if !isRound && known(last.Place) && !part.homes.holdScene(last) {
		return last.Place
	}
	if !isRound && part.homes.holdScene(last) {
		return event.Place{}
	}
	var furthestM float64
	for _, leg := range legs {
		if !leg.Place.Located() || !origin.Located() || part.homes.holdScene(leg) {
			continue
		}
		if m := geo.DistanceM(origin.Lat, origin.Lon, leg.Place.Lat, leg.Place.Lon); m > furthestM {
			place, furthestM = leg.Place, m
		}
	}
	return place
}

// journeyNames says what an outing of one mode is called, where that is not the mode's own word.
var journeyNames = map[string]string{"": "trip", "transit": "trip", "bus": "bus ride", "train": "train journey"}

// outingNoun names an outing for its workout or, if it has no stop, for its one way of travelling.
func outingNoun(scenes []*model.Scene) string {
	what, hasWorkout := "", false
	for _, sc := range scenes {
		switch {
		case sc.Kind == "workout" && !hasWorkout && (what == "" || what == "walk" || what == "ride"):
			what, hasWorkout = text.Clip(modeOf(sc), maxNameRunes), true
		case isStop(sc.Kind) && !isWait(sc.Kind, sc.Activity), sc.IsTrip() && hasWorkout && modeOf(sc) != what:
			return "outing"
		case sc.IsTrip():
			leg := cmp.Or(journeyNames[modeOf(sc)], modeOf(sc))
			if what != "" && what != leg {
				leg = "trip"
			}
			what = leg
		}
	}
	return cmp.Or(what, "outing")
}

func (part *Part) outingTitle(ep *model.Episode, scenes []*model.Scene) string {
	// With no home known, a stay alone does not show that anyone went out.
	if part.homes.none() && known(ep.Place) && !slices.ContainsFunc(scenes, func(sc *model.Scene) bool { return showsOuting(sc.Kind) }) {
		return text.Capital(timeOfDay(ep)) + " at " + model.PlaceMark
	}
	title := outingNoun(scenes)
	if timed := slices.DeleteFunc(slices.Clone(scenes), isUntimed); len(timed) > 0 {
		start := timed[0].Start
		end := slices.MaxFunc(timed, func(a, b *model.Scene) int { return a.End.Compare(b.End) }).End
		title = partOfDay(start.Hour()) + " " + title
		if end.Sub(start).Hours() >= wholeDayHours && start.Hour() < 12 {
			title = "day out"
		}
	}
	title = text.Capital(title)

	last, isRound := scenes[len(scenes)-1], near(ep.Place, ep.Origin, samePlaceM)
	switch {
	case part.gist != "" && slices.ContainsFunc(scenes, func(sc *model.Scene) bool { return sc.Kind == "appointment" }):
		return title + ": " + part.gist
	case !known(ep.Place) && last.IsTrip() && part.homes.holdScene(last) && !part.homes.isLodging(last.Place) &&
		known(ep.Origin) && !near(ep.Origin, last.Place, samePlaceM) && title != "Day out":
		return title + " home"
	case !known(ep.Place) || isRound && !slices.ContainsFunc(scenes, part.isNightAway):
		return title
	case title == "Day out" || isRound:
		return title + " at " + model.PlaceMark
	}
	return title + " to " + model.PlaceMark
}

var ways = map[string]string{
	"drive": "by car", "ride": "by bike", "transit": "by public transport", "bus": "by bus", "train": "by train", "flight": "by air",
	"walk": "on foot", "run": "on foot", "hike": "on foot",
}

// tellOuting tells when, where and how far some people went out.
func (p *planner) tellOuting(r *run) string {
	// Not everyone in its scenes: a passenger who was dropped off has an outing of their own.
	people := insert(nil, r.people...)
	was := " was"
	if len(people) > 1 {
		was = " were"
	}
	s := names("someone", people)

	last := r.scenes[len(r.scenes)-1]
	if !p.homes.holdPlace(last) && isOvernight(last.kind, last.local(last.Start), last.local(last.End)) {
		return s + p.tellNightAway(r, was)
	}
	return s + p.tellTimeOut(r, was)
}

// tellTimeOut is tellOuting without its subject.
func (p *planner) tellTimeOut(r *run, was string) string {
	first, last := r.scenes[0], r.scenes[len(r.scenes)-1]
	timed := slices.DeleteFunc(slices.Clone(r.scenes), func(o *Outline) bool { return o.untimed })
	if len(timed) == 0 {
		return " travelled" + tellDistance(r.scenes) + " at some time after " + first.clock(first.Start)
	}

	from, length := " out from ", " for "
	if first.untimed {
		from = " out by "
	} else if p.homes.none() && first.kind == "stay" {
		from = " seen from " // It may be their home.
	}
	if first.untimed || last.untimed {
		length = " for at least "
	}
	s := was + from + timed[0].clock(timed[0].Start)
	end := slices.MaxFunc(timed, func(a, b *Outline) int { return cmp.Compare(a.End, b.End) }).End
	if out := end - timed[0].Start; out >= slack {
		s += length + model.SayDuration(time.Duration(out).Round(timeStep))
	}
	if places := p.placesOf(r); len(places) > 0 {
		s += ", " + prose(places)
	}
	if how := tellTravel(r.scenes); how != "" {
		s += " (" + how + ")"
	}
	return s
}

// placesOf says where an outing went, by name or else by town, without the places where someone only changed.
func (p *planner) placesOf(r *run) []string {
	var named, stopped, passed tally
	for i, o := range r.scenes {
		switch {
		case r.isChange(i) || p.homes.holdPlace(o) || o.kind == "moment":
		case o.place.Name != "" && !namedHome(o.place):
			named.add(text.Clip(o.place.Name, maxNameRunes), 1)
		case o.place.Town == "" && !isStop(o.kind):
		case r.pauseAt(i) >= slack:
			stopped.add(r.where(o.place), float64(r.pauseAt(i)))
		default:
			passed.add(r.where(o.place), 1)
		}
	}
	if len(named)+len(stopped) == 0 {
		stopped = passed
	}
	where := stopped.top(maxDayEntries)
	if len(named) > 0 {
		where = slices.Insert(where, 0, "at "+prose(named.top(maxDayEntries)))
	}
	return where
}

// where is towns.Where, except that a run which stopped in a town is not also said to have been near it.
func (r *run) where(p event.Place) string {
	for _, o := range r.scenes {
		if isStop(o.kind) && o.place.Name == "" && o.place.Town == p.Town && o.place.TownDistanceM == 0 && towns.IsNear(p) {
			return towns.Where(o.place)
		}
	}
	return towns.Where(p)
}

// tellTravel gives an outing's distance, and only those of its modes that are sure.
func tellTravel(scenes []*Outline) string {
	var sure tally
	guessed := false
	for _, o := range scenes {
		switch {
		case isJourney(o.kind) && o.mode == "":
			guessed = guessed || o.distanceM > 0
		case isJourney(o.kind) || o.distanceM > 0:
			sure.add(cmp.Or(ways[o.mode], ways[o.kind]), o.distanceM)
		}
	}
	distance, how := tellDistance(scenes), prose(sure.top(maxDayEntries))
	switch {
	case !guessed:
		return strings.TrimSpace(distance + " " + how)
	case how == "":
		return "travelled" + distance
	}
	return "travelled" + distance + ", partly " + how
}

// tellDistance begins with a space, unless it is empty. An inferred trip has only its straight line.
func tellDistance(scenes []*Outline) string {
	var distanceM float64
	lead := " "
	for _, o := range scenes {
		distanceM += o.distanceM
		if o.inferred {
			lead = " at least "
		}
	}
	if distanceM == 0 {
		return ""
	}
	return lead + strconv.FormatFloat(distanceM/1000, 'f', -1, 64) + " km"
}

// leadsToLeg reports whether a scene's people go straight on from it to a wait, or to a leg of an outing.
func (p *planner) leadsToLeg(o *Outline) bool {
	for i := range p.own {
		next := &p.own[i]
		follows := next.Start > o.Start && next.Start-o.End <= int64(timeStep) && next.people == o.people
		if follows && (isJourney(next.kind) || isWait(next.kind, next.activity)) && p.homes.kindFor(next) == Outing {
			return true
		}
	}
	return false
}

// isChange reports whether a run's scene is a wait, or the leg that ends at one.
func (r *run) isChange(i int) bool {
	o := r.scenes[i]
	if isJourney(o.kind) && i+1 < len(r.scenes) {
		o = r.scenes[i+1]
	}
	return isWait(o.kind, o.activity)
}

// pauseAt is how long a run stayed at the place of one of its scenes: a stop's length, or the silence after a leg.
func (r *run) pauseAt(i int) int64 {
	o := r.scenes[i]
	switch {
	case !isJourney(o.kind):
		return o.End - o.Start
	case i+1 < len(r.scenes):
		return r.scenes[i+1].Start - o.End
	}
	return slack
}
