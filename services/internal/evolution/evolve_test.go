package evolution_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/infer"
	"github.com/weftlog/weft/services/internal/engine/llm"
	"github.com/weftlog/weft/services/internal/evolution"
	"github.com/weftlog/weft/services/internal/evolution/bench"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/evolution/suite"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/simulator"
)

// open takes events and questions through a suite's files, as a user's would go.
func open(t *testing.T, events []event.Event, questions ...measure.Question) *bench.Bench {
	t.Helper()
	dir := t.TempDir()
	testkit.Check(t, suite.Write(dir, events, questions))
	s, err := suite.Read(dir)
	testkit.Check(t, err)
	return bench.New(s, bench.InProcess(nil, nil))
}

// parrot is a model that answers everything alike, and marks by comparing.
func parrot(t *testing.T, answer string) bench.Examiner {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		right := strings.Contains(gjson.GetBytes(body, "messages.1.content").Str, fmt.Sprintf("Expected: %q", answer))
		content := fmt.Sprintf(`{"searches": [], "search": "", "lines": [1], "answer": %q, "right": %v}`, answer, right)
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": map[string]string{"content": content}}}})
	}))
	t.Cleanup(server.Close)
	return infer.Examiner(llm.New(llm.Config{URL: server.URL, Model: "parrot"}))
}

func TestAPlantedFaultIsDiagnosedAsItsStage(t *testing.T) {
	noon := time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)
	note := func(id, text string, hours int) event.Event {
		return event.New("phone/mei", id, noon.Add(time.Duration(hours)*time.Hour), &event.NoteWritten{Text: text})
	}
	type plan struct {
		events   []event.Event
		question measure.Question
		strategy strategy.Strategy
		examine  bench.Examiner
	}
	for name, c := range map[string]struct {
		plant func(*plan)
		stage bench.Stage
		why   string
	}{
		"nothing":    {func(*plan) {}, "", ""},
		"never sent": {func(p *plan) { p.events = p.events[1:] }, bench.NotIngested, "no such event"},
		"refused":    {func(p *plan) { p.events[0].Data = []byte(`{"text": 7}`) }, bench.NotIngested, "data.text"},
		"a stray fix": {func(p *plan) {
			p.events[0] = event.New("phone/mei", "key", noon, &event.LocationFix{Lat: 31, Lon: 121})
		}, bench.NotFused, "no scene"},
		"other words": {func(p *plan) { p.events[0] = note("key", "Beneath the flowerpot", 0) }, bench.NotRetrieved, "not among"},
		"outranked": {func(p *plan) {
			for i := range 12 {
				p.events = append(p.events, note(fmt.Sprint("decoy", i), fmt.Sprint("Spare key for the shed: where is the spare shed key, number ", i), 200+48*i))
			}
		}, bench.NotRetrieved, "came in place"},
		"private": {func(p *plan) { p.events[0].Person, p.events[0].Visibility = "mei", event.Private }, bench.FilteredOut, "private to mei"},
		"a repeat": {func(p *plan) {
			p.events = append(p.events, p.events[0])
			p.events[len(p.events)-1].ID = "again"
		}, bench.FilteredOut, "says the same"},
		"no abstention":  {func(p *plan) { p.question.Gold = nil }, bench.FilteredOut, "no answer"},
		"a small budget": {func(p *plan) { p.strategy.Recall.BudgetTokens = 64 }, bench.NotPacked, "budget"},
		"a poor model":   {func(p *plan) { p.examine = parrot(t, "In the car") }, bench.Misanswered, "In the car"},
		"two faults": {func(p *plan) {
			p.strategy.Recall.BudgetTokens, p.question.Gold = 64, append(p.question.Gold, []string{"phone/mei lost"})
		}, bench.NotIngested, "budget"},
	} {
		t.Run(name, func(t *testing.T) {
			p := plan{
				events: []event.Event{
					note("key", "The spare key for the shed is under the blue flowerpot, behind the rain barrel by the back gate", 0),
					note("milk", "Buy milk", 100),
				},
				question: measure.Question{Query: "Where is the spare shed key?", Answer: "Under the pot", Gold: [][]string{{"phone/mei key"}}},
				strategy: strategy.Default(), examine: parrot(t, "Under the pot"),
			}
			c.plant(&p)
			misses, labels, err := open(t, p.events, p.question).Diagnose(t.Context(), p.strategy, bench.All, p.examine)
			testkit.Check(t, err)
			if c.stage == "" && len(misses) == 0 && labels == 1 {
				return
			}
			if len(misses) != 1 || misses[0].Stage != c.stage || !strings.Contains(misses[0].Losses[0].Why, c.why) {
				t.Errorf("want %q because of %q, got %+v", c.stage, c.why, misses)
			}
		})
	}
}

func TestAnActivitySplitByFusionIsNotFused(t *testing.T) {
	var events []event.Event
	var cooking measure.Group
	for i := range 6 {
		at := time.Date(2025, 3, 1, 18, 5*i, 0, 0, time.UTC)
		e := event.New("home/hub", fmt.Sprint(i), at, &event.SensorState{Entity: "fridge", Room: "kitchen", Kind: "door", State: []string{"on", "off"}[i%2]})
		events, cooking.Events = append(events, e), append(cooking.Events, e.Ref().String())
	}
	b := open(t, events, measure.Question{Query: "What is my passport number?"})
	b.Groups = []measure.Group{cooking}
	hasty := strategy.Default()
	hasty.Fusion.HomeGapMinutes = 1
	for want, s := range []strategy.Strategy{strategy.Default(), hasty} {
		misses, _, err := b.Diagnose(t.Context(), s, bench.All, nil)
		if err != nil || len(misses) != want || bench.Totals(misses)[bench.NotFused] != want {
			t.Errorf("with a gap of %v minutes: %+v, %v", s.Fusion.HomeGapMinutes, misses, err)
		}
	}
}

func simulated(t *testing.T, seed uint64) *bench.Bench {
	events, questions := simulator.Suite(simulator.Config{Seed: seed, Days: 14})
	// Telemetry is most of the events, and no question needs it.
	events = slices.DeleteFunc(events, func(e event.Event) bool {
		return slices.Contains([]string{event.TypeLocationFix, event.TypeHealthSample, event.TypeVehicleSignal, event.TypeSensorState}, e.Type)
	})
	return open(t, events, questions...)
}

func TestTheSimulatorAsksSevenKindsWhoseEvidenceExists(t *testing.T) {
	b, kinds := simulated(t, 3), map[measure.Text]int{}
	for _, q := range b.Questions {
		kinds[q.Category]++
	}
	misses, labels, err := b.Diagnose(t.Context(), strategy.Default(), bench.All, nil)
	if totals := bench.Totals(misses); err != nil || len(kinds) != 7 || len(b.Refused)+totals[bench.NotIngested]+totals[bench.NotFused] > 0 {
		t.Errorf("kinds %v, refused %v, misses %v, %v", kinds, b.Refused, totals, err)
	}

	scores, err := b.Score(t.Context(), strategy.Default(), bench.All)
	testkit.Check(t, err)
	if right := slices.DeleteFunc(scores, func(s measure.Score) bool { return !measure.Right(s.Value) }); len(right)+len(misses) != labels {
		t.Errorf("of %d labels, eval has %d right and diagnose has %d missed", labels, len(right), len(misses))
	}
}

func TestEvolveMendsAPoorStrategyOnAnotherHousehold(t *testing.T) {
	poor := strategy.Default()
	poor.Recall.Dates, poor.Recall.BudgetTokens = 0, 100
	cfg := evolution.Config{
		Search: bench.Set{simulated(t, 1)}, Holdout: bench.Set{simulated(t, 2)},
		Start: poor, InForce: poor, Budget: time.Hour, Trials: 40, Seed: 1,
	}
	r, err := evolution.Run(t.Context(), cfg)
	testkit.Check(t, err)
	page := r.Markdown()
	if !r.Proven || r.Search.Best.Recall.BudgetTokens <= poor.Recall.BudgetTokens || r.MissesAfter[bench.NotPacked] >= r.MissesBefore[bench.NotPacked] {
		t.Errorf("it was not fixed:\n%s", page)
	}
	for _, want := range []string{"**Adopt " + r.ID, "| recall.budget_tokens | 100 |", "| paired | passed |", "| dropped in packing |"} {
		if !strings.Contains(page, want) {
			t.Errorf("the report lacks %q:\n%s", want, page)
		}
	}

	cfg.Holdout, cfg.Trials = nil, 1
	r, err = evolution.Run(t.Context(), cfg)
	testkit.Check(t, err)
	if all := len(cfg.Search[0].Questions); r.Labels+len(r.Pairs) != all || len(r.Pairs) < all/6 {
		t.Errorf("of %d labels, %d were searched on and %d held out", all, r.Labels, len(r.Pairs))
	}
}

func TestABadSuiteIsRefusedWithItsCause(t *testing.T) {
	const good = `{"specversion":"1.0","id":"1","source":"phone/a","type":"note.written","time":"2025-01-01T00:00:00Z","data":{"text":"x"}}`
	for want, files := range map[string]map[string]string{
		"has no events.jsonl.gz":               {"topics.jsonl": `{"segments": [["a 1"]]}`},
		"has no labels":                        {"events.jsonl": good},
		"events.jsonl, line 3":                 {"events.jsonl": good + "\n\n{"},
		"events.jsonl.gz: gzip":                {"events.jsonl.gz": good},
		"questions.jsonl, line 1: gold is":     {"events.jsonl": good, "questions.jsonl": `{"query": "x"}`},
		"questions.jsonl, line 1: query is":    {"events.jsonl": good, "questions.jsonl": `null`},
		"groups.jsonl, line 1: events: each":   {"events.jsonl": good, "groups.jsonl": `{"events": []}`},
		"topics.jsonl, line 1: segments: each": {"events.jsonl": good, "topics.jsonl": `{"segments": [["1"]]}`},
	} {
		dir := t.TempDir()
		for name, content := range files {
			testkit.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		}
		if _, err := suite.Read(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
