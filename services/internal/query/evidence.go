package query

import (
	"context"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/store"
)

// within keeps a filter to the snapshot's events.
func (s Snapshot) within(f store.EvidenceFilter) store.EvidenceFilter {
	if s.Past {
		f.Until = &s.Position
	}
	return f
}

// ScanEvidence visits events as they were published.
func (s Snapshot) ScanEvidence(ctx context.Context, f store.EvidenceFilter, visit func(store.Logged) error) error {
	return s.reader.Store.ScanEvidence(ctx, s.Household, s.within(f), visit)
}

// Evidence reads events up to the snapshot's position exactly, even in the present.
func (s Snapshot) Evidence(ctx context.Context, f store.EvidenceFilter) ([]*model.Evidence, error) {
	f.Until = &s.Position
	return s.reader.Store.Evidence(ctx, s.Household, f)
}

// CountEvidence counts events.
func (s Snapshot) CountEvidence(ctx context.Context, f store.EvidenceFilter) (uint64, error) {
	return s.reader.Store.CountEvidence(ctx, s.Household, s.within(f))
}

// Devices describes the sources of a viewer's events.
func (s Snapshot) Devices(ctx context.Context, viewer string) ([]store.Device, error) {
	return s.reader.Store.Devices(ctx, s.Household, s.within(store.EvidenceFilter{Viewer: viewer}))
}

// Densities counts a viewer's events in equal parts of an interval.
func (s Snapshot) Densities(ctx context.Context, viewer string, in memory.Interval, bins int) ([]store.Density, error) {
	return s.reader.Store.Densities(ctx, s.Household, s.within(store.EvidenceFilter{Viewer: viewer}), in, bins)
}

// Arrivals says when a viewer's events entered the log. The interval may be nil.
func (s Snapshot) Arrivals(ctx context.Context, viewer string, in *memory.Interval, limit int) ([]store.Arrival, error) {
	return s.reader.Store.Arrivals(ctx, s.Household, s.within(store.EvidenceFilter{Viewer: viewer, Overlap: in}), limit)
}
