package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func TestImportUsesTheHouseholdsZoneAndAddsNothingTwice(t *testing.T) {
	s := wefttest.Start(t)
	s.Publish("home", event.New("phone/mei", "zone", time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC),
		&event.FactStated{Entity: "household", Property: "timezone", Value: "Asia/Kolkata"}))

	chat := filepath.Join(t.TempDir(), "chat.txt")
	if err := os.WriteFile(chat, []byte("13/05/2025, 10:00 - Jun: hello\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const fixtures = "../../adapters/importer/testdata/fixtures"
	report := s.Run("import", "--person", "mei", chat, fixtures)
	for _, words := range []string{"read in Asia/Kolkata (the household's zone)", "damaged: line 12", "Imported "} {
		if !strings.Contains(report, words) {
			t.Errorf("the report does not say %q:\n%s", words, report)
		}
	}
	digest := s.Digest("home")
	if evidence := s.Run("evidence", "--json", "--type", event.TypeMessageText); !strings.Contains(evidence, "2025-05-13T10:00:00+05:30") {
		t.Errorf("the message is not in the household's zone:\n%s", evidence)
	}

	if _, err := s.Try("import", "--person", "mei", "--strict", chat, fixtures); err == nil {
		t.Error("--strict accepts damaged records")
	}
	if again := s.Digest("home"); again != digest {
		t.Errorf("a second import changed the digest from %s to %s", digest, again)
	}
}

func TestDryRunNeedsNoServer(t *testing.T) {
	var events, report strings.Builder
	root := newRoot()
	root.SetArgs([]string{"import", "--data", t.TempDir(), "--dry-run", "--tz", "-03:00", "-"})
	root.SetIn(strings.NewReader("entity_id,state,last_changed\nlight.hall,on,2025-05-13 10:00\n"))
	root.SetOut(&events)
	root.SetErr(&report)
	if err := root.ExecuteContext(t.Context()); err != nil {
		t.Fatal(err)
	}

	e, err := event.Parse([]byte(events.String()))
	if err != nil || e.Time.Format(time.RFC3339) != "2025-05-13T10:00:00-03:00" || !strings.Contains(report.String(), "Would import 1 event") {
		t.Errorf("%v: %s%s", err, &events, &report)
	}
}
