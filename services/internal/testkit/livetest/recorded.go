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
	file := testkit.Must(os.Open(peer.Shared(t, "faults", "live", "school-run-"+seenBy+".jsonl.gz")))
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
