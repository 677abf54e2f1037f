package store

import (
	"context"
	"fmt"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
)

// Bookmark is the last row of a page of changes.
type Bookmark struct {
	version event.Position
	key     memory.Key
}

// ChangesPage is Changes up to a position, in pages of at most the filter's limit: a forget or a new strategy
// can change all of memory at one position. The first page has no bookmark, and the last returns none.
func (s *Store) ChangesPage(ctx context.Context, household string, f ChangeFilter, until event.Position, from *Bookmark) (rows []Row, next *Bookmark, err error) {
	w := f.where(household)
	w.and("version <= %d", uint64(until))
	if from != nil {
		w.and("(version, class, id) > (%d, %s, %s)", uint64(from.version), text(string(from.key.Class)), text(from.key.ID))
	}
	clauses := fmt.Sprintf("PREWHERE version > %d WHERE %s ORDER BY version, class, id LIMIT %d", uint64(f.After), w, f.Limit)
	err = s.scanClauses(ctx, clauses, func(row Row) error {
		rows = append(rows, f.asRemoval(row))
		if len(rows) == f.Limit {
			next = &Bookmark{row.Version, row.Key}
		}
		return nil
	})
	return rows, next, err
}

// Unchanged returns the outputs that have not changed after the filter's position, and were still open at a time.
func (s *Store) Unchanged(ctx context.Context, household string, f ChangeFilter, openAt time.Time) (rows []Row, err error) {
	w := OutputFilter{Viewer: f.Viewer, Classes: f.Classes, Person: f.Person}.where(household)
	w.and("version <= %d AND closes > %d", uint64(f.After), Nanos(openAt))
	err = s.scanRows(ctx, w.String()+" ORDER BY closes, id", collect(&rows))
	return rows, err
}
