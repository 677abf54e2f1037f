package simulator

import "time"

// itinerary is one person's day: where they wake, and their journeys in order.
type itinerary struct {
	origin   *place
	journeys []*journey
}

// destination is where the journeys so far end.
func (it itinerary) destination() *place {
	if len(it.journeys) == 0 {
		return it.origin
	}
	return it.journeys[len(it.journeys)-1].to
}

// during returns the journey under way at t, or else the place where they are.
func (it itinerary) during(t time.Time) (*journey, *place) {
	at := it.origin
	for _, j := range it.journeys {
		if t.Before(j.start()) {
			break
		}
		if t.Before(j.end()) {
			return j, nil
		}
		at = j.to
	}
	return nil, at
}

// until gives the earlier of limit and the start of the first journey after t.
func (it itinerary) until(t, limit time.Time) time.Time {
	for _, j := range it.journeys {
		if j.start().After(t) && j.start().Before(limit) {
			return j.start()
		}
	}
	return limit
}

func (w *world) atHome(p *person, t time.Time) bool {
	_, at := p.during(t)
	return at == w.home
}

// take adds a journey to people's itineraries, and returns it.
func take(j *journey, people ...*person) *journey {
	for _, p := range people {
		p.journeys = append(p.journeys, j)
	}
	return j
}

// whenFree gives t, or the first moment after it at which people can all set off.
func whenFree(t time.Time, people []*person) time.Time {
	for _, p := range people {
		if len(p.journeys) == 0 {
			continue
		}
		free := p.journeys[len(p.journeys)-1].end().Add(3 * time.Minute)
		if t.Before(free) {
			t = free
		}
	}
	return t
}

// depart takes people to a place, at t or as soon as they are all free, and returns the journey.
func (w *world) depart(mode string, t time.Time, to *place, people ...*person) *journey {
	return take(w.route(mode, whenFree(t, people), people[0].destination(), to), people...)
}

// travel is depart, where a drive is in the family's car.
func (w *world) travel(mode string, t time.Time, to *place, people ...*person) *journey {
	j := w.depart(mode, t, to, people...)
	if mode == "drive" {
		w.drive(j)
	}
	return j
}
