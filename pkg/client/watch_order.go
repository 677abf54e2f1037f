package client

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// A scene, an episode or a fact is heard of on several subjects, and by catching up. These make one story of that.

const (
	// moveWithin is how soon after a removal the message follows that shows it to be only a move to another subject.
	moveWithin = 50 * time.Millisecond
	// rememberClosing is for how long a later form of something that was seen to close is an update, not a second closing.
	rememberClosing = time.Hour
	// deferFor outlasts the topics' usual holds, and maxDeferred bounds the changes that wait for them.
	deferFor, maxDeferred = 6 * time.Minute, 64
)

type seenKey struct {
	class Class
	id    string
}

// seen is the last form of an id that was handled.
type seen struct {
	position event.Position
	rank     int
	open     bool
	live     bool
	// closedAt is when it was seen to close, or zero.
	closedAt time.Time
}

// deliverUnlessMoved leaves out the removal from one subject of something that goes on under another.
func (w *watcher) deliverUnlessMoved(ctx context.Context, c Change) {
	if r := w.removal; r != nil && r.Class == c.Class && r.ID == c.ID && r.Position == c.Position {
		w.removal = nil
	}
	w.releaseRemoval(ctx)
	if c.Action == Removed {
		w.removal, w.removalDue = &c, time.After(moveWithin)
		return
	}
	w.deliver(ctx, c)
}

func (w *watcher) releaseRemoval(ctx context.Context) {
	if removal := w.removal; removal != nil {
		w.removal = nil
		w.deliver(ctx, *removal)
	}
}

// deferral is a change that waits for its message.
type deferral struct {
	Change
	since time.Time
	// resume is from before it.
	resume event.Position
}

// deliverOrDefer leaves to the topics a change that opens or closes a scene. They may be holding it back
// because it is in doubt, and otherwise it is on its way.
func (w *watcher) deliverOrDefer(ctx context.Context, c Change) {
	key := seenKey{c.Class, c.ID}
	last, known := w.seen[key]
	earlier, waits := w.deferred[key]
	delete(w.deferred, key)
	turns := c.Class == Scene && c.Action != Removed && c.open() != last.open && c.Position > last.position
	switch {
	case waits && !known && c.Action == Removed:
		// It came and went unannounced.
	case turns && waits:
		w.deferred[key] = deferral{c, earlier.since, earlier.resume}
	case turns && w.deferred != nil && len(w.deferred) < maxDeferred:
		w.deferred[key] = deferral{c, time.Now(), w.resume}
	default:
		w.deliver(ctx, c)
	}
}

// releaseDeferred delivers what the topics have not in time or, after a gap, all that waits.
func (w *watcher) releaseDeferred(ctx context.Context, afterGap bool) {
	for _, d := range w.deferred {
		if afterGap || time.Since(d.since) >= deferFor {
			w.deliver(ctx, d.Change)
		}
	}
}

// deliver hands on a change if it is newer than the last of its id.
func (w *watcher) deliver(ctx context.Context, c Change) {
	key := seenKey{c.Class, c.ID}
	if d, waits := w.deferred[key]; waits && c.Position >= d.Position {
		// Only afterwards, so that a handler that fails resumes from before it.
		defer delete(w.deferred, key)
	}
	last, known := w.seen[key]
	order := cmp.Or(cmp.Compare(c.Position, last.position), cmp.Compare(c.rank(), last.rank))
	// The topics may hold back an opening or a closing, which is news even if catching up has given its form.
	news := order == 0 && c.Live && !last.live && (c.Action == Opened || c.Action == Closed)
	if !slices.Contains(w.cfg.Classes, c.Class) || known && order <= 0 && !news {
		return
	}
	// A scene that a person joins is opened on their subject too.
	if c.Action == Opened && last.open && last.live {
		c.Action = Updated
	}
	if hint, ok := w.hints[key]; ok {
		c.Live = hint.Live
		if !known && c.open() {
			c.Action = Opened
		}
	}
	now := seen{position: c.Position, rank: c.rank(), open: c.open(), live: c.Live || last.live && last.open && c.open()}
	if !now.open && c.Action != Removed {
		now.closedAt = last.closedAt
		if last.open {
			now.closedAt = time.Now()
		}
	}
	// Catching up calls every form of what is over a closing.
	if c.Action == Closed && !c.Live && !last.closedAt.IsZero() {
		c.Action = Updated
	}
	w.seen[key] = now
	w.emit(ctx, c)
}
