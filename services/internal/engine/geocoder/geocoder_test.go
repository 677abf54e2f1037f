package geocoder

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftlog/weft/services/internal/testkit"
)

const lat, lon = 45.76401, 4.83572

func clientOf(t *testing.T, cfg Config, handle http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	cfg.URL = server.URL + cfg.URL
	testkit.Check(t, cfg.Validate())
	return New(cfg)
}

func TestReplies(t *testing.T) {
	photon := func(properties, point string) string {
		return `{"type":"FeatureCollection","features":[{"properties":{` + properties + `},"geometry":{"type":"Point","coordinates":[` + point + `]}}]}`
	}
	const here, far, box = "4.8358,45.7641", "4.85,45.77", `"boundingbox":["45.7640","45.7641","4.8357","4.8358"]`
	for _, c := range []struct{ why, api, reply, want string }{
		{"a cafe", Photon, photon(`"name":"Le Tilleul","street":"Rue Neuve","osm_key":"amenity"`, here), "Le Tilleul"},
		{"a house", Photon, photon(`"street":"Rue Neuve","housenumber":"4","osm_key":"place","osm_value":"house"`, here), "4 Rue Neuve"},
		{"a park whose centre is far", Photon, photon(`"name":"Grand Parc","osm_key":"leisure","extent":[4.83,45.78,4.87,45.76]`, far), "Grand Parc"},
		{"a cafe that is far", Photon, photon(`"name":"Le Tilleul","osm_key":"amenity"`, far), ""},
		{"a city", Photon, photon(`"name":"Lyon","osm_key":"place","osm_value":"city"`, here), ""},
		{"nothing", Photon, `{"features":[]}`, ""},
		{"a cafe", Nominatim, `{"category":"amenity","name":"Le Tilleul","address":{"road":"Rue Neuve"},` + box + `}`, "Le Tilleul"},
		{"a house", Nominatim, `{"category":"building","name":null,"address":{"road":"Rue Neuve","house_number":"4"},` + box + `}`, "4 Rue Neuve"},
		{"a district", Nominatim, `{"category":"boundary","type":"administrative","name":"Lyon 2e",` + box + `}`, ""},
		{"the sea", Nominatim, `{"error":"Unable to geocode"}`, ""},
	} {
		client := clientOf(t, Config{API: c.api}, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, c.reply) })
		if got, err := client.Name(t.Context(), lat, lon); got != c.want || err != nil {
			t.Errorf("%s from %s: got %q and %v, want %q", c.why, c.api, got, err, c.want)
		}
	}
}

func TestRequests(t *testing.T) {
	for api, want := range map[string]string{
		Photon:    "/geo/reverse?key=k&lang=fr&lat=45.76401&limit=1&lon=4.83572",
		Nominatim: "/geo/reverse?accept-language=fr&format=jsonv2&key=k&lat=45.76401&lon=4.83572",
	} {
		var arrivals []time.Time
		cfg := Config{API: api, URL: "/geo/?key=k", Language: "fr", Contact: "ana@example.org", Gap: 100 * time.Millisecond}
		client := clientOf(t, cfg, func(w http.ResponseWriter, r *http.Request) {
			if agent := r.UserAgent(); r.RequestURI != want || !strings.HasPrefix(agent, "Weft") || !strings.HasSuffix(agent, cfg.Contact) {
				t.Errorf("%s asked for %s", agent, r.RequestURI)
			}
			arrivals = append(arrivals, time.Now())
			_, _ = io.WriteString(w, `{"features":[],"error":"Unable to geocode"}`)
		})
		testkit.Must(client.Name(t.Context(), lat, lon))
		testkit.Must(client.Name(t.Context(), lat, lon))
		if gap := arrivals[1].Sub(arrivals[0]); gap < cfg.Gap {
			t.Errorf("two requests came %v apart", gap)
		}
	}
}

// A failure must not pass for an answer, which would never be asked for again.
func TestFailures(t *testing.T) {
	say := func(reply string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, reply) }
	}
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	for why, handle := range map[string]http.HandlerFunc{
		"a web page":    say("<html>45.76401</html>"),
		"another error": say(`{"error":"Invalid key"}`),
		"a cut reply":   say(`{"features":[{"properties":{"name":"Le`),
		"a huge reply":  say(`{"features":[],"error":"Unable to geocode"}` + strings.Repeat(" ", maxReplyBytes)),
		"a refusal":     func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.RequestURI, http.StatusForbidden) },
		"a redirect":    func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere.URL, http.StatusFound) },
		"silence":       func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		for _, api := range []string{Photon, Nominatim} {
			_, err := clientOf(t, Config{API: api, Timeout: 500 * time.Millisecond}, handle).Name(t.Context(), lat, lon)
			if err == nil || strings.Contains(err.Error(), "45.76") {
				t.Errorf("%s from %s gave the error %v", why, api, err)
			}
		}
	}
}

func TestRetryAfter(t *testing.T) {
	var calls atomic.Int32
	client := clientOf(t, Config{API: Photon, Gap: time.Millisecond}, func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	_, first := client.Name(t.Context(), lat, lon)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, second := client.Name(ctx, lat, lon); first == nil || !errors.Is(second, context.DeadlineExceeded) || calls.Load() != 1 {
		t.Errorf("%d requests, with the errors %v and %v", calls.Load(), first, second)
	}
}

func TestValidate(t *testing.T) {
	const local = "http://localhost:2322"
	for field, cfg := range map[string]Config{
		"url":      {API: Photon},
		"api":      {URL: local},
		"language": {API: Photon, URL: local, Language: "en&x=1"},
		"contact":  {API: Photon, URL: local, Contact: "a\nb"},
		"gap":      {API: Nominatim, URL: "https://Nominatim.OpenStreetMap.org", Gap: time.Second},
	} {
		if err := cfg.Validate(); err == nil || !strings.HasPrefix(err.Error(), "geocoder."+field) {
			t.Errorf("a wrong %s gave %v", field, err)
		}
	}
}
