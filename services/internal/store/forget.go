package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

const (
	// partsPoll is how often to ask whether ClickHouse has removed replaced parts, which takes it a second or two.
	partsPoll = 250 * time.Millisecond
	// maxConditionBytes leaves room under a server's max_query_size, of 256 KiB.
	maxConditionBytes = 200 << 10
	// householdsAtOnce keeps a statement that names them three times under maxConditionBytes.
	householdsAtOnce = 400
	// maxNamedPartitions is the most that a delete lists. Each adds a command, which every listed part must check.
	maxNamedPartitions = 8
	// maxListedRows is the most that a delete lists. It has a subquery for more, which ClickHouse runs several times.
	maxListedRows = 1000
)

// inHouseholds joins their names, which have no commas, because a mutation takes long to analyse a list of calls.
func inHouseholds(households []string) where {
	return where{"household IN splitByChar(',', " + text(strings.Join(households, ",")) + ")"}
}

// DeleteForgotten removes the events at some positions.
func (s *Store) DeleteForgotten(ctx context.Context, household string, positions []event.Position) error {
	return s.DeleteAllForgotten(ctx, map[string][]event.Position{household: positions})
}

// DeleteAllForgotten is DeleteForgotten for many households, in one mutation. The positions go through a table,
// because a mutation's text stays on disk, and has no room for a million.
func (s *Store) DeleteAllForgotten(ctx context.Context, forgotten map[string][]event.Position) error {
	const rowsAtOnce = 100_000
	var households, names []string
	var positions []uint64
	write := func() error {
		if len(names) == 0 {
			return nil
		}
		at := slices.Repeat([]time.Time{time.Now()}, len(names))
		err := s.insertBatch(ctx, string(ForgottenTable), columnFrom("household", names), columnFrom("position", positions), columnFrom("at", at))
		names, positions = nil, nil
		return err
	}
	for household, gone := range forgotten {
		if len(gone) > 0 {
			households = append(households, household)
		}
		for _, position := range gone {
			names = append(names, household)
			positions = append(positions, uint64(position))
			if len(names) < rowsAtOnce {
				continue
			}
			if err := write(); err != nil {
				return err
			}
		}
	}
	if err := write(); err != nil {
		return err
	}
	return s.deleteForgotten(ctx, households)
}

func (s *Store) deleteForgotten(ctx context.Context, households []string) error {
	for some := range slices.Chunk(households, householdsAtOnce) {
		var partitions []string
		var positions []uint64
		query := fmt.Sprintf(`SELECT groupUniqArray(toString(_partition_id)), groupArray(%d)(position) FROM weft_store.evidence WHERE %s
			SETTINGS use_index_for_in_with_subqueries_max_values = 10000`, maxListedRows+1, isForgotten(some, ""))
		if err := s.one(ctx, query, &partitions, &positions); err != nil {
			return fmt.Errorf("delete from %s: %w", EvidenceTable, err)
		}
		if len(positions) == 0 {
			continue
		}
		// identity keeps the indexes out of it. To use them, each part would sort a copy of the set.
		w := isForgotten(some, "identity")
		if len(some) == 1 && len(positions) <= maxListedRows {
			w = inHouseholds(some)
			w.and("position IN (%s)", strings.Join(mapped(positions, func(p *uint64) string { return fmt.Sprint(*p) }), ", "))
		}
		if err := s.mutate(ctx, EvidenceTable, deleteCommands(partitions, w)); err != nil {
			return err
		}
	}
	return nil
}

// isForgotten selects the households' forgotten events. It passes their columns through a function, if one is named.
func isForgotten(households []string, function string) where {
	w := inHouseholds(households)
	if len(households) == 1 { // A set of plain numbers takes far less memory.
		w.and("%s(position) IN (SELECT position FROM weft_store.forgotten WHERE %s)", function, inHouseholds(households))
	} else {
		w.and("(%[1]s(household), %[1]s(position)) IN (SELECT household, position FROM weft_store.forgotten WHERE %[2]s)", function, inHouseholds(households))
	}
	return w
}

// mutate rewrites the parts that hold the rows to be deleted. A lightweight DELETE would only mask them.
func (s *Store) mutate(ctx context.Context, table Table, commands string) error {
	err := s.conn.Exec(ctx, fmt.Sprintf("ALTER TABLE weft_store.%s %s SETTINGS mutations_sync = 2, allow_nondeterministic_mutations = 1", table, commands))
	if err != nil {
		return fmt.Errorf("delete from %s: %w", table, err)
	}
	return nil
}

// deleteCommands names the partitions if they are few, which spares the other parts a query each.
func deleteCommands(partitions []string, w where) string {
	condition := w.String()
	if len(partitions) > maxNamedPartitions || len(partitions)*len(condition) > maxConditionBytes {
		return "DELETE WHERE " + condition
	}
	return strings.Join(mapped(partitions, func(id *string) string {
		return fmt.Sprintf("(DELETE IN PARTITION ID '%s' WHERE %s)", *id, condition)
	}), ", ")
}

// Purge returns once no file holds a household's forgotten events, or any earlier form of its
// outputs. With names, the tombstones of entities go too, since an entity's id may be its name.
func (s *Store) Purge(ctx context.Context, household string, names bool) error {
	return s.PurgeAll(ctx, []string{household}, names)
}

// PurgeAll is Purge for many households, in as many mutations as for one.
func (s *Store) PurgeAll(ctx context.Context, households []string, names bool) error {
	if len(households) == 0 {
		return nil
	}
	if err := s.deleteForgotten(ctx, households); err != nil {
		return err
	}
	for some := range slices.Chunk(households, householdsAtOnce) {
		if err := s.purgeOutputs(ctx, some, names); err != nil {
			return err
		}
	}
	return s.AwaitOldParts(ctx, EvidenceTable, OutputsTable)
}

// AwaitOldParts returns once the parts that merges and mutations have replaced so far are off the disk.
func (s *Store) AwaitOldParts(ctx context.Context, tables ...Table) error {
	// Naming _state also lists the parts that are being deleted.
	query := "SELECT groupArray(concat(table, '/', name)) FROM system.parts WHERE database = 'weft_store' AND _state IN ('Outdated', 'Deleting') AND has(" +
		texts(mapped(tables, func(t *Table) string { return string(*t) })) + ", table)"
	var awaited, old []string
	err := s.one(ctx, query, &awaited)
	for err == nil && len(awaited) > 0 {
		time.Sleep(partsPoll)
		err = s.one(ctx, query, &old)
		awaited = slices.DeleteFunc(awaited, func(part string) bool { return !slices.Contains(old, part) })
	}
	return err
}

// RecentlyForgotten says when each household that forgot in the last day last did so.
func (s *Store) RecentlyForgotten(ctx context.Context) (map[string]time.Time, error) {
	times := map[string]time.Time{}
	var household string
	var at time.Time
	err := s.each(ctx, "SELECT household, max(at) FROM weft_store.forgotten GROUP BY household", []any{&household, &at}, func() error {
		times[household] = at
		return nil
	})
	return times, err
}
