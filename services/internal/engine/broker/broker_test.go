package broker

import (
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/services/internal/testkit"
)

var check = testkit.Check

func admit(token string) (Grant, bool) {
	return Grant{Name: "test", Publish: []string{"weft.ingest.>"}, Subscribe: []string{"_INBOX.>"}}, token == "secret"
}

func start(t *testing.T) (*Broker, *Conns) {
	b, err := Start(Config{Dir: t.TempDir(), Listen: "127.0.0.1:0", Authenticate: admit, Logger: slog.New(slog.DiscardHandler)})
	check(t, err)
	t.Cleanup(b.Close)
	conns, err := b.Connect()
	check(t, err)
	t.Cleanup(conns.Close)
	return b, conns
}

func TestPortInUse(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer func() { check(t, taken.Close()) }()
	if _, err := Start(Config{Dir: t.TempDir(), Listen: taken.Addr().String()}); err == nil || !strings.Contains(err.Error(), "is in use") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTokensGetIn(t *testing.T) {
	b, _ := start(t)
	for name, option := range map[string]nats.Option{"none": nats.Token(""), "wrong": nats.Token("secreT"), "a service's name": nats.UserInfo(logAccount, "secret")} {
		if nc, err := nats.Connect(b.URL(), option); err == nil {
			nc.Close()
			t.Errorf("%s: admitted", name)
		}
	}
}

func TestAReplyCannotBeAimedAtTheLog(t *testing.T) {
	b, conns := start(t)
	stream, err := conns.JS.CreateStream(t.Context(), jetstream.StreamConfig{Name: "LOG", Subjects: []string{"weft.log.>"}})
	check(t, err)
	_, err = conns.Clients.Subscribe("weft.ingest.>", func(m *nats.Msg) { _ = m.Respond([]byte("careless")) })
	check(t, err)
	check(t, conns.Clients.Flush())

	nc, err := nats.Connect(b.URL(), nats.Token("secret"))
	check(t, err)
	defer nc.Close()
	check(t, nc.PublishRequest("weft.ingest.home", "weft.log.0.events", nil))
	_, err = nc.Request("weft.ingest.home", nil, time.Minute)
	check(t, err)
	if info, err := stream.Info(t.Context()); err != nil || info.State.Msgs != 0 {
		t.Errorf("%+v, %v", info, err)
	}
}

func TestRestartAfterAFailedWriteKeepsDataAndAddress(t *testing.T) {
	b, conns := start(t)
	_, err := conns.JS.CreateStream(t.Context(), jetstream.StreamConfig{Name: "LOG", Subjects: []string{"log"}})
	check(t, err)
	_, err = conns.JS.Publish(t.Context(), "log", nil)
	check(t, err)
	url, back := b.URL(), make(chan struct{}, 1)
	conns.JS.Conn().SetReconnectHandler(func(*nats.Conn) { back <- struct{}{} })

	b.current().Errorf("JetStream out of File resources, will be DISABLED")
	testkit.Receive(t, back)
	if ack, err := conns.JS.Publish(t.Context(), "log", nil); err != nil || ack.Sequence != 2 || b.URL() != url {
		t.Errorf("%+v, %v, at %s", ack, err, b.URL())
	}
}
