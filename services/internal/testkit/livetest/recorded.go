package livetest

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"testing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

// SchoolRun is a recording that is not part of this repository, as "navigation", "car" or "phones" saw it.
func SchoolRun(t testing.TB, seenBy string) []event.Event {
	return readEvents(t, peer.Shared(t, "faults", "live", "school-run-"+seenBy+".jsonl.gz"))
}

// Recorded is the events of a labelled set that is not part of this repository.
func Recorded(t testing.TB, set string) []event.Event {
	return readEvents(t, peer.Shared(t, "data", set, "events.jsonl.gz"))
}

func readEvents(t testing.TB, path string) []event.Event {
	file := testkit.Must(os.Open(path))
	defer func() { _ = file.Close() }()
	var events []event.Event
	for lines := json.NewDecoder(testkit.Must(gzip.NewReader(file))); lines.More(); {
		var e event.Event
		if err := lines.Decode(&e); err != nil {
			t.Fatal(err)
		}
		events = append(events, e)
	}
	return events
}
