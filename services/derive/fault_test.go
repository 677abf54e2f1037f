package derive

import (
	"log/slog"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/projector"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/chdbtest"
)

func TestARowThatCannotBeWrittenStopsOnlyItsHousehold(t *testing.T) {
	ctx := t.Context()
	st, err := store.Open(ctx, chdbtest.DSN(t), "")
	testkit.Check(t, err)
	defer func() { testkit.Check(t, st.Close()) }()
	logger := slog.New(slog.DiscardHandler)
	s := New(Config{Store: st, Flusher: projector.New(Name, projector.Config{Logger: logger}), Logger: logger})

	fact := func(household, id string, version event.Position, value any) store.Row {
		output := &event.Fact{ID: id, Value: value, ValidFrom: time.Unix(0, 0).UTC()}
		return store.Row{Household: household, Key: memory.HeadOf(output).Key, Version: version, Output: output}
	}
	flush := func(steps ...[]store.Row) {
		t.Helper()
		for _, rows := range steps {
			s.buffer.add(rows)
		}
		testkit.Check(t, s.Flush(ctx))
	}
	expect := func(household string, outputs int, stopped bool) {
		t.Helper()
		rows, err := st.Outputs(ctx, household, store.OutputFilter{})
		testkit.Check(t, err)
		faulted, err := st.Faulted(ctx)
		testkit.Check(t, err)
		if len(rows) != outputs || slices.Contains(faulted, household) != stopped || (s.Failure(household) != nil) != stopped {
			t.Errorf("%s has %d outputs and the failure %v; the marks are %v", household, len(rows), s.Failure(household), faulted)
		}
	}

	flush(
		[]store.Row{fact("nan", "a", 1, "fine"), fact("nan", "b", 1, math.NaN())},
		[]store.Row{fact("far", "a", 2, time.Date(10_000, 1, 1, 0, 0, 0, 0, time.UTC))},
		[]store.Row{fact("home", "a", 3, "not UTF-8: \xff"), fact("home", "\xff", 3, math.MaxFloat64)},
	)
	expect("home", 2, false)
	expect("far", 0, true)
	flush([]store.Row{fact("nan", "c", 4, "from a step that was under way")})
	expect("nan", 0, true)

	// Deriving from scratch ends the stop, unless it makes the same row.
	flush([]store.Row{store.FaultRow("nan", 5, false), fact("nan", "b", 5, math.NaN())})
	expect("nan", 0, true)
	flush([]store.Row{store.FaultRow("nan", 5, false), fact("nan", "a", 5, "fine")})
	expect("nan", 1, false)
}
