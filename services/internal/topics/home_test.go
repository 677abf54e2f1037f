package topics_test

import (
	"testing"
	"time"

	"github.com/weftlog/weft/services/internal/testkit/livetest"
)

// docs/api.md has its figure.
func TestRecordedHomesAreSteady(t *testing.T) {
	const played, mostUnsteady = 6000, 0.05

	listed, unsteady := 0, 0
	for _, set := range []string{"home-a", "home-b", "home-d", "home-ucami"} {
		events := livetest.Recorded(t, set)
		p := livetest.New(t)
		p.Play(livetest.OnTime(events[:min(played, len(events))]))
		p.WaitUntil(p.Now.Add(time.Hour))
		found := faults(p, func(string) bool { return true })
		t.Logf("%s: of %d scenes, %d were unsteady", set, len(p.Scenes), len(found))
		listed += len(p.Scenes)
		unsteady += len(found)
	}
	if float64(unsteady) > mostUnsteady*float64(listed) {
		t.Errorf("of %d scenes, %d were unsteady", listed, unsteady)
	}
}
