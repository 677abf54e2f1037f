package reading

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// Observations is the types that a device sends of its own accord, besides custom ones.
var Observations = []string{
	event.TypeLocationFix, event.TypeMotionActivity, event.TypeVehicleSignal, event.TypeSensorState, event.TypeProximitySeen,
	event.TypeHealthSample,
}

// Cadence is how a device, or one of its sensors that measures, reported on one UTC day.
type Cadence struct {
	// Entity is empty for the device as a whole.
	Source, Entity string
	Reports        int
	First, Last    time.Time
	// A device that uploads in batches is heard less often than it observes. These are of the reports that
	// arrived on their own day, and are zero if none did.
	FirstHeard, LastHeard time.Time
	// LongestGap is between two reports' times, and LongestWait between their arrivals.
	LongestGap, LongestWait time.Duration
	// These are of the last report.
	Received         time.Time
	ID, Person, Name string
}
