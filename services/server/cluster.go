package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nkeys"

	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/engine/broker"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/lease"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/server/pipeline"
)

// engineWait is how long a starting process waits for a server, which may be starting too.
const engineWait = time.Minute

// NATS names external servers that have the accounts of deploy/nats/accounts.conf. With them,
// other processes may share the log and the stores.
type NATS struct {
	Servers []string `yaml:"servers"`
	// PublicURL is what clients are told to connect to; empty means the servers.
	PublicURL       string `yaml:"public_url"`
	CAFile          string `yaml:"ca_file"`
	LogPassword     string `yaml:"log_password"`
	ClientsPassword string `yaml:"clients_password"`
	SystemPassword  string `yaml:"system_password"`
	// IssuerSeed signs the admission of clients.
	IssuerSeed string `yaml:"issuer_seed"`
}

// Shared reports whether other processes may be working on the same log.
func (c *Config) Shared() bool { return len(c.NATS.Servers) > 0 }

// checkCluster reports what sharing needs and lacks.
func (c *Config) checkCluster() error {
	var problems []error
	need := func(ok bool, problem string) {
		if !ok {
			problems = append(problems, errors.New(problem))
		}
	}
	need(c.ClickHouseCluster == "" || c.ClickHouse != "" && c.Qdrant.URL != "", "clickhouse_cluster: needs clickhouse and qdrant.url")
	if !c.Shared() {
		need(c.Log.Replicas <= 1, "log.replicas: the embedded NATS is one server; name others in nats.servers")
		return errors.Join(problems...)
	}

	for i, server := range c.NATS.Servers {
		u, err := url.Parse(server)
		need(err == nil && (u.Scheme == "nats" || u.Scheme == "tls") && u.Host != "" && u.User == nil,
			fmt.Sprintf("nats.servers[%d]: is not nats://HOST:PORT or tls://HOST:PORT", i))
	}
	for _, field := range [][2]string{
		{"token", c.Token}, {"clickhouse", c.ClickHouse}, {"log.master_key_file", c.Log.MasterKeyFile}, {"log.ledger_dir", c.Log.LedgerDir},
		{"nats.log_password", c.NATS.LogPassword}, {"nats.clients_password", c.NATS.ClientsPassword}, {"nats.system_password", c.NATS.SystemPassword},
	} {
		need(field[1] != "", field[0]+": is needed with nats.servers, and must be the same for every process")
	}
	prefix, _, err := nkeys.DecodeSeed([]byte(c.NATS.IssuerSeed))
	need(err == nil && prefix == nkeys.PrefixByteAccount, "nats.issuer_seed: is not the seed of an account key; weft secrets makes one")
	return errors.Join(problems...)
}

func (c *Config) external() broker.External {
	as := func(user, password string) string {
		// The client splits its list of URLs at every comma.
		credentials := "://" + strings.ReplaceAll(url.UserPassword(user, password).String(), ",", "%2C") + "@"
		return strings.ReplaceAll(strings.Join(c.NATS.Servers, ","), "://", credentials)
	}
	return broker.External{
		LogURL: as("weft_log", c.NATS.LogPassword), ClientsURL: as("weft", c.NATS.ClientsPassword),
		SystemURL: as("weft_system", c.NATS.SystemPassword), CAFile: c.NATS.CAFile, Logger: c.Logger,
	}
}

// joinLog is startLog on external servers.
func (s *Server) joinLog(ctx context.Context) error {
	// Each process would otherwise make a key of its own.
	if _, err := os.Stat(s.cfg.Log.MasterKeyFile); err != nil {
		return fmt.Errorf("log.master_key_file: %w; weft secrets makes one", err)
	}
	err := s.await(ctx, func(context.Context) (err error) {
		s.conns, err = broker.Dial(s.cfg.external())
		return err
	})
	if err != nil {
		return err
	}
	s.onClose(func() error { s.conns.Close(); return nil })
	s.Connection.NATS = cmp.Or(s.cfg.NATS.PublicURL, strings.Join(s.cfg.NATS.Servers, ","))

	js, replicas := s.conns.JS, s.cfg.Log.Replicas
	err = s.await(ctx, func(ctx context.Context) (err error) {
		disconnect := func(name string) error { return broker.Disconnect(s.conns.System, name) }
		if err := s.tokens.Load(ctx, access.Store{JS: js, Replicas: replicas, Shared: true, Disconnect: disconnect}); err != nil {
			return err
		}
		if s.leases, err = lease.OpenBucket(ctx, js, replicas); err != nil {
			return err
		}
		s.log, err = eventlog.Open(ctx, js, s.cfg.logConfig())
		return err
	})
	if err != nil {
		return err
	}
	s.onClose(s.log.Close)
	s.run(func(ctx context.Context) error { s.tokens.Run(ctx); return nil })
	if !s.cfg.runs(API) && !s.cfg.runs(Ingest) {
		return nil
	}
	return s.conns.Admit([]byte(s.cfg.NATS.IssuerSeed), s.tokens.NATS)
}

// await repeats a step of the start that needs a server. Besides the server's own start, this rides
// out a race with other processes that are creating the same streams and tables.
func (s *Server) await(ctx context.Context, step func(context.Context) error) error {
	deadline := time.Now().Add(engineWait)
	for warned := false; ; warned = true {
		err := step(ctx)
		if err == nil || !s.cfg.Shared() || eventlog.Permanent(err) || time.Now().After(deadline) {
			return err
		}
		if !warned {
			s.cfg.Logger.Warn("cannot start yet; trying for up to "+engineWait.String(), "error", err)
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(500 * time.Millisecond):
		}
	}
}

// checkSharedRules refuses before the schema is migrated, which would break the processes that are still running.
func (s *Server) checkSharedRules(ctx context.Context) error {
	if !s.cfg.Shared() {
		return nil
	}
	var version int
	err := s.await(ctx, func(ctx context.Context) (err error) {
		version, err = store.PeekVersion(ctx, s.cfg.ClickHouse, "rules")
		return err
	})
	if err != nil {
		return err
	}
	return pipeline.CheckRules(version, true)
}

// share joins the workers of a service. Call it before running the work, which then stops first.
func (s *Server) share(service string, slots int) *lease.Group {
	group := lease.NewGroup(lease.Config{Bucket: s.leases, Service: service, Slots: slots, Logger: s.cfg.Logger})
	s.run(group.Run)
	return group
}

// runAlone is run for work that only one process may do at a time. It starts again whenever this
// one gets the turn.
func (s *Server) runAlone(service string, work func(context.Context) error) {
	if !s.cfg.Shared() {
		s.run(work)
		return
	}
	group := s.share(service, 1)
	s.run(func(ctx context.Context) error {
		for {
			turn, err := group.Acquire(ctx, 0)
			if err != nil {
				return err
			}
			err = work(turn)
			lost := turn.Err() != nil
			turn.Release()
			if !lost {
				return err
			}
		}
	})
}
