package present

import (
	"cmp"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/search/travel"
)

// How well a journey fits an appointment.
const (
	unrelated = iota
	timely    // It is of someone on the trip, and is soon.
	linked    // The trip's scene says that it serves it.
	heading   // It is of someone on the trip, which has not turned away from it.
	navigated
)

// Served is the appointment that a person's journey is for, or nil.
func (f *Frame) Served(person string) *calendar.Occurrence {
	if all := f.Purposes(person); len(all) > 0 && f.fit(person, f.Locate(person), all[0]) > timely {
		return all[0]
	}
	return nil
}

// Purposes lists the appointments that a person's journey may be for: the likeliest first, and then the earliest.
func (f *Frame) Purposes(person string) (all []*calendar.Occurrence) {
	p := f.Locate(person)
	if p.Journey == nil {
		return nil
	}
	fits := map[*calendar.Occurrence]int{}
	for i := range f.Upcoming {
		o := &f.Upcoming[i]
		fits[o] = f.fit(person, p, o)
		if fits[o] != unrelated {
			all = append(all, o)
		}
	}
	slices.SortStableFunc(all, func(a, b *calendar.Occurrence) int { return cmp.Compare(fits[b], fits[a]) })
	return all
}

func (f *Frame) fit(person string, p *Position, o *calendar.Occurrence) int {
	trip := p.Journey.Last()
	isLinked := serves(trip, o)
	tooEarly := o.Start.Sub(f.At) > Minutes(f.Setting.Strategy.Fusion.AppointmentLeadMinutes) && !isLinked
	if tooEarly || !HasPlace(o) || f.At.Sub(o.Start) > GivenUp || f.Reached(person, o) {
		return unrelated
	}
	// Once a trip is over, someone who was on it may have got out.
	if !f.isOpen(trip) && person != "" && !f.Attends(person, o) {
		return unrelated
	}
	if route := f.route(p); route != nil && f.leadsTo(route, o) {
		return navigated
	}

	to := f.destination(o, p.Point)
	theirs := slices.ContainsFunc(trip.People, func(traveller string) bool { return f.Attends(traveller, o) })
	switch {
	case to == nil:
	case theirs && !hasTurnedAway(p, to.Place()) && (f.route(p) == nil || !isLinked && o.Start.Sub(f.At) < soon):
		return heading
	// Whom nothing tracks may be a passenger of a trip that leaves home for their appointment.
	case !slices.ContainsFunc(f.Attendees(o), f.IsTracked) && o.Start.Sub(f.At) < soon && f.IsHome(p.Journey[0].Origin) && headsFor(p, to.Place()):
		return heading
	}
	if isLinked {
		return linked
	}
	if theirs && to != nil && o.Start.Sub(f.At) < soon {
		return timely
	}
	return unrelated
}

// soon is how near an appointment must be for a trip's heading alone to count.
const soon = 45 * time.Minute

func hasTurnedAway(p *Position, to event.Place) bool {
	// A road may first lead the other way.
	const detourM = 1000

	from := p.Journey[0].Origin
	if !from.Located() || !p.Point.Located() {
		return true
	}
	whole := travel.ApartM(from, to)
	return travel.ApartM(p.Point, to) >= whole+min(detourM, whole/4)
}

// headsFor reports whether a journey has come nearer to a place by at least a third of its way so far.
func headsFor(p *Position, to event.Place) bool {
	from := p.Journey[0].Origin
	return from.Located() && p.Point.Located() && travel.ApartM(from, to)-travel.ApartM(p.Point, to) > travel.ApartM(from, p.Point)/3
}
