package api

import (
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/store"
)

// PositionReply is the reply of GET position.
type PositionReply struct {
	// Position moves whenever the household's memory may have changed.
	Position event.Position `json:"position"`
}

func (a *API) getPosition(r *request) (any, error) {
	s, err := a.snapshot(r)
	return PositionReply{s.Position}, err
}

func (a *API) getDevices(r *request) (any, error) {
	viewer := r.viewerOrEveryone()
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}
	devices, err := s.Devices(r.ctx, viewer)
	return Page[store.Device]{Items: devices, Position: s.Position}, err
}

// getDensity counts events, so that a reply is as small for a busy day as for a quiet one.
func (a *API) getDensity(r *request) (any, error) {
	in, bins := r.overlap(), r.limit(defaultLimit)
	if r.query.Get("from") == "" || r.query.Get("to") == "" {
		r.wrong("from and to", "are both needed")
	}
	viewer := r.viewer()
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}
	reply := Page[store.Density]{Items: []store.Density{}, Position: s.Position}
	if in != nil && in.From <= in.To {
		reply.Items, err = s.Densities(r.ctx, viewer, *in, bins)
	}
	return reply, err
}

func (a *API) getArrivals(r *request) (any, error) {
	in, limit, viewer := r.overlap(), r.limit(defaultLimit), r.viewer()
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}
	arrivals, err := s.Arrivals(r.ctx, viewer, in, limit)
	return Page[store.Arrival]{Items: arrivals, Position: s.Position}, err
}
