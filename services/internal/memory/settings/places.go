package settings

import (
	"iter"

	"github.com/weftlog/weft/pkg/event"
)

// StatedPlace is a zone that is not home. It holds from its event's time until that of the next zone of its name,
// so that a new one costs nothing in the history before it.
type StatedPlace struct {
	event.LocationZone
	// From and To are in Unix nanoseconds, as a Home's are.
	From, To int64
}

// PlacesAt lists the zones, other than home, that hold at an instant.
func (s *Household) PlacesAt(at int64) iter.Seq[*event.LocationZone] {
	return func(yield func(*event.LocationZone) bool) {
		for i := range s.Places {
			p := &s.Places[i]
			if p.From > at || at < p.To && !yield(&p.LocationZone) {
				return
			}
		}
	}
}

// PlacesDifferFrom is the first instant at which two settings have other places, or Forever.
func (s *Household) PlacesDifferFrom(other *Household) int64 {
	a, b := s.Places, other.Places
	for len(a) > 0 && len(b) > 0 && a[0].LocationZone == b[0].LocationZone && a[0].From == b[0].From {
		a, b = a[1:], b[1:]
	}
	from := int64(Forever)
	for _, rest := range [][]StatedPlace{a, b} {
		if len(rest) > 0 {
			from = min(from, rest[0].From)
		}
	}
	return from
}
