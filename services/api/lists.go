package api

import (
	"encoding/json"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/store"
)

// maxPageBytes ends a page of large events early.
const maxPageBytes = 16 << 20

// Page is a list's reply.
type Page[T any] struct {
	Items []T     `json:"items"`
	Next  *string `json:"next"`
	// Position is where to ask for changes from, once the first page has been read.
	Position event.Position `json:"position,omitzero"`
}

// pageOf takes a page from a whole list. A cursor holds the last one's key, and its index for when that one has gone.
func pageOf[T any](all []T, keyOf func(T) string, cursor *store.Cursor, limit int) (items []T, next *string) {
	start := 0
	if cursor != nil {
		start = resumeAt(all, keyOf, cursor)
	}
	end := min(start+limit, len(all))
	if end < len(all) {
		next = encodeCursor(store.Cursor{At: int64(end - 1), ID: keyOf(all[end-1])})
	}
	return all[start:end], next
}

// resumeAt looks where the last one was first, since keys may repeat.
func resumeAt[T any](all []T, keyOf func(T) string, cursor *store.Cursor) int {
	isLast := func(one T) bool { return keyOf(one) == cursor.ID }
	was := int(min(max(cursor.At, 0), int64(len(all))))
	if was < len(all) && isLast(all[was]) {
		return was + 1
	}
	if i := slices.IndexFunc(all, isLast); i >= 0 {
		return i + 1
	}
	return was
}

func (a *API) getEvidence(r *request) (any, error) {
	limit := r.limit(defaultLimit)
	filter := store.EvidenceFilter{
		Person: r.handle("person"), Overlap: r.overlap(), Types: r.list("type"),
		Source: r.query.Get("source"), ID: r.query.Get("id"), After: r.cursor(), Limit: limit + 1, Viewer: r.viewerOrEveryone(),
	}
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}

	reply := Page[json.RawMessage]{Items: []json.RawMessage{}, Position: s.Position}
	var last store.Logged
	size := 0
	return &reply, s.ScanEvidence(r.ctx, filter, func(l store.Logged) error {
		if len(reply.Items) < limit && size < maxPageBytes {
			reply.Items = append(reply.Items, l.WithPosition())
			last = l
			size += len(l.JSON)
			return nil
		}
		e, err := last.Decode()
		reply.Next = encodeCursor(store.Cursor{At: e.Time.UnixNano(), Source: e.Source, ID: e.ID})
		return err
	})
}

// listOf handles the list of one class of output.
func listOf(class memory.Class) func(*API, *request) (any, error) {
	return func(a *API, r *request) (any, error) {
		limit, withMembers := r.limit(defaultLimit), r.flag("members")
		filter := store.OutputFilter{
			Viewer: r.viewer(), Classes: []memory.Class{class}, Kinds: r.list("kind"), ID: r.query.Get("id"),
			Person: r.handle("person"), Overlap: r.overlap(), Entity: r.query.Get("entity"), Property: r.query.Get("property"),
			After: r.cursor(), Limit: limit + 1,
		}
		s, err := a.snapshot(r)
		if err != nil {
			return nil, err
		}
		found, err := s.List(r.ctx, filter)
		if err != nil {
			return nil, err
		}

		reply := Page[any]{Position: s.Position}
		if len(found.Rows) > limit {
			found.Rows = found.Rows[:limit]
			reply.Next = encodeCursor(found.Rows[limit-1].Cursor())
		}
		reply.Items, err = found.Render(withMembers)
		return reply, err
	}
}
