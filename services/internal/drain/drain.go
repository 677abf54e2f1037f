// Package drain lets a refusal reach a client that is still sending its request.
//
// Many clients send the whole body before they read. If the server closes the connection with
// bytes unread, the system resets it, and such a client sees a broken connection in place of the reply.
package drain

import (
	"errors"
	"io"
	"net/http"
	"time"
)

// Past any of these limits the connection is closed, and the client may see a reset.
const (
	maxBytes   = 256 << 20
	maxTime    = 30 * time.Second
	maxSilence = 2 * time.Second
)

// Handler sends next's reply, and then discards what next left unread of the request's body.
func Handler(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength == 0 {
			next.ServeHTTP(w, r)
			return
		}
		b := &body{Reader: r.Body, limit: maxBytes, withheld: r.Header.Get("Expect") != ""}
		// A copy, because the server looks at the original's body to decide whether to keep the connection.
		tracked := *r
		tracked.Body = b
		next.ServeHTTP(w, &tracked)
		if !b.ended && !b.withheld {
			b.discard(http.NewResponseController(w))
		}
	})
}

// Extend discards up to n bytes more of this request, for a route that takes larger bodies than others.
func Extend(r *http.Request, n int64) {
	if b, ok := r.Body.(*body); ok {
		b.limit += n
	}
}

type body struct {
	io.Reader
	limit int64
	// withheld means that the client waits for 100 Continue, which the first read sends.
	withheld bool
	ended    bool
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.withheld = false
	b.ended = errors.Is(err, io.EOF)
	return n, err
}

// Close leaves the body to the server, which closes it after the reply.
func (b *body) Close() error { return nil }

// discard ignores errors, since each means that the client has gone or has stopped sending.
func (b *body) discard(connection *http.ResponseController) {
	end := time.Now().Add(maxTime)
	// The server reads a short body to its end before it sends a reply, so the flush needs a deadline too.
	_ = connection.SetReadDeadline(time.Now().Add(maxSilence))
	_ = connection.Flush()

	buffer := make([]byte, 64<<10)
	for left := b.limit; left > 0 && time.Now().Before(end); {
		_ = connection.SetReadDeadline(time.Now().Add(maxSilence))
		n, err := b.Read(buffer)
		if err != nil {
			return
		}
		left -= int64(n)
	}
}
