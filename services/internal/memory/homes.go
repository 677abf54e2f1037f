package memory

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

const (
	// A zone named home corrects the one before, rather than moves the household, if it is within
	// correctionM of it or follows it within correctionTime.
	correctionM    = 300
	correctionTime = 24 * time.Hour
)

// stateHome takes in a zone named home. Zones must come in time order.
func stateHome(s *settings.Household, e *model.Evidence, zone *event.LocationZone) {
	s.Home = zone
	next := settings.StatedHome{Home: settings.Home{From: settings.Ever, To: settings.Forever}, Zone: e.Ref, Since: e.At}
	for len(s.Homes) > 0 {
		last := &s.Homes[len(s.Homes)-1]
		closeBy := geo.DistanceM(last.Lat, last.Lon, zone.Lat, zone.Lon) <= max(correctionM, last.RadiusM, zone.RadiusM)
		if !closeBy && next.Since-last.Since >= int64(correctionTime) {
			last.To, next.From = next.Since, next.Since
			break
		}
		next.Zone, next.Since = last.Zone, last.Since
		s.Homes = s.Homes[:len(s.Homes)-1]
	}
	next.Lat, next.Lon, next.RadiusM = zone.Lat, zone.Lon, zone.RadiusM
	s.Homes = append(s.Homes, next)
}
