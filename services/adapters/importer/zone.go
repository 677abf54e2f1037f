package importer

import (
	"fmt"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/pkg/tz"
)

// ParseZone reads an IANA name, a fixed offset, or "Local" for this machine's zone. "" is UTC.
func ParseZone(name string) (*time.Location, error) {
	switch name {
	case "":
		return time.UTC, nil
	case "Local":
		return time.Local, nil
	}
	if t, err := time.ParseInLocation("-07:00", name, time.UTC); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(name, offset), nil
	}
	zone, err := tz.Load(name)
	if err != nil {
		return nil, fmt.Errorf("unknown zone %q: use a name such as Europe/Berlin, or an offset such as +05:30", name)
	}
	return zone, nil
}

// HouseholdZone picks the zone that holds now from a household's timezone facts, and says where it came from.
func HouseholdZone(facts []event.Fact) (zone *time.Location, origin string) {
	for _, fact := range facts {
		if name, _ := fact.Value.(string); name != "" && fact.ValidTo.IsZero() {
			if zone, err := tz.Load(name); err == nil {
				return zone, "the household's zone"
			}
		}
	}
	return time.UTC, "the household has stated no zone; pass --tz, or set one with weft household, if that is wrong"
}
