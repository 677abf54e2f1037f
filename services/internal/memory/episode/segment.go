package episode

import (
	"math"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/portable"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// ages is how many lengths of a topic are told apart. The last stands for any longer one.
const ages = 5

// openingOdds counts against a topic that would hold nothing but the opening turn, often a greeting.
const openingOdds = 10

// segment returns the index of each topic's first turn. It takes time linear in the text.
//
// The signals around each gap between turns give the log-odds of a change of topic there, to
// which the age of the current topic adds. The likeliest sequence of changes is then found
// by the Viterbi algorithm, with that age as the state.
func (d *Dialogue) segment(w *weightSet, rules *strategy.Episodes) []int {
	odds := make([]float64, len(d.turns))
	// from[i][age] is the age before turn i on the best path to that age after it.
	from := make([][ages]uint8, len(d.turns))
	var best [ages]float64
	for age := 1; age < ages; age++ {
		best[age] = math.Inf(-1)
	}
	for i := 1; i < len(d.turns); i++ {
		service := d.service(i)
		odds[i] = d.logOdds(w, i, service) + rules.TopicBias
		if i == 1 {
			odds[i] -= openingOdds
		}
		var next [ages]float64
		for age := range next {
			next[age] = math.Inf(-1)
		}
		for age, score := range best {
			z := odds[i] + w.ages[age].at(service)
			// Rounding keeps the last bits of a processor's arithmetic from deciding a tie.
			stay := score - math.Round(1e6*portable.Log1p(portable.Exp(z)))
			if change := stay + math.Round(1e6*z); change > next[0] {
				next[0], from[i][0] = change, uint8(age)
			}
			if older := min(age+1, ages-1); stay > next[older] {
				next[older], from[i][older] = stay, uint8(age)
			}
		}
		best = next
	}

	var starts []int
	age := slices.Index(best[:], slices.Max(best[:]))
	for i := len(d.turns) - 1; i >= 0; i-- {
		if age == 0 {
			starts = append(starts, i)
		}
		age = int(from[i][age])
	}
	slices.Reverse(starts)
	return splitLong(starts, odds, rules.TopicMaxTurns)
}

// splitLong cuts topics of more than limit turns. It works from the front, so growth moves no cut.
func splitLong(starts []int, odds []float64, limit int) []int {
	var out []int
	for i, start := range starts {
		end := len(odds)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		out = append(out, start)
		for end-start > limit {
			candidates := odds[start+limit/2 : start+limit+1]
			start += limit/2 + slices.Index(candidates, slices.Max(candidates))
			out = append(out, start)
		}
	}
	return out
}

// logOdds weighs the signals about the gap before a turn, all but the topic's age.
func (d *Dialogue) logOdds(w *weightSet, at int, service float64) (sum float64) {
	for m, value := range d.measures(at) {
		sum += float64(value * w.measures[m].at(service))
	}
	for _, c := range w.cues {
		if d.hasCue(at+c.turn, c.cue) {
			sum += c.at(service)
		}
	}
	return sum
}

func (d *Dialogue) hasCue(turn int, c cue) bool {
	return turn >= 0 && turn < len(d.turns) && d.turns[turn].cues.has(c)
}

// weight is what a signal adds to the log-odds of a new topic, in each register.
type weight struct{ chat, service float64 }

func (w weight) at(service float64) float64 { return w.chat + float64(service*(w.service-w.chat)) }

// cueWeight is the weight of a cue in one of the turns around a gap.
type cueWeight struct {
	turn int
	cue  cue
	weight
}

// weightSet has a weight for every signal.
type weightSet struct {
	measures [measureCount]weight
	ages     [ages]weight
	cues     []cueWeight
}

// builtIn is the weights in weights.go. Only the program that fits them uses any others.
var builtIn = &weightSet{measureWeights, ageWeights, cueWeights}
