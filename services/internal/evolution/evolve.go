// Package evolution improves a strategy under governance: it observes where labels are missed,
// searches for a better strategy, and verifies the result on labels that the search never saw.
//
// Its parts are measure (scores and statistics), govern (gates and history) and tune (the search), which are
// pure; bench, which runs a strategy on a copy of the past; and suite, which reads and writes labels.
// Governor applies them to a running household.
package evolution

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/evolution/bench"
	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/evolution/tune"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

const (
	// searchedShare is how much of the labels is searched on, unless others are held out.
	searchedShare = 2.0 / 3
	// maxEarlier is how many of a household's earlier strategies are scored again.
	maxEarlier = 5
)

// Config says what to evolve.
type Config struct {
	Search bench.Set
	// Holdout is what the result is verified on. If it is empty, a third of Search is kept for that.
	Holdout bench.Set
	// Start is where the search begins, and InForce what its result must beat.
	Start, InForce strategy.Strategy
	History        govern.History

	// Budget bounds the search, not the scoring before and after it. So does Trials, unless it is zero.
	Budget time.Duration
	Trials int
	Seed   uint64
	// Took, if set, hears of each step of the search.
	Took func(tune.Step)
}

// labels is a part of a set.
type labels struct {
	bench.Set
	part bench.Part
}

func (l labels) names() (names []string) {
	for _, b := range l.Set {
		names = append(names, b.Name)
	}
	return names
}

// Run observes, improves and verifies. It adopts nothing.
func Run(ctx context.Context, cfg Config) (*Report, error) {
	searched, held := labels{cfg.Search, bench.All}, labels{cfg.Holdout, bench.All}
	if len(cfg.Holdout) == 0 {
		searched.part, held = bench.Part{To: searchedShare}, labels{cfg.Search, bench.Part{From: searchedShare, To: 1}}
	}
	r := &Report{Searched: searched.names(), HeldOut: held.names(), Split: len(cfg.Holdout) == 0, Seed: cfg.Seed, Base: govern.ID(cfg.InForce)}

	// Both come first so that embedding, which is done once, is not charged to the budget.
	before, err := held.Score(ctx, cfg.InForce, held.part)
	if err != nil {
		return nil, err
	}
	misses, count, err := searched.Diagnose(ctx, cfg.Start, searched.part, nil)
	if err != nil {
		return nil, err
	}
	r.Labels = count
	r.MissesBefore = bench.Totals(misses)
	if count == 0 || len(before) == 0 {
		return nil, errors.New("there are too few labels to search on some and verify on others")
	}

	began := time.Now()
	if r.Search, err = tune.Run(searchConfig(ctx, cfg, searched, began)); err != nil {
		return nil, err
	}
	r.Seconds = time.Since(began).Round(time.Second).Seconds()
	if misses, _, err = searched.Diagnose(ctx, r.Search.Best, searched.part, nil); err != nil {
		return nil, err
	}
	r.MissesAfter = bench.Totals(misses)
	return r, r.verify(ctx, cfg, held, before)
}

func searchConfig(ctx context.Context, cfg Config, searched labels, began time.Time) tune.Config {
	earlier := cfg.History.Earlier()
	return tune.Config{
		Start: cfg.Start, Earlier: earlier[:min(len(earlier), maxEarlier)], Record: cfg.History.Record(),
		Rand: rand.New(rand.NewPCG(cfg.Seed, 0)), Took: cfg.Took,
		Score: func(s strategy.Strategy, fold int) ([]measure.Score, error) {
			return searched.Score(ctx, s, searched.part.Fold(fold, tune.Folds))
		},
		Observe: func(s strategy.Strategy) (tune.Observation, error) {
			misses, _, err := searched.Diagnose(ctx, s, searched.part, nil)
			seen := tune.Observation{Properties: searched.Properties(s)}
			for _, miss := range misses {
				for _, loss := range miss.Losses {
					seen.Leads = append(seen.Leads, loss.Leads...)
				}
			}
			return seen, err
		},
		Contests: func(s strategy.Strategy) (measure.Contests, error) { return searched.Contests(ctx, s, searched.part) },
		Spent: func(trials int) float64 {
			spent := float64(time.Since(began)) / float64(cfg.Budget)
			if cfg.Trials > 0 {
				return max(spent, float64(trials)/float64(cfg.Trials))
			}
			return spent
		},
	}
}

// verify shows the held-out labels just one candidate. Were they to choose among several, they
// would no longer be held out.
func (r *Report) verify(ctx context.Context, cfg Config, held labels, before []measure.Score) error {
	best := r.Search.Best
	after, err := held.Score(ctx, best, held.part)
	if err != nil {
		return err
	}
	standard, err := held.Score(ctx, strategy.Default(), held.part)
	if err != nil {
		return err
	}
	summarise := func(scores []measure.Score) []measure.Estimate { return measure.Summarise(scores, measure.NewRand()) }
	r.Before, r.After, r.Default = summarise(before), summarise(after), summarise(standard)
	r.OverDefault = measure.Compare(measure.Pairs(standard, after), measure.NewRand())[0]

	r.ID, r.Pairs = govern.ID(best), measure.Pairs(before, after)
	verdict, err := govern.Review(govern.Proposal{
		Candidate: govern.Document(best), InForce: cfg.InForce, History: cfg.History,
		Measure: func(strategy.Strategy) ([]measure.Pair, error) { return r.Pairs, nil },
	})
	if err == nil {
		r.Review, r.Proven = verdict.StrategyReview, verdict.Proven()
	}
	return err
}

// Report is what a run found.
type Report struct {
	Searched []string `json:"searched"`
	HeldOut  []string `json:"held_out"`
	// Split says that the same suites were divided between the two.
	Split   bool    `json:"split"`
	Seed    uint64  `json:"seed"`
	Seconds float64 `json:"seconds"`

	// Labels is how many were searched on, and the misses are among those.
	Labels       int                 `json:"labels"`
	MissesBefore map[bench.Stage]int `json:"misses_before"`
	MissesAfter  map[bench.Stage]int `json:"misses_after"`
	Search       *tune.Result        `json:"search"`

	// Base names the strategy in force, and ID the best found. All that follows is on held-out labels.
	Base        string               `json:"base"`
	ID          string               `json:"id"`
	Before      []measure.Estimate   `json:"before"`
	After       []measure.Estimate   `json:"after"`
	Default     []measure.Estimate   `json:"default"`
	OverDefault event.PairedResult   `json:"over_default"`
	Review      event.StrategyReview `json:"review"`
	// Proven says that it passed every gate, the paired test included.
	Proven bool           `json:"proven"`
	Pairs  []measure.Pair `json:"-"`
}
