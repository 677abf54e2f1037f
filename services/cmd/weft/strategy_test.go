package main_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/services/internal/evolution/bench"
	"github.com/weftlog/weft/services/internal/evolution/suite"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/simulator"
)

func TestAStrategyIsTriedGatedAndRolledBack(t *testing.T) {
	t.Setenv("WEFT_EMBEDDING_MODEL", "none")
	s, sim := wefttest.Start(t), filepath.Join(t.TempDir(), "sim")
	s.Run("suite", "simulate", sim, "--days", "3")
	events, _ := simulator.Suite(simulator.Config{Days: 3})
	early, late := events[:len(events)/2], events[len(events)/2:]
	s.Publish("h", early...)

	// A position says when an output last changed, and a known time when its evidence arrived.
	arrival := regexp.MustCompile(`,?"(position|known)":"[^"]*"`)
	memoryOf := func(household string, args ...string) (lists [3]string) {
		s.Digest(household)
		for i, class := range []string{"scenes", "episodes", "facts"} {
			listed := s.Run(append([]string{class, "--household", household, "--json", "--limit", "10000"}, args...)...)
			lists[i] = arrival.ReplaceAllString(listed, "")
		}
		return lists
	}
	before := memoryOf("h")
	candidate := []string{"--set", "fusion.home_gap_minutes=1", "--set", "episodes.home_gap_s=60", "--set", "graph.unlisted=other"}

	var trial bench.Trial
	testkit.Check(t, json.Unmarshal([]byte(s.Run(append([]string{"strategy", "try", "--json", "--ask", "What happened in the kitchen?"}, candidate...)...)), &trial))
	if memoryOf("h") != before || trial.Scenes.Added == 0 || trial.Episodes.Added == 0 || trial.Facts.Added == 0 || len(trial.Answers) != 1 {
		t.Fatalf("the trial changed memory, or missed a change: %+v", trial)
	}

	harm := "--set recall.budget_tokens=64 --suite " + sim
	for _, c := range [][2]string{{harm, "replay"}, {harm, "novelty"}, {"--set recall.dates=9", "range"}, {"--set recall.luck=1", "structure"}} {
		if _, err := s.Try(strings.Fields("strategy apply -m Because " + c[0])...); err == nil || !strings.Contains(err.Error(), "at the "+c[1]+" gate") {
			t.Errorf("want a rejection at %s, got %v", c[1], err)
		}
	}
	if memoryOf("h") != before || s.Run("strategy", "diff") != "" {
		t.Fatal("a rejection changed memory")
	}

	adopted := gjson.Get(s.Run(append([]string{"strategy", "apply", "--json", "-m", "Finer scenes"}, candidate...)...), "position").Str
	during := memoryOf("h")
	for i, d := range []bench.Difference{trial.Scenes, trial.Episodes, trial.Facts} {
		if got := strings.Count(during[i], "\n"); got != d.Before+d.Added-d.Removed || during[i] == before[i] {
			t.Errorf("there are %d outputs, but the trial foretold %d", got, d.Before+d.Added-d.Removed)
		}
	}
	s.Run("strategy", "rollback")
	if memoryOf("h") != before {
		t.Error("the rollback did not restore the scenes, episodes and facts")
	}
	past := memoryOf("h", "--as-of", adopted)
	if strings.Count(past[0], "\n") != strings.Count(during[0], "\n") || past[2] != during[2] {
		t.Error("a past position is not replayed under the strategy that held then")
	}

	history := gjson.Get(s.Run("strategy", "history", "--json"), "..#.decision").Raw
	if want := `["rejected","rejected","rejected","rejected","adopted","restored"]`; history != want {
		t.Errorf("the history is %s", history)
	}

	t.Run("while events arrive", func(t *testing.T) {
		applied := make(chan error)
		go func() {
			_, err := s.Try(append([]string{"strategy", "apply", "--household", "h", "-m", "Again", "--waive", "novelty"}, candidate...)...)
			applied <- err
		}()
		for i := 0; i < len(late); i += 200 {
			s.Publish("h", late[i:min(i+200, len(late))]...)
		}
		testkit.Check(t, testkit.Receive(t, applied))
		s.Run("strategy", "rollback")
		s.Publish("untouched", events...)
		if memoryOf("h") != memoryOf("untouched") {
			t.Error("memory differs from that of a household that never changed its strategy")
		}
	})

	t.Run("evolve adopts only with approval", func(t *testing.T) {
		s.Run("strategy", "apply", "--household", "h", "-m", "Too small", "--set", "recall.budget_tokens=70")
		out := t.TempDir()
		evolve := []string{"evolve", sim, "--holdout", sim + "2", "--household", "h", "--trials", "12", "--out", out}
		s.Run("suite", "simulate", sim+"2", "--days", "3", "--seed", "1")
		budget := func() int64 {
			return gjson.Get(s.Run("strategy", "show", "--json", "--household", "h"), "recall.budget_tokens").Int()
		}
		if _, err := s.Try(evolve...); !strings.Contains(fmt.Sprint(err), "nothing was changed") || budget() != 70 {
			t.Errorf("without approval: %v", err)
		}
		s.Run(append(evolve, "--yes")...)
		if report, _ := os.ReadFile(filepath.Join(out, "report.md")); budget() <= 70 || !strings.Contains(string(report), "| restored |") {
			t.Errorf("the better past was not restored:\n%s", report)
		}
	})
}

func TestFeedbackMakesASuiteAndGuardsTheGates(t *testing.T) {
	t.Setenv("WEFT_EMBEDDING_MODEL", "none")
	s, mine := wefttest.Start(t), filepath.Join(t.TempDir(), "mine")
	s.Publish("h", wefttest.Simulate(simulator.Config{})...)
	if _, err := s.Try("suite", "feedback", mine); !strings.Contains(fmt.Sprint(err), "no feedback") {
		t.Errorf("without feedback: %v", err)
	}
	workout := s.Run("scenes", "--json", "--kind", "workout", "--person", "ethan")
	s.Run("feedback", "confirm", gjson.Get(workout, "id").Str, "--query", "When did Ethan play sport?")
	for _, height := range []string{"150", "143"} {
		s.Run("feedback", "correct", "--entity", "ethan", "--property", "height_cm", "--value", height)
	}
	s.Run("feedback", "correct", "--entity", "mei", "--property", "car", "--value", "red")
	s.Run("feedback", "retract", "--entity", "mei", "--property", "car", "--was", "red")

	s.Run("suite", "feedback", mine)
	read, err := suite.Read(mine)
	testkit.Check(t, err)
	if q := read.Questions; len(q) != 2 || int64(len(q[0].Gold[0])) != gjson.Get(workout, "figures.events").Int() || q[1].Answer != "143" {
		t.Fatalf("the questions are %+v", q)
	}
	if scores := s.Run("eval", mine, "--json"); gjson.Get(scores, `context\@10`).Num != 1 {
		t.Errorf("the scores are %s\n%s", scores, s.Run("diagnose", mine))
	}
	if _, err := s.Try("strategy", "apply", "-m", "Shorter", "--set", "recall.budget_tokens=64"); !strings.Contains(fmt.Sprint(err), "replay gate") {
		t.Errorf("a strategy that loses what feedback vouched for: %v", err)
	}
}
