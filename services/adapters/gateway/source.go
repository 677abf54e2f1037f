package gateway

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/internal/disk"
	"github.com/weftlog/weft/services/internal/pause"
)

const (
	maxReconnectDelay = time.Minute
	// replyTimeout is how long a peer may take to accept a connection or to answer.
	replyTimeout = 30 * time.Second
	// maxRemarks bounds the different remarks that a source logs in remarkPeriod.
	maxRemarks   = 50
	remarkPeriod = time.Hour
	// spoolEvents is how many events are written to the spool at a time.
	spoolEvents = 500
)

// source is a running Source.
type source struct {
	Source
	kind      kind
	mapping   adapters.Mapping
	options   adapters.Options
	publisher *client.Publisher
	log       *slog.Logger
	statePath string
	tls       *tls.Config
	http      *http.Client

	mu           sync.Mutex
	remarks      map[string]bool // Logged since remarksBegan.
	remarksBegan time.Time
}

func newSource(config Source, cfg Config, zone *time.Location, publisher *client.Publisher, log *slog.Logger) (*source, error) {
	s := &source{
		Source: config, publisher: publisher, log: log.With("source", config.name()), tls: &tls.Config{},
		statePath: filepath.Join(cfg.Dir, cfg.Household, config.name()+".state.json"),
		options: adapters.Options{Person: config.Person, Visibility: config.Visibility, Device: config.Device,
			Zone: func() *time.Location { return zone }},
	}
	s.kind, _ = config.kind()
	if s.kind.mapping != nil {
		s.mapping = s.kind.mapping(config)
	}
	if s.CAFile != "" {
		pem, err := os.ReadFile(s.CAFile)
		if err != nil {
			return nil, err
		}
		s.tls.RootCAs = x509.NewCertPool()
		if !s.tls.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", s.CAFile)
		}
	}
	s.http = &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: s.tls, DisableKeepAlives: true}}
	return s, nil
}

// stayConnected runs one connection after another until ctx ends.
func (s *source) stayConnected(ctx context.Context) {
	delays := backoff.NewExponentialBackOff(backoff.WithInitialInterval(250*time.Millisecond),
		backoff.WithMaxInterval(maxReconnectDelay), backoff.WithMaxElapsedTime(0))
	for {
		began := time.Now()
		err := s.kind.connect(ctx, s)
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > maxReconnectDelay {
			delays.Reset()
		}
		delay := delays.NextBackOff()
		s.log.Warn("not connected", "error", err, "retry_in", delay.Round(time.Millisecond))
		pause.For(ctx, delay)
	}
}

// receive maps a message, and returns once its events are in the spool.
func (s *source) receive(ctx context.Context, m adapters.Message) error {
	m.At = time.Now().In(s.options.Zone()).Truncate(time.Millisecond)
	return s.spool(ctx, s.collect(cmp.Or(m.Topic, "a message"), func(out *adapters.Emitter) { s.mapping.Map(m, out) }).Events)
}

// collect runs a mapping, logs what it could not read, and keeps the valid events.
func (s *source) collect(about string, mapping func(*adapters.Emitter)) adapters.Batch {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := adapters.Collect(s.options, mapping)
	b.Events = slices.DeleteFunc(b.Events, func(e event.Event) bool {
		err := e.Validate()
		if err != nil {
			b.Damage = append(b.Damage, fmt.Errorf("%s: %w", e.Type, err))
		}
		return err != nil
	})
	for _, err := range b.Damage {
		s.remarkLocked(slog.LevelWarn, "cannot read", about, err.Error())
	}
	for _, reason := range slices.Concat(b.Skipped, b.Notes) {
		s.remarkLocked(slog.LevelInfo, "note", about, reason)
	}
	return b
}

// remarkLocked logs a thing once an hour, since a device repeats its faults for ever.
func (s *source) remarkLocked(level slog.Level, message, about, reason string) {
	if time.Since(s.remarksBegan) > remarkPeriod {
		s.remarks, s.remarksBegan = map[string]bool{}, time.Now()
	}
	if s.remarks[reason] || len(s.remarks) == maxRemarks {
		return
	}
	s.remarks[reason] = true
	s.log.Log(context.Background(), level, message, "in", about, "reason", reason)
	if len(s.remarks) == maxRemarks {
		s.log.Warn("holding back further remarks for up to an hour", "limit", maxRemarks)
	}
}

func (s *source) spool(ctx context.Context, events []event.Event) error {
	for chunk := range slices.Chunk(events, spoolEvents) {
		if err := s.publisher.Publish(ctx, chunk...); err != nil {
			return err
		}
	}
	return nil
}

// loadState reads what the source saved. Without it the source starts afresh, which loses no event.
func (s *source) loadState(state any) {
	raw, err := os.ReadFile(s.statePath)
	if err == nil {
		err = json.Unmarshal(raw, state)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		s.log.Warn("starting without the saved state", "file", s.statePath, "error", err)
	}
}

// saveState may be called only once the events that the state counts as read are in the spool.
func (s *source) saveState(state any) error {
	raw, err := json.Marshal(state)
	if err != nil {
		return err
	}
	return disk.WriteFile(s.statePath, raw)
}
