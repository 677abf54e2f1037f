package api

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/store"
)

// maxMembersPage is the most members on a page, whatever its limit.
const maxMembersPage = 200

func (a *API) getSketch(r *request) (any, error) {
	viewer := r.viewer()
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}
	return s.Sketch(r.ctx, viewer, r.PathValue("id"))
}

// getMembers pages through the events that a scene holds.
func (a *API) getMembers(r *request) (any, error) {
	limit := min(r.limit(defaultLimit), maxMembersPage)
	skip, err := strconv.Atoi(cmp.Or(r.query.Get("cursor"), "0"))
	if err != nil || skip < 0 {
		r.wrong("cursor", "is not the next of an earlier reply")
	}
	viewer, source := r.viewer(), r.query.Get("source")
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}
	refs, err := s.Members(r.ctx, viewer, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	refs = slices.DeleteFunc(refs, func(ref event.Ref) bool { return source != "" && ref.Source != source })
	refs = refs[min(skip, len(refs)):]

	reply := Page[json.RawMessage]{Items: []json.RawMessage{}}
	if len(refs) == 0 {
		return reply, nil
	}
	if len(refs) > limit {
		refs = refs[:limit]
		reply.Next = new(strconv.Itoa(skip + limit))
	}
	return &reply, s.ScanEvidence(r.ctx, store.EvidenceFilter{Viewer: viewer, Refs: refs, Source: source}, func(l store.Logged) error {
		reply.Items = append(reply.Items, l.WithPosition())
		return nil
	})
}
