package store

import (
	"context"
	"fmt"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
)

// Backlog is how far one view is stored, for a subscriber that catches up.
type Backlog struct {
	Household string
	// Viewer is empty unless the person has a view of their own.
	Viewer   string
	Position event.Position
	// Floor is where the view was last rebuilt. Removals from before it have left no tombstones.
	Floor event.Position
}

// Page is some rows of a backlog, with what it takes to show them.
type Page struct {
	Rows     []Row
	Renderer memory.Renderer
	// Next is nil if no page follows.
	Next *Bookmark
}

// Bookmark is the last row of a page.
type Bookmark struct {
	version event.Position
	key     memory.Key
}

// Changed is Changes up to a backlog's position, in pages of at most the filter's limit: a forget or a new strategy
// can change all of memory at one position. The first page has no bookmark.
func (s *Store) Changed(ctx context.Context, b Backlog, f ChangeFilter, from *Bookmark) (page Page, err error) {
	f.Viewer = b.Viewer
	w := f.where(b.Household)
	w.and("version <= %d", uint64(b.Position))
	if from != nil {
		w.and("(version, class, id) > (%d, %s, %s)", uint64(from.version), text(string(from.key.Class)), text(from.key.ID))
	}
	clauses := fmt.Sprintf("PREWHERE version > %d WHERE %s ORDER BY version, class, id LIMIT %d", uint64(f.After), w, f.Limit)
	err = s.scanClauses(ctx, clauses, func(row Row) error {
		page.Rows = append(page.Rows, f.asRemoval(row))
		if len(page.Rows) == f.Limit {
			page.Next = &Bookmark{row.Version, row.Key}
		}
		return nil
	})
	if err == nil {
		page.Renderer, err = s.RendererOf(ctx, b.Household, b.Viewer, page.Rows)
	}
	return page, err
}

// Unchanged returns the outputs that have not changed after the filter's position, and were still open at a time.
// The clock may have closed them since.
func (s *Store) Unchanged(ctx context.Context, b Backlog, f ChangeFilter, openAt time.Time) (page Page, err error) {
	w := OutputFilter{Viewer: b.Viewer, Classes: f.Classes, Person: f.Person}.where(b.Household)
	w.and("version <= %d AND closes > %d", uint64(f.After), Nanos(openAt))
	err = s.scanRows(ctx, w.String()+" ORDER BY closes, id", collect(&page.Rows))
	if err == nil {
		page.Renderer, err = s.RendererOf(ctx, b.Household, b.Viewer, page.Rows)
	}
	return page, err
}

// RevisesReadings reports whether an event after a position, and up to a backlog's, may have withdrawn a reading. A
// registration can, and so can another revision of an item that has been one.
func (s *Store) RevisesReadings(ctx context.Context, b Backlog, after event.Position) (revises bool, err error) {
	fresh := EvidenceFilter{Viewer: Everyone, Since: after, Until: &b.Position}.where(b.Household)
	var registers, hasItems bool
	query := fmt.Sprintf("SELECT toBool(countIf(type = %s) > 0), toBool(countIf(item != '') > 0) FROM weft_store.evidence WHERE %s",
		text(event.TypeRegistration), fresh)
	err = s.one(ctx, query, &registers, &hasItems)
	if err != nil || registers || !hasItems {
		return registers, err
	}
	revisions := EvidenceFilter{Viewer: Everyone, Until: &b.Position}.where(b.Household)
	revisions.and("item != '' AND (source, item) IN (SELECT source, item FROM weft_store.evidence WHERE %s AND item != '')", fresh)
	query = fmt.Sprintf(`SELECT true FROM weft_store.evidence WHERE %s GROUP BY source, item
		HAVING min(position) < max(position) AND max(entity != '' OR startsWith(type, 'x.')) LIMIT 1`, revisions)
	err = s.one(ctx, query, &revises)
	return revises, err
}
