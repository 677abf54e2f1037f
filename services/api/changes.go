package api

import (
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/store"
)

func (a *API) getChanges(r *request) (any, error) {
	filter := store.ChangeFilter{
		Classes: []memory.Class{memory.Scene, memory.Episode, memory.Fact},
		Person:  r.handle("person"), After: r.position("after"), Limit: r.limit(maxLimit), Viewer: r.viewer(),
	}
	if r.err != nil {
		return nil, r.err
	}
	return a.Reader.Changes(r.ctx, r.household, filter)
}
