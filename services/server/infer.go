package server

import (
	"context"

	"github.com/weftlog/weft/services/infer"
	"github.com/weftlog/weft/services/internal/engine/llm"
)

// startModel does not contact the language model, whose absence must never stop the server.
func (s *Server) startModel(context.Context) error {
	cfg := s.cfg.LLM
	if cfg.URL == "" {
		return nil
	}
	cfg.Logger = s.cfg.Logger
	s.model = llm.New(cfg.Config)
	if s.ingest == nil {
		return nil
	}
	service := infer.Service{Model: s.model, Every: cfg.Every, Store: s.store, Pipeline: s.pipeline, Ingest: s.ingest, Logger: s.cfg.Logger}
	if cfg.Read {
		s.runAlone("infer", (&infer.Reader{Service: service}).Run)
	}
	if len(cfg.Photos) > 0 {
		s.runAlone("caption", service.Captioner(cfg.Photos).Run)
	}
	if cfg.JudgeBelow > 0 {
		s.runAlone("judge", service.Judge(cfg.JudgeBelow).Run)
	}
	return nil
}
