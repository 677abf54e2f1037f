package query

import (
	"context"
	"errors"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/search/answer"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/reading"
	"github.com/weftlog/weft/services/internal/timeseries"
)

// Query computes a typed query from a viewer's memory. Unless the query says, it is asked at the snapshot's time.
func (s Snapshot) Query(ctx context.Context, viewer string, q event.Query) (event.QueryResult, error) {
	// A mistake is refused before a large memory is loaded.
	if err := answer.Check(&q); err != nil {
		return event.QueryResult{}, refusal(err)
	}
	at, err := s.Time(ctx, viewer)
	if err != nil {
		return event.QueryResult{}, err
	}
	m, archive, err := s.computable(ctx, viewer)
	if err != nil {
		return event.QueryResult{}, err
	}
	result, err := m.Run(q, answer.Asking{Viewer: viewer, At: at.Truncate(time.Millisecond), Archive: archive})
	result.Position = s.Position
	return result, refusal(err)
}

// computable is a viewer's memory and readings, without what feedback has retracted.
func (s Snapshot) computable(ctx context.Context, viewer string) (*answer.Memory, reading.Archive, error) {
	var (
		computable *answer.Memory
		retracted  []event.Ref
	)
	err := s.Read(ctx, viewer, func(m *lifecycle.Memory) {
		computable = m.Computable()
		retracted = m.RetractedEvents()
	})
	if err != nil {
		return nil, nil, err
	}
	archive, err := s.readings(ctx, viewer, retracted)
	return computable, archive, err
}

func (s Snapshot) readings(ctx context.Context, viewer string, retracted []event.Ref) (reading.Archive, error) {
	scope := timeseries.Scope{Household: s.Household, Viewer: viewer, Position: s.Position, Retracted: retracted}
	if s.Past {
		// The shared cache may have been further.
		return timeseries.NewCache(s.reader.Store).Archive(ctx, scope), nil
	}
	var err error
	scope.LastForget, err = s.reader.Log.LastForget(ctx, s.Household)
	return s.reader.readings.Archive(ctx, scope), err
}

// refusal marks the errors that are the caller's to fix.
func refusal(err error) error {
	if _, mistaken := errors.AsType[*answer.Mistake](err); mistaken || errors.Is(err, reading.ErrTooMany) {
		return problem.Invalid("%v", err)
	}
	return err
}
