package server

import (
	"context"

	"github.com/weftlog/weft/services/webhook"
)

// startWebhooks lets every process that serves routes manage webhooks, and one that runs api deliver to them.
func (s *Server) startWebhooks(ctx context.Context) error {
	if s.feed == nil {
		return nil
	}
	err := s.await(ctx, func(ctx context.Context) (err error) {
		s.webhooks, err = webhook.Open(ctx, webhook.Config{
			Settings: s.cfg.Webhooks, JS: s.conns.JS, Replicas: s.cfg.Log.Replicas, Log: s.log, Feed: s.feed, Cursors: s.cursors,
			Logger: s.cfg.Logger,
		})
		return err
	})
	if err == nil && s.cfg.runs(API) {
		s.runAlone(webhook.Name, s.webhooks.Run)
	}
	return err
}
