package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/markdown"
)

func TestAnInferredTripHoldsNoEvents(t *testing.T) {
	s := start(t)
	// The phone is silent for the whole way from Lyon to Vienne.
	day := outAndBack("mei", [2]float64{45.7485, 4.8467}, [2]float64{45.5255, 4.8748})
	s.Publish("home", slices.Concat(day[:25], day[65:90])...)
	h := s.Household("home")
	scenes := testkit.Must(client.Collect(h.Scenes(t.Context(), client.Query{Members: true})))
	if len(scenes) != 3 || !scenes[1].Inferred || len(scenes[1].Members) > 0 {
		t.Fatalf("want an inferred trip between two stays, got %+v", scenes)
	}
	trip, stay := scenes[1], scenes[2]

	t.Run("it can be read", func(t *testing.T) {
		if got := s.Query("SELECT id, origin_town, town, events, mode_confidence < 0.8 FROM scenes WHERE inferred"); got != trip.ID+"\tLyon\tVienne\t0\t1" {
			t.Errorf("SQL has %q", got)
		}
		for route, list := range map[string]string{"evidence": "items", "sketch": "points"} {
			var reply map[string]any
			testkit.Check(t, h.Do(t.Context(), http.MethodGet, "scenes/"+trip.ID+"/"+route, nil, nil, &reply))
			if items, ok := reply[list].([]any); !ok || len(items) > 0 {
				t.Errorf("its %s is %v", route, reply)
			}
		}
		found := testkit.Must(h.Recall(t.Context(), client.Question{Query: "when did Mei travel from Lyon to Vienne?"}))
		if !strings.Contains(found.Context, trip.ID) || !strings.Contains(found.Context, "at some time between") {
			t.Errorf("recall gives\n%s", found.Context)
		}
	})

	t.Run("the command line tells it from a guess", func(t *testing.T) {
		s.Publish("seen", day...)
		for household, want := range map[string]string{"home": "trip (inferred)", "seen": "trip (drive?)"} {
			if got := s.Run("scenes", "--household", household); !strings.Contains(got, want) {
				t.Errorf("nothing says %q in\n%s", want, got)
			}
		}
	})

	t.Run("feedback says why it cannot be taken", func(t *testing.T) {
		_, err := h.Feedback(t.Context(), "", client.Feedback{Memory: trip.ID, Text: "Mei took the train"})
		if err == nil || !strings.Contains(err.Error(), "holds no event") {
			t.Errorf("got %v", err)
		}
		testkit.Must(h.Used(t.Context(), "", client.Use{Memories: []string{trip.ID, stay.ID}}))
		uses := testkit.Must(client.Collect(h.Evidence(t.Context(), client.Query{Type: "memory.use"})))
		if len(uses) != 1 {
			t.Errorf("a use of the trip and a stay wrote %+v", uses)
		}
	})

	t.Run("so does the Markdown edition", func(t *testing.T) {
		dir := t.TempDir()
		testkit.Must(markdown.Sync(t.Context(), h, "", dir))
		page := filepath.Join(dir, "daily", "2026-03-02.md")
		edited := strings.Replace(string(testkit.Must(os.ReadFile(page))), "trip (inferred)**: "+trip.Summary, "trip (inferred)**: Mei took the train", 1)
		testkit.Check(t, os.WriteFile(page, []byte(edited), 0o600))
		report := testkit.Must(markdown.Sync(t.Context(), h, "", dir))
		if len(report.Refused) != 1 || !strings.Contains(report.Refused[0], "holds no event") {
			t.Errorf("got %+v", report)
		}
	})

	t.Run("it goes with the stay at its end", func(t *testing.T) {
		testkit.Check(t, h.Do(t.Context(), http.MethodPost, "forget", nil, map[string][]event.Ref{"events": stay.Members}, nil))
		left := testkit.Must(client.Collect(h.Scenes(t.Context(), client.Query{})))
		if len(left) != 1 || left[0].Place.Town != "Lyon" {
			t.Errorf("what is left is %+v", left)
		}
	})
}
