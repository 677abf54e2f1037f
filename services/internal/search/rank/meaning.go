package rank

import (
	"math"
	"slices"
)

// Nearest is how many units the search by vector is asked for.
const Nearest = 400

func (s *search) dense() bool {
	return s.Vectors != nil && s.Vector != nil && s.Meaning+s.MeaningNearby > 0
}

// matchMeaning scales similarities to the range between the best and the worst that the vector search
// returned, because raw ranges differ from one model to the next.
func (s *search) matchMeaning() {
	if !s.dense() {
		return
	}
	matches := slices.DeleteFunc(s.creditPhotos(s.Vectors.Nearest(s.Vector, Nearest)), func(m Match) bool { return s.slots[m.Key] == 0 })
	if len(matches) == 0 {
		return
	}
	s.result.Trace.Dense = true
	floor := matches[len(matches)-1].Similarity
	if len(matches) < Nearest/2 {
		floor = min(floor, 0) // A small memory comes back whole, and its last unit may be a good one.
	}
	own, nearby := s.newSignal(), s.newSignal()
	for _, m := range matches {
		i := s.slots[m.Key]
		own[i] = m.Similarity - floor
		if s.allowed[i] {
			s.judgeSimilarity(i, m.Similarity)
		}
	}
	s.normalise(own)
	for _, m := range matches {
		i := s.slots[m.Key]
		s.own[i] += own[i]
		nearby[i] = max(nearby[i], own[i]*toAnswer)
		s.spread(i, own[i], func(j slot, value float32) { nearby[j] = max(nearby[j], value) })
	}
	s.addStage("meaning", s.Meaning, own)
	s.addStage("meaning_nearby", s.MeaningNearby, s.normalise(nearby))
}

// Dot is the cosine of two vectors of unit length. It is zero if their sizes differ.
func Dot(a, b []float32) (sum float32) {
	if len(a) != len(b) {
		return 0
	}
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// routed is how many units of each granularity the router weighs.
const routed = 30

// granularities passes the match of a scene, episode, day or fact down to its events.
func (s *search) granularities(signal signal) {
	weights := map[Granularity]float64{}
	for _, g := range Granularities[1:] {
		best := s.bestDerived(s.own, routed, g)
		if len(best) == 0 {
			continue
		}
		weight := float32(1)
		if s.Router {
			weight = s.decisiveness(best)
		}
		weights[g] = rounded(weight)
		days := make([]float32, len(s.days))
		for _, i := range best {
			value := weight * s.own[i]
			signal[i] = max(signal[i], value)
			for _, member := range s.members(i) {
				signal[member] = max(signal[member], value)
			}
			if g == Day {
				e := &s.entries[i]
				place, hasUnits := s.dayPlaces[dayOf((e.from+e.to)/2)]
				if hasUnits {
					days[place] = value
				}
			}
		}
		if g != Day {
			continue
		}
		for i, place := range s.unitDays {
			if days[place] > signal[i] && s.isEvent[i] {
				signal[i] = days[place]
			}
		}
	}
	s.normalise(signal)
	s.result.Trace.Router = weights
}

// decisiveness is 1 - H/ln N for the softmax of a granularity's best scores: near one when a
// single unit stands out, and zero when all are alike. Places left empty count as scores of zero.
func (s *search) decisiveness(best []slot) float32 {
	var sum, weighted float64
	for place := range routed {
		logit := -float64(s.own[best[0]])
		if place < len(best) {
			logit += float64(s.own[best[place]])
		}
		logit /= s.Temperature
		sum, weighted = sum+math.Exp(logit), weighted+logit*math.Exp(logit)
	}
	entropy := math.Log(sum) - weighted/sum
	return float32(max(0, 1-entropy/math.Log(routed)))
}
