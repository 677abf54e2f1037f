package govern

import (
	"github.com/weftlog/weft/services/internal/evolution/measure"
)

// Submission is a caller's request to change a household's strategy, with what to judge it on.
type Submission struct {
	// Candidate is a strategy's document.
	Candidate []byte
	Motive    string
	Waive     []string
	// Base, if set, is the id of the strategy that must still be in force.
	Base string
	// Questions are about the household's own evidence, and Pairs were measured elsewhere.
	Questions []measure.Question
	Pairs     []measure.Pair
	// HeldOut has only Pairs judged.
	HeldOut bool
}
