package store

import (
	"context"

	"github.com/weftlog/weft/pkg/event"
)

// LastPositions gives the position of each household's last archived event.
func (s *Store) LastPositions(ctx context.Context) (map[string]event.Position, error) {
	last := map[string]event.Position{}
	var household string
	var position uint64
	err := s.each(ctx, "SELECT household, max(position) FROM weft_store.evidence GROUP BY household", []any{&household, &position}, func() error {
		last[household] = event.Position(position)
		return nil
	})
	return last, err
}
