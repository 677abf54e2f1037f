package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
)

func TestAHouseholdThatIsTooLargeToHoldStopsAloneAndResumes(t *testing.T) {
	config := filepath.Join(t.TempDir(), "weft.yaml")
	limit := func(events int) {
		testkit.Check(t, os.WriteFile(config, fmt.Appendf(nil, "max_household_events: %d\n", events), 0o600))
	}
	limit(1000)
	s := start(t, "--config", config)

	began := time.Date(2026, time.March, 2, 8, 0, 0, 0, time.UTC)
	fixes := func(source string, from, to int) (events []event.Event) {
		for i := from; i < to; i++ {
			events = append(events, event.New(source, fmt.Sprint(i), began.Add(time.Duration(i)*time.Second), &event.LocationFix{Lat: 48, Lon: 11}))
		}
		return events
	}
	var notes []event.Event
	for i := range 9 {
		notes = append(notes, event.New("phone/flood", fmt.Sprint(i), began.AddDate(0, i, 0), &event.NoteWritten{Text: strings.Repeat("word ", 30_000)}))
	}
	usual := fixes("phone/mei", 0, 700)
	// The second step of each finds that the first left too much.
	for household, flood := range map[string][]event.Event{"dense": fixes("phone/flood", 0, 2000), "wordy": notes} {
		s.Publish(household, flood...)
		s.Digest(household)
		s.Publish(household, usual...)
	}
	s.Publish("neighbour", usual...)
	want := s.Digest("neighbour")

	expectStopped := func(household string) {
		t.Helper()
		testkit.Eventually(t, func() error {
			out, err := s.Try("scenes", "--household", household)
			if said := fmt.Sprint(out, err); err == nil || !strings.Contains(said, "max_household_events") {
				return fmt.Errorf("a read of %s gave %s", household, said)
			}
			return nil
		})
	}
	expectStopped("dense")
	expectStopped("wordy")
	s.Stop()
	s.Restart()
	expectStopped("dense")
	expectStopped("wordy")

	s.Run("forget", "--household", "dense", "--source", "phone/flood", "--yes")
	if got := s.Digest("dense"); got != want {
		t.Errorf("after the forget the digest is %s, want %s", got, want)
	}

	s.Stop()
	limit(100_000)
	s.Restart()
	s.Publish("unstopped", append(notes, usual...)...)
	testkit.Eventually(t, func() error {
		_, err := s.Try("scenes", "--household", "wordy")
		return err
	})
	if got, want := s.Digest("wordy"), s.Digest("unstopped"); got != want {
		t.Errorf("under a higher limit the digest is %s, want %s", got, want)
	}
}
