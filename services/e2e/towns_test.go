package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
)

// outAndBack is a person's stay at one point, a journey to another, a stay there, and the way back.
func outAndBack(person string, from, to [2]float64) (events []event.Event) {
	began := time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)
	for minute := range 150 {
		// How far along the way they are: each of the five parts takes half an hour.
		along := min(max(min(float64(minute-30), float64(120-minute))/30, 0), 1)
		fix := &event.LocationFix{Lat: from[0] + along*(to[0]-from[0]), Lon: from[1] + along*(to[1]-from[1])}
		e := event.New("phone/"+person, fmt.Sprint(minute), began.Add(time.Duration(minute)*time.Minute), fix)
		e.Person = person
		events = append(events, e)
	}
	return events
}

func itemsOf[T any](t *testing.T, h *client.Household, route string) []T {
	t.Helper()
	var page struct{ Items []T }
	if err := h.Do(t.Context(), http.MethodGet, route, nil, nil, &page); err != nil {
		t.Fatal(err)
	}
	return page.Items
}

func TestPlacesGoByTheirTownsInHTTPAndSQL(t *testing.T) {
	s := start(t)
	stated := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	s.Publish("home", slices.Concat(
		outAndBack("city", [2]float64{48.8534, 2.3488}, [2]float64{48.8600, 2.3300}),
		outAndBack("towns", [2]float64{45.7485, 4.8467}, [2]float64{45.5255, 4.8748}),
		outAndBack("named", [2]float64{38.7170, -9.1330}, [2]float64{38.7300, -9.1450}),
		outAndBack("farm", [2]float64{47, -100}, [2]float64{47.015, -100}),
		outAndBack("coast", [2]float64{38.7, -10.2}, [2]float64{38.715, -10.2}),
		outAndBack("sea", [2]float64{30, -40}, [2]float64{30.05, -40}),
		outAndBack("student", [2]float64{52.2000, 0.1100}, [2]float64{52.2045, 0.1145}),
		[]event.Event{
			event.New("phone/named", "zone", stated, &event.LocationZone{Place: "Hotel", Lat: 38.7170, Lon: -9.1330, RadiusM: 150}),
			event.New("phone/student", "zone", stated, &event.LocationZone{Place: "Campus", Lat: 52.2020, Lon: 0.1120, RadiusM: 600}),
		},
	)...)
	h := s.Household("home")
	columns := func(l event.Locality) string {
		return fmt.Sprint(l.Town, "\t", l.Region, "\t", l.Country, "\t", l.TownDistanceM)
	}
	const locality = "town, region, country, town_distance_m"
	agree := func(query string, rows []string, phrases ...string) {
		t.Helper()
		slices.Sort(rows)
		got := strings.Split(s.Query(query), "\n")
		slices.Sort(got)
		said := strings.Join(rows, "\n")
		if !slices.Equal(got, rows) {
			t.Errorf("SQL has\n%s\nand HTTP\n%s", strings.Join(got, "\n"), said)
		}
		for _, phrase := range phrases {
			if !strings.Contains(said, phrase) {
				t.Errorf("nothing says %q in\n%s", phrase, said)
			}
		}
	}

	var scenes, episodes, entities, days []string
	for _, v := range testkit.Must(client.Collect(h.Scenes(t.Context(), client.Query{}))) {
		scenes = append(scenes, fmt.Sprint(v.Summary, "\t", v.Place.Name, "\t", columns(v.Place.Locality), "\t", v.Origin.Town, "\t", v.ModeConfidence, "\t", v.Inferred))
	}
	agree("SELECT summary, place, "+locality+", origin_town, ifNull(mode_confidence, 0), inferred FROM scenes", scenes,
		"stayed in Paris", " within Paris ", "from Lyon to Vienne", "stayed at Hotel", "from Hotel to a place in Lisbon", "from a place in Lisbon to Hotel",
		"from Campus and back", "stayed near Steele", "km near Steele", "stayed 66 km from Colares", "stayed far from any town (30.00, -40.00)", "\t\tParis\tÎle-de-France\tFrance\t0")
	for _, v := range testkit.Must(client.Collect(h.Episodes(t.Context(), client.Query{}))) {
		episodes = append(episodes, v.Title+"\t"+v.Summary+"\t"+columns(v.Place.Locality))
	}
	agree("SELECT title, summary, "+locality+" FROM episodes", episodes, "Vienne", "in Paris")
	for _, v := range itemsOf[event.Entity](t, h, "entities") {
		entities = append(entities, v.Name+"|\t"+columns(v.Locality))
	}
	agree("SELECT name || '|', "+locality+" FROM entities", entities, "Hotel|\tLisbon\tLisbon\tPortugal\t0")
	for _, v := range itemsOf[event.Day](t, h, "days") {
		days = append(days, v.Summary)
	}
	// A day tells of six outings, and among those that begin together their ids choose.
	agree("SELECT summary FROM days", days, "in Paris", "66 km from Colares")
}

func TestAMoveIsFromTheFormerHomeInHTTPAndSQL(t *testing.T) {
	s := start(t)
	var events []event.Event
	for day := range 8 {
		lat, began := 52.10, time.Date(2026, 3, 2+day, 12, 0, 0, 0, time.UTC)
		if day >= 3 {
			lat = 52.16
		}
		e := event.New("phone/ana", fmt.Sprint(day), began, &event.LocationVisit{End: began.Add(23 * time.Hour), Lat: &lat, Lon: new(5.1)})
		e.Person = "ana"
		events = append(events, e)
	}
	s.Publish("home", events...)

	scenes := testkit.Must(client.Collect(s.Household("home").Scenes(t.Context(), client.Query{})))
	i := slices.IndexFunc(scenes, func(v event.Scene) bool { return v.Inferred })
	if i < 0 || !strings.Contains(scenes[i].Summary, "from former home to home") {
		t.Fatalf("nothing tells the move: %+v", scenes)
	}
	if got, want := s.Query("SELECT origin, summary FROM scenes WHERE inferred"), "former home\t"+scenes[i].Summary; got != want {
		t.Errorf("SQL has %q, want %q", got, want)
	}
}
