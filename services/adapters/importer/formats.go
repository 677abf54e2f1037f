package importer

import (
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/car/carscanner"
	"github.com/weftlog/weft/services/adapters/car/tesla"
	"github.com/weftlog/weft/services/adapters/car/torque"
	"github.com/weftlog/weft/services/adapters/home/homeassistant"
	"github.com/weftlog/weft/services/adapters/phone/gpx"
	"github.com/weftlog/weft/services/adapters/phone/ical"
	"github.com/weftlog/weft/services/adapters/phone/overland"
	"github.com/weftlog/weft/services/adapters/phone/owntracks"
	"github.com/weftlog/weft/services/adapters/phone/photo"
	"github.com/weftlog/weft/services/adapters/phone/smsbackup"
	"github.com/weftlog/weft/services/adapters/phone/timeline"
	"github.com/weftlog/weft/services/adapters/phone/whatsapp"
	"github.com/weftlog/weft/services/adapters/scan"
	"github.com/weftlog/weft/services/adapters/wearable/applehealth"
	"github.com/weftlog/weft/services/adapters/wearable/autoexport"
	"github.com/weftlog/weft/services/adapters/wearable/fit"
	"github.com/weftlog/weft/services/adapters/wearable/fitbit"
	"github.com/weftlog/weft/services/adapters/wearable/tcx"
)

// eventsFormat is Weft's own events, as JSON Lines or an array.
const eventsFormat = "jsonl"

// formats is in the order of detection: those with the surest signs come first.
var formats = []adapters.Format{
	photo.Format{},
	fit.Format{},
	gpx.Format{},
	tcx.Format{},
	applehealth.Format{},
	smsbackup.Format{},
	ical.Format{},
	timeline.Format{},
	tesla.Format{},
	owntracks.Format{},
	overland.Format{},
	homeassistant.Format{},
	autoexport.Format{},
	fitbit.Format{},
	whatsapp.Format{},
	torque.Format{},
	carscanner.Format{},
}

// Formats lists the values of --format.
func Formats() []string {
	names := []string{eventsFormat}
	for _, format := range formats {
		names = append(names, format.Name())
	}
	return names
}

func named(name string) adapters.Format {
	for _, format := range formats {
		if format.Name() == name {
			return format
		}
	}
	return nil
}

// detect returns the name of the file's format, or "".
func detect(f *scan.File) string {
	if f.HasKeys("specversion") {
		return eventsFormat
	}
	for _, format := range formats {
		if format.Detect(f) {
			return format.Name()
		}
	}
	// Events that lack their specversion are still told what is wrong.
	if f.HasKeys("id", "source", "type", "time", "data") {
		return eventsFormat
	}
	return ""
}
