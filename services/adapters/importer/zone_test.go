package importer

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

func (o outcome) timesOf(eventType string) (times []string) {
	for _, e := range o.events {
		if e.Type == eventType {
			times = append(times, e.Time.Format(time.RFC3339))
		}
	}
	return times
}

func TestABareTimeIsReadInTheZoneAtItsPosition(t *testing.T) {
	const header = "SECONDS;PID;VALUE;UNITS;LATITUDE;LONGTITUDE\n"
	for _, c := range []struct {
		name, file, content string
		given               bool
		want, says          string
	}{
		{"the first row has no fix yet", "2025-01-10 09-00-00.csv", header + "32400;Vehicle speed;5;km/h;0;0\n32401;Vehicle speed;9;km/h;39.74;-104.99\n",
			false, "2025-01-10T09:00:00-07:00", "America/Denver (the zone at their position)"},
		{"the user named a zone", "2025-01-10 09-00-00.csv", header + "32400;Vehicle speed;5;km/h;39.74;-104.99\n",
			true, "2025-01-10T09:00:00+09:00", "Asia/Tokyo"},
		{"no position", "2025-01-10 09-00-00.csv", header + "32400;Vehicle speed;5;km/h;;\n",
			false, "2025-01-10T09:00:00+09:00", "Asia/Tokyo"},
		{"Torque with no GPS time", "trackLog.csv", "Device Time,Longitude,Latitude,Speed (OBD)(km/h)\n10-Jan-2025 09:00:00.000,-104.99,39.74,5\n",
			false, "2025-01-10T09:00:00-07:00", "America/Denver"},
	} {
		t.Run(c.name, func(t *testing.T) {
			o := importBytes(t, Config{Zone: inZone("Asia/Tokyo"), ZoneGiven: c.given}, c.file, c.content)
			o.expect(t, len(o.events), c.says)
			if got := o.timesOf(event.TypeVehicleSignal); len(got) == 0 || got[0] != c.want {
				t.Errorf("the times are %v, want %s first", got, c.want)
			}
		})
	}
}

func TestTheHouseholdsZoneIsStatedOrThatOfItsHome(t *testing.T) {
	for _, c := range []struct {
		settings   client.Settings
		want, says string
	}{
		{client.Settings{Timezone: "Europe/Paris", TimezoneFrom: "stated"}, "Europe/Paris", "the household's zone"},
		{client.Settings{Timezone: "Asia/Tokyo", TimezoneFrom: "home"}, "Asia/Tokyo", "the household's zone"},
		{client.Settings{Timezone: "UTC", TimezoneFrom: "default", LikelyTimezone: "Asia/Tokyo"}, "UTC", "places are in Asia/Tokyo"},
		{client.Settings{}, "UTC", "stated no zone"},
	} {
		if zone, origin := HouseholdZone(c.settings); zone.String() != c.want || !strings.Contains(origin, c.says) {
			t.Errorf("%+v gives %v (%s)", c.settings, zone, origin)
		}
	}
}

func TestAPhotoIsOnTheClockOfWhereItWasTaken(t *testing.T) {
	o := importPaths(t, Config{Zone: inZone("Asia/Tokyo")}, filepath.Join(peer.Shared(t, "samples"), "phone/photos/DSCN0010.jpg"))
	o.expect(t, 1, "Europe/Rome")
	if got := o.timesOf(event.TypePhotoTaken); !slices.Equal(got, []string{"2008-10-22T16:28:39+02:00"}) {
		t.Errorf("it was taken at %v", got)
	}
}

// The export was made in Berlin, of a flight from there to New York.
func TestGooglesPointsTakeTheOffsetOfTheSegmentsAroundThem(t *testing.T) {
	o := importBytes(t, Config{}, "Timeline.json", `{"semanticSegments": [
		{"startTime": "2025-01-10T06:00:00+01:00", "endTime": "2025-01-10T10:00:00+01:00",
		 "startTimeTimezoneUtcOffsetMinutes": 60, "endTimeTimezoneUtcOffsetMinutes": 60, "visit": {}},
		{"startTime": "2025-01-10T10:00:00+01:00", "endTime": "2025-01-10T19:00:00+01:00",
		 "startTimeTimezoneUtcOffsetMinutes": 60, "endTimeTimezoneUtcOffsetMinutes": -300, "activity": {"topCandidate": {"type": "FLYING"}}},
		{"startTime": "2025-01-10T19:00:00+01:00", "endTime": "2025-01-10T22:00:00+01:00",
		 "startTimeTimezoneUtcOffsetMinutes": -300, "endTimeTimezoneUtcOffsetMinutes": -300, "visit": {}},
		{"startTime": "2025-01-10T08:00:00+01:00", "endTime": "2025-01-10T23:30:00+01:00", "timelinePath": [
			{"point": "52.36°, 13.50°", "time": "2025-01-10T08:00:00+01:00"},
			{"point": "40.64°, -73.78°", "time": "2025-01-10T20:00:00+01:00"},
			{"point": "40.75°, -73.99°", "time": "2025-01-10T23:00:00+01:00"}]}]}`)

	want := []string{"2025-01-10T08:00:00+01:00", "2025-01-10T14:00:00-05:00", "2025-01-10T22:00:00Z"}
	if got := o.timesOf(event.TypeLocationFix); !slices.Equal(got, want) {
		t.Errorf("the points are at %v, want %v", got, want)
	}
}
