// Package broker runs NATS inside the process, or connects to NATS servers.
//
// There are two accounts. The log and its keys live in one that only services can enter, because
// within an account a publisher can aim a reply at any subject. Clients share the other with
// the services' ingest and topic connections. Its only streams are those of assistants' consumers, in RAM.
package broker

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/weftlog/weft/services/internal/disk"
	"github.com/weftlog/weft/services/internal/engine/broker/filestore"
)

const (
	// MaxPayload leaves room for the largest batch, and for the record that holds it.
	MaxPayload = 10 << 20

	logAccount     = "WEFT_LOG"
	clientsAccount = "WEFT"

	startTimeout = 5 * time.Minute // Recovering a large store after a crash reads all of it.
	restartPause = time.Second
)

// Config says how to run the embedded server.
type Config struct {
	// Dir holds the streams.
	Dir string
	// Acknowledged gives the sequence that each stream is known to have reached; see filestore.Store.
	Acknowledged map[string]uint64
	// Listen is HOST:PORT, where port 0 picks a free one. Empty admits only this process.
	Listen string
	// TLS, if set, is required of clients.
	TLS *tls.Config
	// Authenticate says what a client's token may do. Nil admits no client.
	Authenticate Authenticator
	// Logger defaults to slog.Default.
	Logger *slog.Logger
}

// Broker is an embedded NATS server. It syncs every write to disk before acknowledging it.
type Broker struct {
	cfg Config
	// password admits this process's own connections. It is never stored.
	password string
	host     string
	port     int

	mu     sync.Mutex
	server *server.Server
	damage []filestore.Damage

	failed     chan struct{}
	stop       context.CancelFunc
	restarting sync.WaitGroup
}

// Start returns once the server is ready.
func Start(cfg Config) (*Broker, error) {
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	b := &Broker{cfg: cfg, password: rand.Text(), failed: make(chan struct{}, 1)}
	if err := os.MkdirAll(cfg.Dir, 0o700); err != nil {
		return nil, err
	}
	if err := b.checkAddress(); err != nil {
		return nil, err
	}
	if err := b.start(); err != nil {
		return nil, errors.Join(fmt.Errorf("start NATS: %w", err), disk.Room(cfg.Dir))
	}
	var ctx context.Context
	ctx, b.stop = context.WithCancel(context.Background())
	b.restarting.Go(func() { b.restartAfterFailure(ctx) })
	return b, nil
}

// checkAddress fails early and clearly, since the server would first recover its whole store.
func (b *Broker) checkAddress() error {
	if b.cfg.Listen == "" {
		return nil
	}
	probe, err := net.Listen("tcp", b.cfg.Listen)
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("the NATS address %s is in use: %w", b.cfg.Listen, syscall.EADDRINUSE)
	}
	if err != nil {
		return fmt.Errorf("listen for NATS: %w", err)
	}
	host, port, _ := net.SplitHostPort(b.cfg.Listen)
	b.host, b.port = host, probe.Addr().(*net.TCPAddr).Port
	if port == "0" {
		b.port = server.RANDOM_PORT
	}
	return probe.Close()
}

func (b *Broker) files() filestore.Store {
	return filestore.Store{Dir: b.cfg.Dir, Acknowledged: b.cfg.Acknowledged}
}

// salvage must come before every start of the server, which would cut damaged files off.
func (b *Broker) salvage() error {
	damage, err := b.files().Salvage()
	b.report(damage)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.damage = append(b.damage, damage...)
	return err
}

// salvageOpen isolates damage that the running server has found, before it cuts the file off there.
func (b *Broker) salvageOpen(path string) {
	damage, err := b.files().SalvageOpen(path)
	b.report(damage)
	if err != nil {
		b.cfg.Logger.Error("cannot salvage a damaged file of the log", "file", path, "error", err)
	}
}

func (b *Broker) report(damage []filestore.Damage) {
	for _, d := range damage {
		message := "a file of the log is damaged; its sound records are kept"
		if d.Harmless {
			message = "a file of the log was damaged, and is repaired; nothing is lost"
		}
		b.cfg.Logger.Warn(message, "file", d.File, "problem", d.Problem, "copy", d.Kept)
	}
}

// Damage is what was found in the files, and contained, before the server started.
func (b *Broker) Damage() []filestore.Damage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.damage
}

func (b *Broker) start() error {
	if err := b.salvage(); err != nil {
		return err
	}
	auth := &gate{password: b.password, authenticate: b.cfg.Authenticate}
	s, err := server.NewServer(&server.Options{
		ServerName: "weft", Host: b.host, Port: b.port, DontListen: b.cfg.Listen == "",
		TLSConfig: b.cfg.TLS, TLSTimeout: 10, AuthTimeout: 10, NoSigs: true, MaxPayload: MaxPayload,
		JetStream: true, StoreDir: b.cfg.Dir, SyncAlways: true, DisableJetStreamBanner: true,
		// The default is a share of the space that is free at start, which a log can outgrow.
		JetStreamMaxStore: 1 << 60, JetStreamMaxMemory: 2 << 30,
		Accounts:                   []*server.Account{server.NewAccount(logAccount), server.NewAccount(clientsAccount)},
		CustomClientAuthentication: auth,
	})
	if err != nil {
		return err
	}
	auth.server = s
	report := &reporter{logger: b.cfg.Logger, fatal: make(chan error, 1), failed: b.failed, corrupt: b.salvageOpen}
	s.SetLogger(report, false, false)
	s.Start()
	if err := awaitReady(s, report.fatal); err != nil {
		s.Shutdown()
		return err
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	b.server = s
	if b.port == server.RANDOM_PORT {
		b.port = s.Addr().(*net.TCPAddr).Port
	}
	return nil
}

func awaitReady(s *server.Server, fatal <-chan error) error {
	for deadline := time.Now().Add(startTimeout); !s.ReadyForConnections(50 * time.Millisecond); {
		if len(fatal) > 0 {
			return <-fatal
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("not ready after %s", startTimeout)
		}
	}
	for _, name := range []string{logAccount, clientsAccount} {
		account, err := s.LookupAccount(name)
		if err == nil {
			err = account.EnableJetStream(nil, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// restartAfterFailure restarts the server after a failed write, once the disk has room. JetStream refuses all
// writes from the first failure until it is restarted.
func (b *Broker) restartAfterFailure(ctx context.Context) {
	for broken := false; ; {
		var retry <-chan time.Time
		if broken {
			retry = time.After(restartPause)
		}
		select {
		case <-ctx.Done():
			return
		case <-b.failed:
			broken = true
		case <-retry:
			if disk.Room(b.cfg.Dir) != nil {
				continue
			}
			b.shutDown()
			select {
			case <-b.failed: // A failure that the old server reported as it stopped.
			default:
			}
			err := b.start()
			broken = err != nil
			b.cfg.Logger.Warn("restarted NATS after a failed write", "error", err)
		}
	}
}

func (b *Broker) current() *server.Server {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.server
}

func (b *Broker) shutDown() {
	s := b.current()
	s.Shutdown()
	s.WaitForShutdown()
}

// URL is where clients connect.
func (b *Broker) URL() string {
	scheme := "nats://"
	if b.cfg.TLS != nil {
		scheme = "tls://"
	}
	return scheme + net.JoinHostPort(cmp.Or(b.host, "127.0.0.1"), strconv.Itoa(b.port))
}

// InProcessConn implements nats.InProcessConnProvider, across restarts of the server.
func (b *Broker) InProcessConn() (net.Conn, error) { return b.current().InProcessConn() }

// Close stops the server.
func (b *Broker) Close() {
	b.stop()
	b.restarting.Wait()
	b.shutDown()
}
