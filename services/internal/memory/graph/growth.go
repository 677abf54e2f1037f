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
	// Night shifts and arrivals are told by the lengths of the stays that something follows.
	if slices.ContainsFunc(later, after.isFollowedBy) {
		return false
	}
	was, is := booked.keptBy(&before), booked.keptBy(&after)
	return was.ref == is.ref && was.time.Equal(is.time) && before.tenureDays() == after.tenureDays() &&
		before.lastsUntilBedtime() == after.lastsUntilBedtime()
}

// isFollowedBy reports whether a later sighting may be a step of the same course.
func (s *Sighting) isFollowedBy(next Sighting) bool {
	isStep := next.isTrip() || next.kind == "stay" || next.kind == "appointment"
	return isStep && slices.ContainsFunc(slices.Collect(next.who()), s.has)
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
