package client

import (
	"context"
	"net/http"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// Settings is a household's time zone and home, whether they were set or inferred.
type Settings struct {
	// Timezone is the zone of times for which neither an offset nor a position says the local time.
	Timezone string `json:"timezone"`
	// TimezoneFrom is stated, home (the zone of a home that was set) or default (UTC, for want of either).
	TimezoneFrom string `json:"timezone_from"`
	// LikelyTimezone is given with the default: the zone of the inferred home, or of the most visited place.
	LikelyTimezone string `json:"likely_timezone,omitempty"`
	// Homes has those that were set, and then those that are inferred elsewhere. Both are in time order.
	Homes    []Home         `json:"homes"`
	Position event.Position `json:"position,omitzero"`
}

// Home is a place for the time in which it was home.
type Home struct {
	Lat     float64 `json:"lat"`
	Lon     float64 `json:"lon"`
	RadiusM float64 `json:"radius_m"`
	event.Locality
	// From is absent for the first home that was set, and To for one that still holds.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	// Inferred says that nobody set it, and People then says whose it is.
	Inferred bool     `json:"inferred,omitempty"`
	People   []string `json:"people,omitempty"`
}

// Settings reads the time zone and the home. It uses q's Viewer and AsOf.
func (h *Household) Settings(ctx context.Context, q Query) (Settings, error) {
	return call[Settings](ctx, h, http.MethodGet, "settings", q.Values(), nil)
}

// SettingsChange sets the time zone, the home, or both.
type SettingsChange struct {
	// Timezone is an IANA name, such as Europe/Paris.
	Timezone string `json:"timezone,omitempty"`
	// Home is a shared place's id or name, or coordinates as "LAT,LON".
	Home string `json:"home,omitempty"`
	// RadiusM is how far home reaches, from 10 to 5000. By default it is that of the place, or 100.
	RadiusM float64 `json:"radius_m,omitempty"`
	// Since is when the household moved there: an RFC 3339 time, or a date on the clock of that home.
	// By default it is now.
	Since string `json:"since,omitempty"`
}

// ChangeSettings publishes the change as evidence, and returns the settings that result. Only an owner may.
func (h *Household) ChangeSettings(ctx context.Context, c SettingsChange) (Settings, error) {
	return call[Settings](ctx, h, http.MethodPost, "settings", nil, c)
}
