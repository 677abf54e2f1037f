package rank

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/model"
)

const (
	walkSteps = 3
	// maxEdges bounds the links followed from one unit, and maxWalkers the units in one step.
	maxEdges, maxWalkers = 64, 200
	// Associations are looked for among this many of the best units, and each seed's closest
	// associationSample are split into two Gaussians.
	associationPool, associationSample = 120, 30
)

// linked lists the units one link away: between an event and the scene or episode that holds it,
// a scene and what led to it or belongs with it, and a fact and its evidence.
func (s *search) linked(i slot) []slot {
	e := &s.entries[i]
	var to []slot
	if e.evidence != nil {
		to = append([]slot{e.scene, e.episode}, s.citers[e.evidence.Ref]...)
	} else {
		to = s.members(i)
		if scene, ok := e.output.(*model.Scene); ok {
			to = append(to, s.slotsOf(cited(scene))...)
		}
	}
	to = s.alive(to)
	return to[:min(len(to), maxEdges)]
}

// pageRank is Personalised PageRank from the seeds, summed over a few steps. What a walker would
// keep by never moving is left out, since the seeds have their scores already.
func (s *search) pageRank(signal signal) {
	associated := s.associate()
	walkers := map[slot]float32{}
	for _, seed := range s.seeds {
		walkers[seed] = s.trust(seed)
	}
	for range walkSteps {
		order := slices.SortedFunc(maps.Keys(walkers), func(a, b slot) int {
			return cmp.Or(cmp.Compare(walkers[b], walkers[a]), s.newestFirst(a, b))
		})
		next := map[slot]float32{}
		for _, from := range order[:min(len(order), maxWalkers)] {
			edges := append(s.linked(from), associated[from]...)
			for _, to := range edges {
				share := float32(s.Damping) * walkers[from] / float32(len(edges))
				next[to] += share
				signal[to] += share
			}
		}
		walkers = next
	}
	for i, value := range s.normalise(signal) {
		if value > 0 {
			signal[i] = float32(math.Sqrt(float64(value))) // Shares fall steeply with each step.
		}
	}
}

// associate links each seed to the units that are like it. Doing so at query time, among the
// candidates, keeps the links independent of the order in which units arrived.
func (s *search) associate() map[slot][]slot {
	if !s.Associations || !s.result.Trace.Dense {
		return nil
	}
	pool := s.best(s.score, max(associationPool, len(s.seeds)))
	keys := make([]string, len(pool))
	for i, candidate := range pool {
		keys[i] = s.entries[candidate].Key
	}
	vectors := s.Vectors.Get(keys)
	associated := map[slot][]slot{}
	for a, seed := range pool {
		if vectors[a] == nil || !slices.Contains(s.seeds, seed) {
			continue
		}
		var others []int
		similarity := make([]float64, len(pool))
		for b := range pool {
			if b != a && vectors[b] != nil {
				others = append(others, b)
				similarity[b] = float64(Dot(vectors[a], vectors[b]))
			}
		}
		slices.SortStableFunc(others, func(i, j int) int { return cmp.Compare(similarity[j], similarity[i]) })
		sample := make([]float64, min(len(others), associationSample))
		for i := range sample {
			sample[i] = similarity[others[i]]
		}
		for _, b := range others[:upperComponent(sample)] {
			associated[seed] = append(associated[seed], pool[b])
		}
	}
	return associated
}

// upperComponent fits two Gaussians to values in descending order, by expectation-maximisation,
// and returns how many of the first values belong to the higher one.
func upperComponent(values []float64) int {
	const rounds, minVariance, minValues = 20, 1e-4, 4
	n := len(values)
	if n < minValues || values[0] == values[n-1] {
		return 0
	}
	upper := make([]float64, n) // Each value's membership of the higher Gaussian.
	for i, v := range values {
		upper[i] = (v - values[n-1]) / (values[0] - values[n-1])
	}
	fit := func(membership func(i int) float64) (logDensity func(float64) float64) {
		mass, mean, variance := 1e-12, 0.0, 0.0
		for i, v := range values {
			mass, mean = mass+membership(i), mean+membership(i)*v
		}
		mean /= mass
		for i, v := range values {
			variance += membership(i) * (v - mean) * (v - mean)
		}
		variance = max(variance/mass, minVariance)
		scale := math.Log(mass / math.Sqrt(variance))
		return func(v float64) float64 { return scale - (v-mean)*(v-mean)/(2*variance) }
	}
	for range rounds {
		high, low := fit(func(i int) float64 { return upper[i] }), fit(func(i int) float64 { return 1 - upper[i] })
		for i, v := range values {
			upper[i] = 1 / (1 + math.Exp(low(v)-high(v)))
		}
	}
	return max(0, slices.IndexFunc(upper, func(p float64) bool { return p < 0.5 }))
}
