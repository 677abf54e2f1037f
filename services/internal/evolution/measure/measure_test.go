package measure

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
)

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func estimate(t *testing.T, scores []Score, name string) Estimate {
	t.Helper()
	all := Summarise(scores, NewRand())
	i := slices.IndexFunc(all, func(e Estimate) bool { return e.Measure == name })
	if i < 0 {
		t.Fatalf("no %s in %v", name, all)
	}
	return all[i]
}

func TestAQuestionEarnsByUnit(t *testing.T) {
	q := Question{Gold: [][]string{{"a", "b"}, {"c"}, {"d"}, {"k"}}}
	reply := Reply{Evidence: strings.Fields("b a c 4 5 6 7 8 9 10 k"), Packed: []string{"a"}}
	s := q.Score(reply, false)
	for name, want := range map[string]float64{"recall@10": 0.5, "any@10": 1, "all@10": 0, "context@10": 0.25} {
		near(t, name, estimate(t, []Score{s}, name).Mean, want, 0)
	}
	near(t, "the value", s.Value, 1.5/4, 0)
	near(t, "the value of weak matches, where abstaining is tested", q.Score(reply, true).Value, 1.0/4, 0)
	near(t, "abstaining", Question{}.Score(reply, true).Value, 1, 0)
	near(t, "not abstaining", Question{}.Score(Reply{Found: true}, true).Value, 0, 0)
}

func TestGroupsAreBCubedAndSuitesWeighAlike(t *testing.T) {
	groups := []Group{{Events: []string{"a", "b", "c", "d"}}, {Events: []string{"e"}}}
	// x is not labelled, so it does not count towards its scene; d is held by nothing.
	scores := ScoreGroups(groups, Owners{"a": "1", "b": "1", "x": "1", "c": "2", "e": "2"})
	p, r := ((1+1+0.5+1)/4+0.5)/2, (6.0/16+1)/2
	near(t, "precision", estimate(t, scores, "scene_precision").Mean, p, 1e-4)
	near(t, "recall", estimate(t, scores, "scene_recall").Mean, r, 1e-4)

	perfect := ScoreGroups(groups[1:], Owners{})
	perfect[0].Suite = "other"
	near(t, "F1", estimate(t, append(scores, perfect...), "scene_f1").Mean, (2*p*r/(p+r)+1)/2, 1e-4)
}

func TestPk(t *testing.T) {
	// The window is 2.5, which rounds to even.
	d := Dialogue{[][]string{strings.Fields("0 1 2 3 4"), strings.Fields("5 6 7 8 9")}}
	whole := Owners{}
	for _, turn := range slices.Concat(d.Segments...) {
		whole[turn] = "one"
	}
	s, _ := d.Score(whole)
	near(t, "Pk of one episode", s.Figures[pk], 2.0/8, 0)
	s, _ = d.Score(Owners{})
	near(t, "Pk of no episode", s.Figures[pk], 6.0/8, 0)
	if _, ok := (Dialogue{[][]string{{"0"}, {"1"}}}).Score(whole); ok {
		t.Error("two turns were scored")
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	low, high := wilson(0.8, 10)
	near(t, "Wilson's lower bound", low, 0.4902, 1e-4)
	near(t, "Wilson's upper bound", high, 0.9433, 1e-4)

	rng, covered := NewRand(), 0.0
	const runs = 100
	for range runs {
		sample := make([]float64, 40)
		for i := range sample {
			sample[i] = rng.Float64()
		}
		low, high := bootstrap(sample, rng, Mean)
		covered += share(low < 0.5 && 0.5 < high)
	}
	near(t, "coverage", covered/runs, 0.94, 0.05)
}

func TestThePairedTestIsMcNemarsOnRightAndWrong(t *testing.T) {
	pairs := slices.Concat(slices.Repeat([]Pair{{"a", 0, 1}}, 8), slices.Repeat([]Pair{{"b", 1, 0}}, 2), slices.Repeat([]Pair{{"b", 1, 1}}, 30))
	results := Compare(pairs, NewRand())
	if all := results[0]; len(results) != 3 || all.Mended != 8 || all.Broken != 2 || all.Right != 32 || all.Changed != 10 || results[2].Labels != 32 {
		t.Fatalf("got %+v", results)
	}
	near(t, "p", results[0].P, (1+10+45)/1024.0, 0.015)
	near(t, "p of no change", Compare(pairs[10:], NewRand())[0].P, 1, 0)
}

func TestALabelMayBeANumber(t *testing.T) {
	var q Question
	if err := json.Unmarshal([]byte(`{"answer": 2022, "category": "4"}`), &q); err != nil || q.Answer != "2022" || q.Category != "4" {
		t.Errorf("got %+v, %v", q, err)
	}
}
