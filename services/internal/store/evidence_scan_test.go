package store_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/chdbtest"
)

func TestLongScansGiveEachEventOnceAndHoldNoMoreThanTheLimit(t *testing.T) {
	ctx := t.Context()
	s := testkit.Must(store.Open(ctx, chdbtest.StockDSN(t), ""))
	defer func() { testkit.Check(t, s.Close()) }()
	const household, events = "long-scans", 5000
	var rows []store.EvidenceRow
	var want []event.Position
	for i := range events {
		text := strings.Repeat("long ", 1000*(i/(events-1))) + "note"
		e := event.New("phone/mei", fmt.Sprint(i), time.Unix(1.7e9+int64(i)*3600, 0).UTC(), &event.NoteWritten{Text: text})
		position := event.NewPosition(0, uint64(1+i/100), i%100)
		rows = append(rows, store.EvidenceRow{Household: household, Evidence: model.NewEvidence(e, position, e.Time), JSON: testkit.Must(e.MarshalJSON())})
		want = append(want, position)
	}
	testkit.Check(t, s.InsertEvidence(ctx, rows))
	testkit.Check(t, s.InsertEvidence(ctx, rows[10:20]))

	var got []event.Position
	testkit.Check(t, s.ScanAllEvidence(ctx, household, want[events-2], func(l store.Logged) error {
		got = append(got, l.Position)
		return nil
	}))
	slices.Sort(got)
	if !slices.Equal(got, want[:events-1]) {
		t.Errorf("the scan gave %d events, want each of %d once", len(got), events-1)
	}

	// The last note weighs seven.
	s.SetMaxHouseholdEvents(events + 6)
	for held, refused := range []bool{false, true} {
		all, err := s.Evidence(ctx, household, store.EvidenceFilter{Held: held})
		if errors.Is(err, store.ErrTooMuch) != refused || !refused && len(all) != events {
			t.Errorf("with %d held, a read gave %d events and %v", held, len(all), err)
		}
	}
}
