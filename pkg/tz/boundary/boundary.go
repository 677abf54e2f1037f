// Package boundary finds the time zone at a position. It is apart from package tz so that only
// programs that ask link its 4.7 MB of data.
//
// The boundaries are release 2025b of timezone-boundary-builder, as simplified for tzf. They are
// © OpenStreetMap contributors, under the Open Database License. Replacing them changes the rules,
// and so raises memory.RulesVersion.
//
// tzf's own finders are not used. They unpack every polygon, and test a point in floating point,
// which processors round differently. This package reads the packed polygons in place, in integers.
package boundary

import (
	"math"
	"sync"
	"time"

	tzfdata "github.com/ringsaturn/tzf-rel-lite"

	"github.com/weftlog/weft/pkg/tz"
)

// world is built at the first lookup.
var world = sync.OnceValue(func() *index { return newIndex(tzfdata.LiteCompressData) })

// nudges are where to look, in order, from a position. Simplifying the boundaries left slivers between
// some neighbours.
var nudges = [...]point{
	{0, 0},
	{200, 0}, {-200, 0}, {0, 200}, {0, -200},
	{2000, 0}, {-2000, 0}, {0, 2000}, {0, -2000},
}

// Zone returns the time zone at a position in degrees, or nil if that is not on the Earth. The open sea has
// nautical zones, such as Etc/GMT+2. Where zones overlap, a country's comes before the sea's, and then the
// first by name.
func Zone(lat, lon float64) *time.Location {
	onEarth := math.Abs(lat) <= 90 && math.Abs(lon) <= 180
	if !onEarth {
		return nil
	}
	x, y := int32(math.Round(lon*perDegree)), int32(math.Round(lat*perDegree))
	// A polygon leaves out its northern and eastern edges, and nothing lies beyond those of the map.
	x, y = min(x, 180*perDegree-1), min(y, 90*perDegree-1)
	for _, nudge := range nudges {
		if name := world().find(point{x + nudge.x, y + nudge.y}); name != "" {
			zone, _ := tz.Load(name) // A test loads every name.
			return zone
		}
	}
	return nil
}
