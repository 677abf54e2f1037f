package eventlog_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
)

// cluster runs three NATS servers, and returns them by name with a connection to them.
func cluster(t *testing.T) (map[string]*server.Server, jetstream.JetStream) {
	var routes []*url.URL
	var ports []int
	for range 3 {
		address := testkit.FreeAddress(t)
		routes = append(routes, &url.URL{Scheme: "nats", Host: address})
		ports = append(ports, int(netip.MustParseAddrPort(address).Port()))
	}
	servers, urls := map[string]*server.Server{}, []string{}
	for n, port := range ports {
		s, err := server.NewServer(&server.Options{
			ServerName: fmt.Sprint("n", n), Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, MaxPayload: eventlog.MaxRecordBytes,
			JetStream: true, StoreDir: t.TempDir(), Routes: routes, Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: port},
		})
		check(t, err)
		s.Start()
		t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
		if !s.ReadyForConnections(time.Minute) {
			t.Fatal("NATS did not start")
		}
		servers[s.Name()] = s
		urls = append(urls, s.ClientURL())
	}
	nc, err := nats.Connect(strings.Join(urls, ","), nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond))
	check(t, err)
	t.Cleanup(nc.Close)
	js, err := jetstream.New(nc)
	check(t, err)
	return servers, js
}

// throughElections repeats work, which may fail or hang while the cluster has no leader.
func throughElections(t *testing.T, work func(context.Context) error) {
	t.Helper()
	testkit.Eventually(t, func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		err := work(ctx)
		if eventlog.Permanent(err) {
			t.Fatal(err)
		}
		return err
	})
}

func TestReplicatedLogOutlivesItsLeader(t *testing.T) {
	servers, js := cluster(t)
	cfg := eventlog.Config{Partitions: 1, Replicas: 3, MasterKeyFile: filepath.Join(t.TempDir(), "key"), Logger: slog.New(slog.DiscardHandler)}
	var writer, follower *eventlog.Log
	for _, log := range []**eventlog.Log{&writer, &follower} {
		throughElections(t, func(ctx context.Context) (err error) {
			*log, err = eventlog.Open(ctx, js, cfg)
			return err
		})
		defer func() { check(t, (*log).Close()) }()
	}
	heard := make(chan string, 100)
	go func() {
		err := follower.Follow(t.Context(), 0, eventlog.Checkpoint{}, func(rec *eventlog.Record) error {
			for _, e := range rec.Entries {
				heard <- string(e.JSON)
			}
			return nil
		})
		heard <- err.Error()
	}()
	hear := func(want string) {
		if got := testkit.Receive(t, heard); got != want {
			t.Fatalf("heard %q, want %q", got, want)
		}
	}

	add(t, writer, entry("a", 1, "secret"), entry("a", 1, "kept"))
	hear("secret")
	hear("kept")
	left := intend(t, writer, "a", 0, text("secret"))
	finish(t, writer)
	expect(t, follower, "a", left)

	at := head(t, writer, 0)
	stream, err := js.Stream(t.Context(), "WEFT_LOG_0")
	check(t, err)
	servers[stream.CachedInfo().Cluster.Leader].Shutdown()
	throughElections(t, func(ctx context.Context) error {
		_, err := writer.Append(ctx, 0, at, []eventlog.Entry{entry("a", 2, "after")})
		if errors.Is(err, eventlog.ErrConflict) { // An attempt that timed out was stored after all.
			return nil
		}
		return err
	})
	hear("after")
	if report := logtest.Sound(t, follower); report.Events != 2 {
		t.Errorf("%d events", report.Events)
	}
}
