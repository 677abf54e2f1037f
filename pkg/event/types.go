package event

import "time"

// The event types that have a schema.
const (
	TypeLocationFix        = "location.fix"
	TypeLocationVisit      = "location.visit"
	TypeLocationZone       = "location.zone"
	TypeLocationTransition = "location.transition"
	TypeMotionActivity     = "motion.activity"
	TypeVehicleSignal      = "vehicle.signal"
	TypeVehicleRoute       = "vehicle.route"
	TypeSensorState        = "sensor.state"
	TypeProximitySeen      = "proximity.seen"
	TypeVisionDetection    = "vision.detection"
	TypePhotoTaken         = "photo.taken"
	TypeCalendarEntry      = "calendar.entry"
	TypeMessageText        = "message.text"
	TypeCallLogged         = "call.logged"
	TypeAppActivity        = "app.activity"
	TypeNoteWritten        = "note.written"
	TypeContactCard        = "contact.card"
	TypeHealthSample       = "health.sample"
	TypeHealthSession      = "health.session"
	TypeDialogueTurn       = "dialogue.turn"
	TypeFactStated         = "fact.stated"
)

// Payload is the typed data of an event: a pointer to one of this package's data structs.
// What is unknown is absent, so optional numbers are pointers. The tags are explained in shape.go.
type Payload interface {
	EventType() string
}

// Certainty is part of every payload.
type Certainty struct {
	Confidence *float64 `json:"confidence,omitempty" rule:"min=0,max=1"`
}

// Sureness is the confidence, or 1 if none was stated.
func (c Certainty) Sureness() float64 {
	if c.Confidence == nil {
		return 1
	}
	return *c.Confidence
}

// LocationFix is a position at an instant.
type LocationFix struct {
	Lat        float64  `json:"lat" rule:"min=-90,max=90"`
	Lon        float64  `json:"lon" rule:"min=-180,max=180"`
	AccuracyM  *float64 `json:"accuracy_m,omitempty" rule:"min=0,max=4e7"`
	SpeedMPS   *float64 `json:"speed_mps,omitempty" rule:"min=0,max=1e4"`
	HeadingDeg *float64 `json:"heading_deg,omitempty" rule:"min=0,max=360"`
	AltitudeM  *float64 `json:"altitude_m,omitempty" rule:"min=-2e4,max=1e6"`
	Certainty
}

// LocationVisit is a stay that the device itself detected.
type LocationVisit struct {
	End   time.Time `json:"end" rule:"end"`
	Lat   *float64  `json:"lat,omitempty" rule:"min=-90,max=90,with=lon"`
	Lon   *float64  `json:"lon,omitempty" rule:"min=-180,max=180,with=lat"`
	Place string    `json:"place,omitempty"`
	Certainty
}

// LocationZone names a circle on the map.
type LocationZone struct {
	Place   string  `json:"place"`
	Lat     float64 `json:"lat" rule:"min=-90,max=90"`
	Lon     float64 `json:"lon" rule:"min=-180,max=180"`
	RadiusM float64 `json:"radius_m" rule:"min=0,max=2e7"`
	Certainty
}

// LocationTransition is entering or leaving a named place.
type LocationTransition struct {
	Place     string `json:"place"`
	Direction string `json:"direction" rule:"names=transition_directions"`
	Certainty
}

// MotionActivity is how the device thinks that its owner is moving.
type MotionActivity struct {
	Mode      string    `json:"mode" rule:"names=modes"`
	End       time.Time `json:"end,omitzero" rule:"end"`
	DistanceM *float64  `json:"distance_m,omitempty" rule:"min=0,max=1e9"`
	Certainty
}

// VehicleSignal is the value of one COVESA VSS path.
type VehicleSignal struct {
	Path  string `json:"path"`
	Value any    `json:"value"` // A float64, string, bool, or nil for unavailable.
	Unit  string `json:"unit,omitempty"`
	Certainty
}

// VehicleRoute is where the car's navigation is heading.
type VehicleRoute struct {
	Destination string    `json:"destination,omitempty"`
	ETA         time.Time `json:"eta,omitzero"`
	Lat         *float64  `json:"lat,omitempty" rule:"min=-90,max=90,with=lon"`
	Lon         *float64  `json:"lon,omitempty" rule:"min=-180,max=180,with=lat"`
	DistanceM   *float64  `json:"distance_m,omitempty" rule:"min=0,max=1e9"`
	Certainty
}

// SensorState is a home sensor's or appliance's new state.
type SensorState struct {
	Entity string `json:"entity"`
	State  string `json:"state" rule:"blank"`
	Name   string `json:"name,omitempty"`
	Room   string `json:"room,omitempty"`
	Kind   string `json:"kind,omitempty"` // A Home Assistant device class.
	Unit   string `json:"unit,omitempty"`
	Certainty
}

// ProximitySeen is a beacon heard nearby.
type ProximitySeen struct {
	Object  string   `json:"object"`
	RSSIDBm *float64 `json:"rssi_dbm,omitempty" rule:"min=-200,max=127"`
	Certainty
}

// VisionDetection is something that a camera saw, or stopped seeing.
type VisionDetection struct {
	Label   string `json:"label"`
	Name    string `json:"name,omitempty"`
	Zone    string `json:"zone,omitempty"`
	Present *bool  `json:"present,omitempty"` // Absent means true.
	Image   string `json:"image,omitempty"`
	Certainty
}

// PhotoTaken describes a photo. The image itself stays where it is.
type PhotoTaken struct {
	Caption string   `json:"caption,omitempty"`
	Tags    []string `json:"tags,omitempty"`
	People  []string `json:"people,omitempty"`
	Place   string   `json:"place,omitempty"`
	Lat     *float64 `json:"lat,omitempty" rule:"min=-90,max=90,with=lon"`
	Lon     *float64 `json:"lon,omitempty" rule:"min=-180,max=180,with=lat"`
	Text    string   `json:"text,omitempty"`
	URI     string   `json:"uri,omitempty"`
	SHA256  string   `json:"sha256,omitempty" rule:"format=sha256"`
	Certainty
}

// CalendarEntry is an appointment or a series. The event's time is when it was last written.
// Start, End, ExDates and RecurrenceID are RFC 3339 times or dates; an end date is exclusive.
type CalendarEntry struct {
	Title        string   `json:"title" rule:"blank"`
	Start        string   `json:"start" rule:"format=time_or_date"`
	End          string   `json:"end,omitempty" rule:"format=time_or_date"`
	Description  string   `json:"description,omitempty"`
	Place        string   `json:"place,omitempty"`
	Attendees    []string `json:"attendees,omitempty"`
	Status       string   `json:"status,omitempty"`
	TZ           string   `json:"tz,omitempty" rule:"format=zone"`
	RRule        string   `json:"rrule,omitempty" rule:"format=rrule"`
	ExDates      []string `json:"exdates,omitempty" rule:"format=time_or_date"`
	RecurrenceID string   `json:"recurrence_id,omitempty" rule:"format=time_or_date"`
	// UID ties an entry that has a RecurrenceID to the series whose instance it replaces.
	UID string `json:"uid,omitempty"`
	Certainty
}

// MessageText is a message between people.
type MessageText struct {
	Text         string   `json:"text" rule:"blank"`
	App          string   `json:"app,omitempty"`
	Conversation string   `json:"conversation,omitempty"`
	From         string   `json:"from,omitempty"`
	To           []string `json:"to,omitempty"`
	Attachments  []string `json:"attachments,omitempty"`
	Certainty
}

// CallLogged is a phone call.
type CallLogged struct {
	With      string    `json:"with"`
	Direction string    `json:"direction,omitempty" rule:"names=call_directions"`
	End       time.Time `json:"end,omitzero" rule:"end"`
	Certainty
}

// AppActivity is a notification from an app, or something done in one.
type AppActivity struct {
	App   string `json:"app"`
	Title string `json:"title,omitempty"`
	Text  string `json:"text,omitempty"`
	Certainty
}

// NoteWritten is a note.
type NoteWritten struct {
	Text  string `json:"text" rule:"blank"`
	Title string `json:"title,omitempty"`
	Certainty
}

// ContactCard describes someone. Person ties the name to a member of the household.
type ContactCard struct {
	Name     string   `json:"name"`
	Person   string   `json:"person,omitempty" rule:"format=handle"`
	Aliases  []string `json:"aliases,omitempty"`
	Phones   []string `json:"phones,omitempty"`
	Emails   []string `json:"emails,omitempty"`
	Relation string   `json:"relation,omitempty"` // To the event's person.
	Certainty
}

// HealthSample is one measurement, at an instant or over an interval.
type HealthSample struct {
	Metric string    `json:"metric" rule:"names=metrics"`
	Value  any       `json:"value"` // A float64, string, bool, or nil for unavailable.
	Unit   string    `json:"unit,omitempty"`
	End    time.Time `json:"end,omitzero" rule:"end"`
	Certainty
}

// HealthSession is a sleep or a workout.
type HealthSession struct {
	Kind       string    `json:"kind" rule:"names=session_kinds"`
	End        time.Time `json:"end" rule:"end"`
	DistanceM  *float64  `json:"distance_m,omitempty" rule:"min=0,max=1e9"`
	EnergyKcal *float64  `json:"energy_kcal,omitempty" rule:"min=0,max=1e6"`
	Certainty
}

// DialogueTurn is one turn of a conversation that an assistant heard or took part in.
type DialogueTurn struct {
	Conversation string  `json:"conversation"`
	Speaker      string  `json:"speaker"`
	Text         string  `json:"text" rule:"blank"`
	Images       []Image `json:"images,omitempty"`
	Certainty
}

// Image is a picture shared in a turn.
type Image struct {
	Caption string `json:"caption,omitempty"`
	Name    string `json:"name,omitempty"`
	URI     string `json:"uri,omitempty"`
}

// FactStated says that an entity's property has a value. ValidFrom and ValidTo are RFC 3339
// times or dates; without ValidFrom it holds from the event's time.
type FactStated struct {
	Entity    string `json:"entity"`
	Property  string `json:"property"`
	Value     any    `json:"value"` // A float64, string, bool, or nil for no longer known.
	ValidFrom string `json:"valid_from,omitempty" rule:"format=time_or_date"`
	ValidTo   string `json:"valid_to,omitempty" rule:"format=time_or_date"`
	Certainty
}
