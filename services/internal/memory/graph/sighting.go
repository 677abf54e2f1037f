package graph

import (
	"cmp"
	"iter"
	"math"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

const (
	// A sighting is this coarse so that a growing scene seldom changes it.
	lengthGrain    = 30 * time.Minute
	stepsPerDegree = 2000 // About 55 m.

	// A shorter activity at home is a passage through a room, and there are very many.
	minActivity = 10 * time.Minute
	// A shorter trip, such as the walk to a bus stop, is only a part of some other habit.
	minHabitualTrip = 10 * time.Minute
	// sightingConfidence is that of every fact inferred from scenes.
	sightingConfidence = 0.8
)

// Sighting is what the graph keeps of a scene.
type Sighting struct {
	first           event.Ref
	known           int64 // Unix nanoseconds, or zero.
	kind, activity  string
	people, sources string // Separated by spaces, which keeps the struct comparable.
	startS          int64
	offsetS         int
	zoneUnknown     bool
	// Only a stay has these; an appointment is a stay that a calendar explains.
	length time.Duration
	place  event.Place
	// Only a trip has these. It is habitual if it could be part of a habit.
	origin, destination event.Place
	habitual            bool
}

// SightingOf reduces a scene to what the graph needs, if it needs anything.
func SightingOf(sc *model.Scene) (Sighting, bool) {
	s := Sighting{first: sc.First, kind: sc.Kind, activity: sc.Activity, startS: sc.Start.Unix()}
	switch sc.Kind {
	case "stay", "appointment":
		s.length = sc.End.Sub(sc.Start).Truncate(lengthGrain)
		s.place = coarse(sc.Place)
		s.place.Name = sc.Place.Name
	case "activity":
		if sc.Activity == "" || sc.End.Sub(sc.Start) < minActivity {
			return Sighting{}, false
		}
	case "drive", "walk", "ride", "transit":
		if sc.Inferred {
			return Sighting{}, false
		}
		s.origin, s.destination = coarse(sc.Origin), coarse(sc.Place)
		s.habitual = sc.ModeConfidence >= event.SureMode && sc.End.Sub(sc.Start) >= minHabitualTrip
	case "workout", "sleep":
	default:
		return Sighting{}, false
	}

	s.offsetS, s.zoneUnknown = model.Offset(sc.Start), sc.ZoneUnknown
	s.people, s.sources = strings.Join(sc.People, " "), strings.Join(sc.Sources, " ")
	if !sc.Known.IsZero() {
		s.known = sc.Known.UnixNano()
	}
	return s, true
}

func coarse(p event.Place) event.Place {
	return event.Place{Lat: round(p.Lat, stepsPerDegree), Lon: round(p.Lon, stepsPerDegree)}
}

func (s *Sighting) isTrip() bool {
	return s.kind == "drive" || s.kind == "walk" || s.kind == "ride" || s.kind == "transit"
}

// wallS is what the local clock read at the start, in seconds since it read 1970.
func (s *Sighting) wallS() int64 { return s.startS + int64(s.offsetS) }

func (s *Sighting) cite() cite {
	c := cite{ref: s.first, time: model.AtOffset(time.Unix(s.startS, 0), s.offsetS), confidence: sightingConfidence}
	c.local, c.zoneUnknown = true, s.zoneUnknown
	if s.known != 0 {
		c.known = time.Unix(0, s.known).UTC()
	}
	return c
}

// resumableUntilS is the last moment at which another stay at the place is more of this one.
func (s *Sighting) resumableUntilS() int64 {
	return s.startS + int64((s.length+2*lengthGrain)/time.Second)
}

// who lists the people of a scene. What nobody in particular did, the household did.
func (s *Sighting) who() iter.Seq[string] { return strings.FieldsSeq(cmp.Or(s.people, household)) }

func (s *Sighting) has(who string) bool {
	for other := range s.who() {
		if other == who {
			return true
		}
	}
	return false
}

// includes reports whether the scene could be that of a person, who may be unknown.
func (s *Sighting) includes(handle string) bool {
	return handle == "" || s.people == "" || s.has(handle)
}

func round(x, stepsPerUnit float64) float64 {
	return math.Round(x*stepsPerUnit)/stepsPerUnit + 0 // Adding zero turns -0 into 0.
}

// CompareSightings orders sightings by start. No two of one view's are equal.
func CompareSightings(a, b Sighting) int {
	if a.startS != b.startS {
		return cmp.Compare(a.startS, b.startS)
	}
	return cmp.Or(model.CompareRefs(a.first, b.first), cmp.Compare(a.kind, b.kind), cmp.Compare(a.people, b.people))
}
