package server

import (
	"github.com/weftlog/weft/services/alerting"
	"github.com/weftlog/weft/services/derive"
	"github.com/weftlog/weft/services/internal/query"
)

// startAlerting must come before the pipeline runs, so that it sees every step.
func (s *Server) startAlerting() {
	if !s.cfg.runs(derive.Name) {
		return
	}
	reader := s.reader
	if reader == nil {
		reader = query.New(query.Config{Log: s.log, Store: s.store, Pipeline: s.pipeline, Logger: s.cfg.Logger})
	}
	service := alerting.New(alerting.Config{Reader: reader, Topics: s.conns.Clients, Cursors: s.cursors, Logger: s.cfg.Logger})
	s.pipeline.Observer = service
	s.run(service.Run)
}
