// Package lease shares a service's slots (its partitions, or its one turn to run) between workers,
// by compare-and-set in a JetStream KV bucket.
//
// No clocks need agree. A worker holds its slots for holdBeats from when it sent its last renewal.
// Another may expel it only after seeing no renewal for expireBeats, which is longer, and which it
// cannot have begun to count before that renewal was sent.
package lease

import (
	"context"
	"sync"
	"time"
)

// Lease is the right to work on one slot. As a context, it ends when that right does.
type Lease struct {
	context.Context
	cancel   context.CancelFunc
	released chan struct{}

	mu    sync.Mutex
	until time.Time
	timer *time.Timer
}

func newLease(ctx context.Context, until time.Time) *Lease {
	l := &Lease{until: until, released: make(chan struct{})}
	l.Context, l.cancel = context.WithCancel(ctx)
	l.timer = time.AfterFunc(time.Until(until), l.cancel)
	return l
}

// Held reads the clock, which the context's end can trail: when a paused process wakes, its timers
// race its work. Once it is false, the context has ended.
func (l *Lease) Held() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if expired(l.until) {
		l.cancel()
	}
	return l.Err() == nil
}

// expired asks the wall clock too, because the monotonic one stands still while a machine is suspended.
func expired(until time.Time) bool {
	now := time.Now()
	return !now.Before(until) || !now.Round(0).Before(until)
}

// extend never revives a lease, since another worker may have had the slot meanwhile.
func (l *Lease) extend(until time.Time) {
	if l.Held() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.until = until
		l.timer.Reset(time.Until(until))
	}
}

// Release says that the work has stopped, so that the slot can move. Call it once.
func (l *Lease) Release() {
	l.cancel()
	l.timer.Stop()
	close(l.released)
}

// busy reports whether there is a lease whose work may still be going on.
func (l *Lease) busy() bool {
	if l == nil {
		return false
	}
	select {
	case <-l.released:
		return false
	default:
		return true
	}
}
