package e2e

import (
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/services/internal/testkit"
)

func TestNowFollowsADrive(t *testing.T) {
	s := start(t)
	home, before := s.Household("home"), time.Now().Add(-time.Minute).Truncate(time.Second)
	events := drive("mei", time.Now(), 60)
	// One at a time, so that most arrive while deriving is debounced. A read must cut that wait short.
	for i, e := range events {
		s.Publish("home", e)
		if i < 50 {
			continue
		}
		now := testkit.Must(home.Now(t.Context(), client.Query{}))
		if len(now.People) != 1 || now.People[0].Scene == nil || now.People[0].Scene.Kind != "drive" || !now.People[0].Scene.End.Equal(e.Time) {
			t.Fatalf("after fix %d: %+v", i, now)
		}
	}
	if then := testkit.Must(home.Now(t.Context(), client.Query{AsOf: before.Format(time.RFC3339)})); !then.At.Equal(before) || len(then.People) > 0 {
		t.Errorf("before any event had arrived: %+v", then)
	}
}
