package event

import "time"

// Car is what was last known of a car. A value that it never reported, or last reported as unavailable, is absent.
type Car struct {
	// Source is the car's device, such as car/ev.
	Source string `json:"source"`
	// Summary says all of the rest in a sentence or two, with the age of whatever is not recent.
	Summary string `json:"summary"`
	// Place is where it was last known to be, at Seen.
	Place Place     `json:"place,omitzero"`
	Seen  time.Time `json:"seen,omitzero"`
	// Reported is when it last reported its place, speed, charge, fuel or range.
	Reported time.Time `json:"reported"`
	// Stale says that this was over a day ago, so that it may have been driven or charged since.
	Stale bool `json:"stale"`
	// Driving says that it is on a drive.
	Driving bool `json:"driving"`
	// ChargePercent is the level of its traction battery.
	ChargePercent *float64 `json:"charge_percent,omitempty"`
	// Charging is false once it has moved, whatever it last said.
	Charging *bool `json:"charging,omitempty"`
	// FuelPercent is the level of its tank.
	FuelPercent *float64 `json:"fuel_percent,omitempty"`
	// RangeM is how far it says that it can go, in metres.
	RangeM *float64 `json:"range_m,omitempty"`
	// Evidence is the events that this depends on.
	Evidence []Ref `json:"evidence"`
}
