package simulator

import (
	"fmt"
	"time"
)

// errand is a kind of appointment, to which people go from a place, and from which they return there.
type errand struct {
	title  string
	people []*person // The first has it in their calendar.
	mode   string
	from   *place
	to     *place // If nil, it is somewhere new each time, with one of these names.
	venues []string

	needs       thing
	description string
}

// booking is an errand that is in the calendar.
type booking struct {
	errand
	span
}

// timing is how well people leave for an appointment.
type timing struct {
	spareMinutes [2]float64 // The least and the most that they would have on a clear road.
	jam          bool
}

var (
	early      = timing{spareMinutes: [2]float64{14, 28}}
	justInTime = timing{spareMinutes: [2]float64{1, 7}}
	tooLate    = timing{spareMinutes: [2]float64{-14, -3}}
	heldUp     = timing{spareMinutes: [2]float64{1, 5}, jam: true}
)

func (w *world) listErrands() {
	mei, jun := []*person{w.mei}, []*person{w.jun}
	in := w.incidents
	in.meiErrands = deckOf(
		errand{title: "Physiotherapy", people: mei, mode: "drive", from: w.office, to: w.placeNear("Spine Clinic", w.office.point, 3000, 7000)},
		errand{title: "Talk with Ethan's teacher", people: mei, mode: "drive", from: w.office, to: w.school},
		errand{title: "Lunch with Priya", people: mei, mode: "walk", from: w.office, to: w.placeNear("Ramen House", w.office.point, 600, 1100)},
		errand{title: "Supplier visit", people: mei, mode: "drive", from: w.office, venues: []string{"Depot", "Showroom", "Factory"}},
	)
	in.junErrands = deckOf(
		errand{title: "Lunch with the editors", people: jun, mode: "walk", from: w.studio, to: w.placeNear("Olive Café", w.studio.point, 600, 1200)},
		errand{title: "Exhibition preview", people: jun, mode: "walk", from: w.studio, venues: []string{"Gallery", "Art Space"}},
	)
	in.eveningErrands = deckOf(
		errand{title: "Guitar class", people: jun, mode: "walk", from: w.home, to: w.placeNear("Community Hall", w.home.point, 700, 1100),
			needs: thing{"guitar", "Jun's guitar"}, description: "Bring your guitar"},
	)
	in.weekendErrands = deckOf(
		errand{title: "Swimming lesson", people: []*person{w.mei, w.ethan}, mode: "drive", from: w.home, to: w.placeNear("Aquatic Centre", w.home.point, 3500, 7000),
			needs: thing{"bag", "Ethan's swim bag"}},
		errand{title: "Birthday party", people: w.family(), mode: "drive", from: w.home, venues: []string{"Bowling Alley", "Climbing Hall"},
			needs: thing{"box", "wrapped present"}, description: "Take the present, and a card"},
	)
	in.timings = map[string]*deck[timing]{
		"walk":  new(deckOf(early, justInTime, tooLate)),
		"drive": new(deckOf(early, justInTime, tooLate, heldUp)),
	}
	in.forgets, in.navigates = deckOf(true, false), deckOf(true, false)
}

// book enters tomorrow's errands in the calendar, in the gaps that the routine leaves.
func (w *world) book(today day) {
	in, d := w.incidents, today.next()
	in.bookings = nil
	if !d.eventful() {
		return
	}
	add := func(from *deck[errand], start time.Duration) {
		e := from.draw(w.random)
		in.bookings = append(in.bookings, w.enter(today, e, start))
	}
	quarters := func(n int) time.Duration { return time.Duration(w.IntN(n)) * 15 * time.Minute }
	if !d.weekend() && w.chance(0.8) {
		add(&in.meiErrands, 12*time.Hour+quarters(7))
	}
	if !d.weekend() && !d.atClient() && w.chance(0.6) {
		add(&in.junErrands, 12*time.Hour+quarters(4))
	}
	if d.is(time.Monday, time.Wednesday) && !d.training() {
		add(&in.eveningErrands, 21*time.Hour)
	}
	if d.weekend() && !d.training() {
		add(&in.weekendErrands, 17*time.Hour)
	}
	w.bookNoTravel(today)
}

const errandLength = 45 * time.Minute

// enter writes an errand for tomorrow, and the zone of its place if the phones do not know that yet.
func (w *world) enter(today day, e errand, start time.Duration) booking {
	d, phone := today.next(), e.people[0].phone
	t := today.at(w.minutes(9*60, 20*60))
	if e.to == nil {
		farM := map[string]float64{"walk": 1300, "drive": 8000}[e.mode]
		e.to = w.placeNear(fmt.Sprint(pick(w.random, e.venues), " ", d.number), e.from.point, farM/2, farM)
	}
	if !e.to.zoned {
		e.to.zoned = true
		w.sendZone(phone, t, e.to)
	}
	entry := slot(e.title, d, start, errandLength)
	entry.Place, entry.Description = e.to.name, e.description
	for _, p := range e.people[1:] {
		entry.Attendees = append(entry.Attendees, p.name)
	}
	w.writeEntry(phone, t, fmt.Sprint("errand-", d.number, "-", start), 1, entry)
	return booking{e, lasting(d.at(start), errandLength)}
}

// bookNoTravel enters, on some days, what nobody will go anywhere for: a video call, or an appointment that is then cancelled.
func (w *world) bookNoTravel(today day) {
	d, phone := today.next(), pick(w.random, w.family()[:2]).phone
	written, cancelled := today.at(w.minutes(9*60, 14*60)), today.at(w.minutes(15*60, 22*60))
	item := fmt.Sprint("entry-", d.number)
	entry := slot("Fitness assessment", d, 11*time.Hour, 30*time.Minute)
	entry.Place = w.gym.name
	switch d.number % 6 {
	case 0, 3:
		entry.Title = "Call with the bank"
		entry.Place = pick(w.random, []string{"https://meet.example.com/kqd-wmzt", "Zoom", "Microsoft Teams Meeting"})
		w.writeEntry(phone, written, item, 1, entry)
	case 1:
		w.writeEntry(phone, written, item, 1, entry)
		entry.Status = "cancelled"
		w.writeEntry(phone, cancelled, item, 2, entry)
	case 4:
		w.writeEntry(phone, written, item, 1, entry)
		w.deleteEntry(phone, cancelled, item)
	}
}

// runErrands makes today's errands that begin and end at a place.
func (w *world) runErrands(from *place) {
	if w.incidents == nil {
		return
	}
	for _, b := range w.incidents.bookings {
		if b.from != from {
			continue
		}
		w.today.expect(appointment{title: b.title, span: b.span, place: b.to, people: b.people})
		there := w.setOff(b, w.incidents.timings[b.mode].draw(w.random))
		back := w.travel(b.mode, b.end.Add(w.minutes(2, 8)), from, b.people...)
		if b.needs != (thing{}) {
			w.pack(b, there, back)
		}
	}
}

func (w *world) setOff(b booking, how timing) *journey {
	j := w.route(b.mode, b.start, b.from, b.to)
	takes, spare := j.end().Sub(j.start()), w.minutes(how.spareMinutes[0], how.spareMinutes[1])
	j.startAt(whenFree(b.start.Add(-takes-spare), b.people))
	take(j, b.people...)
	if b.mode != "drive" {
		return j
	}
	j.unguided = !w.incidents.navigates.draw(w.random)
	if how.jam {
		w.jam(j)
	}
	if how.jam && !j.unguided {
		// The navigation learns of the jam some way into it.
		w.car.send(j.jammed.start.Add(j.jammed.length()/3), w.guidance(j.to, j.end()))
	}
	w.drive(j)
	return j
}

// pack puts what an errand needs by the door, where it may stay. The camera is slow to see that a thing has
// gone, and does not always look again at one that has not.
func (w *world) pack(b booking, there, back *journey) {
	w.see(b.needs, there.start().Add(-w.minutes(5, 30)), true)
	if !w.incidents.forgets.draw(w.random) {
		w.see(b.needs, there.start().Add(w.seconds(-65, 20)), false)
		return
	}
	w.today.forget(b.needs, b.title, there)
	if w.chance(0.6) {
		w.see(b.needs, there.start().Add(w.minutes(0, 4)), true)
	}
	w.see(b.needs, back.end().Add(w.minutes(2, 10)), false)
}
