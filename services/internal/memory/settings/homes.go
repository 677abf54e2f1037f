package settings

import (
	"math"
	"slices"

	"github.com/weftlog/weft/pkg/event"
)

// The bounds of a home that has no known beginning, or has not ended.
const (
	Ever    = math.MinInt64
	Forever = math.MaxInt64
)

// Home is a place for the time in which it was home.
type Home struct {
	// Person is whose it was. Empty means the whole household's.
	Person            string
	Lat, Lon, RadiusM float64
	// From and To are in Unix nanoseconds. To is the first instant at which it was no longer home.
	From, To int64
}

// HoldsAt reports whether it was home at an instant.
func (h Home) HoldsAt(at int64) bool { return h.From <= at && at < h.To }

// StatedHome is a home that a zone gave. The first is taken to have been home before its zone too.
type StatedHome struct {
	Home
	// Zone is the first zone that gave it, and Since is that zone's time, in Unix nanoseconds.
	Zone  event.Ref
	Since int64
}

// HomeAt returns the stated home of an instant, or false if no zone is named home.
func (s *Household) HomeAt(at int64) (Home, bool) {
	i := slices.IndexFunc(s.Homes, func(h StatedHome) bool { return h.HoldsAt(at) })
	if i < 0 {
		return Home{}, false
	}
	return s.Homes[i].Home, true
}

// Workplace is a place of work, for the time in which scenes call it by one name.
type Workplace struct {
	Name              string
	Lat, Lon, RadiusM float64
	// From and To are in Unix nanoseconds, as a Home's are.
	From, To int64
}

// Landmarks is what the graph knows that days are planned with. Any change to it means planning every day again, so it
// holds only what seldom changes.
type Landmarks struct {
	Homes      []Home
	Workplaces []Workplace
}

// Equal reports whether both would give the same days.
func (p Landmarks) Equal(other Landmarks) bool {
	return slices.Equal(p.Homes, other.Homes) && slices.Equal(p.Workplaces, other.Workplaces)
}
