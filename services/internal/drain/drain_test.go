package drain

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

// begin sends a request's head to a server that refuses everything.
func begin(t *testing.T, extra int64, headers string) net.Conn {
	t.Helper()
	server := httptest.NewServer(Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		Extend(r, extra)
		http.Error(w, "no", http.StatusForbidden)
	})))
	t.Cleanup(server.Close)
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	_, _ = fmt.Fprintf(conn, "POST / HTTP/1.1\r\nHost: weft\r\n%s\r\n\r\n", headers)
	return conn
}

func send(conn net.Conn, size int) (sent int, err error) {
	block := make([]byte, 1<<20)
	for ; sent < size && err == nil; sent += len(block) {
		_, err = conn.Write(block)
	}
	return sent, err
}

// expectRefusal reads the reply, and then the end of the connection.
func expectRefusal(t *testing.T, conn net.Conn) {
	t.Helper()
	from := bufio.NewReader(conn)
	reply, err := http.ReadResponse(from, nil)
	if err != nil || reply.StatusCode != http.StatusForbidden {
		t.Fatalf("got %v, %v", reply, err)
	}
	_, _ = io.Copy(io.Discard, reply.Body)
	_ = reply.Body.Close()
	if rest, err := io.ReadAll(from); err != nil || len(rest) > 0 {
		t.Errorf("after the reply came %q, %v", rest, err)
	}
}

func TestDrainingIsBoundedInBytes(t *testing.T) {
	const size = maxBytes + 64<<20
	if sent, err := send(begin(t, 0, fmt.Sprint("Content-Length: ", size)), size); err == nil || sent < maxBytes {
		t.Errorf("the server took %d bytes: %v", sent, err)
	}

	conn := begin(t, 64<<20, fmt.Sprint("Content-Length: ", size))
	if sent, err := send(conn, size); err != nil {
		t.Fatalf("with the limit extended, the server took %d bytes: %v", sent, err)
	}
	expectRefusal(t, conn)
}

// The connection must end, or the rest of the body could be read as another request.
func TestASilentClientIsAnsweredAndLetGo(t *testing.T) {
	for _, headers := range []string{
		"Content-Length: 100", "Content-Length: 9999999", "Transfer-Encoding: chunked",
		"Content-Length: 9999999\r\nExpect: 100-continue",
	} {
		t.Run(headers, func(t *testing.T) {
			t.Parallel()
			expectRefusal(t, begin(t, 0, headers))
		})
	}
}
