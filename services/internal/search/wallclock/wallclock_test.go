package wallclock

import (
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/pkg/tz"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/testkit"
)

func reading(s string) time.Time {
	return testkit.Must(time.Parse("2006-01-02T15:04", (s + "T00:00")[:16]))
}

func TestIn(t *testing.T) {
	for _, c := range []struct{ why, zone, reading, want string }{
		{"a day of 23 hours begins", "Europe/Paris", "2026-03-29", "2026-03-29T00:00:00+01:00"},
		{"and ends", "Europe/Paris", "2026-03-30", "2026-03-30T00:00:00+02:00"},
		{"a time that was skipped", "Europe/Paris", "2026-03-29T02:30", "2026-03-29T03:00:00+02:00"},
		{"a time that came twice", "Europe/Paris", "2026-10-25T02:30", "2026-10-25T02:30:00+02:00"},
		{"a day with no midnight", "America/Santiago", "2026-09-06", "2026-09-06T01:00:00-03:00"},
		{"a day with two", "America/Havana", "2026-11-01", "2026-11-01T00:00:00-04:00"},
		{"a day that was skipped", "Pacific/Apia", "2011-12-30", "2011-12-31T00:00:00+14:00"},
		{"the end of a leap year", "Europe/Paris", "2041-01-01", "2041-01-01T00:00:00+01:00"},
		{"no change ever", "UTC", "2026-07-10", "2026-07-10T00:00:00Z"},
	} {
		if got := In(reading(c.reading), testkit.Must(tz.Load(c.zone))).Format(time.RFC3339); got != c.want {
			t.Errorf("%s: got %s, want %s", c.why, got, c.want)
		}
	}
}

func TestFollowing(t *testing.T) {
	paris, tokyo, nowhere := event.Place{Lat: 48.86, Lon: 2.35}, event.Place{Lat: 35.68, Lon: 139.77}, event.Place{}
	scene := func(start, end string, origin, place event.Place) *model.Scene {
		s := &model.Scene{}
		s.Start, s.End = testkit.Must(time.Parse(time.RFC3339, start)), testkit.Must(time.Parse(time.RFC3339, end))
		s.Origin, s.Place = origin, place
		return s
	}
	journey := []*model.Scene{
		scene("2026-07-01T08:00:00+02:00", "2026-07-02T10:00:00+02:00", nowhere, paris),
		scene("2026-07-02T10:00:00+02:00", "2026-07-03T06:00:00+09:00", paris, tokyo),
		scene("2026-07-03T06:00:00+09:00", "2026-07-05T09:00:00+09:00", nowhere, tokyo),
	}
	weekend := []*model.Scene{scene("2026-03-28T18:00:00+01:00", "2026-04-02T08:00:00+02:00", nowhere, paris)}
	unknown := scene("2026-07-01T08:00:00Z", "2026-07-01T09:00:00Z", nowhere, nowhere)
	unknown.ZoneUnknown = true

	for _, c := range []struct {
		why           string
		scenes        []*model.Scene
		reading, want string
	}{
		{"before a flight", journey, "2026-07-02", "2026-07-02T00:00:00+02:00"},
		{"after it", journey, "2026-07-04", "2026-07-04T00:00:00+09:00"},
		{"in its second half", journey, "2026-07-03", "2026-07-03T00:00:00+09:00"},
		{"after the last scene", journey, "2026-07-06", "2026-07-06T00:00:00+09:00"},
		{"the clocks change within a stay", weekend, "2026-03-30", "2026-03-30T00:00:00+02:00"},
		{"an offset alone", []*model.Scene{scene("2026-07-01T08:00:00+05:45", "2026-07-01T09:00:00+05:45", nowhere, nowhere)}, "2026-07-02", "2026-07-02T00:00:00+05:45"},
		{"a scene of no known zone", []*model.Scene{unknown}, "2026-07-02", "2026-07-02T00:00:00-04:00"},
		{"no scene", nil, "2026-01-02", "2026-01-02T00:00:00-05:00"},
	} {
		if got := Following(reading(c.reading), c.scenes, testkit.Must(tz.Load("America/New_York"))).Format(time.RFC3339); got != c.want {
			t.Errorf("%s: got %s, want %s", c.why, got, c.want)
		}
	}
}
