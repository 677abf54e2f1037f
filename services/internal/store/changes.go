package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
)

// ChangeFilter selects what changed in one view.
type ChangeFilter struct {
	Viewer  string
	Classes []memory.Class
	// Person narrows it to the outputs that they are in. One that they are no longer in is given as
	// removed.
	Person string
	After  event.Position
	// Limit is the most rows to return, except that the changes of one position are never split. Zero means
	// no limit.
	Limit int
}

func (f ChangeFilter) where(household string) where {
	w := inHousehold(household)
	if f.Person == "" {
		w.and("class IN %s", classNames(f.Classes))
		w.inView(household, f.Viewer, classNames(f.Classes))
		return w
	}
	left := mapped(f.Classes, func(c *memory.Class) memory.Class { return leftPrefix + *c })
	w.and("class IN %s AND (removed OR has(people, %s)) OR class IN %s AND endsWith(id, %s)",
		classNames(f.Classes), text(f.Person), classNames(left), text("/"+f.Person))
	w.inView(household, f.Viewer, classNames(slices.Concat(f.Classes, left)))
	if f.Viewer != "" {
		// Someone may have left the household's form of an output, and still be in the viewer's.
		stillIn := OutputFilter{Viewer: f.Viewer, Classes: f.Classes, Person: f.Person}.where(household)
		w.and("(toString(class), id) NOT IN (SELECT concat(%s, class), concat(id, %s) FROM weft_store.items FINAL WHERE %s)",
			text(leftPrefix), text("/"+f.Person), stillIn)
	}
	return w
}

// asRemoval turns the mark that the filter's person left an output into that output's tombstone.
func (f ChangeFilter) asRemoval(row Row) Row {
	if class, left := strings.CutPrefix(string(row.Class), leftPrefix); left {
		row.Key = memory.Key{Class: memory.Class(class), ID: strings.TrimSuffix(row.ID, "/"+f.Person)}
	}
	return row
}

// Changes returns the rows changed after a position, tombstones too, oldest first.
// If more is set, there may be others after the last one's version.
func (s *Store) Changes(ctx context.Context, household string, f ChangeFilter) (rows []Row, more bool, err error) {
	w := f.where(household)
	if f.After == 0 {
		w.and("NOT removed")
	}
	newest := map[memory.Key]int{}
	// The highest version wins, so older ones can be left out before FINAL, and their bodies unread.
	rest := fmt.Sprintf("PREWHERE version > %d WHERE %s ORDER BY version", uint64(f.After), w)
	if f.Limit > 0 {
		rest += fmt.Sprintf(" LIMIT %d WITH TIES", f.Limit)
	}
	err = s.scanClauses(ctx, rest, func(row Row) error {
		row = f.asRemoval(row)
		newest[row.Key] = len(rows)
		rows = append(rows, row)
		return nil
	})
	more = f.Limit > 0 && len(rows) >= f.Limit
	// Someone who left an output and joined it again has not lost it.
	kept := rows[:0]
	for i, row := range rows {
		if newest[row.Key] == i {
			kept = append(kept, row)
		}
	}
	return kept, more, err
}

// LastStep is the position of the last evidence that changed the household's outputs. A reconcile,
// which adds none, takes the last index of its record.
func (s *Store) LastStep(ctx context.Context, household string) (event.Position, error) {
	w := inHousehold(household)
	w.and("bitAnd(version, %[1]d) != %[1]d", event.MaxIndex)
	return s.lastVersion(ctx, w)
}

// WrittenBetween returns the outputs and tombstones of every view whose version is after one
// position and up to another, except copies that no longer count.
func (s *Store) WrittenBetween(ctx context.Context, household string, after, until event.Position) (rows []Row, err error) {
	w := inHousehold(household)
	w.and("class IN %s AND version > %d AND version <= %d", classNames(append(slices.Clip(classes), memory.Landmarks)), uint64(after), uint64(until))
	w.and("(viewer, class, id) NOT IN (SELECT viewer, class, id FROM %s WHERE version <= shared)", copiesOf(inHousehold(household)))
	err = s.scanRows(ctx, w.String(), collect(&rows))
	return rows, err
}
