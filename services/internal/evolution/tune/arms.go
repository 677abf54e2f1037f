package tune

import (
	"math"
	"slices"
	"strings"

	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// Arm is a move, and how it has done.
type Arm struct {
	govern.Move
	Trials int     `json:"trials"`
	Kept   int     `json:"kept"`
	Gain   float64 `json:"gain"`

	field strategy.Field
	// promise is from 0 to 1: how strongly the diagnosis points here. At 0 the arm is not pulled.
	promise float64
	// pulls and reward include the household's own record of the move.
	pulls, reward float64
}

func newArms(record map[govern.Move]govern.Tally) (arms []*Arm) {
	for _, f := range strategy.Fields() {
		for _, move := range movesOf(f) {
			t := record[move]
			arms = append(arms, &Arm{Move: move, field: f, pulls: float64(t.Successes + t.Failures), reward: float64(t.Successes)})
		}
	}
	return arms
}

// aim shares each lead among the arms that it fits, so that a lead to one field counts for more
// than a lead to its whole section.
func (s *search) aim() {
	weights, counts := make([]float64, len(s.arms)), map[govern.Move]float64{}
	var leads []govern.Move // In order, since a sum of floats depends on it.
	s.suspects = nil
	for _, lead := range s.seen.Leads {
		if property, ok := strings.CutPrefix(lead.Path, schemaPath+"."); ok {
			s.suspects, lead.Path = append(s.suspects, property), schemaPath
		}
		counts[lead]++
		if counts[lead] == 1 {
			leads = append(leads, lead)
		}
	}
	for _, lead := range leads {
		var fitting []int
		for i, arm := range s.arms {
			if fits(lead, arm.Move) {
				fitting = append(fitting, i)
			}
		}
		for _, i := range fitting {
			weights[i] += counts[lead] / float64(len(fitting))
		}
	}
	// The diagnosis sees only misses, and never a stage that is turned off, so it is a weak guide:
	// the root keeps it from starving the moves that it barely points to.
	most := max(slices.Max(weights), 1)
	for i, arm := range s.arms {
		arm.promise = math.Pow(weights[i]/most, 0.25)
	}
}

func fits(lead, move govern.Move) bool {
	if strings.HasSuffix(lead.Path, ".") || strings.HasSuffix(lead.Path, "_") {
		return strings.HasPrefix(move.Path, lead.Path)
	}
	return lead.Path == move.Path && lead.Direction*move.Direction >= 0
}

// choose is UCB1, with each arm's bonus scaled by its promise. It is nil if no arm has any.
func (s *search) choose() (chosen *Arm) {
	const exploration = 0.5
	total, highest := 2.0, 0.0
	for _, arm := range s.arms {
		total += arm.pulls
	}
	for _, arm := range s.arms {
		n := arm.pulls + 1
		if bound := arm.reward/n + exploration*arm.promise*math.Sqrt(2*math.Log(total)/n); arm.promise > 0 && bound > highest {
			chosen, highest = arm, bound
		}
	}
	return chosen
}

func (s *search) promising() (n int) {
	for _, arm := range s.arms {
		if arm.promise > 0 {
			n++
		}
	}
	return n
}
