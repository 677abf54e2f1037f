package server

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"time"
)

func (s *Server) startProfiler(context.Context) error {
	if s.cfg.Listen.Profile == "" {
		return nil
	}
	listener, err := net.Listen("tcp", s.cfg.Listen.Profile)
	if err != nil {
		return fmt.Errorf("listen.profile: %w", err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	web := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = web.Serve(listener) }()
	s.onClose(web.Close)
	return nil
}
