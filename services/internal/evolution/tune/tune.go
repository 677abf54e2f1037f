// Package tune looks for a better strategy, by fitting and by mutation. It is pure: scores,
// diagnoses, the budget and chance all come from its caller, and the same ones give the same search.
//
// It never consults the defaults, so that what it finds is owed to the labels alone.
package tune

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

const (
	// Folds is the parts in which labels are scored. A candidate that is behind after one is dropped.
	Folds = 3
	// Drift is how far below the best ever a strategy may fall before the best is restored.
	Drift = 0.03

	// leastGain is what a step must add to the score, and fullGain what earns its arm a whole reward.
	leastGain, fullGain = 0.0005, 0.005
	// climbing is the share of the budget for finding changes. The rest is for pruning the idle ones.
	climbing = 0.85
	// stalls is how many times every arm may be pulled in vain before the search ends by itself.
	stalls = 8
	// observeEvery is how many kept steps make a diagnosis stale.
	observeEvery = 3
)

// Observation is what a diagnosis of the present strategy suggests.
type Observation struct {
	// Leads has a move for each hint of each miss. A path ending in . or _ stands for all that begin so.
	Leads []govern.Move
	// Properties is how each property that has facts behaves.
	Properties map[string]strategy.Property
}

// Config is what a search works with.
type Config struct {
	Start strategy.Strategy
	// Earlier strategies count towards the best ever, and lend their property schemas.
	Earlier []strategy.Strategy
	Record  map[govern.Move]govern.Tally

	// Score scores each label of a fold, in a fixed order.
	Score   func(s strategy.Strategy, fold int) ([]measure.Score, error)
	Observe func(strategy.Strategy) (Observation, error)
	// Contests, if set, lets recall's weights be fitted before any field is mutated.
	Contests func(strategy.Strategy) (measure.Contests, error)
	// Spent is the share of the budget that is gone after so many trials.
	Spent func(trials int) float64
	Rand  *rand.Rand
	// Took, if set, hears of each step.
	Took func(Step)
}

// The reasons for a step.
const (
	Fitted   = "fitted"
	Improved = "improved"
	Wandered = "wandered" // To leave a local best.
	Restored = "restored" // The best ever, after drift.
	Shed     = "shed"     // A change that was doing no good.
)

// Step is one change of the present strategy.
type Step struct {
	Trial   int                 `json:"trial"`
	Reason  string              `json:"reason"`
	Changes []event.FieldChange `json:"changes"`
	Score   float64             `json:"score"`
}

// Result is the best strategy found, and the way there.
type Result struct {
	Best strategy.Strategy `json:"best"`
	// From and To are the scores of the start and the best, on the labels searched.
	From   float64 `json:"from"`
	To     float64 `json:"to"`
	Trials int     `json:"trials"`
	Steps  []Step  `json:"steps"`
	// Arms are the moves that were tried.
	Arms []Arm `json:"arms"`
}

// scored is a strategy with its score for every label, and the guides of those, which are climbed.
type scored struct {
	strategy.Strategy
	scores []measure.Score
	values []float64
	mean   float64
}

type search struct {
	Config
	result               Result
	first, current, best scored
	arms                 []*Arm
	tried                map[string]bool

	seen Observation
	// suspects has a property for each miss that depends on one of its facts.
	suspects []string
}

// Run searches until the budget is spent, or nothing more helps.
func Run(cfg Config) (*Result, error) {
	s := &search{Config: cfg, arms: newArms(cfg.Record), tried: map[string]bool{govern.ID(cfg.Start): true}}
	for _, phase := range []func() error{s.begin, s.refit, s.climb, s.prune} {
		if err := phase(); err != nil {
			return nil, err
		}
	}
	s.result.Best, s.result.To = s.current.Strategy, s.current.mean
	for _, arm := range s.arms {
		if arm.Trials > 0 {
			s.result.Arms = append(s.result.Arms, *arm)
		}
	}
	return &s.result, nil
}

func (s *search) begin() (err error) {
	if s.current, _, err = s.score(s.Start, false); err != nil {
		return err
	}
	s.first, s.best, s.result.From = s.current, s.current, s.current.mean
	for _, earlier := range s.Earlier {
		candidate, whole, err := s.score(earlier, true)
		if err != nil {
			return err
		}
		if whole && candidate.mean > max(s.best.mean, s.current.mean+Drift) {
			s.best = candidate
		}
	}
	s.restore()
	return nil
}

// score scores fold by fold. When racing, it gives up on a candidate that is behind the present one.
func (s *search) score(candidate strategy.Strategy, racing bool) (_ scored, whole bool, err error) {
	c := scored{Strategy: candidate}
	for fold := range Folds {
		scores, err := s.Score(candidate, fold)
		if err != nil {
			return c, false, err
		}
		for _, score := range scores {
			c.scores, c.values = append(c.scores, score), append(c.values, score.Guide)
		}
		if racing && fold < Folds-1 && s.hopeless(c, fold) {
			return c, false, nil
		}
	}
	c.mean = measure.Mean(c.values)
	return c, true, nil
}

// hopeless reports whether a candidate is behind so far, or has left many labels just as they were.
func (s *search) hopeless(c scored, fold int) bool {
	const many, benefitOfDoubt = 50, 0.5
	gain, noise := s.lead(c)
	return gain < -benefitOfDoubt*float64(Folds-2-fold)*noise || noise == 0 && len(c.values) >= many
}

// lead is a candidate's total gain on the labels that it has been scored on, and the standard
// deviation that chance would give that total.
func (s *search) lead(c scored) (gain, noise float64) {
	for i, value := range c.values {
		d := value - s.current.values[i]
		gain, noise = gain+d, noise+d*d
	}
	return gain, math.Sqrt(noise)
}

// convinces keeps the search from following every lucky mutation. The fewer the labels, the less
// it can ask: a gain on one label alone is one deviation.
func (s *search) convinces(c scored) bool {
	const many = 200
	gain, noise := s.lead(c)
	return gain >= noise*(0.5+1.5*min(1, float64(len(c.values))/many))
}

func (s *search) take(to scored, reason string) {
	step := Step{s.result.Trials, reason, govern.Changes(s.current.Strategy, to.Strategy), to.mean}
	s.current = to
	s.result.Steps = append(s.result.Steps, step)
	if s.Took != nil {
		s.Took(step)
	}
	if to.mean > s.best.mean {
		s.best = to
	}
}

func (s *search) restore() {
	if s.current.mean < s.best.mean {
		s.take(s.best, Restored)
	}
}

func (s *search) climb() (err error) {
	defer s.restore()
	observed := -observeEvery
	for sinceStep, sinceBest := 0, 0; s.Spent(s.result.Trials) < climbing; {
		if len(s.result.Steps) >= observed+observeEvery {
			if s.seen, err = s.Observe(s.current.Strategy); err != nil {
				return err
			}
			observed = len(s.result.Steps)
			s.aim()
		}
		arm, patience := s.choose(), s.promising()
		if arm == nil || sinceBest > stalls*patience {
			return nil
		}

		steps, best := len(s.result.Steps), s.best.mean
		stuck := sinceStep > patience
		if err := s.pull(arm, stuck && s.current.mean == best); err != nil {
			return err
		}
		if s.current.mean < s.best.mean-Drift || stuck && steps == len(s.result.Steps) {
			s.restore()
		}
		sinceStep++
		if len(s.result.Steps) > steps {
			sinceStep = 0
		}
		sinceBest++
		if s.best.mean > best {
			sinceBest = 0
		}
	}
	return nil
}

// pull tries one mutation, and keeps it if it is better or, when wandering, worse.
func (s *search) pull(arm *Arm, wandering bool) error {
	arm.pulls++
	candidate := s.current.Strategy
	if candidate.Set(arm.Path, s.mutate(arm.field, arm.Direction)) != nil || !govern.Sound(candidate) || s.tried[govern.ID(candidate)] {
		return nil
	}
	s.tried[govern.ID(candidate)] = true
	s.result.Trials++
	arm.Trials++
	c, whole, err := s.score(candidate, !wandering)
	switch gain := c.mean - s.current.mean; {
	case !whole || s.sacrifices(c):
	case gain >= leastGain && s.convinces(c):
		arm.Kept, arm.Gain, arm.reward = arm.Kept+1, arm.Gain+gain, arm.reward+min(1, gain/fullGain)
		s.take(c, Improved)
	case wandering && gain < 0:
		s.take(c, Wandered)
	}
	return err
}

// sacrifices reports whether a candidate gives up a category, for which the gates would refuse it.
func (s *search) sacrifices(c scored) bool {
	room := map[string]float64{}
	for _, p := range measure.Pairs(s.first.scores, c.scores) {
		room[p.Category] += govern.MaxFall + p.After - p.Before
	}
	return len(room) > 0 && slices.Min(slices.Collect(maps.Values(room))) < 0
}

// prune undoes each change that the rest have made needless: it could only be fitted to noise.
func (s *search) prune() error {
	for _, change := range strategy.Diff(s.Start, s.current.Strategy) {
		candidate := s.current.Strategy
		if s.Spent(s.result.Trials) >= 1 || candidate.Set(change.Path, change.From) != nil {
			break
		}
		s.result.Trials++
		c, _, err := s.score(candidate, false)
		if err != nil {
			return err
		}
		if c.mean > s.best.mean-leastGain && !s.sacrifices(c) {
			s.take(c, Shed)
		}
	}
	return nil
}
