package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func expectTooLarge(t *testing.T, s *wefttest.Server, args ...string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		out, err := s.Try(args...)
		if said := fmt.Sprint(out, err); err == nil || !strings.Contains(said, "max_household_events") {
			return fmt.Errorf("weft %v gave %s", args, said)
		}
		return nil
	})
}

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

	expectStopped := func(household string) { expectTooLarge(t, s, "scenes", "--household", household) }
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

// No two events are close together here, so it is what grows with history that passes the limit.
func TestAHistoryThatIsTooLongToHoldIsRefused(t *testing.T) {
	config := filepath.Join(t.TempDir(), "weft.yaml")
	testkit.Check(t, os.WriteFile(config, []byte("max_household_events: 1000\n"), 0o600))
	s := start(t, "--config", config)

	began := time.Date(2022, time.March, 2, 8, 0, 0, 0, time.UTC)
	var runs, pages []event.Event
	for i := range 500 {
		at := began.AddDate(0, 0, i)
		runs = append(runs, event.New("wearable/flood", fmt.Sprint(i), at, &event.HealthSession{Kind: "run", End: at.Add(time.Hour)}))
	}
	for i := range 9 {
		page := &event.AppActivity{App: "reader", Text: strings.Repeat("word ", 30_000)}
		pages = append(pages, event.New("phone/flood", fmt.Sprint(i), began.AddDate(0, 3*i, 0), page))
	}
	note := event.New("phone/mei", "note", began.AddDate(2, 0, 0), &event.NoteWritten{Text: "Buy a kettle"})

	for some := range slices.Chunk(runs, 25) {
		s.Publish("long", some...)
		_, _ = s.Try("scenes", "--household", "long") // It keeps the steps apart, and fails once there are too many scenes.
	}
	s.Publish("long", note)
	expectTooLarge(t, s, "scenes", "--household", "long")
	s.Publish("short", note)
	s.Run("forget", "--household", "long", "--source", "wearable/flood", "--yes")
	if got, want := s.Digest("long"), s.Digest("short"); got != want {
		t.Errorf("after the forget the digest is %s, want %s", got, want)
	}

	for _, page := range pages {
		s.Publish("read", page)
		s.Run("scenes", "--household", "read")
	}
	expectTooLarge(t, s, "recall", "--household", "read", "word")
	s.Run("scenes", "--household", "read")
}
