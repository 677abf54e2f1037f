package api

import (
	"cmp"

	"github.com/weftlog/weft/pkg/event"
)

func (a *API) getTypes(r *request) (any, error) {
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}
	types, err := s.Types(r.ctx)
	reply := Page[event.Registration]{Items: []event.Registration{}, Position: s.Position}
	for _, name := range types.Names() {
		reply.Items = append(reply.Items, *types.Get(name))
	}
	return reply, err
}

func (a *API) postType(r *request) (any, error) {
	var body event.Registration
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	return a.registerType(r, body)
}

func (a *API) deleteType(r *request) (any, error) {
	return a.registerType(r, event.Registration{Type: r.PathValue("name"), Removed: true})
}

func (a *API) registerType(r *request, registration event.Registration) (any, error) {
	s, err := a.Reader.Synced(r.ctx, r.household)
	if err != nil {
		return nil, err
	}
	types, err := s.Types(r.ctx)
	if err := cmp.Or(s.CheckWhole(), err); err != nil {
		return nil, err
	}
	return a.Feedback.As(r.principal, r.household, "").RegisterType(r.ctx, types, registration)
}
