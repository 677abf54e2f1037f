package tune

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// landscape searches a function of the strategy, which every candidate must be sound to reach.
func landscape(t *testing.T, trials int, height func(strategy.Strategy) float64, leads ...string) Config {
	seen := Observation{Properties: map[string]strategy.Property{"project": {}, "side_project": {}, "pet": {Many: true, Object: "thing"}}}
	for _, path := range leads {
		seen.Leads = append(seen.Leads, govern.Move{Path: path})
	}
	return Config{
		Start: strategy.Default(), Rand: rand.New(rand.NewPCG(1, 0)),
		Score: func(s strategy.Strategy, _ int) ([]measure.Score, error) {
			if !govern.Sound(s) {
				t.Fatalf("an unsound candidate was scored: %v", s.Validate())
			}
			return []measure.Score{{Guide: height(s)}}, nil
		},
		Observe: func(strategy.Strategy) (Observation, error) { return seen, nil },
		Spent:   func(n int) float64 { return float64(n) / float64(trials) },
	}
}

func run(t *testing.T, cfg Config) *Result {
	t.Helper()
	r, err := Run(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func peak(s strategy.Strategy) float64 {
	return 1 - math.Abs(s.Recall.Words-3)/10 - math.Abs(s.Recall.Dates-0.2)/10
}

func TestItClimbsWhereTheDiagnosisPoints(t *testing.T) {
	r := run(t, landscape(t, 300, peak, "recall."))
	if changes := strategy.Diff(strategy.Default(), r.Best); r.To < 0.97 || len(changes) != 2 || r.Trials > 300 {
		t.Errorf("it reached %v in %d trials, by %v", r.To, r.Trials, changes)
	}
	if slices.ContainsFunc(r.Arms, func(a Arm) bool { return !strings.HasPrefix(a.Path, "recall.") }) {
		t.Error("it tried a field that no miss points to")
	}
	if again := run(t, landscape(t, 300, peak, "recall.")); !reflect.DeepEqual(again.Steps, r.Steps) {
		t.Error("the same seed gave another search")
	}
	if r := run(t, landscape(t, 300, peak)); r.Trials > 0 {
		t.Errorf("with nothing missed, it made %d trials", r.Trials)
	}
}

func TestEveryFieldStaysInRange(t *testing.T) {
	r := run(t, landscape(t, 800, func(strategy.Strategy) float64 { return 0.5 }, "fusion.", "episodes.", "graph.", "recall."))
	for _, f := range strategy.Fields() {
		tried := slices.ContainsFunc(r.Arms, func(a Arm) bool { return a.Path == f.Path })
		if section, _, _ := strings.Cut(f.Path, "."); !tried && slices.Contains([]string{"fusion", "episodes", "graph", "recall"}, section) {
			t.Errorf("%s was never mutated", f.Path)
		}
	}
	if len(r.Steps) > 0 {
		t.Errorf("on level ground it took %v", r.Steps)
	}
}

func TestItSacrificesNoCategory(t *testing.T) {
	cfg := landscape(t, 60, peak, "recall.words")
	cfg.Score = func(s strategy.Strategy, _ int) ([]measure.Score, error) {
		return []measure.Score{{Category: "many", Guide: peak(s)}, {Category: "few", Value: min(1, 2-s.Recall.Words)}}, nil
	}
	if words := run(t, cfg).Best.Recall.Words; words < 0.8 || words > 1+govern.MaxFall {
		t.Errorf("it took recall.words to %v", words)
	}
}

func TestTheRecordSteersIt(t *testing.T) {
	cfg := landscape(t, 1, peak, "recall.")
	good := govern.Move{Path: "recall.links", Direction: -1}
	cfg.Record = map[govern.Move]govern.Tally{good: {Successes: 4}}
	if r := run(t, cfg); r.Arms[0].Move != good {
		t.Errorf("it began with %v", r.Arms[0].Move)
	}
}

func TestDriftRestoresTheBest(t *testing.T) {
	// The start is the summit, so every wander goes down.
	cfg := landscape(t, 60, func(s strategy.Strategy) float64 {
		return 1 - math.Abs(s.Recall.Dates-strategy.Default().Recall.Dates)/5
	}, "recall.dates")
	r, fell := run(t, cfg), false
	for i, step := range r.Steps {
		if step.Score < 1-Drift {
			fell = true
			if next := r.Steps[i+1]; next.Reason != Restored || next.Trial != step.Trial {
				t.Errorf("%+v was followed by %+v", step, next)
			}
		}
	}
	if !fell || govern.ID(r.Best) != govern.Default {
		t.Errorf("it fell: %v, and ended at %v", fell, r.To)
	}

	cfg = landscape(t, 1, peak)
	slightly, much := strategy.Default(), strategy.Default()
	slightly.Recall.Words += 0.1
	much.Recall.Words = 3
	cfg.Earlier = []strategy.Strategy{slightly}
	if len(run(t, cfg).Steps) > 0 {
		t.Error("a small fall counted as drift")
	}
	cfg.Earlier = append(cfg.Earlier, much)
	if r := run(t, cfg); r.Best.Recall.Words != 3 || r.Steps[0].Reason != Restored {
		t.Errorf("a household's better past was not restored: %+v", r.Steps)
	}
}

func TestItEvolvesThePropertySchema(t *testing.T) {
	r := run(t, landscape(t, 80, func(s strategy.Strategy) (height float64) {
		project := s.Graph.Properties["project"]
		if project.Many {
			height += 0.4
		}
		if slices.Contains(project.Synonyms, "side_project") {
			height += 0.4
		}
		return height
	}, "graph.properties.project", "graph.properties.project", "graph.unlisted"))
	if want := (strategy.Property{Many: true, Synonyms: []string{"side_project"}}); !reflect.DeepEqual(r.Best.Graph.Properties["project"], want) {
		t.Errorf("the schema is %v", r.Best.Graph.Properties)
	}
	if len(strategy.Default().Graph.Properties) > 0 {
		t.Error("the default's schema was changed")
	}
}

func TestFittingFindsTheSignalThatPicksTheGold(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	contests := measure.Contests{Fields: []string{"recall.words", "recall.day", "recall.speaker", "recall.photos"}}
	for range 100 {
		c := measure.Contest{Gold: [][]int{{0}}}
		for range 20 {
			c.Signals = append(c.Signals, []float64{rng.Float64(), rng.Float64(), rng.Float64(), 0})
		}
		// Words favour the gold, the day says nothing, and the speaker misleads.
		c.Signals[0][0], c.Signals[0][2] = c.Signals[0][0]+0.5, c.Signals[0][2]/2
		contests.Questions = append(contests.Questions, c)
	}
	start := strategy.Default()
	start.Recall.Words, start.Recall.Day, start.Recall.Speaker = 0, 4, 4
	if got := fitted(start, contests).Recall; got.Words < 3.9 || got.Day > 0.5 || got.Speaker != 0 || got.Photos != start.Recall.Photos {
		t.Errorf("the weights are %+v", got)
	}
	contests.Questions = contests.Questions[:fewestContests-1]
	if changes := strategy.Diff(start, fitted(start, contests)); len(changes) > 0 {
		t.Errorf("too few questions changed %v", changes)
	}
}
