// Package travel says how long a way will take: from the household's own past trips, or else from its length.
package travel

import (
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/model"
)

const (
	// LongestStop is the longest stop within a journey, and longestWait that before boarding.
	LongestStop = 5 * time.Minute
	longestWait = 20 * time.Minute
)

// Kinds is the kinds of scene that are trips.
var Kinds = []string{"walk", "ride", "drive", "transit"}

// Journey is one person's trips from door to door, in order. It is never empty.
type Journey []*model.Scene

// Last is its latest trip.
func (j Journey) Last() *model.Scene { return j[len(j)-1] }

// IsSeen reports whether there is a journey, and scenes show it. Otherwise it is provisional: one inferred trip
// that says where someone set off from, but not by what means.
func (j Journey) IsSeen() bool { return j != nil && !j.Last().Inferred }

// Includes reports whether a scene is a person's. The empty handle has those that are nobody's.
func Includes(scene *model.Scene, person string) bool {
	return slices.Contains(scene.People, person) || person == "" && len(scene.People) == 0
}

// JourneysOf joins a person's trips, out of scenes that are sorted by start. An inferred trip is in none,
// since nothing says when it was made.
func JourneysOf(person string, scenes []*model.Scene) (all []Journey) {
	for _, scene := range scenes {
		if !scene.IsTrip() || scene.Inferred || !Includes(scene, person) {
			continue
		}
		stop := LongestStop
		if scene.Kind == "transit" {
			stop = longestWait
		}
		if n := len(all); n > 0 && scene.Start.Sub(all[n-1].Last().End) < stop {
			all[n-1] = append(all[n-1], scene)
		} else {
			all = append(all, Journey{scene})
		}
	}
	return all
}

// ApartM is the straight line between two located places.
func ApartM(a, b event.Place) float64 { return geo.DistanceM(a.Lat, a.Lon, b.Lat, b.Lon) }

// Within reports whether two places are located, and at most so far apart.
func Within(a, b event.Place, metres float64) bool {
	return a.Located() && b.Located() && geo.Within(a.Lat, a.Lon, b.Lat, b.Lon, metres)
}
