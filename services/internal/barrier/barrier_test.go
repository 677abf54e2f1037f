package barrier_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weftlog/weft/services/internal/barrier"
)

// pipeline has always caught up.
type pipeline struct{ replays atomic.Uint64 }

func (p *pipeline) Sync(context.Context, string) error { return nil }
func (p *pipeline) Replays(string) uint64              { return p.replays.Load() }

func TestAReadThatAReplayOverlapsIsDropped(t *testing.T) {
	for steps, want := range []error{nil, barrier.ErrBehind, barrier.ErrBehind} {
		var p pipeline
		err := barrier.Read(t.Context(), &p, "home", func() error {
			p.replays.Add(uint64(steps))
			return nil
		})
		if !errors.Is(err, want) {
			t.Errorf("after %d steps of a replay, the read ended with %v, want %v", steps, err, want)
		}
	}
}

func TestAReadWaitsWhileTheStoresAreEmptied(t *testing.T) {
	for emptying, want := range map[time.Duration]error{time.Second: nil, time.Minute: barrier.ErrBehind} {
		synctest.Test(t, func(t *testing.T) {
			var p pipeline
			p.replays.Add(1)
			defer time.AfterFunc(emptying, func() { p.replays.Add(1) }).Stop()
			err := barrier.Read(t.Context(), &p, "home", func() error {
				if p.replays.Load() == 1 {
					t.Error("it read during the replay")
				}
				return nil
			})
			if !errors.Is(err, want) {
				t.Errorf("beside a replay of %s, the read ended with %v, want %v", emptying, err, want)
			}
		})
	}
}
