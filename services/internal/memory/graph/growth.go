package graph

import "slices"

// OnlyGrew reports whether a stay or a trip has only grown longer, by too little to change the result of Merge. Most
// changes to sightings are of that sort, and need no merge. Later is the sightings after it, sorted. Every
// rule of Merge that reads a stay's length must be checked here too.
func OnlyGrew(before, after Sighting, later []Sighting, booked *Bookings) bool {
	grown := before
	grown.length, grown.destination = after.length, after.destination
	if grown != after || after.length < before.length {
		return false
	}
	if after.isTrip() {
		// Where a trip ended matters only once the next day is seen to begin there.
		return !slices.ContainsFunc(later, func(s Sighting) bool { return nightAfter(s.wallS()) > nightAfter(after.wallS()) })
	}
	for i := range later {
		if other := &later[i]; other.startS > after.resumableUntilS() {
			break
		} else if other.startS > before.resumableUntilS() && other.people == after.people {
			return false
		}
	}
	was, is := booked.keptBy(&before), booked.keptBy(&after)
	return was.ref == is.ref && was.time.Equal(is.time) && before.tenureDays() == after.tenureDays() &&
		before.lastsUntilBedtime() == after.lastsUntilBedtime()
}

// tenureDays counts the nights and the working days that a stay covers.
func (s *Sighting) tenureDays() (n int) {
	s.eachDay(func(day, from, to int64) {
		if spendsNight(from, to) {
			n++
		}
		if spendsWorkday(day, from, to) {
			n++
		}
	})
	return n
}
