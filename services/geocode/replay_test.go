package geocode_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func TestNoReaderTakesHalfARebuiltStoreForTheWhole(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("the geocoder was asked about %s", r.FormValue("lat"))
		w.WriteHeader(http.StatusInternalServerError)
	}))
	defer server.Close()
	config := filepath.Join(t.TempDir(), "weft.yaml")
	testkit.Check(t, os.WriteFile(config, fmt.Appendf(nil, "geocoder: {api: photon, url: %q, every: 1ms}", server.URL), 0o600))
	s := wefttest.Start(t, "--config", config, "--embedding-model", "none")

	named := wefttest.Stay("mei", "2025-03-05T10:00:00+01:00", 45.84, 4.83)
	zone := event.New("phone/mei", "zone", named[0].Time, &event.LocationZone{Place: "School", Lat: 45.84, Lon: 4.83, RadiusM: 80})
	// A stay that has not closed keeps the geocoder searching.
	open := wefttest.Stay("mei", time.Now().Format(time.RFC3339), 45.76, 4.83)
	s.Publish("home", slices.Concat(named, open, []event.Event{zone})...)

	reading, stop := context.WithCancel(t.Context())
	var reader sync.WaitGroup
	defer reader.Wait()
	defer stop()
	reader.Go(func() {
		for reading.Err() == nil {
			scenes, err := s.Try("scenes")
			if !strings.Contains(scenes, "School") && !strings.Contains(fmt.Sprint(scenes, err), "being rebuilt") {
				t.Errorf("a read beside a replay gave %q, %v", scenes, err)
			}
		}
	})
	for range 4 {
		s.Run("replay")
		s.Run("replay", "--household", "home")
	}
}
