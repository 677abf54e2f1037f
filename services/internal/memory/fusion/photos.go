package fusion

import (
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// A series of photos goes on while each follows the last within photoPause, and no farther from it
// than a stroll in that time and the error of two positions.
const (
	photoPause  = 20 * minute
	strollMPS   = 1.5
	photoErrorM = 300
)

// continuesSeries reports whether a piece of photos belongs with the series before it by time and place
// alone. Photos with words and no position are left for their words to sort.
func continuesSeries(series []*Piece, next *Piece) bool {
	last := series[len(series)-1]
	if next.Start-last.End > photoPause {
		return false
	}
	if _, located := photoAt(next.first); located {
		// A photo with no position, such as a screenshot, must not tie two places together.
		for _, p := range slices.Backward(series) {
			if _, located := photoAt(p.last); located {
				return !takenApart(p.last, next.first)
			}
		}
	}
	return len(last.gist.terms)+len(next.gist.terms) == 0
}

// takenApart reports whether two events, the earlier first, are photos that were taken in different places.
func takenApart(a, b *model.Evidence) bool {
	from, locatedA := photoAt(a)
	to, locatedB := photoAt(b)
	reachM := photoErrorM + float64(strollMPS*seconds(min(b.At-a.At, photoPause)))
	return locatedA && locatedB && !geo.Within(from.Lat, from.Lon, to.Lat, to.Lon, reachM)
}

func photoAt(e *model.Evidence) (place event.Place, located bool) {
	if photo, ok := e.Data.(*event.PhotoTaken); ok && photo.Lat != nil && photo.Lon != nil {
		place = event.Place{Lat: *photo.Lat, Lon: *photo.Lon}
	}
	return place, place.Located()
}

// photosPlace is where the first photo that says so was taken.
func photosPlace(texts []*model.Evidence) event.Place {
	for _, e := range texts {
		if photo, ok := e.Data.(*event.PhotoTaken); ok {
			place, located := photoAt(e)
			place.Name = name(photo.Place)
			if located || place.Name != "" {
				return place
			}
		}
	}
	return event.Place{}
}
