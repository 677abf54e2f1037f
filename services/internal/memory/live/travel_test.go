package live_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/weftlog/weft/services/internal/testkit/householdtest"
	"github.com/weftlog/weft/services/internal/testkit/traveltest"
)

// A position that comes late moves other devices' scenes to another clock, and maybe to another day.
func TestTheEngineAgreesWithDeriveThroughTravel(t *testing.T) {
	for seed := range uint64(*householdtest.Seeds) {
		for name, order := range orders {
			t.Run(fmt.Sprintf("seed=%d/%s", seed, name), func(t *testing.T) {
				events, _ := traveltest.Traveller(seed)
				r := rand.New(rand.NewPCG(seed, 1))
				newShell(t).feed(r, order.arrange(r, events), order.batches)
			})
		}
	}
}
