package event

import "time"

// Now is where a household's people are, what they are doing, and what is next for them; and where its cars are.
type Now struct {
	At time.Time `json:"at"`
	// People is sorted by handle. What cannot be put down to anyone comes first, with no person.
	People []Presence `json:"people"`
	// Cars is sorted by source. It has every car that has reported by At, whichever person is asked about.
	Cars []Car `json:"cars"`
	// Alerts is those in force, the most urgent kind first.
	Alerts []Alert `json:"alerts"`
}

// Presence is one person's present.
type Presence struct {
	Person string `json:"person"`
	// Summary says all of the rest in a sentence or two.
	Summary string `json:"summary"`
	// Place is where they were last known to be, at Seen.
	Place Place     `json:"place,omitzero"`
	Seen  time.Time `json:"seen,omitzero"`
	// Scene is what they are doing, if a scene of theirs is under way.
	Scene *Scene `json:"scene,omitempty"`
	// Next is their next appointment.
	Next *Upcoming `json:"next,omitempty"`
	// Trip is set while they are on the way to Next.
	Trip *Progress `json:"trip,omitempty"`
	// Evidence is the events that this depends on.
	Evidence []Ref `json:"evidence"`
}

// Upcoming is one occurrence of a calendar entry.
type Upcoming struct {
	Title string    `json:"title"`
	Place string    `json:"place,omitempty"`
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	Entry Ref       `json:"entry"`
}

// Progress is how a trip stands against the appointment that it serves.
type Progress struct {
	Destination string    `json:"destination,omitempty"`
	ETA         time.Time `json:"eta"`
	// SpareS is the time from arriving to the appointment. It is negative when they will be late.
	SpareS float64 `json:"spare_s"`
	// TurnBackETA is when they would arrive if they first went back to where the trip began. It is absent
	// until they have set off.
	TurnBackETA time.Time `json:"turn_back_eta,omitzero"`
	// CanTurnBack says that they would still be on time.
	CanTurnBack bool `json:"can_turn_back"`
	// Basis says how the times were estimated.
	Basis string `json:"basis"`
}
