package steward_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/steward"
)

func TestThePreviewShowsAStayThatIsLeftAtTheEdgeOfAPlace(t *testing.T) {
	t.Parallel()
	s := wefttest.Start(t, noVectors)
	// Mei walks 1 km north to a clinic, stays for an hour, and walks back.
	began := time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)
	events := []event.Event{meis("zone", &event.LocationZone{Place: "Clinic", Lat: 45.759, Lon: 4.83, RadiusM: 100})}
	for minute := range 85 {
		along := min(float64(min(minute, 84-minute))/12, 1)
		e := meis(fmt.Sprint(minute), &event.LocationFix{Lat: 45.75 + along*0.009, Lon: 4.83})
		e.Time = began.Add(time.Duration(minute) * time.Minute)
		events = append(events, e)
	}
	s.Publish("home", events...)

	p, raw := preview(t, s, "home", steward.Selector{Place: "Clinic"}, "")
	isLeft := func(e steward.Effect) bool {
		return e.Fate != steward.Goes && strings.Contains(e.After, "stayed in Lyon")
	}
	if !slices.ContainsFunc(p.Scenes.Items, isLeft) {
		t.Errorf("the preview is %s", raw)
	}
}
