package feed

import (
	"context"
	"errors"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/pause"
)

const (
	// trustFor is how old the log's answer may be when a message is delivered. A forget takes longer than that.
	trustFor = 20 * time.Millisecond
	// sweepEvery is how soon a process drops what it holds, after another has forgotten it.
	sweepEvery = time.Second
)

// ErrForgotten is the cause of a delivery's end when its household forgets something.
var ErrForgotten = errors.New("the household has forgotten something")

// Run drops what has been forgotten or has grown old, until ctx ends.
func (f *Feed) Run(ctx context.Context) error {
	log := f.cfg.Log
	for pause.For(ctx, sweepEvery) {
		partitions := map[int]bool{}
		for _, name := range f.evict(time.Now()) {
			partitions[log.PartitionOf(name)] = true
		}
		for partition := range partitions {
			// After a failure the next sweep asks again, and nothing is delivered meanwhile.
			forgets, _ := log.ForgottenSince(ctx, partition, 0)
			for name, last := range forgets {
				f.noteForget(name, last, time.Time{})
			}
		}
	}
	return nil
}

// evict drops old messages and idle households, and names the households that are left.
func (f *Feed) evict(now time.Time) (left []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	oldest := now.Add(-keepAlertsFor).UnixNano()
	for name, h := range f.households {
		f.dropHeardLocked(h, func(a heardAlert) bool { return a.at < oldest })
		if len(h.followers) == 0 && len(h.heard) == 0 {
			delete(f.households, name)
		} else {
			left = append(left, name)
		}
	}
	return left
}

// Erase drops every message from before the household's last forget, and ends the deliveries under way.
func (f *Feed) Erase(ctx context.Context, household string) error {
	asked := time.Now()
	last, err := f.cfg.Log.LastForget(ctx, household)
	if err == nil {
		f.noteForget(household, last, asked)
	}
	return err
}

func (f *Feed) noteForget(name string, last event.Position, asked time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	h := f.households[name]
	if h == nil {
		return
	}
	if asked.After(h.checked) {
		h.checked = asked
	}
	if last <= h.lastForget {
		return
	}
	h.lastForget = last
	f.dropHeardLocked(h, func(a heardAlert) bool { return a.position < last })
	for w := range h.followers {
		w.inbox, w.inboxBytes = nil, 0
		w.interrupt(ErrForgotten)
	}
}

// checkForgets fails if a message that the follower holds might have been forgotten.
func (w *follower) checkForgets(ctx context.Context) error {
	w.feed.mu.Lock()
	stale := time.Since(w.household.checked) > trustFor
	w.feed.mu.Unlock()
	if stale {
		if err := w.feed.Erase(ctx, w.Household); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func (w *follower) lastForget() event.Position {
	w.feed.mu.Lock()
	defer w.feed.mu.Unlock()
	return w.household.lastForget
}
