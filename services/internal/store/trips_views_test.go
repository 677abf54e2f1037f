package store_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/testkit"
)

// driveNorth is ten minutes from latitude 45 to 45.1, with a fix every ten seconds, between two stays.
// Each fix goes through an edit, with its number from the start of the drive.
func driveNorth(edit func(n int, fix *event.LocationFix)) (events []event.Event) {
	start := at("2026-07-10T08:00:00+02:00")
	for n := -90; n <= 150; n++ {
		fix := &event.LocationFix{Lat: 45 + float64(min(max(n, 0), 60))/600, Lon: 4}
		edit(n, fix)
		events = append(events, about("mei", event.New("phone/mei", fmt.Sprint(n), start.Add(time.Duration(n)*10*time.Second), fix)))
	}
	return events
}

func TestAPathIsWhereItsTripWent(t *testing.T) {
	v := openViews(t)
	jump := func(n int, fix *event.LocationFix) {
		if n == 20 || n == 21 || n == 40 {
			fix.Lon = 4.25
		}
	}
	// The way goes 4 km east and back, in hops of over 200 m.
	detour := func(n int, fix *event.LocationFix) {
		fix.Lon += float64(max(20-max(n-30, 30-n), 0)) / 400
	}
	v.derive("jump", driveNorth(jump))
	v.derive("detour", driveNorth(detour))

	// When several devices share a trip, it can end before the span of one of them does.
	for _, scene := range v.derive("halved", driveNorth(func(int, *event.LocationFix) {})).Scenes {
		if scene.IsTrip() {
			scene.End, scene.Place = scene.Start.Add(5*time.Minute), event.Place{}
			row := store.Row{Household: "halved", Key: memory.KeyOf(scene), Version: 2, Output: scene}
			testkit.Check(t, v.InsertOutputs(t.Context(), []store.Row{row}))
		}
	}

	v.expect("the paths", v.rows("household, round(arrayMax(path.lon), 2), round(arrayMax(path.lat), 2), length(path)", "weft.trips"),
		[]string{"jump 4 45.1 58", "detour 4.05 45.1 61", "halved 4 45.05 31"})
}
