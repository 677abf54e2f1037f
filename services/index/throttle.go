package index

import (
	"context"
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"github.com/weftlog/weft/services/internal/pause"
)

const (
	// pauseFactor keeps the background from busying the store for more than a tenth of the time.
	pauseFactor = 9
	maxPause    = time.Minute
	// busyShare is the use of the cores past which the other services have none to spare.
	busyShare = 0.4
	// Their use is sampled for sampleFor, once in sampleEvery.
	sampleFor, sampleEvery = 100 * time.Millisecond, time.Second
)

// throttle keeps embedding to the time that the other services leave. The model's thread has a
// low priority, but the store's work and the Go runtime's scheduling do not.
type throttle struct{ sampled time.Time }

// wait pauses after work that busied the store, and for as long as the process is busy without
// it, up to maxPause. It reports false if ctx ended.
func (s *throttle) wait(ctx context.Context, worked time.Duration) bool {
	deadline := time.Now().Add(maxPause)
	if !pause.For(ctx, min(pauseFactor*worked, maxPause)) {
		return false
	}
	for time.Since(s.sampled) > sampleEvery && time.Now().Before(deadline) {
		began, used := time.Now(), processorTime()
		if !pause.For(ctx, sampleFor) {
			return false
		}
		if (processorTime() - used).Seconds() < busyShare*time.Since(began).Seconds()*float64(runtime.GOMAXPROCS(0)) {
			s.sampled = time.Now()
		}
	}
	return true
}

func processorTime() time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // It fails only on bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
