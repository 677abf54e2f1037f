package query

import (
	"context"
	"errors"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/barrier"
	"github.com/weftlog/weft/services/internal/store"
)

// barrierTimeout is how long a read waits for what was accepted before it. Past that, it answers
// with what there is, and its position says how much that is.
const barrierTimeout = 5 * time.Second

// AsOf chooses a past state by at most one of its fields. The zero value is the present.
type AsOf struct {
	Position *event.Position
	// Arrival chooses the events that had entered the log by then.
	Arrival *time.Time
}

func (a AsOf) includes(l store.Logged) bool {
	switch {
	case a.Arrival != nil:
		return !l.Received.After(*a.Arrival)
	case a.Position != nil:
		return l.Position <= *a.Position
	}
	return true
}

// Snapshot is a household's memory at a position. A past one is exact. One of the present shows
// everything up to its position, and may show what has come since.
type Snapshot struct {
	Household string
	Position  event.Position
	Past      bool

	reader *Reader
	// replays is the pipeline's count of them, from before the barrier.
	replays uint64
}

// Snapshot passes the read barrier, and finds the state that asOf chooses.
func (r *Reader) Snapshot(ctx context.Context, household string, asOf AsOf) (Snapshot, error) {
	s, err := r.present(ctx, household)
	if err != nil {
		return Snapshot{}, err
	}
	position := s.Position
	s.Past = asOf != AsOf{}
	switch {
	case asOf.Arrival != nil:
		s.Position, err = r.Store.PositionAt(ctx, household, *asOf.Arrival)
	case asOf.Position != nil:
		s.Position = *asOf.Position
	}
	s.Position = min(s.Position, position)
	return s, err
}

// Synced is the present, however long the barrier takes. It is for a caller that must miss nothing.
func (r *Reader) Synced(ctx context.Context, household string) (Snapshot, error) {
	replays, err := barrier.Pass(ctx, r.Pipeline, household)
	if err != nil {
		return Snapshot{}, err
	}
	position, err := r.Pipeline.Position(ctx, household)
	return Snapshot{Household: household, Position: position, reader: r, replays: replays}, err
}

// present waits for earlier writes, and returns a snapshot up to which all can be read. After a
// timeout it refuses only during a rebuild, when an answer would lack most of history.
func (r *Reader) present(ctx context.Context, household string) (Snapshot, error) {
	waiting, cancel := context.WithTimeout(ctx, barrierTimeout)
	defer cancel()
	replays, err := barrier.Pass(waiting, r.Pipeline, household)
	timedOut := errors.Is(err, context.DeadlineExceeded)
	if err != nil && !timedOut {
		return Snapshot{}, err
	}
	s := Snapshot{Household: household, reader: r, replays: replays}
	s.Position, err = r.Pipeline.Position(ctx, household)
	if err != nil || !timedOut {
		return s, err
	}
	lowWatermark, err := r.Pipeline.LowWatermark(ctx, household)
	if err == nil && (replays%2 == 1 || s.Position.Seq() < max(lowWatermark, 1)) {
		err = barrier.ErrRebuilding
	}
	return s, err
}

// CheckWhole fails if a replay has begun since the barrier. What was read may then lack most of history, and so may
// what was cached meanwhile, which it drops.
func (s Snapshot) CheckWhole() error {
	err := barrier.Check(s.reader.Pipeline, s.Household, s.replays)
	if err != nil {
		s.reader.Invalidate(s.Household)
	}
	return err
}

// Households lists them, once their events can be read. It does not wait for what is derived from those.
func (r *Reader) Households(ctx context.Context) ([]string, error) {
	waiting, cancel := context.WithTimeout(ctx, barrierTimeout)
	defer cancel()
	err := r.Pipeline.SyncEvidence(waiting)
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return nil, err
	}
	return r.Store.Households(ctx, event.Latest)
}
