package episode

import (
	"slices"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// This file shows segmentation to services/cmd/fittopics as a linear model. Its vectors are in the
// order of the numbers in weights.go: for each signal, small talk and then service.

// ReadDialogue reads a conversation of one or more turns, in order.
func ReadDialogue(turns []*model.Evidence) *Dialogue { return readDialogue(turns, bodies(turns)) }

// TopicWeights returns the weights that Weft uses.
func TopicWeights() []float64 {
	var vector []float64
	for _, w := range builtIn.list() {
		vector = append(vector, w.chat, w.service)
	}
	return vector
}

// Features describes the gap before a turn, given the first turn of the topic that is going on.
// Their dot product with the weights is the log-odds that a new topic begins there.
func (d *Dialogue) Features(at, topicStart int) []float64 {
	measures := d.measures(at)
	signals := measures[:]

	// The last age is the baseline that the others differ from, so it needs no weight.
	age := at - 1 - topicStart
	for a := range ages {
		signals = append(signals, unit(a == age && a < ages-1))
	}
	for _, c := range builtIn.cues {
		signals = append(signals, unit(d.hasCue(at+c.turn, c.cue)))
	}

	service := d.service(at)
	features := make([]float64, 0, 2*len(signals))
	for _, value := range signals {
		features = append(features, value*(1-service), value*service)
	}
	return features
}

// TopicStarts returns the index of each topic's first turn, as Weft would find it with these weights.
func (d *Dialogue) TopicStarts(weights []float64, rules *strategy.Episodes) []int {
	set := &weightSet{cues: slices.Clone(builtIn.cues)}
	for i, w := range set.list() {
		*w = weight{weights[2*i], weights[2*i+1]}
	}
	return d.segment(set, rules)
}

func (s *weightSet) list() []*weight {
	var all []*weight
	for i := range s.measures {
		all = append(all, &s.measures[i])
	}
	for i := range s.ages {
		all = append(all, &s.ages[i])
	}
	for i := range s.cues {
		all = append(all, &s.cues[i].weight)
	}
	return all
}
