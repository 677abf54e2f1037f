// Package gateway runs the live adapters near the devices. It owns the connections and the spool;
// what a message means is left to the mappings.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/client"
)

const (
	// MaxMessageBytes bounds a request, a calendar or a message. A larger one is refused.
	MaxMessageBytes = 64 << 20
	// stopTimeout is how long the gateway takes to finish requests, and then to empty its spool.
	stopTimeout = 5 * time.Second
)

// Gateway is a set of running sources.
type Gateway struct {
	publisher *client.Publisher
	log       *slog.Logger
	server    *http.Server
	listener  net.Listener
	stop      context.CancelFunc
	running   sync.WaitGroup
}

// Start connects every source, and keeps it connected until Close. Neither the sources nor Weft
// need to be reachable yet.
func Start(cfg Config, weft *client.Client, log *slog.Logger) (_ *Gateway, err error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	if cfg.Household == "" || cfg.Dir == "" {
		return nil, errors.New("the gateway needs a household and a dir")
	}
	zone, _ := cfg.zone() // Validate has loaded it.

	ctx, stop := context.WithCancel(context.Background())
	g := &Gateway{log: log, stop: stop}
	g.publisher, err = weft.Household(cfg.Household).NewPublisher(client.PublisherConfig{
		SpoolDir: cfg.Dir, MaxBytes: cfg.MaxSpoolMB << 20, Log: log,
	})
	if err != nil {
		stop()
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, g.Close())
		}
	}()

	var posting, connecting []*source
	for _, config := range cfg.Sources {
		s, err := newSource(config, cfg, zone, g.publisher, log)
		if err != nil {
			return nil, fmt.Errorf("source %s: %w", config.name(), err)
		}
		if s.kind.connect == nil {
			posting = append(posting, s)
		} else {
			connecting = append(connecting, s)
		}
	}
	if len(posting) > 0 {
		if err := g.listen(cfg, posting); err != nil {
			return nil, err
		}
	}
	for _, s := range connecting {
		g.running.Go(func() { s.stayConnected(ctx) })
	}
	return g, nil
}

// Addr is where the apps post, or nil if no source does.
func (g *Gateway) Addr() net.Addr {
	if g.listener == nil {
		return nil
	}
	return g.listener.Addr()
}

// Close stops the sources. What Weft has not taken within a few seconds stays in the spool.
func (g *Gateway) Close() (err error) {
	g.stop()
	if g.server != nil {
		ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
		defer cancel()
		if g.server.Shutdown(ctx) != nil {
			err = g.server.Close()
		}
	}
	g.running.Wait()

	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if unsent := g.publisher.Close(ctx); unsent != nil {
		g.log.Warn("the spool keeps events for the next start", "reason", unsent)
	}
	return err
}
