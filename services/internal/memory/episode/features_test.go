package episode

import (
	"math"
	"slices"
	"testing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// Weights that are fitted to the features mean nothing unless segmentation computes the same odds.
func TestFeaturesGiveTheOddsThatSegmentationUses(t *testing.T) {
	var turns []*model.Evidence
	for i, said := range []string{
		"Hi! Do you have any pets?", "I have a dog. And you?", "Oh, I love my cat.", "Mine too.",
		"By the way, I am looking for a hotel in Lyon.", "Would you like one with 4 stars?", "Yes, please book it.",
		"Booked. Anything else?", "Thanks. Will it rain there?", "The forecast is sunny.",
	} {
		turns = append(turns, &model.Evidence{Data: &event.DialogueTurn{Speaker: []string{"mei", "weft"}[i%2], Text: said}})
	}
	d, weights := ReadDialogue(turns), TopicWeights()

	for at := 1; at < len(turns); at++ {
		for start := range at {
			var got float64
			for i, value := range d.Features(at, start) {
				got += value * weights[i]
			}
			service := d.service(at)
			want := d.logOdds(builtIn, at, service) + ageWeights[min(at-1-start, ages-1)].at(service)
			if math.Abs(got-want) > 1e-9 {
				t.Errorf("before turn %d, in a topic from %d: the features give %v, want %v", at, start, got, want)
			}
		}
	}

	rules := strategy.Default().Episodes
	if got, want := d.TopicStarts(weights, &rules), d.segment(builtIn, &rules); !slices.Equal(got, want) || len(want) < 2 {
		t.Errorf("topics start at %v, want %v and more than one", got, want)
	}
}
