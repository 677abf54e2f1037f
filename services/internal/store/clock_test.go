package store

import (
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

func TestOnlyTheHomesZoneSetsTheHouseholdsClock(t *testing.T) {
	for place, sets := range map[string]bool{"Home": true, "家": true, "Hotel": false} {
		zone := event.New("phone/mei", "zone", time.Unix(1e9, 0), &event.LocationZone{Place: place, Lat: 48.85, Lon: 2.35, RadiusM: 100})
		if clock := clockOf(model.NewEvidence(zone, 1, zone.Time)); len(clock) > 0 != sets {
			t.Errorf("a zone named %s has a clock of %d bytes", place, len(clock))
		}
	}
}
