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
	position, err := a.settle(r)
	return PositionReply{position}, err
}

// visible settles the read, and selects the events that its viewer could see at its as_of.
func (a *API) visible(r *request) (f store.EvidenceFilter, position event.Position, err error) {
	f.Viewer = r.viewer()
	position, past, err := a.asOf(r, r.query.Get("as_of"))
	if past {
		f.Until = &position
	}
	return f, position, err
}

func (a *API) getDevices(r *request) (any, error) {
	// Only an owner gets this far with that viewer, and sees the devices that send only private events too.
	everyone := r.query.Get("viewer") == store.Everyone
	if everyone {
		r.query.Del("viewer")
	}
	filter, position, err := a.visible(r)
	if err != nil {
		return nil, err
	}
	if everyone {
		filter.Viewer = store.Everyone
	}
	devices, err := a.Pipeline.Store.Devices(r.ctx, r.household, filter)
	return Page[store.Device]{Items: devices, Position: position}, err
}

// getDensity counts events, so that a reply is as small for a busy day as for a quiet one.
func (a *API) getDensity(r *request) (any, error) {
	in, bins := r.overlap(), r.limit(defaultLimit)
	if r.query.Get("from") == "" || r.query.Get("to") == "" {
		r.wrong("from and to", "are both needed")
	}
	filter, position, err := a.visible(r)
	if err != nil {
		return nil, err
	}
	reply := Page[store.Density]{Items: []store.Density{}, Position: position}
	if in != nil && in.From <= in.To {
		reply.Items, err = a.Pipeline.Store.Densities(r.ctx, r.household, filter, *in, bins)
	}
	return reply, err
}

func (a *API) getArrivals(r *request) (any, error) {
	in, limit := r.overlap(), r.limit(defaultLimit)
	filter, position, err := a.visible(r)
	if err != nil {
		return nil, err
	}
	filter.Overlap = in
	arrivals, err := a.Pipeline.Store.Arrivals(r.ctx, r.household, filter, limit)
	return Page[store.Arrival]{Items: arrivals, Position: position}, err
}
