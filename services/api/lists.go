package api

import (
	"context"
	"encoding/json"
	"time"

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

func (a *API) getEvidence(r *request) (any, error) {
	limit := r.limit(defaultLimit)
	filter := store.EvidenceFilter{
		Person: r.handle("person"), Overlap: r.overlap(), Types: r.list("type"),
		Source: r.query.Get("source"), ID: r.query.Get("id"), After: r.cursor(), Limit: limit + 1,
	}
	if filter.Viewer = r.query.Get("viewer"); filter.Viewer != store.Everyone {
		filter.Viewer = r.viewer()
	}
	position, past, err := a.asOf(r, r.query.Get("as_of"))
	if err != nil {
		return nil, err
	}
	if past {
		filter.Until = &position
	}

	reply := Page[json.RawMessage]{Items: []json.RawMessage{}, Position: position}
	var last store.Logged
	size := 0
	return &reply, a.Pipeline.Store.ScanEvidence(r.ctx, r.household, filter, func(l store.Logged) error {
		if len(reply.Items) < limit && size < maxPageBytes {
			reply.Items, last, size = append(reply.Items, l.WithPosition()), l, size+len(l.JSON)
			return nil
		}
		e, err := last.Decode()
		reply.Next = encodeCursor(store.Cursor{At: e.Time.UnixNano(), Source: e.Source, ID: e.ID})
		return err
	})
}

// listOf handles the list of one class of item.
func listOf(class memory.Class) func(*API, *request) (any, error) {
	return func(a *API, r *request) (any, error) {
		limit, withMembers := r.limit(defaultLimit), r.flag("members")
		filter := store.OutputFilter{
			Viewer: r.viewer(), Classes: []memory.Class{class}, Kinds: r.list("kind"), ID: r.query.Get("id"),
			Person: r.handle("person"), Overlap: r.overlap(), Entity: r.query.Get("entity"), Property: r.query.Get("property"),
			After: r.cursor(), Limit: limit + 1,
		}
		position, past, err := a.asOf(r, r.query.Get("as_of"))
		if err != nil {
			return nil, err
		}
		var found listing
		if past {
			found, err = a.listPast(r.ctx, r.household, filter, position)
		} else {
			found, err = a.listStored(r.ctx, r.household, filter)
		}
		if err != nil {
			return nil, err
		}

		reply := Page[any]{Position: position}
		if len(found.rows) > limit {
			found.rows = found.rows[:limit]
			reply.Next = encodeCursor(found.rows[limit-1].Cursor())
		}
		reply.Items, err = found.render(withMembers)
		return reply, err
	}
}

// listing is items, with what it takes to show them.
type listing struct {
	rows    []store.Row
	reader  memory.Reader
	members func(memory.Interval) (memory.Members, error)
}

func (a *API) listPast(ctx context.Context, household string, f store.OutputFilter, position event.Position) (listing, error) {
	view, err := a.pastView(ctx, household, f.Viewer, position)
	if err != nil {
		return listing{}, err
	}
	rows := f.Select(view.Outputs())
	for i := range rows {
		rows[i].Version = position
	}
	return listing{rows, view.reader, func(memory.Interval) (memory.Members, error) { return view.members(), nil }}, nil
}

func (a *API) listStored(ctx context.Context, household string, f store.OutputFilter) (found listing, err error) {
	s := a.Pipeline.Store
	if f.Viewer, _, err = s.View(ctx, household, f.Viewer); err != nil {
		return found, err
	}
	if found.rows, err = s.Outputs(ctx, household, f); err != nil {
		return found, err
	}
	found.members = func(in memory.Interval) (memory.Members, error) { return s.Members(ctx, household, f.Viewer, in) }
	found.reader, err = a.readerOf(ctx, household, f.Viewer, found.rows)
	return found, err
}

// readerOf reads the names of places, if any of the rows could need them.
func (a *API) readerOf(ctx context.Context, household, viewer string, rows []store.Row) (reader memory.Reader, err error) {
	reader.Now = time.Now()
	for _, row := range rows {
		if memory.HoldingOf(row.Output) != nil {
			reader.Gazetteer, err = a.Pipeline.Store.Gazetteer(ctx, household, viewer)
			break
		}
	}
	return reader, err
}

func (l listing) render(withMembers bool) (items []any, err error) {
	var members memory.Members
	if in := spanned(l.rows); withMembers && in != memory.Never {
		if members, err = l.members(in); err != nil {
			return nil, err
		}
	}
	items = make([]any, len(l.rows))
	for i, row := range l.rows {
		var refs []event.Ref
		if withMembers {
			refs = members.Of(memory.HoldingOf(row.Output))
		}
		items[i] = l.reader.Render(row.Output, row.Version, refs)
	}
	return items, nil
}

// spanned covers the spans that the rows hold.
func spanned(rows []store.Row) memory.Interval {
	in := memory.Never
	for _, row := range rows {
		if holding := memory.HoldingOf(row.Output); holding != nil {
			for _, span := range holding.Spans {
				in = memory.Interval{From: min(in.From, span.From), To: max(in.To, span.To)}
			}
		}
	}
	return in
}
