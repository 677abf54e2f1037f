package geocode_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

// photon is a server that knows places by their latitude.
type photon struct {
	mu    sync.Mutex
	down  bool
	asked []string // The latitudes that it has answered for.
}

var names = map[string]string{
	"45.76000": `City\u001b[2J \u0001Museum <b>`, "45.80000": "Riverside Clinic", "45.82000": "Boat house",
}

func (p *photon) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	lat, lon := r.FormValue("lat"), r.FormValue("lon")
	if p.down || lat == "45.90000" {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	p.asked = append(p.asked, lat)
	_, _ = fmt.Fprintf(w, `{"features":[{"properties":{"name":"%s"},"geometry":{"coordinates":[%s,%s]}}]}`, names[lat], lon, lat)
}

func (p *photon) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

func TestGeocoder(t *testing.T) {
	mock := &photon{down: true}
	server := httptest.NewServer(mock)
	defer server.Close()
	config := filepath.Join(t.TempDir(), "weft.yaml")
	configure := func(private bool) {
		settings := fmt.Sprintf("geocoder: {api: photon, url: %q, gap: 1ms, every: 50ms, private: %t}", server.URL, private)
		testkit.Check(t, os.WriteFile(config, []byte(settings), 0o600))
	}
	configure(false)
	s := wefttest.Start(t, "--config", config, "--embedding-model", "none")
	await := func(viewer, place string) {
		t.Helper()
		testkit.Until(t, place+" is listed", func() bool { return slices.Contains(s.Places("home", viewer), place) })
	}
	expectAsked := func(want ...string) {
		t.Helper()
		mock.locked(func() {
			if got := slices.Sorted(slices.Values(mock.asked)); !slices.Equal(got, want) {
				t.Errorf("the geocoder was asked about %v, want %v", got, want)
			}
		})
	}

	museum := slices.Concat(wefttest.Stay("mei", "2025-03-01T10:00:00+01:00", 45.76, 4.83), wefttest.Stay("mei", "2025-03-08T10:00:00+01:00", 45.76, 4.83))
	s.Publish("home", slices.Concat(
		museum,
		wefttest.Stay("mei", "2025-03-02T10:00:00+01:00", 45.78, 4.83), // It knows nothing here.
		wefttest.Stay("mei", "2025-03-09T10:00:00+01:00", 45.90, 4.83), // It always fails here.
		wefttest.Private(wefttest.Stay("mei", "2025-03-04T10:00:00+01:00", 45.80, 4.83)),
		wefttest.Stay("mei", "2025-03-05T10:00:00+01:00", 45.84, 4.83),
		[]event.Event{event.New("phone/mei", "zone", museum[0].Time, &event.LocationZone{Place: "School", Lat: 45.84, Lon: 4.83, RadiusM: 80})},
	)...)

	// An outage loses nothing, and a place that always fails holds up no other.
	testkit.Until(t, "a request has failed", func() bool { return strings.Contains(s.Log(), "the geocoder's work is delayed") })
	mock.locked(func() { mock.down = false })
	await("", "City[2J Museum <b> by geocoder: 2")
	testkit.Until(t, "both answers are there", func() bool { return len(s.Evidence("home", "", event.TypePlaceGeocoded)) == 2 })
	expectAsked("45.76000", "45.78000")
	if listed := s.Run("place", "--json"); !strings.Contains(listed, "OpenStreetMap contributors") {
		t.Errorf("no attribution is in %s", listed)
	}
	if scenes := s.Run("scenes", "--kind", "stay"); strings.Count(scenes, "at City[2J Museum <b>") != 2 {
		t.Errorf("the scenes are\n%s", scenes)
	}

	// Neither a replay, a restart nor another stay asks again. A private place is asked about only once that is allowed.
	digest := s.Digest("home")
	s.Run("replay")
	if replayed := s.Digest("home"); replayed != digest {
		t.Errorf("a replay gave %s, not %s", replayed, digest)
	}
	s.Stop()
	configure(true)
	s.Restart()
	s.Publish("home", slices.Concat(wefttest.Stay("mei", "2025-03-15T10:00:00+01:00", 45.78, 4.83), wefttest.Stay("mei", "2025-03-16T10:00:00+01:00", 45.82, 4.83))...)
	await("", "Boat house by geocoder: 1")
	await("mei", "Riverside Clinic by geocoder: 1")
	expectAsked("45.76000", "45.78000", "45.80000", "45.82000")
	for _, command := range []string{"evidence", "place", "entities", "facts", "scenes"} {
		if shown := s.Run(command, "--json", "--viewer", "jun"); strings.Contains(shown, "Riverside") {
			t.Errorf("weft %s shows a private name to another: %s", command, shown)
		}
	}

	// Forgetting the stays takes their answer and no other.
	answers := s.Evidence("home", "*", event.TypePlaceGeocoded)
	s.Run("forget", "--yes", "--type", event.TypeLocationFix, "--near", "45.76,4.83,50")
	left := s.Evidence("home", "*", event.TypePlaceGeocoded)
	if len(left) != len(answers)-1 || strings.Contains(s.Run("evidence", "--json", "--viewer", "*"), "Museum") {
		t.Errorf("of %d answers, these are left: %v", len(answers), left)
	}
	s.Publish("never", s.Evidence("home", "*", "")...)
	if forgot, never := s.Digest("home"), s.Digest("never"); forgot != never {
		t.Errorf("the digest is %s, and %s without those events", forgot, never)
	}
	if log := s.Log(); strings.Contains(log, "lat=") {
		t.Errorf("the log has a position:\n%s", log)
	}
}
