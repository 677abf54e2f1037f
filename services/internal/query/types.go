package query

import (
	"context"

	"github.com/weftlog/weft/services/internal/memory/custom"
)

// Types is the household's registered custom types, which are the same for every viewer.
func (s Snapshot) Types(ctx context.Context) (custom.Types, error) {
	registrations, err := s.reader.Store.Registrations(ctx, s.Household, s.Position)
	return custom.TypesOf(registrations), err
}
