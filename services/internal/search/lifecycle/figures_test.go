package lifecycle_test

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/pages"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/peer"
	"github.com/weftlog/weft/services/simulator"
)

var simulatedDays = flag.Int("days", 30, "how long the simulated household of the dreaming test lives")

func readLines[T any](t *testing.T, path string) (all []T) {
	file, err := os.Open(path)
	testkit.Check(t, err)
	defer func() { _ = file.Close() }()
	unzipped, err := gzip.NewReader(bufio.NewReader(file))
	testkit.Check(t, err)
	for decoder := json.NewDecoder(unzipped); decoder.More(); {
		all = append(all, *new(T))
		testkit.Check(t, decoder.Decode(&all[len(all)-1]))
	}
	return all
}

func eachSet(t *testing.T, pattern string, test func(*testing.T, *memory.View, []measure.Question)) {
	sets, err := filepath.Glob(filepath.Join(peer.Shared(t, "data"), pattern))
	if err != nil || len(sets) == 0 {
		t.Fatalf("no sets: %v", err)
	}
	for _, set := range sets {
		t.Run(filepath.Base(set), func(t *testing.T) {
			t.Parallel()
			var evidence []*model.Evidence
			for _, e := range readLines[event.Event](t, filepath.Join(set, "events.jsonl.gz")) {
				evidence = append(evidence, model.NewEvidence(e, 0, time.Time{}))
			}
			test(t, memory.Derive(evidence).View, readLines[measure.Question](t, filepath.Join(set, "questions.jsonl.gz")))
		})
	}
}

// recallAt10 is the mean share of each question's units of evidence that are found, by words alone.
func recallAt10(m *lifecycle.Memory, questions []measure.Question) float64 {
	var shares []float64
	for _, q := range questions {
		found, units := m.Recall(rank.Query{Text: q.Query, At: q.At}, lifecycle.Asking{}).Evidence, 0
		for _, unit := range q.Gold {
			if slices.ContainsFunc(found, func(ref event.Ref) bool { return slices.Contains(unit, ref.String()) }) {
				units++
			}
		}
		shares = append(shares, float64(units)/float64(max(len(q.Gold), 1)))
	}
	return measure.Mean(shares)
}

func dream(m *lifecycle.Memory, at time.Time) {
	m.Apply(rank.Changes{Evidence: []*model.Evidence{model.NewEvidence(event.New("assistant/weft", "dream", at, &event.Dream{}), 0, time.Time{})}})
}

func dreamingKeepsRecall(t *testing.T, v *memory.View, questions []measure.Question) {
	m, at := lifecycle.New(v), v.Evidence[len(v.Evidence)-1].Time
	before, report := recallAt10(m, questions), m.Dream(at)
	dream(m, at)
	after, fewer := recallAt10(m, questions), float64(m.Counts().Archived)/float64(report.Before.Active)
	t.Logf("active %d to %d (%.1f%% fewer) %v; recall@10 %.4f to %.4f over %d questions",
		report.Before.Active, m.Counts().Active, 100*fewer, report.Archived, before, after, len(questions))
	if fewer < 0.25 || before-after >= 0.005 {
		t.Error("want at least 25% fewer, and a fall of less than 0.005")
	}
}

func TestDreamingOnLifeBench(t *testing.T) { eachSet(t, "lifebench-*", dreamingKeepsRecall) }

// The simulator has no labels, so questions are made of its memory: what was said, asked by its
// keywords, and what only sensors saw, asked by its kind and date.
func TestDreamingOnASimulatedHousehold(t *testing.T) {
	var evidence []*model.Evidence
	for u := range simulator.Uploads(simulator.Config{Days: *simulatedDays}) {
		evidence = append(evidence, model.NewEvidence(u.Event, 0, time.Time{}))
	}
	v := memory.DeriveView(evidence, "", nil)
	at, members := v.Evidence[len(v.Evidence)-1].Time, v.Members()

	var questions []measure.Question
	saying := map[string][]string{}
	var order []string
	for _, e := range v.Evidence {
		if said := text.Body(e); said != "" {
			saying[said] = append(saying[said], e.String())
			if len(saying[said]) == 1 {
				order = append(order, said)
			}
		}
	}
	for _, said := range order {
		questions = append(questions, measure.Question{Query: strings.Join(text.Keywords([]string{said}, 3), " "), At: at, Gold: [][]string{saying[said]}})
	}
	const sampled = 200
	for i := 0; i < len(v.Scenes); i += max(len(v.Scenes)/sampled, 1) {
		scene, unit := v.Scenes[i], []string{}
		for _, ref := range members.Of(&scene.Holding) {
			unit = append(unit, ref.String())
		}
		asked := slices.Concat(scene.People, []string{scene.Kind, scene.Activity, scene.Room, "on", scene.Start.Format("2 January 2006")})
		questions = append(questions, measure.Question{Query: strings.Join(asked, " "), At: at, Gold: [][]string{unit}})
	}
	dreamingKeepsRecall(t, v, questions)
}

func TestTheMarkdownEditionKeepsRecall(t *testing.T) {
	eachSet(t, "locomo-*", func(t *testing.T, v *memory.View, questions []measure.Question) {
		m := lifecycle.New(v)
		folder, _ := pages.Read(pages.Render(m, "home", ""))
		whole, kept := recallAt10(m, questions), recallAt10(folder, questions)
		t.Logf("recall@10 %.4f, and %.4f from Markdown, over %d questions", whole, kept, len(questions))
		if kept < 0.95*whole {
			t.Error("want at least 95% of what the service finds by words alone")
		}
	})
}
