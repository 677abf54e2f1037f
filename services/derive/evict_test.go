package derive

import (
	"testing"
	"time"

	"github.com/weftlog/weft/services/internal/memory/live"
)

func TestBusyHouseholdsCountTowardsTheBudgetAndStay(t *testing.T) {
	busy := &household{name: "busy", engine: live.New(nil), state: running, reportedSize: 600, usedAt: time.Now()}
	quiet := &household{name: "idle", engine: live.New(nil), usedAt: time.Now()}
	p := &partition{households: map[string]*household{"busy": busy, "idle": quiet}, busy: map[*household]bool{busy: true}}
	for _, c := range []struct {
		budget, households int
		keep               time.Duration
	}{{3000, 2, maxKeep}, {900, 2, (minKeep + maxKeep) / 2}, {600, 2, minKeep}, {500, 1, minKeep}} {
		if size := p.evict(c.budget); size != 600 || len(p.households) != c.households || (p.keep-c.keep).Abs() > time.Second {
			t.Errorf("%+v: holds %d events of %d households for %s", c, size, len(p.households), p.keep)
		}
	}
}
