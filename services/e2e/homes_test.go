package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
)

func TestAHomeIsNamedForItsOwnTimeInHTTPAndSQL(t *testing.T) {
	const flat, house = 52.1, 52.3
	began := time.Date(2026, 3, 2, 19, 0, 0, 0, time.FixedZone("", 3600))
	zone := func(day int, lat float64) event.Event {
		at := began.AddDate(0, 0, day).Add(-5 * time.Hour)
		return event.New("home/hub", fmt.Sprint(day), at, &event.LocationZone{Place: "home", Lat: lat, Lon: 5, RadiusM: 80})
	}
	events := []event.Event{zone(0, flat), zone(3, house)}
	for day, lat := range []float64{flat, house, flat, house, flat} {
		at := began.AddDate(0, 0, day)
		e := event.New("phone/ana", fmt.Sprint(day), at, &event.LocationVisit{End: at.Add(12 * time.Hour), Lat: &lat, Lon: new(5.0)})
		e.Person = "ana"
		events = append(events, e)
	}
	s := start(t)
	s.Publish("home", events...)

	want := []string{"home", "future home", "home", "home", "former home"}
	var got []string
	for _, scene := range testkit.Must(client.Collect(s.Household("home").Scenes(t.Context(), client.Query{}))) {
		if scene.Kind == "stay" {
			got = append(got, scene.Place.Name)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("HTTP has stays at %q", got)
	}
	if got := strings.Split(s.Query("SELECT place FROM scenes WHERE kind = 'stay' ORDER BY start"), "\n"); !slices.Equal(got, want) {
		t.Errorf("SQL has stays at %q", got)
	}
}
