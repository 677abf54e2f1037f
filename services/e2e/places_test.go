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
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

// householdOn runs commands in one household of a server.
type householdOn struct {
	*wefttest.Server
	t    *testing.T
	name string
}

func (h householdOn) run(args ...string) string {
	h.t.Helper()
	return h.Run(append([]string{"--household", h.name}, args...)...)
}

func (h householdOn) refuses(why string, args ...string) {
	h.t.Helper()
	if _, err := h.Try(append([]string{"--household", h.name}, args...)...); err == nil || !strings.Contains(err.Error(), why) {
		h.t.Errorf("%v gave %v, want %q", args, err, why)
	}
}

func (h householdOn) shows(want string, args ...string) {
	h.t.Helper()
	if got := h.run(args...); !strings.Contains(got, want) {
		h.t.Errorf("%v lacks %q:\n%s", args, want, got)
	}
}

func (h householdOn) hasPlaces(viewer string, want ...string) {
	h.t.Helper()
	if got := h.Places(h.name, viewer); !slices.Equal(got, want) {
		h.t.Errorf("the places of %q are %q, want %q", viewer, got, want)
	}
}

func march(day int, lat float64) []event.Event {
	return wefttest.Stay("mei", fmt.Sprintf("2025-03-%02dT18:00:00+01:00", day), lat, 4.83)
}

func startHousehold(t *testing.T) householdOn {
	t.Parallel()
	return householdOn{wefttest.Start(t, "--embedding-model", "none"), t, "home"}
}

func TestNamingPlaces(t *testing.T) {
	h := startHousehold(t)
	before := h.Publish(h.name, slices.Concat(march(10, 45.76), march(12, 45.76), march(14, 45.77))...)
	h.hasPlaces("", " by : 2", " by : 1")
	h.shows("Lyon, France", "place")
	places := testkit.Must(client.Collect(h.Household(h.name).Places(t.Context(), client.Query{})))
	if last := places[0].LastVisit.Format("01-02 15:04"); last != "03-12 18:00" {
		t.Errorf("the last visit was on %s", last)
	}

	h.run("place", "name", places[0].ID, "Climbing", "hal")
	h.run("place", "name", "climbing hal", "Climbing hall")
	h.run("place", "merge", places[1].ID, "Climbing hall")
	h.hasPlaces("", "Climbing hall by person: 3")
	h.shows("Climbing hall", "scenes", "--kind", "stay", "--from", "2025-03-14")
	h.shows("stayed at Climbing hall", "recall", "when was Mei at the climbing hall?")
	if past := h.run("place", "--as-of", before.String()); strings.Contains(past, "Climbing") {
		t.Errorf("the past has a later name:\n%s", past)
	}
	if logged := h.run("evidence", "--json", "--type", event.TypePlaceNamed); strings.Contains(logged, "place-") {
		t.Errorf("the log refers to a derived id:\n%s", logged)
	}

	// An earlier stay changes the place's id, and a visit has another name for it.
	visit := event.New("phone/mei", "visit", march(1, 0)[0].Time, &event.LocationVisit{End: march(1, 0)[12].Time, Lat: new(45.7605), Lon: new(4.83), Place: "Unit 4"})
	visit.Person = "mei"
	h.Publish(h.name, visit)
	h.hasPlaces("", "Climbing hall by person: 4")
	reversed := h.Evidence(h.name, "", "")
	slices.Reverse(reversed)
	h.Publish("reversed", reversed...)
	if got, want := h.Digest("reversed"), h.Digest(h.name); got != want {
		t.Errorf("another order gave %s, not %s", got, want)
	}

	h.refuses("one place already", "place", "merge", "45.77,4.83", "Climbing hall")
	h.refuses("no place has the id or name", "place", "name", "Climbing wall", "Gym")
	h.refuses("weft household --home", "place", "name", "Climbing hall", "Home")
	h.refuses("over 80 characters", "place", "name", "Climbing hall", strings.Repeat("é", 81))
	h.refuses("latitude is from", "place", "name", "NaN,4", "Gym")
	h.refuses("give either a name", "place", "name", "Climbing hall", " \x01")

	h.run("place", "name", "45.77,4.83", "Climbing hall")
	h.refuses("2 places are called", "place", "unname", "Climbing hall")
	h.run("place", "unname", "45.76,4.83")
	h.hasPlaces("", "Unit 4 by visit: 3", "Climbing hall by person: 1")

	var pages []string
	for query := (client.Query{Limit: 1}).Values(); len(pages) < 3; {
		var page struct {
			Items []client.KnownPlace
			Next  string
		}
		testkit.Check(t, h.Household(h.name).Do(t.Context(), "GET", "places", query, nil, &page))
		pages = append(pages, page.Items[0].Name)
		if page.Next == "" {
			break
		}
		query.Set("cursor", page.Next)
	}
	if !slices.Equal(pages, []string{"Unit 4", "Climbing hall"}) {
		t.Errorf("the pages are %q", pages)
	}
}

func TestPrivatePlaces(t *testing.T) {
	h := startHousehold(t)
	// In Mei's view the shared place has its centre at her private stay.
	h.Publish(h.name, slices.Concat(wefttest.Private(march(1, 45.7605)), march(10, 45.76), wefttest.Private(march(12, 45.8)))...)
	token := func(person string) string {
		return strings.TrimSpace(h.run("token", "create", person, "--role", "assistant", "--person", person))
	}
	mei, jun := token("mei"), token("jun")
	own := testkit.Must(client.Collect(h.Household(h.name).Places(t.Context(), client.Query{Viewer: "mei"})))

	h.refuses("no place has the id", "--token", jun, "place", "name", own[1].ID, "Guess")
	h.refuses("no place has the id", "household", "--home", own[1].ID)
	h.refuses("may not", "--token", mei, "household", "--timezone", "Asia/Tokyo")
	h.run("--token", mei, "place", "name", own[0].ID, "Cafe")
	h.shows("(private)", "--token", mei, "place", "name", own[1].ID, "Clinic")
	h.shows("(private)", "place", "name", "45.8,4.83", "The clinic")
	raw := event.New("assistant/mei", "raw", own[0].LastVisit, &event.PlaceNamed{Lat: 45.8, Lon: 4.83, Place: "A clinic"})
	testkit.Check(t, testkit.Must(client.New(h.URL, mei).Household(h.name).Publish(t.Context(), raw)).Err())
	h.hasPlaces("mei", "Cafe by person: 2", "The clinic by person: 1")
	h.shows("(private)", "--token", mei, "place", "merge", "Cafe", "The clinic")

	h.hasPlaces("mei", "The clinic by person: 3")
	h.hasPlaces("jun", "Cafe by person: 1")
	shared := h.Evidence(h.name, "jun", event.TypePlaceNamed)
	if len(shared) != 1 || string(shared[0].Data) != `{"lat":45.76,"lon":4.83,"place":"Cafe"}` {
		t.Errorf("the household sees %s", h.run("evidence", "--type", event.TypePlaceNamed))
	}
}

func TestForgettingNames(t *testing.T) {
	h := startHousehold(t)
	kept := march(20, 45.9)
	h.Publish(h.name, slices.Concat(march(10, 45.76), march(12, 45.76), march(14, 45.8), march(16, 45.81), kept)...)
	h.run("place", "name", "45.9,4.83", "Lake")
	kept = append(kept, h.Evidence(h.name, "", event.TypePlaceNamed)...)
	h.run("place", "name", "45.76,4.83", "Clinic")
	h.run("place", "name", "45.8,4.83", "Campus")
	h.run("place", "merge", "45.81,4.83", "Campus")

	h.run("forget", "--yes", "--from", "2025-03-10", "--to", "2025-03-11")
	h.hasPlaces("", "Campus by person: 2", "Lake by person: 1", "Clinic by person: 1")
	h.run("forget", "--yes", "--from", "2025-03-12", "--to", "2025-03-13")
	campus := testkit.Must(client.Collect(h.Household(h.name).Places(t.Context(), client.Query{})))[0]
	h.run("forget", "--yes", "--place", campus.ID)
	h.Publish("never", kept...)
	if got, want := h.Digest(h.name), h.Digest("never"); got != want {
		t.Errorf("forgetting left\n%s", h.run("evidence"))
	}

	h.run("retention", "--yes", "*=30")
	h.hasPlaces("", "Lake by person: 0")
}

func TestSettings(t *testing.T) {
	h := startHousehold(t)
	for day := 3; day < 10; day++ {
		night := march(day, 45.76)[0]
		visit := event.New(night.Source, night.ID, night.Time, &event.LocationVisit{End: night.Time.Add(14 * time.Hour), Lat: new(45.76), Lon: new(4.83)})
		visit.Person = "mei"
		h.Publish(h.name, visit)
	}
	h.shows("--timezone Europe/Paris", "household")
	h.shows("45.76000,4.83000 (Lyon, France), since 2025-03-03 18:00, inferred for mei", "household")

	h.shows("Europe/Paris (not set; that of the home)", "household", "--home", "home", "--since", "2025-01-01")
	h.run("household", "--home", "35.7,139.7", "--since", "2025-06-01")
	h.run("household", "--home", "35.68,139.77", "--since", "2025-06-01", "--radius", "250", "--timezone", "Asia/Seoul")
	got := testkit.Must(h.Household(h.name).Settings(t.Context(), client.Query{}))
	var homes []string
	for _, home := range got.Homes {
		homes = append(homes, fmt.Sprint(home.Lat, home.RadiusM, home.Inferred, home.From.Format(" 2006-01-02T15Z07"), home.To.Format(" 2006-01-02T15Z07")))
	}
	want := []string{"45.76 150 false 0001-01-01T00Z 2025-06-01T00+09", "35.68 250 false 2025-06-01T00+09 0001-01-01T00Z"}
	if got.Timezone != "Asia/Seoul" || got.TimezoneFrom != "stated" || !slices.Equal(homes, want) {
		t.Errorf("the zone is %s (%s), and the homes %q", got.Timezone, got.TimezoneFrom, homes)
	}

	h.refuses("not an IANA name", "household", "--timezone", "Local")
	h.refuses("is needed with since", "household", "--since", "2025-01-01")
	h.refuses("in the future", "household", "--home", "1,1", "--since", "2200-01-01")
	h.refuses("not from 10 to 5000", "household", "--home", "1,1", "--radius", "-5")
	h.refuses("keeps its name", "place", "name", "35.68,139.77", "Flat")
	h.refuses("was set as the household's home", "place", "name", "former home", "Flat")
	h.refuses("home is one circle", "place", "merge", "45.9,4.83", "former home")
	h.refuses("home is one circle", "place", "merge", "35.69,139.77", "35.68,139.77")

	// She moves again, and only her phone says so.
	for day := range 5 {
		evening := time.Date(2025, 9, 1+day, 18, 0, 0, 0, time.UTC)
		data := &event.LocationVisit{End: evening.Add(12 * time.Hour), Lat: new(38.72), Lon: new(-9.14), Place: "home"}
		visit := event.New("phone/mei", fmt.Sprint("moved-", day), evening, data)
		visit.Person = "mei"
		h.Publish(h.name, visit)
	}
	h.shows("(Lisbon, Portugal), since 2025-09-01 19:00, inferred for mei", "household")

	// Then she imports a month of years ago.
	for day := range 30 {
		evening := time.Date(2020, 9, 1+day, 18, 0, 0, 0, time.UTC)
		data := &event.LocationVisit{End: evening.Add(12 * time.Hour), Lat: new(52.52), Lon: new(13.4), Place: "home"}
		visit := event.New("phone/mei", fmt.Sprint("before-", day), evening, data)
		visit.Person = "mei"
		h.Publish(h.name, visit)
	}
	var towns []string
	for _, home := range testkit.Must(h.Household(h.name).Settings(t.Context(), client.Query{})).Homes {
		towns = append(towns, home.Town)
	}
	if want := []string{"Berlin", "Lyon", "Tokyo", "Lisbon"}; !slices.Equal(towns, want) {
		t.Errorf("the homes are in %q, want %q", towns, want)
	}
}

func TestLocalDates(t *testing.T) {
	h := startHousehold(t)
	// Mei's phone sends UTC. She is in Lyon when the clocks go forward, and then in Tokyo. Jun stays in New York.
	h.Publish(h.name, slices.Concat(
		wefttest.Stay("mei", "2025-03-29T21:30:00Z", 45.76, 4.83),   // 22:30 on the 29th
		wefttest.Stay("mei", "2025-03-30T22:10:00Z", 45.8, 4.83),    // 00:10 on the 31st
		wefttest.Stay("mei", "2025-04-02T16:00:00Z", 35.68, 139.77), // 01:00 on the 3rd
		wefttest.Stay("jun", "2025-04-03T01:00:00Z", 40.75, -73.99), // 21:00 on the 2nd
	)...)
	for _, c := range []struct {
		person, zone, from, to string
		stays                  int
	}{
		{"mei", "", "2025-03-30", "2025-03-31", 1},
		{"mei", "Europe/Paris", "2025-03-30", "2025-03-31", 0},
		{"mei", client.Local, "2025-03-30", "2025-03-31", 0},
		{"mei", client.Local, "2025-03-31", "2025-04-01", 1},
		{"mei", "Europe/Paris", "2025-04-03", "2025-04-04", 0},
		{"mei", client.Local, "2025-04-03", "2025-04-04", 1},
		{"mei", client.Local, "2025-04-03T01:30", "2025-04-03T01:40", 1},
		{"jun", client.Local, "2025-04-02", "2025-04-03", 1},
		{"jun", client.Local, "2025-04-03", "2025-04-04", 0},
	} {
		query := client.Query{Person: c.person, Kind: "stay", FromDate: c.from, ToDate: c.to, TZ: c.zone}
		if got := testkit.Must(client.Collect(h.Household(h.name).Scenes(t.Context(), query))); len(got) != c.stays {
			t.Errorf("%+v: got %d stays", c, len(got))
		}
	}

	// The summary of the 29th runs until four in the morning.
	if days := h.run("days", "--person", "mei", "--from", "2025-03-30", "--to", "2025-03-31", "--tz", "local"); strings.Contains(days, "2025-03-29") || !strings.Contains(days, "2025-03-30") {
		t.Errorf("the days are\n%s", days)
	}
	h.shows("Tokyo", "recall", "--viewer", "mei", "--from", "2025-04-03", "--tz", "local", "--type", "scene", "stayed")
	h.refuses("neither local nor an IANA name", "scenes", "--tz", "../UTC")
	h.refuses("needs tz", "scenes", "--from", "2025-04-03T01:30")
	h.run("forget", "--yes", "--person", "mei", "--from", "2025-04-03", "--to", "2025-04-04", "--tz", "local")
	if left := len(h.Evidence(h.name, "", "")); left != 3*13 {
		t.Errorf("%d fixes are left", left)
	}
}
