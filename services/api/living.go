package api

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/pages"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/markdown"
)

// Memories is the reply of GET memories. Its counts are of all memory, not of the page.
type Memories struct {
	Page[lifecycle.Status]
	lifecycle.Counts
}

func (a *API) getMemories(r *request) (any, error) {
	state, at, limit, after := r.query.Get("state"), cmp.Or(r.time("at"), time.Now()), r.limit(defaultLimit), r.cursor()
	if state != "" && state != "active" && state != "archived" {
		r.wrong("state", "%q is neither active nor archived", state)
	}
	reply, position, err := living(a, r, func(m *lifecycle.Memory) Memories {
		return Memories{Page[lifecycle.Status]{Items: append([]lifecycle.Status{}, m.Statuses(at)...)}, m.Counts()}
	})

	reply.Position, reply.Items = position, slices.DeleteFunc(reply.Items, func(s lifecycle.Status) bool {
		seen := after != nil && cmp.Or(cmp.Compare(store.Nanos(s.Start), after.At), cmp.Compare(s.Key, after.ID)) <= 0
		return seen || state != "" && (state == "archived") != (s.Archived != "")
	})
	if len(reply.Items) > limit {
		last := reply.Items[limit-1]
		reply.Items, reply.Next = reply.Items[:limit], encodeCursor(store.Cursor{At: store.Nanos(last.Start), ID: last.Key})
	}
	return reply, err
}

// DreamRequest is the body of POST dream.
type DreamRequest struct {
	// EveryDays makes the dream repeat, and zero ends that.
	EveryDays *int `json:"every_days,omitempty"`
	client.Writing
}

// Dreamt is the reply of POST dream. Its report is of the household's shared memory.
type Dreamt struct {
	lifecycle.Report
	client.Written
}

func (a *API) postDream(r *request) (any, error) {
	var body DreamRequest
	dryRun := r.flag("dry_run")
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	e := r.draft(body.Writing, &event.Dream{EveryDays: body.EveryDays})
	report, _, err := living(a, r, func(m *lifecycle.Memory) lifecycle.Report { return m.Dream(e.Time) })
	reply := Dreamt{Report: report}
	if err != nil || dryRun {
		return reply, err
	}
	if reply.Written, err = a.record(r, e); err != nil {
		return nil, err
	}
	// Reading it back also brings the metrics up to date.
	reply.After, _, err = living(a, r, (*lifecycle.Memory).Counts)
	reply.EveryDays = *cmp.Or(body.EveryDays, &report.EveryDays)
	return reply, err
}

func (a *API) getWorking(r *request) (any, error) {
	conversation, at := r.query.Get("conversation"), cmp.Or(r.time("at"), time.Now())
	if conversation == "" {
		r.wrong("conversation", "is missing")
	}
	working, _, err := living(a, r, func(m *lifecycle.Memory) lifecycle.Working { return m.Working(conversation, at) })
	return working, err
}

func (a *API) getDocuments(r *request) (any, error) {
	history := r.flag("history")
	return livingList(a, r, func(m *lifecycle.Memory) []lifecycle.Section { return m.Sections(history) })
}

// SectionRequest is the body of POST documents.
type SectionRequest struct {
	event.SectionWritten
	client.Writing
}

func (a *API) postSection(r *request) (any, error) {
	var body SectionRequest
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	found, _, err := living(a, r, func(m *lifecycle.Memory) bool {
		return slices.ContainsFunc(m.Sections(false), func(s lifecycle.Section) bool { return s.Document == body.Document && s.Heading == body.Heading })
	})
	if err != nil {
		return nil, err
	}
	if !found && body.Text == "" {
		return nil, refuse(http.StatusNotFound, "text: is missing, and the document %q has no section %q to remove", body.Document, body.Heading)
	}
	return a.record(r, r.draft(body.Writing, &body.SectionWritten))
}

func (a *API) getMarkdown(r *request) (any, error) {
	after, viewer := r.position("after"), r.viewer()
	count := func(since, until event.Position) (uint64, error) {
		return a.Pipeline.Store.CountEvidence(r.ctx, r.household, store.EvidenceFilter{Viewer: viewer, Since: since, Until: &until})
	}

	// What was there is counted before the pages are made, and what came meanwhile afterwards, so
	// that the count covers every event that the pages may have quoted.
	var reply markdown.Edition
	var start event.Position
	var meanwhile uint64
	var err error
	for _, step := range []func(){
		func() { start, err = a.settle(r) },
		func() { reply.Events, err = count(0, start) },
		func() {
			reply.Pages, _, err = living(a, r, func(m *lifecycle.Memory) map[string]string { return pages.Render(m, r.household, viewer) })
		},
		func() { reply.Position, err = a.settle(r) },
		func() { meanwhile, err = count(start, reply.Position) },
		func() { reply.EventsBefore, err = count(0, after) },
	} {
		if step(); err != nil {
			return nil, err
		}
	}
	reply.Events += meanwhile

	if path := r.query.Get("path"); path != "" {
		if maps.DeleteFunc(reply.Pages, func(other, _ string) bool { return other != path }); len(reply.Pages) == 0 {
			return nil, refuse(http.StatusNotFound, "there is no page %q; %s lists them", path, pages.IndexPath)
		}
	}
	return reply, nil
}
