package measure

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// Kind is a sort of label, named as its file is.
type Kind string

// The kinds of label.
const (
	Questions   Kind = "questions"
	Abstentions Kind = "abstentions"
	Groups      Kind = "groups"
	Topics      Kind = "topics"
)

// The places in Score.Figures.
const (
	recall = iota
	anyUnit
	allUnits
	context
	millis
	abstained
	scenePrecision
	sceneRecall
	pk
	figures
)

// Score is how one strategy did on one label.
type Score struct {
	Kind            Kind
	Suite, Category string
	// Value is from 0 to 1, which is wholly right. The gates judge by it.
	Value float64
	// Guide is Value, lessened a little for a low rank, so that a search can feel a slope.
	Guide   float64
	Figures [figures]float64
}

// Took records how long a question took to answer.
func (s *Score) Took(d time.Duration) { s.Figures[millis] = d.Seconds() * 1000 }

// Right reports whether a label's value is all that it can be.
func Right(value float64) bool { return value > 1-1e-9 }

// Estimate is a measure with its 95% confidence interval.
type Estimate struct {
	Measure string  `json:"measure"`
	Mean    float64 `json:"mean"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
	Labels  int     `json:"labels"`
}

func (e Estimate) String() string { return fmt.Sprintf("%.3f (%.3f-%.3f)", e.Mean, e.Low, e.High) }

// statistic computes a measure from the scores at the picked places, which may repeat.
type statistic func(scores []Score, picked []int) float64

var measures = []struct {
	name string
	kind Kind
	of   statistic
	// binary measures take Wilson's interval, since a bootstrap of all ones claims certainty.
	binary bool
}{
	{"recall@10", Questions, pooled(recall), false},
	{"any@10", Questions, pooled(anyUnit), true},
	{"all@10", Questions, pooled(allUnits), true},
	{"context@10", Questions, pooled(context), false},
	{Latency, Questions, pooled(millis), false},
	{"abstained", Abstentions, pooled(abstained), true},
	{"scene_f1", Groups, bySuite(harmonic), false},
	{"scene_precision", Groups, bySuite(func(p, _ float64) float64 { return p }), false},
	{"scene_recall", Groups, bySuite(func(_, r float64) float64 { return r }), false},
	{"pk", Topics, pooled(pk), false},
}

// Latency is the one measure that depends on the machine.
const Latency = "recall_ms"

func pooled(figure int) statistic {
	return func(scores []Score, picked []int) (mean float64) {
		for _, i := range picked {
			mean += scores[i].Figures[figure]
		}
		return mean / float64(len(picked))
	}
}

// bySuite gives every suite the same weight, however many groups it has.
func bySuite(of func(precision, recall float64) float64) statistic {
	type sums struct {
		suite   string
		p, r, n float64
	}
	return func(scores []Score, picked []int) (mean float64) {
		var suites []sums
		for _, i := range picked {
			s := &scores[i]
			at := slices.IndexFunc(suites, func(sum sums) bool { return sum.suite == s.Suite })
			if at < 0 {
				at, suites = len(suites), append(suites, sums{suite: s.Suite})
			}
			sum := &suites[at]
			sum.p, sum.r, sum.n = sum.p+s.Figures[scenePrecision], sum.r+s.Figures[sceneRecall], sum.n+1
		}
		for _, sum := range suites {
			mean += of(sum.p/sum.n, sum.r/sum.n)
		}
		return mean / float64(len(suites))
	}
}

// Summarise estimates every measure that the scores have labels for.
func Summarise(scores []Score, rng *rand.Rand) []Estimate {
	var estimates []Estimate
	for _, m := range measures {
		var all []int
		for i := range scores {
			if scores[i].Kind == m.kind {
				all = append(all, i)
			}
		}
		if len(all) == 0 {
			continue
		}
		mean := m.of(scores, all)
		var low, high float64
		if m.binary {
			low, high = wilson(mean, len(all))
		} else {
			low, high = bootstrap(all, rng, func(picked []int) float64 { return m.of(scores, picked) })
		}
		estimates = append(estimates, Estimate{m.name, rounded(mean), rounded(low), rounded(high), len(all)})
	}
	return estimates
}

// resamples is the draws of a bootstrap or a permutation test.
const resamples = 2000

// bootstrap returns the 95% percentile interval of a statistic of the members.
func bootstrap[T any](members []T, rng *rand.Rand, of func([]T) float64) (low, high float64) {
	draws, drawn := make([]float64, resamples), make([]T, len(members))
	for d := range draws {
		for i := range drawn {
			drawn[i] = members[rng.IntN(len(members))]
		}
		draws[d] = of(drawn)
	}
	slices.Sort(draws)
	const tail = resamples / 40
	return draws[tail], draws[resamples-1-tail]
}

// wilson returns the 95% score interval of a proportion.
func wilson(p float64, count int) (low, high float64) {
	const z = 1.959964
	n := float64(count)
	centre, spread := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return max(0, centre-spread) / (1 + z*z/n), (centre + spread) / (1 + z*z/n)
}

// rounded keeps four places, and never gives a negative zero.
func rounded(x float64) float64 { return float64(int64(math.Round(x*1e4))) / 1e4 }
