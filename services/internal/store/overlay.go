package store

import (
	"context"
	"fmt"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
)

// A person has a row only for an output at which their view departs from the household's, or once did.
//
//   - While it departs, their row is marked as their own, and counts whatever the household's says.
//   - When it ceases to, they get a copy of the household's form, so that their subscribers hear of that. So they do when
//     a place gets a name that only they know. A copy counts until the household's row is as new.

// inView keeps to the rows that count in a view. The classes are in SQL.
func (w *where) inView(household, viewer, classes string) {
	if viewer == "" {
		w.and("viewer = ''")
		return
	}
	w.and("viewer IN ('', %s)", text(viewer))
	w.and(`(viewer, class, id) NOT IN (SELECT argMin(viewer, (own, version, viewer = '')), class, id FROM weft_store.items FINAL
		WHERE %s AND viewer IN ('', %s) AND class IN %s GROUP BY class, id HAVING count() = 2)`, inHousehold(household), text(viewer), classes)
}

// copiesOf selects some households' copies, each with the version of the household's row as shared.
func copiesOf(households where) string {
	return fmt.Sprintf(`(SELECT * FROM (SELECT household, viewer, class, id, version, removed, own,
		maxIf(version, viewer = '') OVER (PARTITION BY household, class, id) AS shared FROM weft_store.items FINAL
		WHERE %[1]s AND (household, class, id) IN (SELECT household, class, id FROM weft_store.items WHERE %[1]s AND viewer != '' AND NOT own))
		WHERE viewer != '' AND NOT own)`, households)
}

// blankCopies replaces the copies that no longer count by tombstones that do not either, since they may say what has been forgotten.
func (s *Store) blankCopies(ctx context.Context, households where) error {
	outdated := fmt.Sprintf("FROM %s WHERE version < shared AND NOT removed", copiesOf(households))
	var rows []Row
	var (
		household, viewer, class, id string
		version                      uint64
	)
	err := s.each(ctx, "SELECT household, viewer, class, id, version "+outdated, []any{&household, &viewer, &class, &id, &version}, func() error {
		key := memory.Key{Class: memory.Class(class), ID: id}
		rows = append(rows, Row{Household: household, Viewer: viewer, Key: key, Version: event.Position(version + 1), Removed: true})
		return nil
	})
	if err != nil || len(rows) == 0 {
		return err
	}
	return s.InsertOutputs(ctx, rows)
}

// scanViews is ScanOutputs for Everyone.
func (s *Store) scanViews(ctx context.Context, household string, f OutputFilter, visit func(Row) error) error {
	chosen := f.chosen()
	w := inHousehold(household)
	w.and("class IN %s", f.classNames())
	w.and("own OR viewer = '' AND %s", chosen)
	return s.scanChosen(inParts(ctx), chosen.String(), "WHERE "+w.String(), visit)
}

// GraphScenes reads what the graph keeps of the stored scenes.
func (s *Store) GraphScenes(ctx context.Context, household string) (all memory.Sightings, err error) {
	w := inHousehold(household)
	w.equal("class", string(memory.Scene))
	w.and("own OR viewer = '' AND sighting != ''")
	var viewer, id, raw string
	query := fmt.Sprintf("SELECT viewer, id, sighting FROM weft_store.items FINAL WHERE %s", w)
	err = s.each(ctx, query, []any{&viewer, &id, &raw}, func() error {
		if raw == "" {
			all.Put(viewer, id, nil)
			return nil
		}
		var sighting graph.Sighting
		err := sighting.UnmarshalBinary([]byte(raw))
		all.Put(viewer, id, &sighting)
		return err
	})
	all.Tidy()
	return all, err
}

func sightingOf(row *Row) []byte {
	if sighting := memory.SightingOf(row.Output); sighting != nil {
		return sighting.Append(nil)
	}
	return nil
}
