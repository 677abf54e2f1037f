// Package server wires the engines and the services into one process.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/weftlog/weft/services/consumers"
	"github.com/weftlog/weft/services/index"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/cursors"
	"github.com/weftlog/weft/services/internal/disk"
	"github.com/weftlog/weft/services/internal/engine/broker"
	"github.com/weftlog/weft/services/internal/engine/chdb"
	"github.com/weftlog/weft/services/internal/engine/llm"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/feed"
	"github.com/weftlog/weft/services/internal/query"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/server/pipeline"
	"github.com/weftlog/weft/services/steward"
	"github.com/weftlog/weft/services/webhook"
)

// Server is a running process's parts.
type Server struct {
	Connection Connection

	cfg      Config
	folder   Folder
	started  time.Time
	tls      *tls.Config
	tokens   *access.Tokens
	steward  *steward.Steward
	conns    *broker.Conns
	leases   jetstream.KeyValue // Nil unless the log is shared.
	log      *eventlog.Log
	store    *store.Store
	ingest   *ingest.Service
	pipeline *pipeline.Pipeline
	model    *llm.Client
	index    *index.Service
	reader   *query.Reader // Nil when index is.
	cursors  cursors.Store
	feed     *feed.Feed       // Nil unless this process serves HTTP routes.
	webhooks *webhook.Service // Nil when feed is.
	// consumers is nil unless this process serves HTTP routes, or forgets.
	consumers *consumers.Service
	// accepting points to ingest once that has started. The pipeline, which starts first, reads it.
	accepting atomic.Pointer[ingest.Service]

	// closers run in reverse, so each part stops before what it was built on.
	closers []func() error
	failed  chan error
}

// Start returns once the server is ready. ctx bounds only the start.
func Start(ctx context.Context, cfg Config) (*Server, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	s := &Server{cfg: cfg, folder: Folder(cfg.Data), started: time.Now(), failed: make(chan error, 1)}
	if err := s.start(ctx); err != nil {
		if full := disk.Room(cfg.Data); errors.Is(full, disk.ErrFull) && !errors.Is(err, disk.ErrFull) {
			err = fmt.Errorf("%w: %w", full, err)
		}
		return nil, errors.Join(eventlog.WithAdvice(err), s.Close())
	}
	return s, nil
}

func (s *Server) start(ctx context.Context) error {
	unlock, err := s.folder.Lock()
	if err != nil {
		return err
	}
	s.onClose(unlock)
	if err := s.folder.removeConnection(); err != nil {
		return err
	}
	s.Connection.Token = s.cfg.Token
	if s.cfg.Token == "" {
		if s.Connection.Token, err = s.folder.ownerToken(); err != nil {
			return err
		}
	}
	s.tokens = access.New(s.Connection.Token, s.cfg.Logger)
	if s.tls, err = s.cfg.TLS.load(); err != nil {
		return err
	}
	// First, so that a port in use is reported before anything is fetched.
	listener, err := net.Listen("tcp", s.cfg.Listen.HTTP)
	if err != nil {
		return withPortHint(fmt.Errorf("listen for HTTP: %w", err))
	}
	s.onClose(func() error { _ = listener.Close(); return nil }) // Serving it closes it too.

	for _, part := range []func(context.Context) error{
		s.startHeapTuner, s.startProfiler, s.startLog, s.checkSharedRules, s.startStore, s.recoverLosses, s.openCursors, s.startPipeline,
		s.startIngest, s.startFeed, s.startConsumers, s.startWebhooks, s.startSteward,
		s.startModel, s.startGeocoder,
	} {
		if err := part(ctx); err != nil {
			return withPortHint(err)
		}
	}
	s.serveHTTP(listener)
	s.onClose(s.folder.removeConnection)
	return s.folder.writeConnection(s.Connection)
}

func withPortHint(err error) error {
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("%w; choose other addresses with --http, --nats and --sql, or use --random-ports", err)
	}
	return err
}

func (s *Server) startLog(ctx context.Context) error {
	if s.cfg.Shared() {
		return s.joinLog(ctx)
	}
	logConfig := s.cfg.logConfig()
	// Before the broker creates the folder, which would stand in the way of a restore.
	_, err := os.Stat(logConfig.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = logConfig.CheckUnused()
	}
	if err != nil {
		return err
	}
	ready := make(chan struct{})
	admit := sync.OnceFunc(func() { close(ready) })
	defer admit()
	nats, err := broker.Start(broker.Config{
		Dir: logConfig.Dir, Acknowledged: logConfig.Acknowledged(), Listen: s.cfg.Listen.NATS,
		TLS: s.tls, Authenticate: admitAfter(ready, s.tokens.NATS), Logger: s.cfg.Logger,
	})
	if err != nil {
		return err
	}
	s.onClose(func() error { nats.Close(); return nil })
	s.Connection.NATS = certified(nats.URL(), s.tls)
	if s.conns, err = nats.Connect(); err != nil {
		return err
	}
	s.onClose(func() error { s.conns.Close(); return nil })
	tokens := access.Store{JS: s.conns.JS, Disconnect: nats.Disconnect, HeadFile: filepath.Join(logConfig.Dir, "tokens.head")}
	if err := s.tokens.Load(ctx, tokens); err != nil {
		return err
	}
	if err := consumers.Declare(ctx, s.conns.Clients, s.tokens); err != nil {
		return err
	}
	admit()
	logConfig.Damage = nats.Damage()
	if s.log, err = eventlog.Open(ctx, s.conns.JS, logConfig); err != nil {
		return err
	}
	s.onClose(s.log.Close)
	return nil
}

func (s *Server) startStore(ctx context.Context) (err error) {
	dsn := s.cfg.ClickHouse
	if dsn == "" {
		engine, err := chdb.Start(ctx, chdb.Config{
			Dir: s.folder.path("clickhouse"), Addr: s.cfg.Listen.SQL, Progress: s.cfg.Progress,
			Fallbacks: sqlFallbacks[s.cfg.Listen.SQL], Authenticate: s.tokens.SQL,
		})
		if err != nil {
			return err
		}
		s.onClose(engine.Close)
		dsn, s.Connection.SQL = engine.DSN(), engine.URL()
		if sqlFallbacks[s.cfg.Listen.SQL] != nil && engine.URL() != "http://"+s.cfg.Listen.SQL {
			s.cfg.Logger.Warn("SQL's address is in use, so it listens on another; choose one with --sql", "taken", s.cfg.Listen.SQL, "url", engine.URL())
		}
	}
	err = s.await(ctx, func(ctx context.Context) (err error) {
		s.store, err = store.Open(ctx, dsn, s.cfg.ClickHouseCluster)
		return err
	})
	if err != nil {
		return err
	}
	s.store.SetMaxHouseholdEvents(s.cfg.MaxHouseholdEvents)
	s.onClose(s.store.Close)
	return nil
}

func (s *Server) onClose(closer func() error) { s.closers = append(s.closers, closer) }

// run keeps work going until the server closes. If it fails, so does the server.
func (s *Server) run(work func(context.Context) error) {
	ctx, stop := context.WithCancel(context.Background())
	var worker errgroup.Group
	worker.Go(func() error {
		if err := work(ctx); err != nil && ctx.Err() == nil {
			select {
			case s.failed <- eventlog.WithAdvice(err):
			default:
			}
		}
		return nil
	})
	s.onClose(func() error { stop(); return worker.Wait() })
}

// Failed yields the error of a service that cannot go on.
func (s *Server) Failed() <-chan error { return s.failed }

// Close stops taking events, saves what the services hold, and stops the engines.
func (s *Server) Close() error {
	var errs []error
	for _, closer := range slices.Backward(s.closers) {
		errs = append(errs, closer())
	}
	s.closers = nil
	return errors.Join(errs...)
}
