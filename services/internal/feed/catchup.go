package feed

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/store"
)

// parts is a set of the things that are caught up on separately.
type parts uint8

const (
	outputsPart parts = 1 << iota
	statesPart
	alertsPart
	// positioned is the parts whose changes have positions.
	positioned = outputsPart | statesPart
	everything = positioned | alertsPart
)

// flushWithin bounds the wait for NATS to confirm the subscriptions.
const flushWithin = 20 * time.Second

// catchUp delivers what is due. After a failure, that is due again.
func (w *follower) catchUp(ctx context.Context) error {
	due, recent, ahead := w.due, w.place.recent, w.ahead
	w.due = 0
	whole := due&positioned == positioned
	if whole {
		w.ahead = false
	}
	err := w.catchUpOn(ctx, due)
	if err != nil {
		w.due |= due
		w.ahead = w.ahead || ahead
		return err
	}
	if !whole {
		return nil
	}
	// The positions now cover what had been delivered ahead of them.
	w.place.recent = slices.DeleteFunc(slices.Clone(w.place.recent), func(f form) bool { return slices.Contains(recent, f) })
	if !w.current {
		err = w.sendOwn(ctx, TypeCurrent, w.place)
		w.current = err == nil
	} else if ahead && w.to.Advance != nil {
		err = w.to.Advance(ctx, w.place.cursor())
		if err != nil {
			w.stop(err)
		}
	}
	if err != nil {
		w.due = everything
	}
	return err
}

func (w *follower) catchUpOn(ctx context.Context, due parts) error {
	catchUps.Inc()
	began := time.Now()
	backlog, reset, err := w.readBacklog(ctx)
	if err != nil {
		return err
	}
	if reset {
		due = everything
	}
	if due&alertsPart != 0 && w.has(Alerts) {
		if err := w.catchUpOnAlerts(ctx); err != nil {
			return err
		}
	}
	if due&statesPart != 0 && w.has(States) {
		if err := w.catchUpOnStates(ctx, backlog); err != nil {
			return err
		}
	}
	if w.mustReset {
		return w.catchUpOn(ctx, everything)
	}
	if due&outputsPart == 0 {
		return nil
	}
	return w.catchUpOnOutputs(ctx, backlog, began)
}

// readBacklog passes the read barrier, and resets the subscriber if the store no longer knows what it has missed.
func (w *follower) readBacklog(ctx context.Context) (backlog store.Backlog, reset bool, err error) {
	for {
		if w.mustReset {
			reset = true
			if err := w.reset(ctx); err != nil {
				return backlog, reset, err
			}
		}
		after := max(w.place.Outputs, w.place.States)
		err = w.read(ctx, func() (err error) {
			backlog, err = w.feed.backlog(ctx, w.Subscription, after)
			return err
		})
		refusal := problem.AsRefusal(err)
		foreign := refusal != nil && refusal.Status == http.StatusGone
		if err != nil && !foreign {
			return backlog, reset, err
		}
		if !foreign && !w.rebuilt(backlog) {
			w.place.Floor = backlog.Floor
			w.ownView = backlog.Viewer != ""
			return backlog, reset, nil
		}
		w.mustReset = true
	}
}

// rebuilt reports whether the view has been rebuilt since the subscriber listed it. Alerts are in no store.
func (w *follower) rebuilt(backlog store.Backlog) bool {
	switch {
	case len(w.classes()) == 0 && !w.has(States):
		return false
	case w.place.Floor == anyFloor:
		return w.place.Outputs != 0 && w.place.Outputs < backlog.Floor
	}
	return w.place.Floor != backlog.Floor
}

func (w *follower) reset(ctx context.Context) error {
	err := w.sendOwn(ctx, TypeReset, w.start(w.place))
	if err != nil {
		return err
	}
	w.mustReset, w.listing = false, true
	w.outputs, w.states = nil, nil
	w.due = everything // In case the catch-up under way should fail.
	return nil
}

func (w *follower) sendOwn(ctx context.Context, eventType string, next place) error {
	word := strings.TrimPrefix(eventType, "stream.")
	return w.sendDraft(ctx, draft{
		id: word + "-" + strings.ToLower(rand.Text()), eventType: eventType, subject: "weft.stream." + w.Household + "." + word,
		position: next.Outputs, data: struct{}{},
	}, next)
}

// read runs a read of the stores, which may wait long, and forwards what comes from the topics meanwhile.
// So the read must not touch the follower's own fields.
func (w *follower) read(ctx context.Context, read func() error) error {
	done := make(chan error, 1)
	go func() {
		err := w.feed.readable(ctx, w.Household)
		if err == nil {
			err = read()
		}
		done <- err
	}()
	for {
		select {
		case <-w.wake:
			w.forward(ctx)
		case err := <-done:
			// A message says whether its change is live, and the store does not. So messages go first.
			w.forward(ctx)
			return err
		}
	}
}

// readable returns once the stores show nothing that has been forgotten. Any later forget ends the attempt.
func (f *Feed) readable(ctx context.Context, household string) error {
	if err := f.Erase(ctx, household); err != nil {
		return err
	}
	return f.cfg.AwaitForgets(ctx, household)
}

// backlog first waits for the subscriptions, or a change could come too early for them and too late for it.
func (f *Feed) backlog(ctx context.Context, s Subscription, after event.Position) (store.Backlog, error) {
	flushing, cancel := context.WithTimeout(ctx, flushWithin)
	defer cancel()
	if err := f.cfg.Topics.FlushWithContext(flushing); err != nil {
		return store.Backlog{}, fmt.Errorf("reach NATS: %w", err)
	}
	return f.cfg.Reader.Backlog(ctx, s.Household, s.Viewer, after)
}
