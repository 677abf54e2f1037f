package event

import (
	"slices"
	"time"
)

// The kinds of alert. Tolerate others.
const (
	AlertHazard     = "hazard"
	AlertLeftOpen   = "left_open"
	AlertLeftBehind = "left_behind"
	AlertLeaveNow   = "leave_now"
	AlertLate       = "late"
	AlertSilent     = "silent"
	// AlertCustom is that of a rule which the owner added to the strategy.
	AlertCustom = "custom"
)

// Alert is something that an assistant should say now.
type Alert struct {
	// ID is its kind, a hyphen and a hash. It stays the same while the alert is in force.
	ID   string `json:"id"`
	Kind string `json:"kind"`
	// People is whom it concerns, sorted. It is empty if that is the whole household.
	People []string `json:"people"`
	// Summary is a sentence or two that an assistant can say.
	Summary string `json:"summary"`
	// Since is when the cause began, if the evidence tells: when the door opened, or the device was last heard.
	Since time.Time `json:"since,omitzero"`
	// Source is the device that it is about, and Entity that device's sensor.
	Source string `json:"source,omitempty"`
	Entity string `json:"entity,omitempty"`
	// Name is what a person would call the sensor, the device or the thing that was left behind.
	Name string `json:"name,omitempty"`
	// Rule names the owner's rule that raised it.
	Rule string `json:"rule,omitempty"`
	// Appointment is the one that it is about, and Trip how the way there stands against it.
	Appointment *Upcoming `json:"appointment,omitempty"`
	Trip        *Progress `json:"trip,omitempty"`
	// LeaveBy is the last moment to set off, for someone who has not.
	LeaveBy time.Time `json:"leave_by,omitzero"`
	// Evidence is the events that it rests on.
	Evidence []Ref `json:"evidence"`
	// Live is false if it rests on backfill alone. Such an alert is listed, but not raised on a topic.
	Live bool `json:"live"`
}

// Concerns reports whether the alert is for a person, or for the whole household.
func (a Alert) Concerns(person string) bool {
	return len(a.People) == 0 || slices.Contains(a.People, person)
}

// Says reports whether two forms of an alert tell the same people the same, so that the later is no news.
func (a Alert) Says(other Alert) bool {
	return a.Summary == other.Summary && slices.Equal(a.People, other.People)
}

// Alerts is those in force at one time.
type Alerts struct {
	At time.Time `json:"at"`
	// Items has the most urgent kind first.
	Items []Alert `json:"items"`
	// Position is up to where the evidence was read.
	Position Position `json:"position"`
}
