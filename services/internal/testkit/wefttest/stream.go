package wefttest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/services/internal/testkit"
)

// maxLine bounds one line of a stream.
const maxLine = 10 << 20

// StreamMessage is one server-sent event.
type StreamMessage struct {
	Cursor string
	// Result is its CloudEvent.
	gjson.Result
}

// Is reports whether the CloudEvent has a type.
func (m StreamMessage) Is(eventType string) bool { return m.Get("type").Str == eventType }

// ReadStream calls visit for each whole message, until that returns false or the stream ends.
func ReadStream(body io.Reader, visit func(StreamMessage) bool) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxLine)
	var m StreamMessage
	for lines.Scan() {
		switch field, value, _ := strings.Cut(lines.Text(), ": "); {
		case field == "id":
			m.Cursor = value
		case field == "data":
			m.Result = gjson.Parse(value)
		case field == "" && m.Exists():
			if !visit(m) {
				return nil
			}
			m = StreamMessage{}
		}
	}
	return lines.Err()
}

// ReadReply reads a reply to its end or, if it is a stream, the CloudEvents up to the end of its catch-up.
func ReadReply(response *http.Response) (string, error) {
	if response.Header.Get("Content-Type") != "text/event-stream" {
		body, err := io.ReadAll(response.Body)
		return string(body), err
	}
	var events strings.Builder
	err := ReadStream(response.Body, func(m StreamMessage) bool {
		events.WriteString(m.Raw + "\n")
		return !m.Is("stream.current")
	})
	return events.String(), err
}

// OpenStream calls GET stream at a server's URL. The cursor may be empty.
func OpenStream(ctx context.Context, server, token, household, query, cursor string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, server+"/v1/households/"+household+"/stream?"+query, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	if cursor != "" {
		request.Header.Set("Last-Event-ID", cursor)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer func() { _ = response.Body.Close() }()
		problem, _ := io.ReadAll(response.Body) // The status may be all that there is to say.
		return nil, fmt.Errorf("%s: %s", response.Status, problem)
	}
	return response.Body, nil
}

// Stream is an open GET stream.
type Stream struct {
	// Messages is closed when the stream ends.
	Messages <-chan StreamMessage
	// Cursor is that of the last message that Until took.
	Cursor string
	Close  func()

	server *Server
}

// Stream opens one, which lasts until it is closed or the test ends.
func (s *Server) Stream(token, household, query, cursor string) *Stream {
	s.t.Helper()
	ctx, cancel := context.WithCancel(s.t.Context())
	s.t.Cleanup(cancel)
	body, err := OpenStream(ctx, s.URL, token, household, query, cursor)
	testkit.Check(s.t, err)
	messages := make(chan StreamMessage)
	go func() {
		defer close(messages)
		defer func() { _ = body.Close() }()
		_ = ReadStream(body, func(m StreamMessage) bool { // Until reports a stream that has ended.
			select {
			case messages <- m:
			case <-ctx.Done():
			}
			return ctx.Err() == nil
		})
	}()
	return &Stream{Messages: messages, Cursor: cursor, Close: cancel, server: s}
}

// Until takes messages up to and including the first of a type.
func (s *Stream) Until(eventType string) (taken []StreamMessage) {
	s.server.t.Helper()
	for {
		m := testkit.Receive(s.server.t, s.Messages)
		if !m.Exists() {
			s.server.t.Fatalf("the stream ended before %s, after %d messages", eventType, len(taken))
		}
		taken = append(taken, m)
		s.Cursor = m.Cursor
		if m.Is(eventType) {
			return taken
		}
	}
}

// CatchUp returns all that a stream gives before it is current, and the cursor then.
func (s *Server) CatchUp(token, household, query, cursor string) ([]StreamMessage, string) {
	s.t.Helper()
	stream := s.Stream(token, household, query, cursor)
	defer stream.Close()
	messages := stream.Until("stream.current")
	return messages[:len(messages)-1], stream.Cursor
}
