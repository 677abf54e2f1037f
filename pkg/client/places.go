package client

import (
	"context"
	"iter"
	"net/http"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// KnownPlace is somewhere that someone has stayed, or that has a name.
type KnownPlace struct {
	// ID is the handle by which to name it. Late evidence can change it, so do not store it.
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	// NamedBy is zone, person, visit, calendar, routine (for home and work) or geocoder.
	NamedBy string `json:"named_by,omitempty"`
	// Attribution must be shown with a name that a geocoder gave.
	Attribution string   `json:"attribution,omitempty"`
	Aliases     []string `json:"aliases,omitempty"`
	// It covers RadiusM around Lat and Lon. A place that is known only by its name has none of the three.
	Lat     float64 `json:"lat,omitempty"`
	Lon     float64 `json:"lon,omitempty"`
	RadiusM float64 `json:"radius_m,omitempty"`
	event.Locality
	// Parts are the places that were merged into it.
	Parts []event.Entity `json:"parts,omitempty"`
	// Visits counts the stays there, and LastVisit is when the latest began.
	Visits    int       `json:"visits"`
	LastVisit time.Time `json:"last_visit,omitzero"`
}

// Places lists places, the most visited first. It uses q's Person, Viewer, AsOf and Limit.
func (h *Household) Places(ctx context.Context, q Query) iter.Seq2[KnownPlace, error] {
	return List[KnownPlace](ctx, h, "places", q)
}

// PlaceName names a place.
type PlaceName struct {
	// Place is an id, a name, or coordinates as "LAT,LON".
	Place string `json:"place"`
	Name  string `json:"name,omitempty"`
	// Clear, in place of a name, takes back the name that someone gave it, or its merge into another.
	Clear bool `json:"clear,omitempty"`
	Writing
}

// NamePlace names a place as the viewer, who may be "". A part of a merged place becomes its own again.
func (h *Household) NamePlace(ctx context.Context, viewer string, n PlaceName) (Written, error) {
	return call[Written](ctx, h, http.MethodPost, "places/name", Query{Viewer: viewer}.Values(), n)
}

// PlaceMerge makes one place a part of another.
type PlaceMerge struct {
	// Place and Into are each an id, a name, or coordinates as "LAT,LON".
	Place string `json:"place"`
	Into  string `json:"into"`
	Writing
}

// MergePlaces merges two places as the viewer, who may be "".
func (h *Household) MergePlaces(ctx context.Context, viewer string, m PlaceMerge) (Written, error) {
	return call[Written](ctx, h, http.MethodPost, "places/merge", Query{Viewer: viewer}.Values(), m)
}
