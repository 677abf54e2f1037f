package graph

// OnlyGrew reports whether a stay has grown in a way that Merge could not tell, which is how most
// sightings change. Later is the sightings after it, sorted. It must ask every question that Merge
// asks of a stay's length.
func OnlyGrew(before, after Sighting, later []Sighting, booked *Bookings) bool {
	grown := before
	grown.length = after.length
	if grown != after || after.length < before.length {
		return false
	}
	for i := range later {
		if other := &later[i]; other.startS > after.resumableUntilS() {
			break
		} else if other.startS > before.resumableUntilS() && other.people == after.people {
			return false
		}
	}
	was, is := booked.keptBy(&before), booked.keptBy(&after)
	return was.ref == is.ref && was.time.Equal(is.time) && before.anchorDays() == after.anchorDays()
}

// anchorDays counts the nights and the working days that a stay covers.
func (s *Sighting) anchorDays() (n int) {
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
