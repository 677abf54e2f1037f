package store_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/chdbtest"
)

// views is a store whose SQL views a test reads.
type views struct {
	*testing.T
	*store.Store
}

func openViews(t *testing.T) views {
	s := testkit.Must(store.Open(t.Context(), chdbtest.DSN(t), ""))
	t.Cleanup(func() { testkit.Check(t, s.Close()) })
	return views{t, s}
}

// archive stores a household's events twice, as a crash may, and returns those that its shared memory is made of.
func (v views) archive(household string, events []event.Event) []*model.Evidence {
	v.Helper()
	var rows []store.EvidenceRow
	var evidence []*model.Evidence
	for i, e := range events {
		testkit.Check(v, e.Validate())
		evidence = append(evidence, model.NewEvidence(e, event.Position(i+1), e.Time))
		rows = append(rows, store.EvidenceRow{Household: household, Evidence: evidence[i], JSON: testkit.Must(e.MarshalJSON())})
	}
	testkit.Check(v, v.InsertEvidence(v.Context(), rows))
	testkit.Check(v, v.InsertEvidence(v.Context(), rows))
	return model.Visible(memory.Current(evidence), "")
}

// derive stores a household's events, and the shared memory that they make.
func (v views) derive(household string, events []event.Event) *memory.View {
	v.Helper()
	view := memory.DeriveView(v.archive(household, events), "", nil)
	var rows []store.Row
	for _, output := range view.Outputs() {
		rows = append(rows, store.Row{Household: household, Key: memory.KeyOf(output), Version: 1, Output: output})
	}
	testkit.Check(v, v.InsertOutputs(v.Context(), rows))
	return view
}

// rows reads some columns of a view, with a space between them. An analyst's settings must change nothing.
func (v views) rows(columns, from string, args ...any) (rows []string) {
	v.Helper()
	query := "SELECT groupArray(concatWithSeparator(' ', " + columns + ")) FROM " + fmt.Sprintf(from, args...) +
		" SETTINGS join_use_nulls = 1, session_timezone = 'Pacific/Chatham'"
	testkit.Check(v, v.Conn().QueryRow(v.Context(), query).Scan(&rows))
	return rows
}

// expect compares rows in any order.
func (v views) expect(what string, got, want []string) {
	v.Helper()
	counts := map[string]int{}
	for _, row := range got {
		counts[row]++
	}
	for _, row := range want {
		counts[row]--
	}
	var differences []string
	for row, n := range counts {
		if n != 0 {
			differences = append(differences, fmt.Sprintf("%s (%+d)", row, n))
		}
	}
	if len(differences) > 0 || len(want) == 0 {
		slices.Sort(differences)
		v.Errorf("%s has %d rows, want %d. It has too many (+) or too few (-) of\n%s",
			what, len(got), len(want), strings.Join(differences[:min(len(differences), 12)], "\n"))
	}
}

func at(stamp string) time.Time { return testkit.Must(time.Parse(time.RFC3339, stamp)) }

func statedZone(name string, when time.Time) event.Event {
	return event.New("home/hub", "zone "+name, when, &event.FactStated{Entity: "household", Property: "timezone", Value: name})
}

func TestEveryViewIsCommentedAndHasItsOffset(t *testing.T) {
	v := openViews(t)
	if bare := v.rows("table, name", "system.columns WHERE database = 'weft' AND comment = ''"); len(bare) > 0 {
		t.Errorf("these columns have no comment: %q", bare)
	}
	const timed = "(SELECT DISTINCT table FROM system.columns WHERE database = 'weft' AND %s)"
	v.expect("the list of views with an offset", v.rows("table, ''", timed, "name = 'utc_offset'"), v.rows("table, ''", timed, "type LIKE '%DateTime%'"))
}
