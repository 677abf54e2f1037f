package store_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/alert"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/alerttest"
	"github.com/weftlog/weft/services/internal/testkit/chdbtest"
	"github.com/weftlog/weft/services/simulator"
)

// The accuracy of alerts is measured on the cadences of package alerttest.
func TestCadencesAreThoseThatAlertsAreMeasuredOn(t *testing.T) {
	s := testkit.Must(store.Open(t.Context(), chdbtest.DSN(t), ""))
	defer func() { _ = s.Close() }()
	var (
		inRAM alerttest.Household
		rows  []store.EvidenceRow
		last  time.Time
	)
	seen := map[event.Ref]bool{}
	for u := range simulator.Uploads(simulator.Config{Seed: 3, Days: 2, Incidents: true}) {
		e := model.NewEvidence(u.Event, event.Position(len(rows)+1), u.At)
		if !seen[e.Ref] {
			seen[e.Ref] = true
			inRAM.Add(e)
			rows = append(rows, store.EvidenceRow{Household: "cadences", Evidence: e, JSON: testkit.Must(u.Event.MarshalJSON())})
			last = u.At
		}
	}
	// Twice, as after a crash.
	for range 2 {
		testkit.Check(t, s.InsertEvidence(t.Context(), rows))
	}

	at := last.Add(-5 * time.Hour)
	in := memory.Interval{From: at.Add(-alert.CadenceReach).UnixNano(), To: at.UnixNano()}
	got, want := testkit.Must(s.Cadences(t.Context(), "cadences", store.EvidenceFilter{}, in)), inRAM.Cadences(at)
	if len(got) != len(want) || len(got) < 20 {
		t.Fatalf("%d cadences, want %d", len(got), len(want))
	}
	for i := range got {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Errorf(" got %+v\nwant %+v", got[i], want[i])
		}
	}
}
