package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/weftlog/weft/services/internal/feed"
	"github.com/weftlog/weft/services/internal/pause"
)

const (
	// heartbeatEvery keeps proxies from closing a quiet stream, and lets a client notice a dead one.
	heartbeatEvery = 15 * time.Second
	// A client that takes nothing for stallLimit is cut off. After a forget, a revocation or a shutdown,
	// the write under way has only lastWriteLimit.
	stallLimit, lastWriteLimit = time.Minute, time.Second
)

// eventStream writes server-sent events. It is safe for concurrent use.
type eventStream struct {
	mu         sync.Mutex
	writer     http.ResponseWriter
	connection *http.ResponseController
}

func beginEventStream(w http.ResponseWriter) *eventStream {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // nginx would otherwise hold messages back.
	return &eventStream{writer: w, connection: http.NewResponseController(w)}
}

// beat sends a comment at once and then regularly, until that fails or ctx ends.
func (e *eventStream) beat(ctx context.Context) {
	for e.write(ctx, ":\n\n") == nil && pause.For(ctx, heartbeatEvery) {
	}
}

func (e *eventStream) send(ctx context.Context, m feed.Message) error {
	return e.write(ctx, "id: %s\ndata: %s\n\n", m.Cursor, m.JSON)
}

func (e *eventStream) write(ctx context.Context, format string, args ...any) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := cmp.Or(ctx.Err(), e.connection.SetWriteDeadline(time.Now().Add(stallLimit))); err != nil {
		return err
	}
	hurry := func() { _ = e.connection.SetWriteDeadline(time.Now().Add(lastWriteLimit)) } // The write reports a closed connection.
	defer context.AfterFunc(ctx, hurry)()
	if _, err := fmt.Fprintf(e.writer, format, args...); err != nil {
		return err
	}
	return e.connection.Flush()
}
