package towns

import (
	"fmt"
	"math"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// nearM is how far from a town's centre a place is still said to be near it. The SQL views have it too.
const nearM = 25_000

// sameSpotDegrees is how far apart, in latitude and in longitude, two ends with one name are one place. Any
// further, they may be two branches of a shop. The SQL views have it too.
const sameSpotDegrees = 0.005

// Where says where a place is by its town: "in Lyon", "near Lyon" or "60 km from Lyon". With no town
// within reach, coordinates are all that there is to say. It is "" for a place without them.
func Where(p event.Place) string {
	switch {
	case !p.Located():
		return ""
	case p.Town == "":
		return fmt.Sprintf("far from any town (%.2f, %.2f)", p.Lat, p.Lon)
	case p.TownDistanceM == 0:
		return "in " + p.Town
	case p.TownDistanceM <= nearM:
		return "near " + p.Town
	}
	return fmt.Sprintf("%.0f km from %s", p.TownDistanceM/1000, p.Town)
}

// IsNear reports whether a place is in its town or near it.
func IsNear(p event.Place) bool { return p.Town != "" && p.TownDistanceM <= nearM }

// Label is what a sentence calls a place: its name, or else "a place in Lyon".
func Label(p event.Place) string {
	switch {
	case p.Name != "":
		return p.Name
	case p.Located():
		return "a place " + Where(p)
	}
	return "an unknown place"
}

// AtPlace says where something happened: "at home", or else "in Lyon".
func AtPlace(p event.Place) string {
	if p.Name == "" && p.Located() {
		return Where(p)
	}
	return "at " + Label(p)
}

// End is what a sentence calls one end of a journey. A town alone says enough only if the other end is not there too.
func End(p, other event.Place) string {
	if p.Name == "" && p.Town != "" && p.TownDistanceM == 0 && other.Town != "" && other.Town != p.Town {
		return p.Town
	}
	return Label(p)
}

// between says where a journey went: "from home to Lyon". If its ends would read the same, it says "within Lyon"
// or "from work and back".
func between(from, to event.Place) string {
	switch {
	case from.Name != "" && from.Name == to.Name && max(math.Abs(from.Lat-to.Lat), math.Abs(from.Lon-to.Lon)) <= sameSpotDegrees:
		return "from " + from.Name + " and back"
	case from.Name != "" || to.Name != "" || to.Town == "" || Where(from) != Where(to):
		return "from " + End(from, to) + " to " + End(to, from)
	case to.TownDistanceM == 0:
		return "within " + to.Town
	case to.TownDistanceM <= nearM:
		return Where(to)
	}
	return "at " + Label(to)
}

// Fill puts places where a text has model.PlaceMark and model.OriginMark. A place with no name changes
// the words around its mark: "at" becomes "in Lyon". The view weft_store.stretches must agree.
func Fill(text string, place, origin event.Place) string {
	const to, from = model.PlaceMark, model.OriginMark
	if !strings.ContainsAny(text, to+from) {
		return text
	}
	say := func(phrase string, words func() string) {
		if strings.Contains(text, phrase) {
			text = strings.ReplaceAll(text, phrase, words())
		}
	}
	say(" from "+from+" to "+to, func() string { return " " + between(origin, place) })
	say(" from "+to+" to "+from, func() string { return " " + between(place, origin) })
	say(" at "+to, func() string { return " " + AtPlace(place) })
	say(" at "+from, func() string { return " " + AtPlace(origin) })
	say(to, func() string { return End(place, origin) })
	say(from, func() string { return End(origin, place) })
	return text
}
