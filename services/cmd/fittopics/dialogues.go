package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/evolution/suite"
	"github.com/weftlog/weft/services/internal/memory/episode"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// labelledSet is the dialogues of one suite.
type labelledSet struct {
	name      string
	dialogues []dialogue
}

type dialogue struct {
	*episode.Dialogue
	labels  measure.Dialogue
	samples []sample
}

func readSet(dir string) (labelledSet, error) {
	s, err := suite.Read(dir)
	if err != nil {
		return labelledSet{}, err
	}
	if len(s.Dialogues) == 0 {
		return labelledSet{}, fmt.Errorf("%s has no labels of topics", dir)
	}
	events := map[string]*model.Evidence{}
	for _, e := range s.Evidence {
		events[e.String()] = e
	}

	set := labelledSet{name: s.Name}
	for _, labels := range s.Dialogues {
		var turns []*model.Evidence
		for _, name := range slices.Concat(labels.Segments...) {
			if events[name] == nil {
				return labelledSet{}, fmt.Errorf("%s labels the event %q, which is missing or invalid", dir, name)
			}
			turns = append(turns, events[name])
		}
		read := episode.ReadDialogue(turns)
		set.dialogues = append(set.dialogues, dialogue{read, labels, samplesOf(read, labels)})
	}
	return set, nil
}

// samplesOf leaves out the gap after the opening turn, where a fixed rule outweighs any weights.
func samplesOf(d *episode.Dialogue, labels measure.Dialogue) []sample {
	var samples []sample
	at, topicStart := 0, 0
	for _, topic := range labels.Segments {
		for i := range topic {
			changed := i == 0
			if at > 1 {
				samples = append(samples, sample{d.Features(at, topicStart), changed})
			}
			if changed {
				topicStart = at
			}
			at++
		}
	}
	return samples
}

// noFold makes fit use every dialogue.
const noFold = -1

func foldOf(dialogue int) int { return dialogue % folds }

// fit returns weights, rounded as weights.go has them, for the dialogues outside one fold.
func fit(sets []labelledSet, heldOut int, p penalty) ([]float64, error) {
	var samples []sample
	for _, set := range sets {
		for i, d := range set.dialogues {
			if foldOf(i) != heldOut {
				samples = append(samples, d.samples...)
			}
		}
	}
	weights, err := regress(samples, len(episode.TopicWeights()), p)
	for i, w := range weights {
		weights[i] = float64(int(math.Round(10*w))) / 10 // An int has no negative zero.
	}
	return weights, err
}

// pk is the mean Pk of the set's dialogues under the default strategy. Each is split with the weights
// for its fold. It is NaN if all are too short to score.
func (s labelledSet) pk(weightsFor func(fold int) []float64) float64 {
	rules := strategy.Default().Episodes
	var sum, scored float64
	for i, d := range s.dialogues {
		starts := d.TopicStarts(weightsFor(foldOf(i)), &rules)
		owners := measure.Owners{}
		for at, name := range slices.Concat(d.labels.Segments...) {
			topic, _ := slices.BinarySearch(starts, at+1)
			owners[name] = strconv.Itoa(topic)
		}
		if score, ok := d.labels.Score(owners); ok {
			sum += 1 - score.Value
			scored++
		}
	}
	return sum / scored
}
