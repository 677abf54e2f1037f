package consumers

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/feed"
)

// A stream takes no more while so much follows its oldest unacknowledged message. The rest waits in the stores.
const maxQueued, maxQueuedBytes = 2000, 1 << 20

var errStreamChanged = errors.New("the stream is not as it was left")

// queue knows the cursor of each message in a stream, for one filling of it.
type queue struct {
	js         jetstream.JetStream
	stream     jetstream.Stream
	inlet      string
	created    time.Time
	lastForget event.Position
	// save stores the cursor.
	save func(context.Context, *queue) error
	// room says that messages have left, and added that one has come.
	room, added chan struct{}

	mu sync.Mutex
	// waiting runs from the oldest message that is not acknowledged to the last.
	waiting []queued
	bytes   int
	last    uint64
	// acknowledged is the cursor before the first that is waiting.
	acknowledged feed.Cursor
	// offered is that of the message that is being published.
	offered feed.Doubt
}

type queued struct {
	seq    uint64
	key    uint64
	doubt  feed.Doubt
	bytes  int
	cursor feed.Cursor
}

// add publishes a message once there is room for it.
func (q *queue) add(ctx context.Context, m feed.Message) error {
	// A pull has no connection whose catch-up could be over.
	if m.Type == feed.TypeCurrent {
		return q.advance(ctx, m.Cursor)
	}
	// A reset is alone in the stream. Delivered again, it would otherwise undo what followed, or what came before would undo it.
	limit := maxQueued
	if m.Type == feed.TypeReset {
		limit = 1
		// Its own cursor belongs to no view yet, and the client may get further before another is stored.
		m.Cursor = feed.Lost
	}
	if err := q.awaitRoom(ctx, limit); err != nil {
		return err
	}
	if err := q.offer(ctx, m.Doubt()); err != nil {
		return err
	}
	if err := q.publish(ctx, m); err != nil {
		return err
	}
	if m.Type == feed.TypeReset {
		return q.awaitRoom(ctx, limit)
	}
	return nil
}

func (q *queue) awaitRoom(ctx context.Context, limit int) error {
	for ctx.Err() == nil {
		q.mu.Lock()
		full := len(q.waiting) >= limit || q.bytes >= maxQueuedBytes
		q.mu.Unlock()
		if !full {
			break
		}
		select {
		case <-q.room:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// offer stores that the client may hear of an alert, before it can.
func (q *queue) offer(ctx context.Context, doubt feed.Doubt) error {
	if doubt == (feed.Doubt{}) {
		return nil
	}
	q.mu.Lock()
	q.offered = doubt
	q.mu.Unlock()
	return q.save(ctx, q)
}

func (q *queue) publish(ctx context.Context, m feed.Message) error {
	header := nats.Header{"Content-Type": {"application/cloudevents+json"}, forgetHeader: {q.lastForget.String()}}
	// The expectation stops a process that has lost its turn and not yet noticed. Only this goroutine writes last.
	ack, err := q.js.PublishMsg(ctx, &nats.Msg{Subject: q.inlet + m.Subject, Header: header, Data: m.JSON}, jetstream.WithExpectLastSequence(q.last))
	if err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.last = ack.Sequence
	q.waiting = append(q.waiting, queued{ack.Sequence, m.Key, q.offered, len(m.JSON), m.Cursor})
	q.bytes += len(m.JSON)
	q.offered = feed.Doubt{}
	signal(q.added)
	return nil
}

// advance replaces the cursor after the last message.
func (q *queue) advance(_ context.Context, cursor feed.Cursor) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		q.acknowledged = cursor
	} else {
		q.waiting[len(q.waiting)-1].cursor = cursor
	}
	return nil
}

func (q *queue) cursor() feed.Cursor {
	q.mu.Lock()
	defer q.mu.Unlock()
	var doubts []feed.Doubt
	for _, m := range q.waiting {
		doubts = append(doubts, m.doubt)
	}
	return q.acknowledged.Doubting(append(doubts, q.offered)...)
}

// state asks NATS which messages the stream still has. It is nil if none is waiting.
func (q *queue) state(ctx context.Context) (*jetstream.StreamState, error) {
	q.mu.Lock()
	idle, last := len(q.waiting) == 0, q.last
	q.mu.Unlock()
	if idle {
		return nil, nil
	}
	info, err := q.stream.Info(ctx, jetstream.WithDeletedDetails(true))
	if err != nil {
		return nil, err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	// Messages also go if NATS restarts, or another process takes over. One may have been published and not yet noted.
	if !info.Created.Equal(q.created) || info.State.LastSeq < last || info.State.LastSeq > q.last+1 {
		return nil, errStreamChanged
	}
	return &info.State, nil
}

// acknowledge notes the messages that have left the stream. Of those that have not, it returns the ones whose later
// forms have. Delivered again, they would leave the client with an old form.
func (q *queue) acknowledge(state *jetstream.StreamState) (moved bool, outdated []uint64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) > 0 && q.waiting[0].seq < state.FirstSeq {
		q.acknowledged = q.waiting[0].cursor
		q.bytes -= q.waiting[0].bytes
		q.waiting = q.waiting[1:]
		moved = true
		signal(q.room)
	}
	slices.Sort(state.Deleted)
	replaced := map[uint64]bool{}
	for _, m := range slices.Backward(q.waiting) {
		if _, gone := slices.BinarySearch(state.Deleted, m.seq); gone {
			replaced[m.key] = true
		} else if replaced[m.key] {
			outdated = append(outdated, m.seq)
		}
	}
	return moved, outdated
}
