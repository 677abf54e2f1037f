package query

import (
	"cmp"
	"context"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/store"
)

// Extent says which of a viewer's events an export may have quoted. Whoever keeps the export can
// tell that some were forgotten when a later count up to the same position is lower.
type Extent struct {
	Position event.Position
	Events   uint64
}

// Export is Read for a caller that keeps a copy of what it reads.
func (r *Reader) Export(ctx context.Context, household, viewer string, read func(*lifecycle.Memory)) (Extent, error) {
	// Events are counted on both sides of the read, so that a forget in between cannot lower the count.
	start, err := r.present(ctx, household)
	if err != nil {
		return Extent{}, err
	}
	before, err := r.CountBetween(ctx, household, viewer, 0, start.Position)
	if err != nil {
		return Extent{}, err
	}
	if err := r.Read(ctx, household, viewer, read); err != nil {
		return Extent{}, err
	}
	end, err := r.present(ctx, household)
	if err != nil {
		return Extent{}, err
	}
	meanwhile, err := r.CountBetween(ctx, household, viewer, start.Position, end.Position)
	return Extent{end.Position, before + meanwhile}, cmp.Or(start.CheckWhole(), err)
}

// CountBetween counts a viewer's events after one position and up to another.
func (r *Reader) CountBetween(ctx context.Context, household, viewer string, since, until event.Position) (uint64, error) {
	return r.Store.CountEvidence(ctx, household, store.EvidenceFilter{Viewer: viewer, Since: since, Until: &until})
}
