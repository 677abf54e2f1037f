package model

import "time"

// Local returns t in its own offset or, where that is zero, in the given zone.
// The result never depends on this machine's zone.
func Local(t time.Time, zone *time.Location) time.Time {
	_, offset := t.Zone()
	if offset == 0 {
		_, offset = t.In(zone).Zone()
	}
	if offset == 0 {
		return t.UTC()
	}
	// RFC 3339 cannot write the seconds of a historical offset.
	return t.In(time.FixedZone("", offset/60*60))
}
