package broker

import (
	"cmp"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// requestTimeout bounds one exchange with a server.
	requestTimeout = 20 * time.Second
	pingEvery      = 2 * time.Second
)

// Conns are a process's connections, one to each account. They reconnect for ever.
type Conns struct {
	// JS is JetStream in the log's account.
	JS jetstream.JetStream
	// Clients carries the ingest subjects and the topics.
	Clients *nats.Conn
	// System is for Disconnect. It is nil unless External.SystemURL is set.
	System *nats.Conn
}

// External names NATS servers that someone else runs. Each URL may list several servers, with
// commas, and carries the user and password of its account.
type External struct {
	LogURL     string
	ClientsURL string
	SystemURL  string
	// CAFile verifies the servers' certificates; empty means the system's authorities.
	CAFile string
	// Logger defaults to slog.Default.
	Logger *slog.Logger
}

// Connect connects to the embedded server without a socket.
func (b *Broker) Connect() (*Conns, error) {
	return connect(b.cfg.Logger, func(account string, opts ...nats.Option) (*nats.Conn, error) {
		return nats.Connect("", append(opts, nats.InProcessServer(b), nats.UserInfo(account, b.password))...)
	})
}

// Dial connects to external servers.
func Dial(cfg External) (*Conns, error) {
	// A server that has frozen, or been cut off, closes nothing, and only pings find that out.
	external := []nats.Option{nats.PingInterval(pingEvery), nats.MaxPingsOutstanding(2), nats.Timeout(3 * pingEvery)}
	if cfg.CAFile != "" {
		external = append(external, nats.RootCAs(cfg.CAFile))
	}
	urls := map[string]string{logAccount: cfg.LogURL, clientsAccount: cfg.ClientsURL}
	logger := cmp.Or(cfg.Logger, slog.Default())
	c, err := connect(logger, func(account string, opts ...nats.Option) (*nats.Conn, error) {
		if urls[account] == "" {
			return nil, nats.ErrNoServers
		}
		return nats.Connect(urls[account], append(opts, external...)...)
	})
	if err != nil || cfg.SystemURL == "" {
		return c, err
	}
	if c.System, err = nats.Connect(cfg.SystemURL, append(options(logger), external...)...); err != nil {
		c.Close()
		return nil, fmt.Errorf("connect to NATS's system account: %w", err)
	}
	return c, nil
}

func options(logger *slog.Logger) []nats.Option {
	return []nats.Option{
		nats.Name("weft"), nats.Timeout(requestTimeout),
		nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond), nats.IgnoreAuthErrorAbort(),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { logger.Warn("NATS connection", "error", err) }),
	}
}

func connect(logger *slog.Logger, dial func(account string, opts ...nats.Option) (*nats.Conn, error)) (*Conns, error) {
	opts := options(logger)
	// With no buffer, a write to the log during an outage fails at once, and the sender hears so.
	log, err := dial(logAccount, append(opts, nats.ReconnectBufSize(-1))...)
	if err != nil {
		return nil, fmt.Errorf("connect to the log's NATS account: %w", err)
	}
	c := &Conns{}
	if c.JS, err = jetstream.New(log, jetstream.WithDefaultTimeout(requestTimeout)); err == nil {
		c.Clients, err = dial(clientsAccount, opts...)
	}
	if err != nil {
		log.Close()
		return nil, fmt.Errorf("connect to the clients' NATS account: %w", err)
	}
	return c, nil
}

// Close sends what is buffered, and disconnects.
func (c *Conns) Close() {
	if c.System != nil {
		c.System.Close()
	}
	c.Clients.Close()
	c.JS.Conn().Close()
}
