package api

import (
	"slices"

	"github.com/weftlog/weft/pkg/event"
)

func (a *API) getNow(r *request) (any, error) {
	at, person, viewer := r.time("at"), r.handle("person"), r.viewer()
	if arrival := r.asOf().Arrival; arrival != nil && at.IsZero() {
		at = *arrival
	}
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}
	now, err := s.Now(r.ctx, viewer, at)
	if person != "" {
		now.People = slices.DeleteFunc(now.People, func(p event.Presence) bool { return p.Person != person })
	}
	return now, err
}
