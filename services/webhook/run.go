package webhook

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/pause"
)

const (
	// syncEvery is how soon the process that delivers learns of a change that another has made.
	syncEvery = time.Second
	// restartPause follows a failure of Weft's own, such as an outage of NATS.
	restartPause = 2 * time.Second
)

// worker is the goroutine of one webhook.
type worker struct {
	retries int
	// stop returns once the goroutine has ended.
	stop func()
}

// Run delivers to every webhook until ctx ends. Only one process may run it at a time.
func (s *Service) Run(ctx context.Context) error {
	workers := map[string]worker{}
	defer func() {
		for _, w := range workers {
			w.stop()
		}
	}()
	failing, mustSweep := false, true
	for tick := time.Tick(syncEvery); ctx.Err() == nil; {
		// A cluster drops requests while it elects a leader.
		asking, cancel := context.WithTimeout(ctx, 5*syncEvery)
		err := s.registry.sync(asking)
		if err == nil {
			mustSweep = s.adjust(ctx, workers) || mustSweep
		}
		if err == nil && mustSweep {
			err = s.sweep(asking, workers)
			mustSweep = err != nil
		}
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			s.cfg.Logger.Warn("cannot learn of new or removed webhooks", "error", err)
		}
		failing = err != nil
		select {
		case <-tick:
		case <-s.registry.changed:
		case <-ctx.Done():
		}
	}
	return nil
}

// adjust gives each registered webhook a worker, and a new one if its owner has asked for a retry.
// It reports whether it stopped any.
func (s *Service) adjust(ctx context.Context, workers map[string]worker) (stopped bool) {
	registered := s.registry.all()
	for id, running := range workers {
		if w, ok := registered[id]; !ok || w.Retries != running.retries {
			running.stop()
			delete(workers, id)
			stopped = true
		}
	}
	for id, w := range registered {
		if _, ok := workers[id]; !ok {
			workers[id] = s.start(ctx, w)
		}
	}
	return stopped
}

func (s *Service) start(ctx context.Context, w registration) worker {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	d := &delivery{
		registration: w, feed: s.cfg.Feed, sender: s.sender, cursors: s.cfg.Cursors, registered: s.registry.has,
		logger: s.cfg.Logger.With("household", w.Household, "webhook", w.Name),
	}
	go func() {
		defer close(ended)
		defer d.show("")
		for ctx.Err() == nil {
			err := d.run(ctx)
			if err == nil || errors.Is(err, errRemoved) {
				<-ctx.Done()
			} else if ctx.Err() == nil {
				d.logger.Warn("cannot deliver to a webhook yet", "error", err)
				pause.For(ctx, restartPause)
			}
		}
	}()
	return worker{w.Retries, func() { cancel(); <-ended }}
}

// sweep deletes the progress of webhooks that have been removed.
func (s *Service) sweep(ctx context.Context, workers map[string]worker) error {
	keys, err := s.cfg.Cursors.Keys(ctx, Name)
	for _, key := range keys {
		if _, ok := workers[strings.TrimPrefix(key, progressKey(""))]; !ok {
			err = errors.Join(err, s.cfg.Cursors.Delete(ctx, key))
		}
	}
	return err
}
