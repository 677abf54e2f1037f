package simtest

import (
	"context"
	"maps"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/store"
)

// InsertEvidence archives events. A repeat changes nothing.
func (s *Store) InsertEvidence(ctx context.Context, rows []store.EvidenceRow) error {
	return s.write(ctx, "InsertEvidence", func() {
		for _, row := range rows {
			inner(s.evidence, row.Household)[row.Position] = row
		}
	})
}

// DeleteEvidence removes a household's archive.
func (s *Store) DeleteEvidence(ctx context.Context, household string) error {
	return s.write(ctx, "DeleteEvidence", func() { delete(s.evidence, household) })
}

// DeleteForgotten removes the events at some positions, and those of the household's earlier forgets.
func (s *Store) DeleteForgotten(ctx context.Context, household string, positions []event.Position) error {
	return s.DeleteAllForgotten(ctx, map[string][]event.Position{household: positions})
}

// DeleteAllForgotten is DeleteForgotten for many households.
func (s *Store) DeleteAllForgotten(ctx context.Context, forgotten map[string][]event.Position) error {
	return s.write(ctx, "DeleteForgotten", func() {
		for household, positions := range forgotten {
			if len(positions) > 0 {
				s.forgotten[household] = append(s.forgotten[household], positions...)
				s.deleteForgottenLocked(household)
			}
		}
	})
}

func (s *Store) deleteForgottenLocked(household string) {
	for _, position := range s.forgotten[household] {
		delete(s.evidence[household], position)
	}
}

// archive is a household's events now. Each is a copy, as one that was decoded would be.
func (s *Store) archive(ctx context.Context, household string) (Archive, error) {
	return query(ctx, s, "Evidence", func() (all Archive) {
		for _, row := range s.evidence[household] {
			all = append(all, new(*row.Evidence))
		}
		return all
	})
}

// Evidence returns the selected events in time order.
func (s *Store) Evidence(ctx context.Context, household string, f store.EvidenceFilter) ([]*model.Evidence, error) {
	all, err := s.archive(ctx, household)
	return all.Select(f), err
}

// ScanEvidence calls visit for each selected event, in time order.
func (s *Store) ScanEvidence(ctx context.Context, household string, f store.EvidenceFilter, visit func(store.Logged) error) error {
	rows, err := query(ctx, s, "Evidence", func() map[event.Position]store.EvidenceRow { return maps.Clone(s.evidence[household]) })
	var all Archive
	for _, row := range rows {
		all = append(all, row.Evidence)
	}
	for _, e := range all.Select(f) {
		if err == nil {
			err = visit(store.Logged{JSON: rows[e.Position].JSON, Position: e.Position, Received: e.Received()})
		}
	}
	return err
}

// CheckHeld has no limit.
func (*Store) CheckHeld(int) error { return nil }

// Footprint is nothing, since there is no limit.
func (*Store) Footprint(context.Context, string) (int, error) { return 0, nil }

// ItemHashes lists the hash of each item that was sent up to a position.
func (s *Store) ItemHashes(ctx context.Context, household string, until event.Position) ([]uint64, error) {
	all, err := s.archive(ctx, household)
	if err != nil {
		return nil, err
	}
	return all.ItemHashes(ctx, household, until)
}

// Cut returns the time of a range's nth event.
func (s *Store) Cut(ctx context.Context, household string, until event.Position, in memory.Interval, n int) (int64, error) {
	all, err := s.archive(ctx, household)
	if err != nil {
		return 0, err
	}
	return all.Cut(ctx, household, until, in, n)
}

// Touched returns the times that the events between two positions bear on.
func (s *Store) Touched(ctx context.Context, household string, after, until event.Position) ([]memory.Interval, error) {
	all, err := s.archive(ctx, household)
	if err != nil {
		return nil, err
	}
	return all.Touched(ctx, household, after, until)
}

// Households lists, sorted, the households that have evidence up to a position.
func (s *Store) Households(ctx context.Context, until event.Position) ([]string, error) {
	return query(ctx, s, "Households", func() (households []string) {
		for _, household := range slices.Sorted(maps.Keys(s.evidence)) {
			if slices.ContainsFunc(slices.Collect(maps.Keys(s.evidence[household])), func(p event.Position) bool { return p <= until }) {
				households = append(households, household)
			}
		}
		return households
	})
}

// LastPositions gives the position of each household's last archived event.
func (s *Store) LastPositions(ctx context.Context) (map[string]event.Position, error) {
	return query(ctx, s, "LastPositions", func() map[string]event.Position {
		last := map[string]event.Position{}
		for household, rows := range s.evidence {
			for position := range rows {
				last[household] = max(last[household], position)
			}
		}
		return last
	})
}

// History reads the sparse part of a household's past. Like the real one it takes several queries,
// and writes may land between them.
func (s *Store) History(ctx context.Context, household string, until event.Position) (*memory.History, error) {
	all, err := s.archive(ctx, household)
	if err != nil {
		return nil, err
	}
	h := all.Sparse(until)
	scenes, err := s.Outputs(ctx, household, store.OutputFilter{Viewer: store.Everyone, Classes: []memory.Class{memory.Scene}})
	for _, row := range scenes {
		h.Scenes.Put(row.Viewer, row.ID, memory.SightingOf(row.Output))
	}
	h.Scenes.Tidy()
	return h, err
}
