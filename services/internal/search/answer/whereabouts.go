package answer

import (
	"slices"
	"sort"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/fusion"
)

const (
	// A visit goes on through a pause this long, and through a walk this short that ends where it began.
	longestPause  = 15 * time.Minute
	longestStroll = 500
	// shortestStop is how long a stop at an unnamed place must be for a visit, rather than a change of legs.
	shortestStop = 5 * time.Minute
	// doorReach is how near in time to a stay or a trip a door or a geofence is taken to tell of the same thing.
	doorReach = 30 * time.Minute
)

// visit is one person's unbroken time at a place, or in a town. Fusion may have made it several scenes or, where
// only a car saw it, none: it is then the time between two trips.
type visit struct {
	stretch
	place  *event.Place
	people []string
	// stays is the times that something saw them there.
	stays  []stretch
	scenes []*scene
	// arrived and left say that its start and end were seen to be so, and are not just where the evidence stops.
	arrived, left bool
	// awaited says that it ends with an arrival, so that they are taken to be there until they are seen to go.
	awaited bool
	// nextSeen is when the person was next seen, if they were.
	nextSeen time.Time
}

// sightings lists where a person is known to have been, in time order: each stay, and both ends of each trip.
func (c *computation) sightings(person string) []*visit {
	var all, doors []*visit
	at := func(s *scene, p *event.Place, t time.Time, arrival bool) *visit {
		return &visit{stretch: stretch{t, t}, place: p, scenes: []*scene{s}, arrived: arrival, awaited: arrival, left: !arrival}
	}
	for _, s := range c.scenes() {
		switch {
		case !c.isOf(s, person) || s.Start.After(c.at) || s.Activity == "waiting" || !c.fromSource(s.Sources...):
		case s.Kind == "stay" || s.Kind == "appointment":
			all = append(all, c.stayed(s))
		case s.Kind == "arriving" || s.Kind == "leaving":
			doors = append(doors, at(s, &s.place, s.Start, s.Kind == "arriving"))
		case s.IsTrip() || s.Kind == "workout" && isKnown(&s.origin):
			all = append(all, at(s, &s.origin, s.Start, false))
			// A trip that is still open has got somewhere, but not arrived.
			if !s.Closes.After(c.at) && !s.End.After(c.at) {
				all = append(all, at(s, &s.place, s.End, true))
			}
		}
	}
	byStart := func(a, b *visit) int { return a.start.Compare(b.start) }
	slices.SortStableFunc(all, byStart)
	doors = slices.DeleteFunc(doors, func(door *visit) bool { return near(all, door.start, doorReach) != nil })
	all = append(all, doors...)
	slices.SortStableFunc(all, byStart)
	return all
}

func (c *computation) stayed(s *scene) *visit {
	v := &visit{stretch: stretchOf(s), place: &s.place, scenes: []*scene{s}, arrived: true, left: !s.Closes.After(s.End) && !s.End.After(c.at)}
	if s.End.After(c.at) {
		v.end = c.at.In(s.Start.Location())
	}
	v.stays = []stretch{v.stretch}
	return v
}

// near finds the visit that holds a time, or comes within reach of it.
func near(visits []*visit, t time.Time, reach time.Duration) *visit {
	i := sort.Search(len(visits), func(i int) bool { return visits[i].start.After(t.Add(reach)) })
	if i > 0 && !visits[i-1].end.Before(t.Add(-reach)) {
		return visits[i-1]
	}
	return nil
}

// visitsOf joins a person's sightings into visits: to the area, if one is given, and otherwise to any place.
func (c *computation) visitsOf(person string, area *site) []*visit {
	if visits, done := c.whereabouts[person]; done && area == nil {
		return visits
	}
	var visits []*visit
	var open *visit
	for _, next := range c.sightings(person) {
		inside := isKnown(next.place) && c.covers(area, next.place, nil, next.start)
		switch {
		case open != nil && inside && open.goesOnTo(next, area != nil):
			open.join(next)
		case inside:
			open.leave(next)
			open = next
			visits = append(visits, open)
		default:
			open.leave(next)
			open = nil
		}
	}
	visits = slices.DeleteFunc(visits, func(v *visit) bool {
		changedLegs := v.arrived && v.left && v.length() < shortestStop
		return changedLegs && len(v.stays) == 0 && (v.place.Name == "" || area != nil)
	})
	for _, v := range visits {
		v.people = addNew(nil, person)
	}
	if area == nil {
		c.whereabouts[person] = visits
	}
	return visits
}

// goesOnTo reports whether the next sighting is of the same visit.
func (v *visit) goesOnTo(next *visit, inArea bool) bool {
	pause := next.start.Sub(v.end)
	last, first := v.scenes[len(v.scenes)-1], next.scenes[0]
	switch {
	case inArea:
		return pause <= fusion.MaxReach
	case last == first: // The two ends of one trip.
		return samePlace(v.place, next.place) && pause <= longestPause && first.Figures.DistanceM <= longestStroll
	case v.awaited && !next.arrived && pause <= fusion.MaxReach && justOutside(next.place, v.place):
		// A phone that lay still wakes only once it is under way.
		return true
	case !samePlace(v.place, next.place):
		// A trip's ends are less exact than the stay between them.
		return pause <= time.Minute && (v.awaited && len(next.stays) > 0 || len(v.stays) > 0 && len(next.stays) == 0 && !next.arrived)
	}
	// An arrival lasts until whatever is seen there next, and a stay until the departure.
	continues := v.awaited && !next.awaited || len(v.stays) > 0 && !next.arrived
	return pause <= longestPause || continues && pause <= fusion.MaxReach
}

func (v *visit) join(next *visit) {
	if len(v.stays) == 0 && len(next.stays) > 0 {
		v.place = next.place
	}
	if next.end.After(v.end) {
		v.end = next.end
	}
	v.stays = append(v.stays, next.stays...)
	if v.scenes[len(v.scenes)-1] != next.scenes[0] {
		v.scenes = append(v.scenes, next.scenes...)
	}
	v.left, v.awaited = next.left, next.awaited
}

// leave notes that a visit was followed by a sighting elsewhere.
func (v *visit) leave(next *visit) {
	if v == nil {
		return
	}
	v.nextSeen = next.start
	if !v.awaited && isKnown(next.place) && !samePlace(v.place, next.place) {
		v.left = true
	}
}

func (c *computation) needsPlaces() bool {
	return c.place != nil || placeParts[c.query.GroupBy] != nil || placeParts[c.query.Give] != nil
}

// locate gives a row that has no place of its own that of its person at the time, if the query needs it.
func (c *computation) locate(r *row) {
	if isKnown(r.place) || !c.needsPlaces() {
		return
	}
	person := ""
	if len(r.people) > 0 {
		person = r.people[0]
	}
	if v := near(c.visitsOf(person, nil), r.start.Add(r.length()/2), 0); v != nil {
		r.place = v.place
	}
}
