package server

import (
	"context"

	"github.com/weftlog/weft/services/alerting"
	"github.com/weftlog/weft/services/internal/cursors"
	"github.com/weftlog/weft/services/internal/feed"
)

func (s *Server) openCursors(ctx context.Context) error {
	if !s.cfg.Shared() {
		s.cursors = cursors.Folder(s.folder.path("cursors"))
		return nil
	}
	return s.await(ctx, func(ctx context.Context) (err error) {
		s.cursors, err = cursors.OpenBucket(ctx, s.conns.JS, s.cfg.Log.Replicas)
		return err
	})
}

func (s *Server) startFeed(context.Context) (err error) {
	if !s.cfg.runs(API) && !s.cfg.runs(Ingest) {
		return nil
	}
	s.feed, err = feed.New(feed.Config{
		Log: s.log, Store: s.store, Reader: s.reader, Topics: s.conns.Clients, AwaitForgets: s.pipeline.AwaitForgets,
		QuietFor: alerting.QuietFor, Logger: s.cfg.Logger,
	})
	if err != nil {
		return err
	}
	s.run(s.feed.Run)
	return nil
}
