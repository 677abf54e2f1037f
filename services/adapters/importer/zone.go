package importer

import (
	"fmt"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// ParseZone reads an IANA name or a fixed offset.
func ParseZone(name string) (*time.Location, error) {
	if t, err := time.ParseInLocation("-07:00", name, time.UTC); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(name, offset), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("unknown zone %q: use a name such as Europe/Berlin, or an offset such as +05:30", name)
	}
	return zone, nil
}

// HouseholdZone picks the zone that holds now from a household's timezone facts, and says where it came from.
func HouseholdZone(facts []event.Fact) (zone *time.Location, origin string) {
	for _, fact := range facts {
		if name, _ := fact.Value.(string); name != "" && fact.ValidTo.IsZero() {
			if zone, err := time.LoadLocation(name); err == nil {
				return zone, "the household's zone"
			}
		}
	}
	return time.UTC, "the household has stated no zone; pass --tz if that is wrong"
}
