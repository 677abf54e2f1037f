package api

import (
	"slices"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/services/internal/store"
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

	// A cursor holds the last place's id, and its index for when that place has gone.
	start := 0
	if cursor != nil {
		start = slices.IndexFunc(places, func(p client.KnownPlace) bool { return p.ID == cursor.ID }) + 1
	}
	if cursor != nil && start == 0 {
		start = int(min(max(cursor.At, 0), int64(len(places))))
	}
	end := min(start+limit, len(places))
	reply := Page[client.KnownPlace]{Items: places[start:end], Position: s.Position}
	if end < len(places) {
		reply.Next = encodeCursor(store.Cursor{At: int64(end - 1), ID: places[end-1].ID})
	}
	return reply, nil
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
