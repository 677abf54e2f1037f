package consumers

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/feed"
	"github.com/weftlog/weft/services/internal/pause"
)

const (
	// Acknowledgements are looked for after minPoll, and less and less often while the client is quiet.
	minPoll, maxPoll = 25 * time.Millisecond, 2 * time.Second
	// saveEvery is how often a cursor is stored. After a crash, what was acknowledged since then is repeated.
	saveEvery = time.Second
	// lastSaveWithin bounds the saving of a cursor when the filling ends.
	lastSaveWithin = 2 * time.Second
	retryPause     = time.Second
)

// filler keeps one token's stream filled.
type filler struct {
	*Service
	token *access.Principal
	// pulled says that the client has made a request.
	pulled chan struct{}

	saving sync.Mutex // Guards saved while a filling is under way.
	saved  feed.Cursor
}

// run returns when ctx ends or the token is revoked.
func (f *filler) run(ctx context.Context) {
	ctx, done := f.token.Bind(ctx)
	defer done()
	var warnedAt time.Time
	for ctx.Err() == nil {
		err := f.fill(ctx)
		if errors.Is(err, feed.ErrForgotten) || ctx.Err() != nil {
			continue
		}
		if time.Since(warnedAt) > time.Minute {
			f.cfg.Logger.Warn("a durable consumer's stream must be filled again", "token", f.token.Name, "error", err)
			warnedAt = time.Now()
		}
		pause.For(ctx, retryPause)
	}
}

// fill empties the stream, and fills it from the stored cursor until anything goes wrong.
func (f *filler) fill(ctx context.Context) error {
	stream, _, err := f.declare(ctx, f.token)
	if err != nil {
		return err
	}
	q, err := f.newQueue(ctx, stream)
	if err != nil {
		return err
	}
	group, filling := errgroup.WithContext(ctx)
	after := f.saved
	group.Go(func() error {
		return f.cfg.Feed.Follow(filling, subscriptionOf(f.token), after, feed.Subscriber{Deliver: q.add, Advance: q.advance, Queues: true})
	})
	group.Go(func() error { return f.watch(filling, q) })
	err = group.Wait()

	if f.token.May(access.Enter, "") == nil {
		saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastSaveWithin)
		defer cancel()
		// If either fails, more is repeated.
		_, _ = f.poll(saving, q)
		_ = f.save(saving, q)
	}
	return err
}

func (f *filler) newQueue(ctx context.Context, stream jetstream.Stream) (*queue, error) {
	stored, err := f.cfg.Cursors.Get(ctx, cursorKey(f.token))
	if err != nil {
		return nil, err
	}
	f.saved = feed.Cursor(stored)
	if f.saved == feed.Next || f.saved.Validate() != nil {
		f.saved = feed.Lost
	}
	lastForget, err := f.cfg.Log.LastForget(ctx, f.token.Household)
	if err != nil {
		return nil, err
	}
	if err := renumber(ctx, stream); err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx)
	if err != nil {
		return nil, err
	}
	return &queue{
		js: f.js, stream: stream, inlet: inletOf(info), created: info.Created, lastForget: lastForget, save: f.save,
		room: make(chan struct{}, 1), added: make(chan struct{}, 1), last: info.State.LastSeq, acknowledged: f.saved,
	}, nil
}

// watch follows the acknowledgements.
func (f *filler) watch(ctx context.Context, q *queue) error {
	var savedAt time.Time
	for wait := minPoll; pause.For(ctx, minPoll); {
		select {
		case <-f.pulled:
			wait = minPoll
		case <-q.added:
			wait = minPoll
		case <-time.After(wait):
			wait = min(2*wait, maxPoll)
		case <-ctx.Done():
		}
		moved, err := f.poll(ctx, q)
		if err == nil && time.Since(savedAt) >= saveEvery {
			err = f.save(ctx, q)
			savedAt = time.Now()
		}
		if err != nil {
			return err
		}
		if moved {
			wait = minPoll
		}
	}
	return ctx.Err()
}

// poll reports whether any message has left the stream.
func (f *filler) poll(ctx context.Context, q *queue) (moved bool, err error) {
	state, err := q.state(ctx)
	if state == nil {
		return false, err
	}
	// Only now, since Erase may have taken the messages that are gone.
	lastForget, err := f.cfg.Log.LastForget(ctx, f.token.Household)
	if err != nil {
		return false, err
	}
	if lastForget != q.lastForget {
		return false, feed.ErrForgotten
	}
	moved, outdated := q.acknowledge(state)
	for _, seq := range outdated {
		_ = q.stream.DeleteMsg(ctx, seq) // It may have been acknowledged meanwhile. If not, the next poll tries again.
	}
	return moved, nil
}

func (f *filler) save(ctx context.Context, q *queue) error {
	f.saving.Lock()
	defer f.saving.Unlock()
	cursor := q.cursor()
	if cursor == f.saved {
		return nil
	}
	if err := f.cfg.Cursors.Put(ctx, cursorKey(f.token), []byte(cursor)); err != nil {
		return err
	}
	f.saved = cursor
	return nil
}
