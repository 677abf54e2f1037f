package steward_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/failpoint"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/steward"
)

const earlierForms = "SELECT uniqExact(viewer, class, id, body) - uniqExact(viewer, class, id) FROM weft_store.items WHERE household = 'home'"

// The server is killed at each step of a forget in turn. After a restart, and with no further
// request, that forget must be complete and exact, and must have left no bytes behind.
func TestForgettingSurvivesACrashAtEveryStep(t *testing.T) {
	t.Parallel() // Most of a forget is a wait for ClickHouse to remove old parts.
	s := wefttest.Start(t, noVectors)
	events, rng := simulate(1), rand.New(rand.NewPCG(1, 0))
	s.Publish("home", events...)

	// The steward saves its checkpoint after a forget's last step.
	checkpoint := func() string {
		return s.Query("SELECT max(seq) FROM weft_store.checkpoints WHERE service = '" + steward.Name + "'")
	}
	// Each step has a marked note to forget, which is sent just before the server stops.
	marker := func(step failpoint.Step) string { return fmt.Sprintf("zqxjkv%02d", int(step)) }
	plantAndStop := func(step failpoint.Step) (note event.Ref, opened string) {
		e := event.New("phone/mei", fmt.Sprint("note", int(step)), noon, &event.NoteWritten{Text: marker(step)})
		s.Publish("home", e)
		s.Digest("home")
		s.Stop()
		opened = openLog(t, s.Dir)
		if !strings.Contains(opened, marker(step)) || filesHolding(t, s.Dir, marker(step)) == nil {
			t.Fatal("the searches cannot see the marker")
		}
		return e.Ref(), opened
	}

	completed := checkpoint()
	note, _ := plantAndStop(0)
	for step := range failpoint.Steps {
		var chosen []event.Ref
		chosen, events = split(rng, events, 30)
		s.CrashAt(step, func() error {
			ctx, cancel := context.WithTimeout(t.Context(), testkit.Patience)
			defer cancel()
			return s.Household("home").Do(ctx, http.MethodPost, "forget", nil, steward.Selector{Events: append(chosen, note)}, nil)
		})

		s.Restart()
		atOnce := s.Digest("home")
		testkit.Until(t, fmt.Sprintf("the forget that crashed at %s is complete", step), func() bool { return checkpoint() != completed })
		completed = checkpoint()

		if n := s.Query(earlierForms); n != "0" {
			t.Errorf("%s: %s earlier forms of outputs are left", step, n)
		}
		if files := filesHolding(t, s.Dir, marker(step)); files != nil {
			t.Errorf("%s: the marker is still in %v", step, files)
		}
		never := fmt.Sprint("never", int(step))
		s.Publish(never, events...)
		if want := s.Digest(never); atOnce != want || s.Digest("home") != want {
			t.Errorf("%s: the digest is not that of a household that never sent the events", step)
		}
		s.Run("verify")

		var opened string
		note, opened = plantAndStop(step + 1)
		if strings.Contains(opened, marker(step)) {
			t.Errorf("%s: a remaining key opens the marker", step)
		}
	}
}
