package simulator

import (
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// Period is a stay or a leg of a trip, as it really was.
type Period struct {
	// Mode is "still" for a stay, however short. For a leg it is walk, run, ride, drive, bus, train or flight.
	Mode string
	// Start and End are each in the time zone of where the person then was.
	Start, End time.Time
	// From and To are the same for a stay.
	From, To event.Place
	// DistanceM is along the way that was taken.
	DistanceM float64
	// People is everyone who travelled a leg, sorted. For a stay it is empty, since others come and go.
	People []string
}

// Truth returns what happened while the devices sent Uploads(c): for each person's handle, the
// periods that fill the run from its first midnight to its last. It holds them all in memory.
func Truth(c Config) map[string][]Period {
	d := c.firstDay()
	w, begin := newWorld(c, d), d.at(0)
	truth := map[string][]Period{}
	stayUntil := func(p *person, at *place, end time.Time) {
		start := begin
		if periods := truth[p.handle]; len(periods) > 0 {
			start = periods[len(periods)-1].End
		}
		if end.After(start) {
			truth[p.handle] = append(truth[p.handle], w.period("still", start, end, at, at))
		}
	}
	for ; d.number < max(c.Days, 1); d = d.next() {
		// The plans share their source of chance with the devices, so those must be played too.
		w.live(d)
		w.waiting = nil
		for _, p := range w.family() {
			for _, j := range p.journeys {
				stayUntil(p, j.from, j.start())
				truth[p.handle] = append(truth[p.handle], w.leg(j))
			}
		}
	}
	for _, p := range w.family() {
		stayUntil(p, p.destination(), d.at(0))
	}
	return truth
}

func (w *world) leg(j *journey) Period {
	leg := w.period(j.mode, j.start(), j.end(), j.from, j.to)
	leg.DistanceM = round(j.distanceM, 1)
	leg.People = w.travellers(j)
	return leg
}

// travellers gives the handles of those who make one of today's journeys.
func (w *world) travellers(j *journey) []string {
	return handles(slices.DeleteFunc(w.family(), func(p *person) bool { return !slices.Contains(p.journeys, j) }))
}

func handles(people []*person) (sorted []string) {
	for _, p := range people {
		sorted = append(sorted, p.handle)
	}
	slices.Sort(sorted)
	return sorted
}

func (w *world) period(mode string, start, end time.Time, from, to *place) Period {
	locate := func(p *place) event.Place {
		lat, lon := w.degrees(p.point)
		return event.Place{Name: p.name, Lat: lat, Lon: lon}
	}
	return Period{Mode: mode, From: locate(from), To: locate(to),
		Start: start.In(w.regionAt(from.point).zone), End: end.In(w.regionAt(to.point).zone)}
}
