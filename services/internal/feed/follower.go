package feed

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
)

const (
	// checkEvery is how often a follower catches up if the log has moved, and checkAllEvery how often it does so regardless.
	checkEvery, checkAllEvery = 30 * time.Second, 5 * time.Minute
	// catchUpPause is the least time between catch-ups, since each makes the services write at once. After a
	// failure it is retryPause.
	catchUpPause, retryPause = 250 * time.Millisecond, 2 * time.Second
	// maxInboxBytes bounds the messages that wait for a slow subscriber. A catch-up makes up for the rest.
	maxInboxBytes = 512 << 10
)

// follower is one call of Follow.
type follower struct {
	Subscription
	feed      *Feed
	household *household
	to        Subscriber
	wake      chan struct{}

	// The feed's mutex guards these.
	inbox      []announcement
	inboxBytes int
	dropped    bool
	interrupt  context.CancelCauseFunc

	// Only the goroutine of Follow uses the rest. None of it holds content, so it outlasts a forget.
	place place
	// mustReset says that the subscriber has yet to be told that its place is lost.
	mustReset bool
	// quietUntil is when a subscriber from before a restart may first be told that a device is silent.
	quietUntil time.Time
	// current says that it has been told that it has caught up.
	current bool
	// ownView says that the viewer has private evidence. The topics say what that adds to a view, but not what it
	// takes away, so a message then only prompts a catch-up.
	ownView bool
	due     parts
	// reconnects counts those of the connection to NATS, as of the last check.
	reconnects uint64
	// confirm says when to list the alerts again.
	confirm <-chan time.Time
	// listing says that it had no outputs when the catch-up began, and so needs no tombstones. A cursor cannot say
	// that, since its subscriber may have had later messages.
	listing bool
	// reach is the position up to which the catch-up under way delivers every change.
	reach event.Position
	// ahead says that a message has been delivered which the positions do not cover.
	ahead bool
	// outputs and states are nil until a catch-up has found what the subscriber has.
	outputs map[memory.Key]delivered
	states  map[uint64]deliveredState
	hints   map[memory.Key]hint
	// stop ends the present attempt.
	stop context.CancelCauseFunc
}

func newFollower(f *Feed, s Subscription, after Cursor, to Subscriber) *follower {
	w := &follower{
		Subscription: s, feed: f, to: to, wake: make(chan struct{}, 1),
		interrupt: func(error) {}, hints: map[memory.Key]hint{},
	}
	p, err := after.parse()
	if err != nil || p.Scope != f.scope(s) {
		p = w.start(place{alerts: p.alerts, progress: progress{Heard: time.Now().UnixNano()}})
		w.mustReset, w.listing = after != Start, true
	}
	w.place = p
	if p.Closed < f.started.UnixNano() {
		w.quietUntil = f.started.Add(f.cfg.QuietFor)
	}
	return w
}

// start is the place of a subscriber that has discarded what it kept. It has still been told of the alerts and the
// openings of its earlier place, and would otherwise act on them twice.
func (w *follower) start(earlier place) place {
	p := place{open: earlier.open}
	p.progress = progress{Scope: w.feed.scope(w.Subscription), Floor: anyFloor, Closed: time.Now().UnixNano(), Heard: earlier.Heard}
	if w.has(Alerts) {
		for _, held := range earlier.alerts {
			p.alerts = append(p.alerts, held.withFormLost())
		}
	}
	return p
}

// receive runs in NATS's goroutine, which it never holds up.
func (w *follower) receive(m *nats.Msg) {
	a, ok := parseAnnouncement(m)
	if !ok || !w.sees(a) {
		return
	}
	w.feed.mu.Lock()
	defer w.feed.mu.Unlock()
	// One from before a forget may hold what was forgotten.
	if a.position < w.household.lastForget || w.inboxBytes+len(a.JSON) > maxInboxBytes {
		w.dropped = true
	} else {
		w.inbox = append(w.inbox, a)
		w.inboxBytes += len(a.JSON)
	}
	w.signal()
}

func (s Subscription) sees(a announcement) bool {
	return a.household == s.Household && s.has(a.topic) && (a.viewer == "" || a.viewer == s.Viewer)
}

func (w *follower) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// run makes one attempt after another. A forget ends one, with whatever it had read.
func (w *follower) run(ctx context.Context) error {
	for {
		attempt, stop := context.WithCancelCause(ctx)
		w.stop = stop
		w.feed.mu.Lock()
		w.interrupt = stop
		w.feed.mu.Unlock()

		w.follow(attempt)
		if cause := context.Cause(attempt); w.to.Queues || !errors.Is(cause, ErrForgotten) {
			return cause
		}
	}
}

func (w *follower) follow(ctx context.Context) {
	// Subscribers that came back together should not go on catching up together.
	check := time.NewTicker(checkEvery - rand.N(checkEvery/4))
	defer check.Stop()
	checkAll := time.NewTicker(checkAllEvery - rand.N(checkAllEvery/4))
	defer checkAll.Stop()
	w.reconnects = w.feed.cfg.Topics.Stats().Reconnects
	var paused <-chan time.Time
	failing := false
	w.due = everything
	for ctx.Err() == nil {
		if w.due != 0 && paused == nil {
			err := w.catchUp(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				w.feed.cfg.Logger.Warn("a subscriber cannot catch up yet", "household", w.Household, "error", err)
			}
			failing = err != nil
			paused = time.After(catchUpPause)
			if failing {
				paused = time.After(retryPause)
			}
		}
		select {
		case <-w.wake:
			w.forward(ctx)
		case <-paused:
			paused = nil
		case <-check.C:
			w.due |= w.doubtful(ctx)
		case <-w.confirm:
			w.due |= alertsPart
		case <-checkAll.C:
			w.due = everything
		case <-ctx.Done():
		}
	}
}

// doubtful is what the topics may have left out since the last check. It spares the stores, which cost far
// more to ask than the log, and above all about alerts.
func (w *follower) doubtful(ctx context.Context) parts {
	before := w.reconnects
	w.reconnects = w.feed.cfg.Topics.Stats().Reconnects
	head, err := w.feed.head(ctx, w.Subscription)
	switch {
	case err != nil || w.reconnects != before || len(w.place.alerts) > 0:
		return everything
	case head.Outputs <= w.place.Outputs && !w.ahead:
		return 0
	case w.ownView:
		return everything
	}
	return positioned
}

// forward delivers what has come from the topics. If that fails, a catch-up makes up for it.
func (w *follower) forward(ctx context.Context) {
	w.feed.mu.Lock()
	waiting := len(w.inbox)
	if w.dropped {
		w.due |= positioned
	}
	w.dropped = false
	w.feed.mu.Unlock()

	w.forwardAlerts(ctx)
	for range waiting {
		a, ok := w.takeAnnouncement()
		if !ok {
			return
		}
		forward := w.forwardOutput
		if a.topic == States {
			forward = w.forwardState
		}
		if err := forward(ctx, a); err != nil {
			w.due = everything
		}
		w.forwardAlerts(ctx)
	}
}

// takeAnnouncement takes one at a time, so that a forget finds all the others in the inbox.
func (w *follower) takeAnnouncement() (a announcement, ok bool) {
	w.feed.mu.Lock()
	defer w.feed.mu.Unlock()
	if len(w.inbox) == 0 {
		return a, false
	}
	a, w.inbox[0] = w.inbox[0], announcement{}
	w.inbox = w.inbox[1:]
	w.inboxBytes -= len(a.JSON)
	return a, true
}

// send delivers a message, after which the subscriber is at next.
func (w *follower) send(ctx context.Context, m Message, next place) error {
	if err := w.checkForgets(ctx); err != nil {
		return err
	}
	m.Cursor = next.cursor()
	if err := w.to.Deliver(ctx, m); err != nil {
		w.stop(err)
		return err
	}
	w.place = next
	return nil
}

func (w *follower) sendDraft(ctx context.Context, d draft, next place) error {
	m, err := d.message(w.Household)
	if err != nil {
		return err
	}
	return w.send(ctx, m, next)
}
