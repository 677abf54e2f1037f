package api

import (
	"github.com/weftlog/weft/pkg/client"
)

func (a *API) getPlaces(r *request) (any, error) {
	viewer, person, limit, cursor := r.viewer(), r.handle("person"), r.limit(defaultLimit), r.cursor()
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}
	places, err := s.Places(r.ctx, viewer, person)
	if err != nil {
		return nil, err
	}

	items, next := pageOf(places, func(p client.KnownPlace) string { return p.ID }, cursor, limit)
	return Page[client.KnownPlace]{Items: items, Next: next, Position: s.Position}, nil
}

func (a *API) postPlaceName(r *request) (any, error) {
	var body client.PlaceName
	author, err := a.author(r, &body)
	if err != nil {
		return nil, err
	}
	return author.NamePlace(r.ctx, body)
}

func (a *API) postPlaceMerge(r *request) (any, error) {
	var body client.PlaceMerge
	author, err := a.author(r, &body)
	if err != nil {
		return nil, err
	}
	return author.MergePlaces(r.ctx, body)
}

func (a *API) getSettings(r *request) (any, error) {
	viewer := r.viewer()
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}
	return s.Settings(r.ctx, viewer)
}

func (a *API) postSettings(r *request) (any, error) {
	var body client.SettingsChange
	author, err := a.author(r, &body)
	if err != nil {
		return nil, err
	}
	if err := author.ChangeSettings(r.ctx, body); err != nil {
		return nil, err
	}
	// However long it takes, since a new zone or home has the whole history derived again.
	s, err := a.Reader.Synced(r.ctx, r.household)
	if err != nil {
		return nil, err
	}
	return s.Settings(r.ctx, "")
}
