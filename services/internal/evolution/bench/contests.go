package bench

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/search/rank"
)

// faint is a weight that hardly changes a ranking, but has its stage run and be traced.
const faint = 0.02

// Contests reads from recall's traces what each stage, even one that is turned off, makes of each
// event that competes for a question.
func (set Set) Contests(ctx context.Context, s strategy.Strategy, p Part) (measure.Contests, error) {
	var contests measure.Contests
	for _, f := range strategy.Fields() {
		value, _ := s.Get(f.Path)
		if weight, ok := value.(float64); ok && strings.HasPrefix(f.Path, "recall.") && s.Set(f.Path, max(weight, faint)) == nil {
			contests.Fields = append(contests.Fields, f.Path)
		}
	}
	for _, b := range set {
		answers, err := b.ask(ctx, s, b.questions(p), traced)
		if err != nil {
			return contests, err
		}
		for _, a := range answers {
			if c := a.contest(contests.Fields); len(c.Gold) > 0 {
				contests.Questions = append(contests.Questions, c)
			}
		}
	}
	return contests, nil
}

func (a *answer) contest(fields []string) (c measure.Contest) {
	columns, weights := map[string]int{}, map[string]float64{}
	for _, stage := range a.Trace.Stages {
		if i := slices.Index(fields, "recall."+stage.Name); i >= 0 {
			columns[stage.Name], weights[stage.Name] = i, math.Abs(stage.Weight)
		}
	}
	places := map[string]int{}
	for _, candidate := range a.Trace.Candidates {
		name, isEvent := strings.CutPrefix(candidate.Key, string(rank.Event)+" ")
		if !isEvent || candidate.Fate == rank.Filtered {
			continue
		}
		signals := make([]float64, len(fields))
		for _, step := range candidate.Path {
			if i, weighed := columns[step.Stage]; weighed {
				signals[i] = step.Added / weights[step.Stage]
			}
		}
		places[name], c.Signals = len(c.Signals), append(c.Signals, signals)
	}
	for _, unit := range a.Gold {
		var found []int
		for _, name := range unit {
			if place, ok := places[name]; ok {
				found = append(found, place)
			}
		}
		if len(found) > 0 {
			c.Gold = append(c.Gold, found)
		}
	}
	return c
}
