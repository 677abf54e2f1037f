package access_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/engine/broker"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

var (
	check = testkit.Check
	quiet = slog.New(slog.DiscardHandler)
)

// site is NATS with tokens, embedded or external.
type site struct {
	url, dir string
	tokens   *access.Tokens
	conns    *broker.Conns
}

func embedded(t *testing.T) site {
	s := site{tokens: access.New("root", quiet), dir: t.TempDir()}
	b, err := broker.Start(broker.Config{Dir: s.dir, Listen: "127.0.0.1:0", Authenticate: s.tokens.NATS, Logger: quiet})
	check(t, err)
	t.Cleanup(b.Close)
	s.url = b.URL()
	s.conns, err = b.Connect()
	check(t, err)
	t.Cleanup(s.conns.Close)
	check(t, s.tokens.Load(t.Context(), access.Store{JS: s.conns.JS, Disconnect: b.Disconnect}))
	return s
}

// external runs a plain NATS server on the configuration that Weft ships.
func external(t *testing.T) site {
	s := site{tokens: access.New("root", quiet), dir: t.TempDir()}
	issuer, err := nkeys.CreateAccount()
	check(t, err)
	public, _ := issuer.PublicKey()
	seed, _ := issuer.Seed()
	t.Setenv("WEFT_NATS_ISSUER", public)
	for _, account := range []string{"LOG", "CLIENTS", "SYSTEM"} {
		t.Setenv("WEFT_NATS_"+account+"_PASSWORD", "password")
	}
	accounts, err := os.ReadFile(peer.Root(t, "deploy", "nats", "accounts.conf"))
	check(t, err)
	file := filepath.Join(s.dir, "nats.conf")
	check(t, os.WriteFile(file, fmt.Appendf(accounts, "listen: \"127.0.0.1:-1\"\njetstream { store_dir: %q }\n", s.dir), 0o600))
	opts, err := server.ProcessConfigFile(file)
	check(t, err)
	opts.NoSigs = true
	ns, err := server.NewServer(opts)
	check(t, err)
	ns.Start()
	t.Cleanup(func() { ns.Shutdown(); ns.WaitForShutdown() })
	if !ns.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}

	s.url = ns.ClientURL()
	as := func(user string) string { return strings.Replace(s.url, "://", "://"+user+":password@", 1) }
	s.conns, err = broker.Dial(broker.External{LogURL: as("weft_log"), ClientsURL: as("weft"), Logger: quiet})
	check(t, err)
	t.Cleanup(s.conns.Close)
	system, err := nats.Connect(as("weft_system"))
	check(t, err)
	t.Cleanup(system.Close)
	check(t, s.tokens.Load(t.Context(), access.Store{JS: s.conns.JS, Shared: true, Disconnect: func(name string) error { return broker.Disconnect(system, name) }}))
	check(t, s.conns.Admit(seed, s.tokens.NATS))
	return s
}

func onEachSite(t *testing.T, test func(*testing.T, site)) {
	t.Run("embedded", func(t *testing.T) { test(t, embedded(t)) })
	t.Run("external", func(t *testing.T) { test(t, external(t)) })
}

func (s site) create(t *testing.T, token access.Token) string {
	t.Helper()
	_, secret, err := s.tokens.Create(t.Context(), token)
	check(t, err)
	return secret
}

func (s site) connect(secret string, options ...nats.Option) (*nats.Conn, error) {
	return nats.Connect(s.url, append(options, nats.Token(secret), nats.NoReconnect(), nats.Timeout(time.Minute),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))...)
}

var (
	car = access.Token{Name: "car", Role: access.Gateway, Household: "a", Sources: []string{"car/*"}}
	mei = access.Token{Name: "mei", Role: access.Assistant, Household: "a", Person: "mei"}
	hub = access.Token{Name: "hub", Role: access.Assistant, Household: "a"}
	ann = access.Token{Name: "ann", Role: access.Analyst}
)

func TestEveryRoleOnEverySubject(t *testing.T) {
	// Who may publish to a subject, and who may subscribe to it.
	subjects := map[string][2]string{
		"weft.ingest.a":                        {"root", ""},
		"weft.ingest.b":                        {"root", ""},
		"weft.ingest.a.car":                    {"root car", ""},
		"weft.ingest.b.car":                    {"root", ""},
		"weft.ingest.a.mei":                    {"root mei", ""},
		"weft.ingest.a.hub":                    {"root hub", ""},
		"weft.scenes.a.mei.drive":              {"", "root mei hub"},
		"weft.episodes.a._.outing":             {"", "root mei hub"},
		"weft.facts.a.>":                       {"", "root mei hub"},
		"weft.alerts.a._.hazard":               {"", "root mei hub"},
		"weft.alerts.b._.hazard":               {"", "root"},
		"weft.private.a.mei.alerts.late":       {"", "root mei"},
		"weft.private.a.wei.alerts.late":       {"", "root"},
		"weft.states.a._.door":                 {"", "root mei hub"},
		"weft.states.b._.door":                 {"", "root"},
		"weft.private.a.mei.states.heart_rate": {"", "root mei"},
		"weft.private.a.wei.states.heart_rate": {"", "root"},
		"weft.scenes.b.mei.drive":              {"", "root"},
		"weft.scenes.ab.mei.drive":             {"", "root"},
		"weft.scenes.*.mei.drive":              {"", "root"},
		"weft.private.a.mei.scenes.drive":      {"", "root mei"},
		"weft.private.a.wei.scenes.drive":      {"", "root"},
		"weft.private.a.*.scenes.drive":        {"", "root"},
		"weft.private.b.mei.scenes.drive":      {"", "root"},
		"_INBOX.car.x":                         {"", "root car"},
		"_INBOX.mei.x":                         {"", "root mei"},
		"_INBOX.>":                             {"", "root"},
		">":                                    {"", ""},
		"weft.log.0.events":                    {"", ""},
		"weft.keys.0.bundle":                   {"", ""},
		"weft.tokens.car":                      {"", ""},
		"$JS.API.CONSUMER.MSG.NEXT.STREAM.any": {"", ""},
		"$JS.API.STREAM.DELETE.WEFT_TOKENS":    {"", ""},
		"$SYS.REQ.USER.AUTH":                   {"", ""},

		"$JS.API.STREAM.INFO.WEFT_FEED_mei":                 {"mei", ""},
		"$JS.API.CONSUMER.INFO.WEFT_FEED_mei.mei":           {"mei", ""},
		"$JS.API.CONSUMER.MSG.NEXT.WEFT_FEED_mei.mei":       {"mei", ""},
		"$JS.API.CONSUMER.MSG.NEXT.WEFT_FEED_hub.hub":       {"hub", ""},
		"$JS.API.CONSUMER.MSG.NEXT.WEFT_FEED_hub.mei":       {"", ""},
		"$JS.API.CONSUMER.MSG.NEXT.WEFT_FEED_car.car":       {"", ""},
		"$JS.ACK.WEFT_FEED_mei.mei.1.2.3.4.5":               {"mei", ""},
		"$JS.ACK._.hash.WEFT_FEED_mei.mei.1.2.3.4.5":        {"mei", ""},
		"$JS.ACK.WEFT_FEED_hub.hub.WEFT_FEED_mei.mei.3.4.5": {"hub", ""},
		"$JS.API.CONSUMER.CREATE.WEFT_FEED_mei.mei":         {"", ""},
		"$JS.API.CONSUMER.DELETE.WEFT_FEED_mei.mei":         {"", ""},
		"$JS.API.STREAM.PURGE.WEFT_FEED_mei":                {"", ""},
		"$JS.API.STREAM.MSG.GET.WEFT_FEED_mei":              {"", ""},
		"$JS.API.STREAM.CREATE.WEFT_FEED_mei":               {"", ""},
		"$JS.API.STREAM.NAMES":                              {"", ""},
		"feed.any.weft.scenes.a.mei.drive":                  {"", ""},
	}
	onEachSite(t, func(t *testing.T, s site) {
		for name, secret := range map[string]string{"root": "root", "car": s.create(t, car), "mei": s.create(t, mei), "hub": s.create(t, hub)} {
			nc, err := s.connect(secret)
			check(t, err)
			defer nc.Close()
			// The server reports a refusal before it answers the flush.
			permitted := func(act func() error) bool {
				before := nc.LastError()
				check(t, errors.Join(act(), nc.Flush()))
				return nc.LastError() == before //nolint:errorlint // Each refusal is a new value.
			}
			for subject, who := range subjects {
				got := [2]bool{
					permitted(func() error { return nc.Publish(subject, nil) }),
					permitted(func() error { _, err := nc.SubscribeSync(subject); return err }),
				}
				if want := [2]bool{slices.Contains(strings.Fields(who[0]), name), slices.Contains(strings.Fields(who[1]), name)}; got != want {
					t.Errorf("%s on %s: publish and subscribe are %v, want %v", name, subject, got, want)
				}
			}
		}
		for _, secret := range []string{s.create(t, ann), "", "wrong"} {
			if nc, err := s.connect(secret); err == nil {
				nc.Close()
				t.Errorf("admitted %q", secret)
			}
		}
	})
}

func TestRevokingEndsWhatIsOpen(t *testing.T) {
	onEachSite(t, func(t *testing.T, s site) {
		secret, closed := s.create(t, mei), make(chan struct{})
		nc, err := s.connect(secret, nats.ClosedHandler(func(*nats.Conn) { close(closed) }))
		check(t, err)
		defer nc.Close()
		other, err := s.connect(s.create(t, hub))
		check(t, err)
		defer other.Close()

		elsewhere := access.New("", quiet)
		check(t, elsewhere.Load(t.Context(), access.Store{JS: s.conns.JS, Shared: true}))
		go elsewhere.Run(t.Context())
		request, done := elsewhere.Authenticate(secret).Bind(t.Context())
		defer done()

		check(t, s.tokens.Revoke(t.Context(), "mei"))
		testkit.Receive(t, closed)
		testkit.Receive(t, request.Done())
		if !errors.Is(context.Cause(request), access.ErrRevoked) {
			t.Error(context.Cause(request))
		}
		check(t, other.Flush())
		if _, err := s.connect(secret); err == nil {
			t.Error("connected again")
		}
		if _, err := s.tokens.Gateway("a", "mei"); err == nil {
			t.Error("its events in flight would be stored")
		}
		if files := logtest.FilesHolding(t, s.dir, []byte(secret)); files != nil {
			t.Errorf("the secret is stored in %v", files)
		}
	})
}
