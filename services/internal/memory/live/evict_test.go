package live_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/simulator"
)

// Lanes are evicted one by one, so a rule may be given a group without its surroundings. The step is then
// abandoned, but only if the rule returns.
func TestTheRulesSurviveEvictedSurroundings(t *testing.T) {
	var events []event.Event
	for u := range simulator.Uploads(simulator.Config{Seed: 3, Days: 8}) {
		events = append(events, u.Event)
	}
	for _, seed := range []uint64{2, 8} {
		t.Run(fmt.Sprintf("seed=%d", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 1))
			runs := slices.Collect(slices.Chunk(events, 400))
			r.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
			s := newShell(t)
			for _, run := range runs {
				for batch := range slices.Chunk(run, 50+r.IntN(400)) {
					s.apply(batch)
					s.engine.Trim(0)
				}
			}
			s.check()
		})
	}
}
