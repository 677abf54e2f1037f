package importer

import (
	"fmt"
	"time"

	"github.com/weftlog/weft/pkg/client"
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

// HouseholdZone picks the zone from a household's settings, and says where it came from. The likely zone is only
// suggested: it changes with the evidence, and a file that is read in another zone is imported twice.
func HouseholdZone(settings client.Settings) (zone *time.Location, origin string) {
	if zone, err := tz.Load(settings.Timezone); err == nil && settings.TimezoneFrom != "default" {
		return zone, "the household's zone"
	}
	origin = "the household has stated no zone; pass --tz, or set one with weft household, if that is wrong"
	if settings.LikelyTimezone != "" {
		origin += "; its places are in " + settings.LikelyTimezone
	}
	return time.UTC, origin
}
