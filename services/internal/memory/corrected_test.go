package memory_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/testkit/householdtest"
)

func TestOnlyAStatedKindMakesAGuessedTripSure(t *testing.T) {
	// A phone goes north at 50 km/h for 20 minutes, which a car and a bus both can.
	began := time.Date(2025, 3, 1, 9, 0, 0, 0, time.UTC)
	var fixes []event.Event
	for i := range 41 {
		fix := &event.LocationFix{Lat: 47 + float64(i)*0.00375, Lon: -100}
		e := event.New("phone/mei", fmt.Sprint(i), began.Add(time.Duration(i)*30*time.Second), fix)
		e.Person = "mei"
		fixes = append(fixes, e)
	}
	middle := memory.AnchorOf(householdtest.Evidence(fixes)[20])

	for _, c := range []struct{ action, kind, said, title string }{
		{event.Confirm, "", "trip (drive?)", "Night trip"},
		{event.Correct, "", "trip (drive?)", "Night trip"},
		{event.Correct, "drive", "drive", "Night drive"},
		{event.Correct, "ride", "ride", "Night ride"},
	} {
		f := &event.Feedback{Action: c.action, Target: "scene", Kind: c.kind, Text: "Mei went to the farm", Anchors: []event.Anchor{middle}}
		m := memory.Derive(householdtest.Evidence(append(fixes, event.New("assistant/mei", "f", began.Add(time.Hour), f))))
		if len(m.Scenes) != 1 || len(m.Episodes) != 1 {
			t.Fatalf("%+v: got %d scenes and %d episodes", c, len(m.Scenes), len(m.Episodes))
		}
		if got := m.Scenes[0].SayKind(); got != c.said {
			t.Errorf("%+v: the scene is a %q", c, got)
		}
		if got := m.Episodes[0].Title; got != c.title+" to "+model.PlaceMark {
			t.Errorf("%+v: the episode is %q", c, got)
		}
	}
}
