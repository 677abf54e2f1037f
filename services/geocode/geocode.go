// Package geocode has a geocoder name the places that nothing else does. Each answer is appended to the
// log as a memory.geocode event, which is also the record that the place has been asked about.
package geocode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/barrier"
	"github.com/weftlog/weft/services/internal/engine/geocoder"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/pause"
	"github.com/weftlog/weft/services/internal/store"
)

const (
	defaultEvery = time.Minute
	// After a failure all work pauses, and the place itself waits. Each wait doubles, up to these.
	maxPause, maxDeferral = time.Hour, 24 * time.Hour
	// maxPerTurn is how many places of one household are asked about before the next has its turn.
	maxPerTurn = 10
)

var requests = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "weft_geocoder_requests_total", Help: "Requests to the geocoder that gave a name, gave none, or failed.",
}, []string{"outcome"})

// Config is the geocoder's section of the configuration.
type Config struct {
	geocoder.Config `yaml:",inline"`
	// Private has it asked about places that only someone's private view has. Their answers stay private.
	Private bool `yaml:"private"`
	// Every is how often to look for new places; zero means a minute.
	Every time.Duration `yaml:"every"`
}

// Validate accepts the zero value.
func (c Config) Validate() error {
	switch {
	case c.Private && c.URL == "":
		return errors.New("geocoder.private: needs geocoder.url")
	case c.Every < 0:
		return errors.New("geocoder.every: must not be negative")
	}
	return c.Config.Validate()
}

// Pipeline waits for the store to catch up with the log.
type Pipeline interface {
	barrier.Pipeline
	// AwaitForgets returns once nothing that a household has forgotten can be read.
	AwaitForgets(ctx context.Context, household string) error
}

// Publisher appends events to the log.
type Publisher interface {
	PublishAll(ctx context.Context, household string, events []event.Event, from access.Sender) (event.Position, error)
}

// Service must run in only one process at a time, since that sets the rate of requests.
type Service struct {
	Config   Config
	Store    *store.Store
	Pipeline Pipeline
	Ingest   Publisher
	Logger   *slog.Logger

	client     *geocoder.Client
	households map[string]*progress
}

type progress struct {
	doneUpTo event.Position // Nothing is left to ask up to here.
	// asked holds the ids of this process's answers, for those that have since been forgotten.
	asked    map[string]bool
	deferred map[string]deferral
}

type deferral struct {
	wait time.Duration
	due  time.Time
}

// Run works until ctx ends. No failure stops it.
func (s *Service) Run(ctx context.Context) error {
	s.client, s.households = geocoder.New(s.Config.Config), map[string]*progress{}
	wait := s.every()
	for {
		more, err := s.pass(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil:
			wait = max(min(2*wait, maxPause), s.every())
			s.Logger.Warn("the geocoder's work is delayed", "for", wait, "error", err)
		default:
			wait = s.every()
		}
		if (!more || err != nil) && !pause.For(ctx, wait) {
			return nil
		}
	}
}

func (s *Service) every() time.Duration { return cmp.Or(s.Config.Every, defaultEvery) }

func (s *Service) pass(ctx context.Context) (more bool, err error) {
	households, err := s.Store.LatestPositions(ctx, 0, []string{event.TypePlaceNamed, event.TypePlaceGeocoded})
	for _, h := range households {
		p := s.households[h.Household]
		if p == nil {
			p = &progress{asked: map[string]bool{}, deferred: map[string]deferral{}}
			s.households[h.Household] = p
		}
		if h.Position == p.doneUpTo {
			continue
		}
		questions, findErr := s.questions(ctx, h, p)
		if errors.Is(findErr, barrier.ErrBehind) {
			more = true
		} else if findErr != nil { // A fault that has stopped one household must not hold up the others.
			s.Logger.Warn("a household's places cannot be read for the geocoder", "household", h.Household, "error", findErr)
		}
		more = more || len(questions) > maxPerTurn
		for _, q := range questions[:min(len(questions), maxPerTurn)] {
			if err := s.ask(ctx, h.Household, q, p); err != nil {
				return false, fmt.Errorf("household %s: %w", h.Household, err)
			}
		}
	}
	return more, err
}

// questions lists those of a household that are due.
func (s *Service) questions(ctx context.Context, h store.Latest, p *progress) ([]question, error) {
	var questions []question
	var waiting bool
	err := barrier.Read(ctx, s.Pipeline, h.Household, func() (err error) {
		questions, waiting, err = s.find(ctx, h.Household)
		return err
	})
	if err != nil {
		return nil, err
	}
	questions = slices.DeleteFunc(questions, func(q question) bool { return p.asked[q.id] })
	if len(questions) == 0 && !waiting {
		p.doneUpTo = h.Position
		clear(p.deferred)
	}
	questions = slices.DeleteFunc(questions, func(q question) bool { return time.Now().Before(p.deferred[q.id].due) })
	// One that keeps failing must not hold up the others.
	slices.SortStableFunc(questions, func(a, b question) int { return p.deferred[a.id].due.Compare(p.deferred[b.id].due) })
	return questions, nil
}

func (s *Service) ask(ctx context.Context, household string, q question, p *progress) error {
	// The wait can be long, and what is forgotten meanwhile must not be sent.
	if err := s.client.Wait(ctx); err != nil {
		return err
	}
	kept, err := s.isKept(ctx, household, q.anchor.Ref)
	if err != nil || !kept {
		return err
	}

	at := q.anchor.Where()
	name, err := s.client.Name(ctx, at.Lat, at.Lon)
	if err != nil {
		requests.WithLabelValues("failed").Inc()
		wait := min(cmp.Or(2*p.deferred[q.id].wait, s.every()), maxDeferral)
		p.deferred[q.id] = deferral{wait, time.Now().Add(wait)}
		return err
	}
	answer := &event.PlaceGeocoded{Lat: at.Lat, Lon: at.Lon, Place: text.Clip(name, graph.MaxNameRunes), Geocoder: s.Config.API, Anchor: q.anchor.Ref}
	if answer.Place == "" {
		requests.WithLabelValues("empty").Inc()
	} else {
		requests.WithLabelValues("named").Inc()
	}

	e := event.New(access.OwnSource, q.id, q.anchor.Time, answer)
	if q.anchor.Private {
		e.Person, e.Visibility = q.anchor.Person, event.Private
	}
	if _, err := s.Ingest.PublishAll(ctx, household, []event.Event{e}, access.Sender{}); err != nil {
		return fmt.Errorf("append the answer: %w", err)
	}
	p.asked[q.id] = true
	return nil
}

func (s *Service) isKept(ctx context.Context, household string, ref event.Ref) (bool, error) {
	if err := s.Pipeline.AwaitForgets(ctx, household); err != nil {
		return false, err
	}
	left, err := s.Store.CountEvidence(ctx, household, store.EvidenceFilter{Viewer: store.Everyone, Source: ref.Source, ID: ref.ID})
	return left > 0, err
}
