package rank

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/simulator"
)

// uploaded is what the simulated household has sent by a time.
func uploaded(cfg simulator.Config, until time.Time) (evidence []*model.Evidence) {
	for u := range simulator.Uploads(cfg) {
		if u.At.After(until) {
			break
		}
		evidence = append(evidence, model.NewEvidence(u.Event, 0, time.Time{}))
	}
	return evidence
}

func TestBasketballQuestion(t *testing.T) {
	for seed := range 4 {
		cfg := simulator.Config{Seed: uint64(seed), Days: 1}
		// Asked on the way, and asked again of a memory that has gone on for a week.
		for _, until := range []time.Time{cfg.QuestionTime(), cfg.QuestionTime().AddDate(0, 0, 8)} {
			cfg.Days = 1 + int(until.Sub(cfg.QuestionTime())/day)
			x := New(memory.DeriveView(uploaded(cfg, until), "mei", nil))
			r := x.Recall(Query{Text: simulator.Question, At: cfg.QuestionTime(), K: 5, Asker: "mei"})

			var got []string
			for _, ref := range r.Evidence {
				if e := x.entries[x.slots[EventKey(ref)]]; e.Kind == event.TypeCalendarEntry || cfg.QuestionTime().Sub(e.Start).Abs() < time.Hour {
					got = append(got, e.Kind+" "+e.Text)
				}
			}
			for _, want := range []string{"vision.detection Ethan's blue bag", "calendar.entry Basketball training", "vehicle.route "} {
				if !slices.ContainsFunc(got, func(s string) bool { return strings.HasPrefix(s, want) }) {
					t.Errorf("seed %d, %d days: %q is not in %q", seed, cfg.Days, want, got)
				}
			}
			if !r.Found || !strings.Contains(r.Context, "## Now\n[scene ") || !strings.Contains(r.Context, "arriving ") {
				t.Errorf("seed %d, %d days:\n%s", seed, cfg.Days, r.Context)
			}
		}
	}
}

// The answer, trace and all, must not depend on how the index came to hold its view.
func TestApplyMatchesNew(t *testing.T) {
	cfg := simulator.Config{Seed: 1, Days: 3}
	evidence := uploaded(cfg, cfg.QuestionTime().AddDate(0, 0, cfg.Days))
	for revision, text := range []string{"dentist on Monday", "dentist on Friday", ""} {
		for _, item := range []string{"kept", "deleted"} {
			e := ago(38, item+text, note(text))
			e.Item, e.Revision, e.Deleted = item, int64(revision), text == ""
			if item == "deleted" || text != "" {
				evidence = append(evidence, e)
			}
		}
	}
	evidence = slices.DeleteFunc(evidence, func(e *model.Evidence) bool { return e.Private })
	whole := memory.Derive(evidence).View

	rand.New(rand.NewPCG(1, 1)).Shuffle(len(evidence), func(i, j int) { evidence[i], evidence[j] = evidence[j], evidence[i] })
	x, done := New(&memory.View{Setting: whole.Setting}), 0
	var outputs []memory.Output
	for batch := range slices.Chunk(evidence, len(evidence)/5) {
		done += len(batch)
		c, now := Changes{Evidence: batch}, memory.Derive(evidence[:done]).Outputs()
		for _, change := range memory.Diff(outputs, now) {
			if change.After == nil {
				c.Removed = append(c.Removed, change.Key)
			} else {
				c.Outputs = append(c.Outputs, change.After)
			}
		}
		x.Apply(c)
		x.Apply(c)
		outputs = now
	}

	every := strategy.Default().Recall
	every.Feedback, every.Granularities, every.Entities, every.Occasion = 0.2, 0.2, 0.2, 0.2
	check := func() {
		t.Helper()
		for _, question := range []string{simulator.Question, "dentist", "where did we drive yesterday?", "photos of my son", "what is Ethan allergic to?"} {
			q := Query{Text: question, At: cfg.QuestionTime().Add(day), Asker: "mei", Strategy: &every}
			got, _ := json.Marshal(x.Recall(q))
			want, _ := json.Marshal(New(whole).Recall(q))
			if string(got) != string(want) {
				t.Errorf("%q:\n got %s\nwant %s", question, got, want)
			}
		}
	}
	check()
	x.compact()
	check()
}
