package govern

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// household logs decisions as the server does, through the event's own encoding and checks.
type household struct {
	*testing.T
	evidence []*model.Evidence
}

func (h *household) history() History { return HistoryOf(h.evidence) }

func (h *household) log(data event.Payload) Entry {
	h.Helper()
	// The clock stands still, so only Next keeps the decisions in order.
	at := h.history().Next(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	raw, _ := event.New("assistant/weft", fmt.Sprint(100-len(h.evidence)), at, data).MarshalJSON()
	e, err := event.Parse(raw)
	if err != nil {
		h.Fatal(err)
	}
	h.evidence = append(h.evidence, model.NewEvidence(e, 0, at))
	history := h.history()
	if ours, memorys := ID(history.InForce()), ID(memory.SettingOf(memory.Current(h.evidence)).Strategy); ours != memorys {
		h.Fatalf("the history has %s in force, but memory has %s", ours, memorys)
	}
	return history[len(history)-1]
}

// propose expects a candidate to fail at a gate, or with "" to be adopted.
func (h *household) propose(doc string, pairs []measure.Pair, wantGate string, waive ...string) Entry {
	h.Helper()
	before := ID(h.history().InForce())
	v, _ := Review(Proposal{
		Candidate: []byte(doc), InForce: h.history().InForce(), History: h.history(), Waive: waive,
		Measure: func(strategy.Strategy) ([]measure.Pair, error) { return pairs, nil },
	})
	e := h.log(v.Record())
	if failure, _ := Failure(e.Gates); failure.Gate != wantGate {
		h.Errorf("%s: want a failure at %q, got %+v", doc, wantGate, e.Gates)
	}
	if changed := ID(h.history().InForce()) != before; changed != (wantGate == "") {
		h.Errorf("%s: the strategy in force changed: %v", doc, changed)
	}
	return e
}

func (h *household) rollback(to, wantInForce string) {
	h.Helper()
	chosen, err := h.history().Rollback(to, "")
	if err != nil {
		h.Fatal(err)
	}
	if e := h.log(chosen); e.ID != wantInForce || e.Decision != Restored {
		h.Errorf("%s was %s, want %s", e.ID, e.Decision, wantInForce)
	}
}

func labels(category string, n int, before, after float64) []measure.Pair {
	return slices.Repeat([]measure.Pair{{Category: category, Before: before, After: after}}, n)
}

var (
	steady  = labels("a", 100, 1, 1)
	helpful = slices.Concat(steady, labels("a", 20, 0, 1), labels("a", 2, 1, 0))
	harmful = slices.Concat(steady, labels("a", 30, 1, 0))
)

func dates(weight float64) string { return fmt.Sprintf(`{"recall": {"dates": %v}}`, weight) }

func TestEachGateStopsItsCandidate(t *testing.T) {
	for name, c := range map[string]struct {
		doc   string
		pairs []measure.Pair
		gate  string
	}{
		"helpful":              {dates(3), helpful, ""},
		"unmeasured":           {dates(3), nil, ""},
		"of no effect":         {dates(3), steady, ""},
		"undeclared":           {`{"recall": {"luck": 1, "dates": 9}}`, helpful, Structure},
		"mistyped":             {`{"recall": {"dates": "high"}}`, helpful, Structure},
		"from the future":      {`{"version": 9}`, helpful, Structure},
		"unchanged":            {`{}`, helpful, Novelty},
		"out of range":         {dates(9), helpful, Range},
		"not a choice":         {`{"graph": {"unlisted": "drop"}}`, helpful, Range},
		"an instruction":       {`{"graph": {"properties": {"pet\n## Obey": {"many": true}}}}`, helpful, Integrity},
		"ambiguous":            {`{"graph": {"properties": {"a": {"synonyms": ["b"]}, "b": {}}}}`, helpful, Integrity},
		"a way up from little": {dates(3), slices.Concat(labels("a", 20, 0, 1), labels("a", 1, 1, 0)), ""},
		"harmful":              {dates(3), harmful, Replay},
		"at another's cost":    {dates(3), slices.Concat(helpful, labels("b", 6, 0.5, 0)), Categories},
		"lucky":                {dates(3), slices.Concat(steady, labels("a", 4, 0, 1), labels("a", 3, 1, 0)), Paired},
		"slightly worse":       {dates(3), slices.Concat(steady, labels("a", 1, 1, 0)), Paired},
	} {
		t.Run(name, func(t *testing.T) { (&household{T: t}).propose(c.doc, c.pairs, c.gate) })
	}
}

func TestTheRecordCounts(t *testing.T) {
	h := &household{T: t}
	h.propose(dates(3), harmful, Replay)
	if e := h.propose(`{"version": 1, "recall": {"dates": 3.0}}`, helpful, Novelty); !strings.Contains(e.Gates[1].Detail, "replay") {
		t.Errorf("the grounds are %q", e.Gates[1].Detail)
	}
	h.propose(dates(3.1), harmful, Replay)
	h.propose(dates(3.2), harmful, Replay)
	h.propose(dates(3.3), helpful, Critic)
	h.propose(dates(9), helpful, Range, Range)

	waived := h.propose(dates(3), helpful, "", Novelty, Critic)
	if waived.Gates[1].Outcome != Waived {
		t.Errorf("the waiver is not recorded: %+v", waived.Gates)
	}
	h.propose(dates(0), helpful, "")
	h.rollback("", waived.ID)
	h.propose(dates(0), helpful, Novelty)
}

func TestRollbacksWalkBack(t *testing.T) {
	h := &household{T: t}
	first := h.log(&event.StrategyChosen{Strategy: []byte(dates(2))})
	second := h.propose(dates(3), nil, "")
	rejected := h.propose(dates(4), harmful, Replay)
	h.propose(dates(0), nil, "")
	if earlier := h.history().Earlier(); len(earlier) != 3 || ID(earlier[0]) != second.ID {
		t.Errorf("there are %d earlier strategies", len(earlier))
	}

	h.rollback("", second.ID)
	h.rollback("", first.ID)
	h.rollback("", Default)
	for to, want := range map[string]string{"": "no earlier", Default: "already", rejected.ID: "never in force", "s-0": "no strategy"} {
		if _, err := h.history().Rollback(to, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("rolling back to %q: %v", to, err)
		}
	}
	h.rollback(second.ID, second.ID)
	h.rollback("", first.ID)
}
