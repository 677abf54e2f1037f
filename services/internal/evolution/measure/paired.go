package measure

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/weftlog/weft/pkg/event"
)

// Pair is one label's value under the strategy in force, and under a candidate.
type Pair struct {
	Category string  `json:"category,omitempty"`
	Before   float64 `json:"before"`
	After    float64 `json:"after"`
}

// Pairs joins two strategies' scores of the same labels. Groups are one category, since they
// depend on each other: a scene that swallows one also spoils its neighbour.
func Pairs(before, after []Score) []Pair {
	pairs := make([]Pair, len(before))
	for i, s := range before {
		if s.Kind == Groups {
			s.Category = ""
		}
		pairs[i] = Pair{cmp.Or(s.Category, string(s.Kind)), s.Value, after[i].Value}
	}
	return pairs
}

// Compare tests all the pairs together and then, if they have several, each category.
func Compare(pairs []Pair, rng *rand.Rand) []event.PairedResult {
	if len(pairs) == 0 {
		return nil
	}
	results := []event.PairedResult{compare("", pairs, rng)}
	categories := map[string][]Pair{}
	for _, p := range pairs {
		name := cmp.Or(p.Category, string(Questions))
		categories[name] = append(categories[name], p)
	}
	if len(categories) > 1 {
		for _, name := range slices.Sorted(maps.Keys(categories)) {
			results = append(results, compare(name, categories[name], rng))
		}
	}
	return results
}

func compare(category string, pairs []Pair, rng *rand.Rand) event.PairedResult {
	r := event.PairedResult{Category: category, Labels: len(pairs)}
	gains := make([]float64, len(pairs))
	for i, p := range pairs {
		gains[i] = p.After - p.Before
		r.Before, r.After = r.Before+p.Before, r.After+p.After
		r.Changed += int(share(math.Abs(gains[i]) > noise))
		r.Right += int(share(Right(p.Before)))
		r.Broken += int(share(Right(p.Before) && !Right(p.After)))
		r.Mended += int(share(!Right(p.Before) && Right(p.After)))
	}
	low, high := bootstrap(gains, rng, Mean)
	n := float64(len(pairs))
	r.Before, r.After, r.Low, r.High, r.P = rounded(r.Before/n), rounded(r.After/n), rounded(low), rounded(high), rounded(signFlip(gains, rng))
	return r
}

// noise is more than the rounding error of a sum of scores.
const noise = 1e-9

// signFlip is the chance of so great a total gain if each label were as likely to go either way.
// On labels that are only right or wrong, this is McNemar's test.
func signFlip(gains []float64, rng *rand.Rand) float64 {
	gains = slices.DeleteFunc(slices.Clone(gains), func(g float64) bool { return math.Abs(g) <= noise })
	asGreat := 1.0 // The observed signs count too, so that the chance is never zero.
	for range resamples {
		var flipped float64
		for _, g := range gains {
			flipped += g * float64(rng.Uint64()&1)
		}
		asGreat += share(flipped <= noise)
	}
	return asGreat / (resamples + 1)
}

// Mean is zero for no values.
func Mean(values []float64) (mean float64) {
	for _, v := range values {
		mean += v
	}
	return mean / float64(max(1, len(values)))
}

// NewRand returns the generator that makes every report of the same scores come out the same.
func NewRand() *rand.Rand { return rand.New(rand.NewPCG(0, 0)) }
