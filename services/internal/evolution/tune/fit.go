package tune

import (
	"math"
	"slices"

	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

const (
	// fewestContests is how many questions a stage must touch for its weight to be fitted.
	fewestContests = 20
	// refits bounds the fits in a row. One is not enough, since later stages start from the best
	// matches of earlier ones, and so their signals change with the weights.
	refits = 3
)

// refit changes all of recall's weights at once. One at a time, that takes hundreds of trials,
// each of which is a chance to be fooled by noise.
func (s *search) refit() error {
	for i := 0; i < refits && s.Contests != nil && s.Spent(s.result.Trials) < climbing; i++ {
		contests, err := s.Contests(s.current.Strategy)
		if err != nil {
			return err
		}
		candidate := fitted(s.current.Strategy, contests)
		if s.tried[govern.ID(candidate)] {
			return nil
		}
		s.tried[govern.ID(candidate)] = true
		s.result.Trials++
		c, _, err := s.score(candidate, false)
		if err != nil || c.mean < s.current.mean+leastGain || s.sacrifices(c) {
			return err
		}
		s.take(c, Fitted)
	}
	return nil
}

// fitted returns the strategy with the weights that best explain the contests. Only their ratios
// rank, so they keep their sum, and thereby their share against the weights left alone.
func fitted(s strategy.Strategy, contests measure.Contests) strategy.Strategy {
	var columns []int
	for i := range contests.Fields {
		touched := 0
		for _, c := range contests.Questions {
			if slices.ContainsFunc(c.Signals, func(signals []float64) bool { return signals[i] != 0 }) {
				touched++
			}
		}
		if touched >= fewestContests {
			columns = append(columns, i)
		}
	}
	weights := fit(contests.Questions, columns, len(contests.Fields))

	var before, after float64
	scale, fields := math.Inf(1), strategy.Fields()
	for _, i := range columns {
		f := fields[slices.IndexFunc(fields, func(f strategy.Field) bool { return f.Path == contests.Fields[i] })]
		old, _ := s.Get(f.Path)
		before, after, scale = before+old.(float64), after+weights[i], min(scale, *f.Max/weights[i])
	}
	if after == 0 {
		return s
	}
	scale = min(scale, max(before, 1)/after)
	for _, i := range columns {
		_ = s.Set(contests.Fields[i], math.Round(100*weights[i]*scale)/100) // If refused, it keeps its value.
	}
	return s
}

// fit finds the weights, none negative, under which a softmax over each question's candidates most
// often picks the gold. It descends with momentum, each weight at its own pace (as Adam does).
func fit(contests []measure.Contest, columns []int, fields int) []float64 {
	const steps, pace, ridge = 120, 0.25, 1.0
	weights, speed, size := make([]float64, fields), make([]float64, fields), make([]float64, fields)
	for step := 1.0; step <= steps && len(columns) > 0; step++ {
		slope := make([]float64, fields)
		for _, c := range contests {
			addSlope(slope, c, weights, columns)
		}
		for _, i := range columns {
			g := slope[i] + ridge*weights[i]
			speed[i], size[i] = 0.8*speed[i]+0.2*g, size[i]+g*g
			if size[i] > 0 {
				weights[i] = max(0, weights[i]-pace*speed[i]/math.Sqrt(size[i]/step))
			}
		}
	}
	return weights
}

// addSlope adds the gradient of one question's loss: the mean, over its units of evidence, of
// minus the log of the chance of picking an event of that unit.
func addSlope(slope []float64, c measure.Contest, weights []float64, columns []int) {
	odds := make([]float64, len(c.Signals))
	var total float64
	for place, signals := range c.Signals {
		var score float64
		for _, i := range columns {
			score += weights[i] * signals[i]
		}
		odds[place] = math.Exp(score)
		total += odds[place]
	}
	add := func(place int, share float64) {
		for _, i := range columns {
			slope[i] += share * c.Signals[place][i]
		}
	}
	for place := range odds {
		add(place, odds[place]/total)
	}
	for _, unit := range c.Gold {
		var together float64
		for _, place := range unit {
			together += odds[place]
		}
		for _, place := range unit {
			add(place, -odds[place]/together/float64(len(c.Gold)))
		}
	}
}
