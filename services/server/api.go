package server

import (
	"context"

	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/infer"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/evolution"
	"github.com/weftlog/weft/services/internal/feedback"
)

func (s *Server) newAPI(stopping context.Context) *api.API {
	writer := &feedback.Writer{Reviewer: s.reviewer(), Reader: s.reader, Ingest: ingest.Absent{}, Logger: s.cfg.Logger}
	cfg := api.Config{
		Reader: s.reader, Feedback: writer, Log: s.log, Tokens: s.tokens,
		Pipeline: s.pipeline, Index: s.index, Steward: s.steward, Feed: s.feed, Consumers: s.consumers, Stopping: stopping,
		NATS: s.Connection.NATS, SQL: s.Connection.SQL, Webhooks: s.webhooks, Logger: s.cfg.Logger,
	}
	// A nil pointer in an interface would not count as absent.
	if s.ingest != nil {
		cfg.Ingest = s.ingest
		writer.Ingest = s.ingest
	}
	if s.model != nil {
		cfg.Model = infer.Model{Client: s.model}
		writer.Model = infer.Model{Client: s.model}
	}
	cfg.Strategies = &evolution.Governor{Reader: s.reader, Ingest: writer.Ingest}
	return api.New(cfg)
}

func (s *Server) reviewer() feedback.Reviewer {
	return feedback.Reviewer{Store: s.store, Pipeline: s.pipeline}
}
