// Package pause sleeps in a way that a context can interrupt.
package pause

import (
	"context"
	"time"
)

// For waits for d, or until ctx ends. It reports whether all of d passed.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
