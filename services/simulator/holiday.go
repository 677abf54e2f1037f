package simulator

import (
	"fmt"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// A holiday falls between two trainings. These count days from the start of each half year.
const (
	halfYear                          = 26 * 7
	bookingDay, outwardDay, returnDay = 18, 22, 26
)

func (d day) ofHalfYear() int { return d.number % halfYear }

func (d day) holiday() bool { return d.ofHalfYear() >= outwardDay && d.ofHalfYear() <= returnDay }

// resort is the places abroad. The phones know none of their names.
type resort struct {
	hotel, restaurant *place
	sights            []*place
	railway           railway // From near the hotel to the airport.
}

func (w *world) layOutHoliday(r random, c city) {
	east := (c.lon - w.town.lon) * metresPerDegreeEast((c.lat+w.town.lat)/2)
	w.abroad = c.region(point{east, (c.lat - w.town.lat) * metresPerDegree})
	w.airport = r.placeNear("Airport", w.home.point, 15000, 20000)

	hotel := &place{name: "Hotel", point: w.abroad.centre}
	w.resort = resort{hotel: hotel, restaurant: r.placeNear("Restaurant", hotel.point, 500, 900), railway: r.railway(hotel, 6)}
	w.resort.railway.terminus().name = "Airport"
	for _, name := range []string{"Old Town", "Castle", "Science Museum"} {
		w.resort.sights = append(w.resort.sights, r.placeNear(name, hotel.point, 3000, 5000))
	}
}

// localDay gives a day on the clock of where the family wakes, and of where it goes to bed.
func (w *world) localDay(d day) (morning, evening day) {
	morning, evening = d, d
	if d.holiday() && d.ofHalfYear() != outwardDay {
		morning = d.in(w.abroad.zone)
	}
	if d.holiday() && d.ofHalfYear() != returnDay {
		evening = d.in(w.abroad.zone)
	}
	return morning, evening
}

// isAbroad says whether the family's devices show the foreign time. They change on landing.
func (w *world) isAbroad(t time.Time) bool {
	if w.flightOut == nil || t.Before(w.flightOut.end()) {
		return false
	}
	return w.flightBack == nil || t.Before(w.flightBack.end())
}

// bookHoliday enters a holiday in the calendar, a few days ahead. Nobody cancels the stand-ups.
func (w *world) bookHoliday(d day) {
	if d.ofHalfYear() != bookingDay {
		return
	}
	date := func(number int) string { return d.noon.AddDate(0, 0, number-bookingDay).Format(time.DateOnly) }
	entry := &event.CalendarEntry{Title: "Holiday in " + w.abroad.name, Start: date(outwardDay), End: date(returnDay + 1)}
	w.writeEntry(w.mei.phone, d.at(21*time.Hour+w.minutes(0, 60)), fmt.Sprint("holiday-", d.number), 1, entry)
}

// holiday plans one of its days.
func (w *world) holiday(d day) {
	all, line := w.family(), w.resort.railway
	local, _ := w.localDay(d)
	switch d.ofHalfYear() {
	case outwardDay:
		taxi := w.depart("drive", local.at(9*time.Hour+w.minutes(30, 45)), w.airport, all...)
		w.flightOut = w.fly(taxi.end(), line.terminus())
		w.flightBack = nil
		t := w.goByTrain(w.flightOut.end().Add(w.minutes(30, 50)), line.reversed(), all...)
		w.walkOn(t, w.resort.hotel, all...)
	case returnDay:
		t := w.goByTrain(local.at(9*time.Hour+w.minutes(0, 15)), line, all...)
		w.flightBack = w.fly(t, w.airport)
		w.depart("drive", w.flightBack.end().Add(w.minutes(30, 50)), w.home, all...)
	default:
		w.sightsee(local, w.resort.sights[d.ofHalfYear()-outwardDay-1])
	}
}

// fly takes the family from the airport that it reached at t. Nothing is uploaded from the air.
func (w *world) fly(t time.Time, to *place) *journey {
	j, pace := newJourney("flight", t.Add(w.minutes(90, 120)), w.mei.destination(), to), paces["flight"]
	j.halt(w.minutes(12, 20))
	j.advance(to.point, w.between(pace.lowMPS, pace.highMPS))
	j.halt(w.minutes(5, 10))
	for _, dev := range w.devices {
		if dev.person != "" {
			dev.offline = j.start()
			dev.online = j.end().Add(w.minutes(1, 6))
		}
	}
	return take(j, w.family()...)
}

// sightsee goes to a sight by bus, walks back to the hotel, and goes out for dinner.
func (w *world) sightsee(d day, sight *place) {
	all, hotel := w.family(), w.resort.hotel
	t := w.goByBus(d.at(9*time.Hour+w.minutes(40, 80)), w.random.busLine(hotel, sight), sight, all...)
	w.photograph(sight, t, holidayPhotos)
	w.walkOn(t.Add(w.minutes(150, 220)), hotel, all...)
	t = w.walkOn(d.at(18*time.Hour+w.minutes(15, 45)), w.resort.restaurant, all...)
	w.walkOn(t.Add(w.minutes(60, 90)), hotel, all...)
}
