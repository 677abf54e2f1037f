package model

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// Offset is how many seconds t's clock is ahead of UTC. In an event, zero says nothing of local time, since
// many devices send UTC wherever they are. In a scene it is the local offset, unless ZoneUnknown is set.
func Offset(t time.Time) int {
	_, offset := t.Zone()
	return offset
}

// AtOffset returns t on a clock that is some seconds ahead of UTC. The result never depends on this
// machine's zone.
func AtOffset(t time.Time, offset int) time.Time {
	// RFC 3339 cannot write the seconds of a historical offset.
	offset = offset / 60 * 60
	if offset == 0 {
		return t.UTC()
	}
	return t.In(time.FixedZone("", offset))
}

// Local returns t in its own offset or, where that is zero, in the given zone.
func Local(t time.Time, zone *time.Location) time.Time {
	offset := Offset(t)
	if offset == 0 {
		offset = Offset(t.In(zone))
	}
	return AtOffset(t, offset)
}

// During returns t in its own offset or, where that is zero, on the clock of a stretch's nearer end.
func During(t time.Time, s *event.Stretch) time.Time {
	switch {
	case Offset(t) != 0:
		return AtOffset(t, Offset(t))
	case t.Sub(s.Start) <= s.End.Sub(t):
		return AtOffset(t, Offset(s.Start))
	}
	return AtOffset(t, Offset(s.End))
}

// SayClock writes a time of day, and labels it if it is in UTC only because its zone is unknown.
func SayClock(t time.Time, zoneUnknown bool) string {
	if zoneUnknown {
		return t.Format("15:04 UTC")
	}
	return t.Format("15:04")
}

// Where is the position at which the event was made, if it says.
func (e *Evidence) Where() event.Place {
	var lat, lon *float64
	switch d := e.Data.(type) {
	case *event.LocationFix:
		lat, lon = &d.Lat, &d.Lon
	case *event.LocationVisit:
		lat, lon = d.Lat, d.Lon
	case *event.PhotoTaken:
		lat, lon = d.Lat, d.Lon
	}
	if lat == nil || lon == nil {
		return event.Place{}
	}
	return event.Place{Lat: *lat, Lon: *lon}
}
