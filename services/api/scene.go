package api

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/store"
)

const (
	// sketchSteps is how many parts a route's time is cut into.
	sketchSteps = 120
	// maxMembersPage is the most members on a page, whatever its limit.
	maxMembersPage = 200
)

// scene finds the one scene that the path names, and the events that its viewer may see.
func (a *API) scene(r *request) (found listing, visible store.EvidenceFilter, err error) {
	if visible, _, err = a.visible(r); err != nil {
		return found, visible, err
	}
	filter := store.OutputFilter{Viewer: visible.Viewer, Classes: []memory.Class{memory.Scene}, ID: r.PathValue("id")}
	if visible.Until != nil {
		found, err = a.listPast(r.ctx, r.household, filter, *visible.Until)
	} else {
		found, err = a.listStored(r.ctx, r.household, filter)
	}
	if err == nil && len(found.rows) == 0 {
		err = refuse(http.StatusNotFound, "there is no such scene; later evidence may have merged or removed it")
	}
	return found, visible, err
}

func (a *API) getSketch(r *request) (any, error) {
	found, visible, err := a.scene(r)
	if err != nil {
		return nil, err
	}
	in := spanned(found.rows)
	step := max(time.Duration(in.To-in.From)/sketchSteps, time.Second)
	return a.Pipeline.Store.Sketch(r.ctx, r.household, visible, memory.HoldingOf(found.rows[0].Output).Spans, step)
}

// getMembers pages through the events that a scene holds.
func (a *API) getMembers(r *request) (any, error) {
	limit, source := min(r.limit(defaultLimit), maxMembersPage), r.query.Get("source")
	skip := 0
	if cursor := r.query.Get("cursor"); cursor != "" {
		var err error
		if skip, err = strconv.Atoi(cursor); err != nil || skip < 0 {
			r.wrong("cursor", "is not the next of an earlier reply")
		}
	}
	found, visible, err := a.scene(r)
	if err != nil {
		return nil, err
	}
	rendered, err := found.render(true)
	if err != nil {
		return nil, err
	}
	refs := slices.DeleteFunc(slices.Clone(rendered[0].(event.Scene).Members), func(ref event.Ref) bool {
		return source != "" && ref.Source != source
	})

	reply := Page[json.RawMessage]{Items: []json.RawMessage{}}
	if refs = refs[min(skip, len(refs)):]; len(refs) == 0 {
		return reply, nil
	}
	if len(refs) > limit {
		refs, reply.Next = refs[:limit], new(strconv.Itoa(skip+limit))
	}
	visible.Refs, visible.Source = refs, source
	return &reply, a.Pipeline.Store.ScanEvidence(r.ctx, r.household, visible, func(l store.Logged) error {
		reply.Items = append(reply.Items, l.WithPosition())
		return nil
	})
}
