package wefttest

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/services/internal/testkit"
)

// Bind connects to an assistant's durable consumer as a stock client does. The caller closes the connection.
func Bind(ctx context.Context, url, name, token string) (*nats.Conn, jetstream.Consumer, error) {
	conn, err := nats.Connect(url, nats.Token(token), nats.CustomInboxPrefix("_INBOX."+name),
		nats.Timeout(testkit.Patience), nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})) // The default prints them.
	if err != nil {
		return nil, nil, err
	}
	consumer, err := testkit.Must(jetstream.New(conn)).Consumer(ctx, "WEFT_FEED_"+name, name)
	if err != nil {
		conn.Close()
	}
	return conn, consumer, err
}

// Consumer is Bind for as long as the test lasts.
func (s *Server) Consumer(name, token string) jetstream.Consumer {
	s.t.Helper()
	ctx, cancel := s.deadline()
	defer cancel()
	conn, consumer, err := Bind(ctx, s.NATS, name, token)
	testkit.Check(s.t, err)
	s.t.Cleanup(conn.Close)
	return consumer
}
