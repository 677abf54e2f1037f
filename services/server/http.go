package server

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/weftlog/weft/services/console"
	"github.com/weftlog/weft/services/internal/drain"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/mcp"
)

// finishWithin is how long a stopping server lets requests finish.
const finishWithin = 5 * time.Second

// httpErrors takes what net/http logs. Most of it is clients' failed handshakes, but a handler's panic is our own fault.
type httpErrors struct{ logger *slog.Logger }

func (h httpErrors) Write(line []byte) (int, error) {
	level := slog.LevelDebug
	if bytes.Contains(line, []byte(": panic serving ")) {
		level = slog.LevelError
	}
	h.logger.Log(context.Background(), level, string(bytes.TrimSpace(line)))
	return len(line), nil
}

func (s *Server) serveHTTP(listener net.Listener) {
	stopping, stop := context.WithCancel(context.Background())
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.serveReady)
	mux.Handle("GET /metrics", s.metrics())
	if s.cfg.runs(API) || s.cfg.runs(Ingest) {
		routes := s.newAPI(stopping)
		mux.Handle("/", s.cfg.allowOrigins(routes))
		mux.Handle(console.Path, console.New(routes, s.tokens))
		mux.Handle("GET /{$}", http.RedirectHandler(console.Path, http.StatusFound))
		tools := &mcp.Handler{API: routes, Topics: s.conns.Clients, Logger: s.cfg.Logger, Stopping: stopping}
		mux.Handle(mcp.Path, s.cfg.allowOrigins(s.tokens.Require(tools)))
	}
	web := &http.Server{
		Handler: drain.Handler(mux), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: log.New(httpErrors{s.cfg.Logger}, "", 0),
	}
	s.Connection.HTTP = "http://" + listener.Addr().String()
	if s.tls != nil {
		s.Connection.HTTP = certified("https://"+listener.Addr().String(), s.tls)
		listener = tls.NewListener(listener, s.tls)
	}
	s.run(func(context.Context) error {
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return fmt.Errorf("serve HTTP: %w", err)
		}
		return nil
	})
	s.onClose(func() error {
		stop()
		ctx, cancel := context.WithTimeout(context.Background(), finishWithin)
		defer cancel()
		if web.Shutdown(ctx) != nil {
			return web.Close()
		}
		return nil
	})
}

// serveReady says whether the engines that this process needs answer.
func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	if !s.logAnswers(r.Context()) {
		problem.Write(w, http.StatusServiceUnavailable, "NATS does not answer")
		return
	}
	// Ingest goes on through an outage of ClickHouse, so it must stay in its load balancer.
	if !s.cfg.runs(Ingest) && !s.storeAnswers(r.Context()) {
		problem.Write(w, http.StatusServiceUnavailable, "ClickHouse does not answer")
		return
	}
	_, _ = fmt.Fprintln(w, "ready")
}
