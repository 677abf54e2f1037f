package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// Logged is an event as the log has it.
type Logged struct {
	JSON     []byte
	Position event.Position
	Received time.Time
}

// inOrder keeps a read in time order from holding blocks of every month's parts at once.
const inOrder = " SETTINGS read_in_order_use_virtual_row = 1, read_in_order_use_buffering = 0, max_block_size = 2048"

// ScanEvidence calls visit for each selected event, in time order.
func (s *Store) ScanEvidence(ctx context.Context, household string, f EvidenceFilter, visit func(Logged) error) error {
	if parts := f.split(); len(parts) > 1 {
		return s.scanParts(ctx, household, parts, visit)
	}
	// Copies of one event are identical and adjacent, so they are dropped here, which is cheaper than FINAL.
	query := fmt.Sprintf("SELECT event, position, received FROM weft_store.evidence WHERE %s ORDER BY time, source, id", f.where(household))
	if f.Limit > 0 {
		query += fmt.Sprintf(" LIMIT 1 BY position LIMIT %d", f.Limit)
	} else {
		ctx = inParts(ctx)
	}
	query += inOrder
	var last event.Position
	return s.scanLogged(ctx, query, func(l Logged) error {
		if l.Position == last {
			return nil
		}
		last = l.Position
		return visit(l)
	})
}

// ScanAllEvidence calls visit once for each of a household's events up to a position, in no order. An order would
// hold a block of every month at once.
func (s *Store) ScanAllEvidence(ctx context.Context, household string, until event.Position, visit func(Logged) error) error {
	query := fmt.Sprintf("SELECT event, position, received FROM weft_store.evidence WHERE %s SETTINGS max_threads = 1",
		EvidenceFilter{Viewer: Everyone, Until: &until}.where(household))
	// Positions come in runs, so a bitmap of them is small.
	seen := map[event.Position]uint64{}
	return s.scanLogged(inParts(ctx), query, func(l Logged) error {
		word, bit := l.Position/64, uint64(1)<<(l.Position%64)
		if seen[word]&bit != 0 {
			return nil
		}
		seen[word] |= bit
		return visit(l)
	})
}

// scanLogged runs a query that selects event, position and received.
func (s *Store) scanLogged(ctx context.Context, query string, visit func(Logged) error) error {
	var (
		raw      string
		position uint64
		received int64
	)
	return s.each(ctx, query, []any{&raw, &position, &received}, func() error {
		return visit(Logged{[]byte(raw), event.Position(position), time.Unix(0, received).UTC()})
	})
}

// Decode reads the event.
func (l Logged) Decode() (event.Event, error) {
	e, err := event.Decode(l.JSON)
	if err != nil {
		return e, fmt.Errorf("decode the event at %s: %w", l.Position, err)
	}
	return e, nil
}

// WithPosition is the event as it was published, with the attribute position added.
func (l Logged) WithPosition() json.RawMessage {
	position := `"` + l.Position.String() + `"`
	// An event that was read from another household and published here has one already.
	if old := gjson.GetBytes(l.JSON, "position"); old.Index > 0 {
		return slices.Concat(l.JSON[:old.Index], []byte(position), l.JSON[old.Index+len(old.Raw):])
	}
	return slices.Concat(l.JSON[:len(l.JSON)-1], []byte(`,"position":`+position+"}"))
}

// Evidence returns the selected events, decoded, in time order. Past the limit it fails with ErrTooMuch.
func (s *Store) Evidence(ctx context.Context, household string, f EvidenceFilter) ([]*model.Evidence, error) {
	var evidence []*model.Evidence
	var reader event.Reader
	held := f.Held
	err := s.ScanEvidence(ctx, household, f, func(l Logged) error {
		e, err := model.ReadEvidence(&reader, l.JSON, l.Position, l.Received)
		if err != nil {
			return err
		}
		evidence = append(evidence, e)
		held += e.Weight()
		return s.CheckHeld(held)
	})
	return evidence, err
}
