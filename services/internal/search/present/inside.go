package present

import (
	"cmp"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/travel"
)

// IsAt reports whether someone is at a named place, and whether that is known.
func (f *Frame) IsAt(p *Position, name string) (at, known bool) {
	place := f.Find(name, p.Point)
	switch {
	case p.Seen.IsZero():
		return false, false
	case isSameName(p.Left, name):
		return false, true
	case place != nil && p.Point.Located():
		return f.isInside(p, place), true
	case isSameName(p.Place.Name, name):
		return true, true
	}
	// Any other name shows that they are not at home, but a name that nothing bears may be a slip.
	return false, (place != nil || isHomeName(name)) && p.Place.Name+p.Left != ""
}

// isInside has someone come to a place after a Call within its edge, and leave it at a margin beyond, so that
// neither passing by nor fixes that wander change anything. It goes by fixes, since the latest scenes get revised.
func (f *Frame) isInside(p *Position, place *event.Entity) bool {
	centre, marginM := place.Place(), place.RadiusM+f.Setting.Strategy.Alerts.AwayM
	if !travel.Within(p.Point, centre, marginM) {
		return false
	}
	if p.stayed {
		return true
	}
	// firstIn and lastIn are of the fixes since lastOut.
	var lastOut, firstIn, lastIn time.Time
	for _, e := range since(p.track, f.At.Add(-travel.LongestStop)) {
		switch {
		case !travel.Within(e.Where(), centre, marginM):
			lastOut, firstIn = e.Time, time.Time{}
		case travel.Within(e.Where(), centre, place.RadiusM):
			firstIn, lastIn = cmp.Or(firstIn, e.Time), e.Time
		}
	}

	isIn := travel.Within(p.Point, centre, place.RadiusM)
	switch {
	case lastOut.IsZero():
		return isIn || !firstIn.IsZero() || !p.SetOff
	case firstIn.IsZero():
		return isIn && f.At.Sub(lastOut) >= Call
	}
	grazed := !isIn && lastIn.Sub(firstIn) < Call/2
	return f.At.Sub(firstIn) >= Call && !grazed
}
