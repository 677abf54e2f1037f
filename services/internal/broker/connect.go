package broker

import (
	"cmp"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// requestTimeout bounds one exchange with a server.
const requestTimeout = 20 * time.Second

// Conns are a process's connections, one to each account. They reconnect for ever.
type Conns struct {
	// JS is JetStream in the log's account.
	JS jetstream.JetStream
	// Clients carries the ingest subjects and the topics.
	Clients *nats.Conn
}

// External names NATS servers that someone else runs. Each URL may list several servers, with
// commas, and carries the user and password of its account.
type External struct {
	LogURL     string
	ClientsURL string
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
	urls := map[string]string{logAccount: cfg.LogURL, clientsAccount: cfg.ClientsURL}
	return connect(cmp.Or(cfg.Logger, slog.Default()), func(account string, opts ...nats.Option) (*nats.Conn, error) {
		if urls[account] == "" {
			return nil, nats.ErrNoServers
		}
		if cfg.CAFile != "" {
			opts = append(opts, nats.RootCAs(cfg.CAFile))
		}
		return nats.Connect(urls[account], opts...)
	})
}

func connect(logger *slog.Logger, dial func(account string, opts ...nats.Option) (*nats.Conn, error)) (*Conns, error) {
	opts := []nats.Option{
		nats.Name("weft"), nats.Timeout(requestTimeout),
		nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond), nats.IgnoreAuthErrorAbort(),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { logger.Warn("NATS connection", "error", err) }),
	}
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
	c.Clients.Close()
	c.JS.Conn().Close()
}
