// Package archive is the service that copies evidence from the log to ClickHouse.
package archive

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/projector"
	"github.com/weftlog/weft/services/internal/store"
)

// Name is the service's name in checkpoints, metrics and weft serve.
const Name = "archive"

// maxBufferedBytes bounds the JSON that waits for ClickHouse. Past it, the log holds the rest.
const maxBufferedBytes = 24 << 20

// Service implements projector.Service.
type Service struct {
	projector *projector.Projector

	mu   sync.Mutex
	rows [][]store.EvidenceRow // By record.
	// waiting is the bytes in rows, and writing those that a flush has taken.
	waiting, writing int
}

// New makes the service that a projector will run.
func New(p *projector.Projector) *Service { return &Service{projector: p} }

// Begin implements projector.Service.
func (s *Service) Begin(_ context.Context, _ int, after eventlog.Checkpoint) (projector.Partition, error) {
	p := &partition{Service: s}
	p.applied.Store(&after)
	return p, nil
}

// Flush implements projector.Service.
func (s *Service) Flush(ctx context.Context) (err error) {
	s.mu.Lock()
	rows := s.rows
	s.rows, s.waiting, s.writing = nil, 0, s.waiting
	s.mu.Unlock()
	if len(rows) > 0 {
		err = s.projector.Store.InsertEvidence(ctx, slices.Concat(rows...))
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.rows, s.waiting = append(rows, s.rows...), s.waiting+s.writing
	}
	s.writing = 0
	return err
}

func (s *Service) hasRoom() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.waiting+s.writing < maxBufferedBytes
}

func (s *Service) add(rows []store.EvidenceRow) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(rows) > 0 {
		s.rows = append(s.rows, rows)
	}
	for _, row := range rows {
		s.waiting += len(row.JSON)
	}
	if s.waiting >= maxBufferedBytes/2 {
		s.projector.Poke()
	}
}

type partition struct {
	*Service
	applied atomic.Pointer[eventlog.Checkpoint]
}

func (p *partition) Apply(ctx context.Context, b *projector.Batch) error {
	if err := projector.Until(ctx, p.hasRoom); err != nil {
		return err
	}
	p.add(b.Events)
	if b.Forget != nil && !b.Forget.Committed {
		if err := p.forget(ctx, b.Forget); err != nil {
			return err
		}
	}
	checkpoint := b.Checkpoint()
	p.applied.Store(&checkpoint)
	return nil
}

// forget flushes first, because some of the events may still be in the buffer.
func (s *Service) forget(ctx context.Context, intent *eventlog.Forget) error {
	if err := s.projector.Flush(ctx); err != nil {
		return err
	}
	return projector.Retry(ctx, s.projector.Logger, "delete forgotten events", func() error {
		return s.projector.Store.DeleteForgotten(ctx, intent.Household, intent.Positions)
	})
}

func (p *partition) Applied() eventlog.Checkpoint { return *p.applied.Load() }

func (*partition) Hurry() {}

func (*partition) Wait() {}
