// Package alerting announces alerts on NATS as they are raised, updated and cleared.
//
// It decides nothing: it reads the alerts in force as GET alerts does, and tells what differs from its last read.
// A read costs several queries, so each says what could change its answer, and the next waits for such an event
// or time. It runs beside derive, which shows it every step of the households that this process has.
//
//	service.go    which household to read next, within a share of the time
//	household.go  when one is due
//	announce.go   what to tell of a read
//	resume.go     what was told before a restart
package alerting

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/cursors"
	"github.com/weftlog/weft/services/internal/search/alert"
	"github.com/weftlog/weft/services/internal/topics"
)

const (
	// tick is how late a read may begin, unless it is urgent.
	tick = 100 * time.Millisecond
	// Reads that are not urgent may take one part in timeShare of the time, after a burst.
	timeShare = 5
	burst     = 5 * time.Second
	// mostCharged bounds what one read counts for, so that a stalled partition does not use up the others' share.
	mostCharged = time.Second
	// maxReads bounds those under way, and maxUrgentReads those with the urgent ones.
	maxReads, maxUrgentReads = 2, 8
	// readWithin bounds one read, and retryAfter is the wait after a failure.
	readWithin, retryAfter = 30 * time.Second, 5 * time.Second
)

// Reader gives the alerts of each of a household's views, by viewer.
type Reader interface {
	Outlooks(ctx context.Context, household string) (map[string]*alert.Outlook, event.Position, error)
}

// Config says what the service works with.
type Config struct {
	Reader  Reader
	Topics  topics.Conn
	Cursors cursors.Store
	Logger  *slog.Logger
}

// Service is safe for concurrent use.
type Service struct {
	cfg    Config
	urgent chan struct{}

	mu         sync.Mutex
	households map[string]*household
	reading    int
	// restUntil is when the reads so far have been paid for.
	restUntil time.Time
	warnedAt  time.Time
}

// New makes a service, which announces nothing until it is run.
func New(cfg Config) *Service {
	return &Service{cfg: cfg, urgent: make(chan struct{}, 1), households: map[string]*household{}}
}

// Observe takes note of a step. It never waits for a read.
func (s *Service) Observe(u *topics.Update) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.households[u.Household]
	if h == nil && !u.Live && !u.Resumed && !u.Reconciled {
		return
	}
	if h == nil {
		h = newHousehold(u.Household)
		s.households[u.Household] = h
	}
	h.observe(u, time.Now())
	if h.urgent {
		select {
		case s.urgent <- struct{}{}:
		default:
		}
	}
}

// Unwatch leaves some households to another worker.
func (s *Service) Unwatch(households func(string) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.households, func(name string, _ *household) bool { return households(name) })
}

// Run reads and announces until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	var reads sync.WaitGroup
	defer reads.Wait()
	ticks := time.Tick(tick)
	for {
		select {
		case <-ticks:
		case <-s.urgent:
		case <-ctx.Done():
			return nil
		}
		for h, t := s.next(); h != nil; h, t = s.next() {
			reads.Go(func() { s.read(ctx, h, t) })
		}
	}
}

// next starts the turn of the household that has waited longest, if one may begin.
func (s *Service) next() (*household, turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	rested := s.reading < maxReads && !now.Before(s.restUntil)
	var first *household
	for _, h := range s.households {
		if h.isDue(now) && (rested || h.urgent && s.reading < maxUrgentReads) && (first == nil || h.goesBefore(first)) {
			first = h
		}
	}
	if first == nil {
		return nil, turn{}
	}
	s.reading++
	delay.Observe(now.Sub(first.due).Seconds())
	return first, first.begin(now)
}

func (s *Service) read(ctx context.Context, h *household, t turn) {
	reading, cancel := context.WithTimeout(ctx, readWithin)
	defer cancel()
	err := s.resume(reading, h)
	var result result
	if err == nil {
		result.outlooks, result.position, err = s.cfg.Reader.Outlooks(reading, h.name)
	}
	if err == nil {
		err = s.save(reading, h, s.announce(h, t, result))
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	s.reading--
	if !t.urgent {
		s.restUntil = later(s.restUntil, now.Add(-timeShare*burst)).Add(timeShare * min(now.Sub(t.began), mostCharged))
	}
	h.end(t, err != nil, now)
	if h.isIdle() && s.households[h.name] == h {
		delete(s.households, h.name)
	}
	if err != nil && ctx.Err() == nil {
		s.warnLocked("cannot read a household's alerts; trying again", h, err)
	}
}

// announce sends what a read changed, unless the household was forgotten from or handed on meanwhile. It returns
// what subscribers now hold.
func (s *Service) announce(h *household, t turn, r result) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.households[h.name] != h || h.reconciles != t.reconciles {
		return h.saved
	}
	for _, m := range h.take(r, time.Now()) {
		if err := m.publish(s.cfg.Topics); err != nil {
			s.warnLocked("cannot publish an alert; subscribers must catch up", h, err)
		}
	}
	return h.held()
}

func (s *Service) warnLocked(message string, h *household, err error) {
	failures.Inc()
	if time.Since(s.warnedAt) > 30*time.Second {
		s.cfg.Logger.Warn(message, "household", h.name, "error", err)
		s.warnedAt = time.Now()
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
