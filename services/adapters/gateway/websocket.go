package gateway

import (
	"context"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/weftlog/weft/services/internal/pause"
)

// socket is a WebSocket that notices when its peer has gone silent.
type socket struct{ *websocket.Conn }

// dial connects until ctx ends.
func (s *source) dial(ctx context.Context, url string, subprotocols ...string) (socket, error) {
	dialing, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	conn, _, err := websocket.Dial(dialing, url, &websocket.DialOptions{HTTPClient: s.http, Subprotocols: subprotocols}) //nolint:bodyclose // The library owns the body.
	if err != nil {
		return socket{}, err
	}
	conn.SetReadLimit(MaxMessageBytes)
	go keepAlive(ctx, conn)
	return socket{conn}, nil
}

func keepAlive(ctx context.Context, conn *websocket.Conn) {
	defer func() { _ = conn.CloseNow() }() // The reader reports it.
	for alive := true; alive; {
		pause.For(ctx, replyTimeout)
		pinging, cancel := context.WithTimeout(ctx, time.Minute)
		alive = ctx.Err() == nil && conn.Ping(pinging) == nil
		cancel()
	}
}

func (c socket) read(ctx context.Context) ([]byte, error) {
	_, frame, err := c.Read(ctx)
	return frame, err
}

func (c socket) write(ctx context.Context, message map[string]any) error {
	return wsjson.Write(ctx, c.Conn, message)
}
