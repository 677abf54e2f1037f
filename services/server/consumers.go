package server

import (
	"context"
	"time"

	"github.com/weftlog/weft/services/consumers"
	"github.com/weftlog/weft/services/internal/engine/broker"
	"github.com/weftlog/weft/services/steward"
)

// admitWithin is how long a client waits for a starting server, which must be less than NATS allows for a login.
const admitWithin = 8 * time.Second

// admitAfter holds clients back until the embedded NATS has their tokens and consumers. A stock client that
// reconnects gives up if it is refused, and may wait long after a pull that nothing answers.
func admitAfter(ready <-chan struct{}, authenticate broker.Authenticator) broker.Authenticator {
	return func(token string) (broker.Grant, bool) {
		select {
		case <-ready:
		case <-time.After(admitWithin):
		}
		return authenticate(token)
	}
}

func (s *Server) startConsumers(ctx context.Context) error {
	if s.feed == nil && !s.cfg.runs(steward.Name) {
		return nil
	}
	err := s.await(ctx, func(ctx context.Context) (err error) {
		s.consumers, err = consumers.New(ctx, consumers.Config{
			Clients: s.conns.Clients, Replicas: s.cfg.Log.Replicas, Tokens: s.tokens, Log: s.log, Cursors: s.cursors, Feed: s.feed,
			Logger: s.cfg.Logger,
		})
		return err
	})
	if err == nil && s.cfg.runs(API) {
		s.runAlone(consumers.Name, s.consumers.Run)
	}
	return err
}
