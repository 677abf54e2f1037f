package api

import (
	"cmp"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/store"
)

// Memories is the reply of GET memories. Its counts are of all memory, not of the page.
type Memories struct {
	Page[lifecycle.Status]
	lifecycle.Counts
}

func (a *API) getMemories(r *request) (any, error) {
	state, at := r.query.Get("state"), cmp.Or(r.time("at"), time.Now())
	limit, after := r.limit(defaultLimit), r.cursor()
	if state != "" && state != "active" && state != "archived" {
		r.wrong("state", "%q is neither active nor archived", state)
	}
	reply, position, err := readMemory(a, r, func(m *lifecycle.Memory) Memories {
		return Memories{Page[lifecycle.Status]{Items: append([]lifecycle.Status{}, m.Statuses(at)...)}, m.Counts()}
	})

	reply.Position = position
	reply.Items = slices.DeleteFunc(reply.Items, func(s lifecycle.Status) bool {
		seen := after != nil && cmp.Or(cmp.Compare(store.Nanos(s.Start), after.At), cmp.Compare(s.Key, after.ID)) <= 0
		return seen || state != "" && (state == "archived") != (s.Archived != "")
	})
	if len(reply.Items) > limit {
		last := reply.Items[limit-1]
		reply.Items = reply.Items[:limit]
		reply.Next = encodeCursor(store.Cursor{At: store.Nanos(last.Start), ID: last.Key})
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
	author, err := a.author(r, &body)
	if err != nil {
		return nil, err
	}
	report, written, err := author.Dream(r.ctx, body.Writing, body.EveryDays, dryRun)
	return Dreamt{report, written}, err
}

func (a *API) getWorking(r *request) (any, error) {
	conversation, at := r.query.Get("conversation"), cmp.Or(r.time("at"), time.Now())
	if conversation == "" {
		r.wrong("conversation", "is missing")
	}
	working, _, err := readMemory(a, r, func(m *lifecycle.Memory) lifecycle.Working { return m.Working(conversation, at) })
	return working, err
}

func (a *API) getDocuments(r *request) (any, error) {
	history := r.flag("history")
	return listMemory(a, r, func(m *lifecycle.Memory) []lifecycle.Section { return m.Sections(history) })
}

// SectionRequest is the body of POST documents.
type SectionRequest struct {
	event.SectionWritten
	client.Writing
}

func (a *API) postSection(r *request) (any, error) {
	var body SectionRequest
	author, err := a.author(r, &body)
	if err != nil {
		return nil, err
	}
	return author.WriteSection(r.ctx, body.Writing, body.SectionWritten)
}
