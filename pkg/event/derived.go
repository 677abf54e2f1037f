package event

import "time"

// Stretch is what scenes and episodes have in common.
type Stretch struct {
	// ID comes from content, and stays the same as the stretch grows.
	ID    string    `json:"id"`
	Kind  string    `json:"kind"` // Clients must tolerate new kinds.
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	// ZoneUnknown says that Start and End are in UTC because nothing gave the local time. Otherwise each has
	// its local offset, even if that is zero.
	ZoneUnknown bool `json:"zone_unknown,omitempty"`
	// Open says that more evidence is expected. A closed stretch can reopen.
	Open    bool     `json:"open"`
	People  []string `json:"people"`
	Summary string   `json:"summary"`
	Sources []string `json:"sources"`
	// Place is where it happened or, for a journey, where it ended.
	Place Place `json:"place,omitzero"`
	// Origin is where a journey began.
	Origin Place `json:"origin,omitzero"`
	// Position is where in the log it last changed.
	Position Position `json:"position,omitzero"`
	// Members is every event that it holds. It is filled only on request.
	Members []Ref `json:"members,omitzero"`
}

// Place is a point on the map, a name, or both.
type Place struct {
	// Name is what somebody called it. It is never the town.
	Name string  `json:"name,omitempty"`
	Lat  float64 `json:"lat,omitempty"`
	Lon  float64 `json:"lon,omitempty"`
	Locality
}

// Locality is the town that a point is in or nearest to. It is empty further than 200 km from any.
type Locality struct {
	Town string `json:"town,omitempty"`
	// Region is the town's state or province, in the countries for which those are known.
	Region string `json:"region,omitempty"`
	// Country is the town's country, in English.
	Country string `json:"country,omitempty"`
	// TownDistanceM is how far the town's centre is, to the nearest kilometre. It is absent within the town.
	TownDistanceM float64 `json:"town_distance_m,omitempty"`
}

// Located reports whether the place has coordinates.
func (p Place) Located() bool { return p.Lat != 0 || p.Lon != 0 }

// Scene is one activity, fused from every device that saw it.
type Scene struct {
	Stretch
	// Activity refines the kind: cooking for a scene at home, run for a workout.
	Activity   string  `json:"activity,omitempty"`
	Room       string  `json:"room,omitempty"`
	Confidence float64 `json:"confidence"`
	// ModeConfidence is how sure a trip's kind is, from 0 to 1. Under SureMode the kind is only the best guess.
	ModeConfidence float64 `json:"mode_confidence,omitempty"`
	// Inferred says that nothing saw the trip. It happened at some time between Start and End.
	Inferred  bool       `json:"inferred,omitempty"`
	Figures   Figures    `json:"figures"`
	Links     []Link     `json:"links,omitempty"`
	Conflicts []Conflict `json:"conflicts,omitempty"`
	// Why says what made these events one scene.
	Why string `json:"why,omitempty"`
}

// SureMode is the least ModeConfidence at which a summary says how someone travelled.
const SureMode = 0.8

// IsTrip reports whether the scene is a walk, ride, drive or transit.
func (s *Scene) IsTrip() bool {
	return s.Kind == "walk" || s.Kind == "ride" || s.Kind == "drive" || s.Kind == "transit"
}

// ModeGuessed reports whether the scene is a trip whose kind is only the best guess.
func (s *Scene) ModeGuessed() bool { return s.IsTrip() && (s.Inferred || s.ModeConfidence < SureMode) }

// SayKind is the scene's kind for a reader, who must not take a guess for a fact: "walk", "trip (drive?)" or
// "trip (inferred)".
func (s *Scene) SayKind() string {
	switch {
	case s.Inferred:
		return "trip (inferred)"
	case s.ModeGuessed():
		return "trip (" + s.Kind + "?)"
	}
	return s.Kind
}

// Figures are a scene's measurements. What was not measured is absent.
type Figures struct {
	Events         int     `json:"events"`
	DurationS      float64 `json:"duration_s"`
	DistanceM      float64 `json:"distance_m,omitempty"`
	MaxSpeedMPS    float64 `json:"max_speed_mps,omitempty"`
	Steps          float64 `json:"steps,omitempty"`
	MeanHeartRate  float64 `json:"mean_heart_rate_bpm,omitempty"`
	MaxHeartRate   float64 `json:"max_heart_rate_bpm,omitempty"`
	EnergyKcal     float64 `json:"energy_kcal,omitempty"`
	AsleepS        float64 `json:"asleep_s,omitempty"`
	ChargedPercent float64 `json:"charged_percent,omitempty"`
}

// The relations of a Link.
const (
	Belong = "belong"   // The event is part of the same occasion.
	Causal = "causal"   // The event led to the scene, or followed from it.
	Review = "feedback" // The event corrected or confirmed the scene.
	Judged = "verdict"  // The event is a language model's opinion of the scene.
)

// Link ties a scene to an event that it does not hold.
type Link struct {
	Relation string `json:"relation"`
	Event    Ref    `json:"event"`
	Reason   string `json:"reason"`
}

// Conflict records that sources disagreed, and which one was believed.
type Conflict struct {
	About    string `json:"about"`
	Believed string `json:"believed"` // A source.
	Rejected string `json:"rejected"` // A source.
	Reason   string `json:"reason"`
	Evidence []Ref  `json:"evidence,omitempty"`
}

// Episode is a longer stretch that belongs together: an outing, a night, one topic.
type Episode struct {
	Stretch
	Title    string   `json:"title"`
	Keywords []string `json:"keywords,omitempty"`
	// Scenes is its lineage: the scenes that it was made from.
	Scenes []string `json:"scenes"`
}

// Day is the summary of one local day.
type Day struct {
	Date    string    `json:"date"`
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`
	People  []string  `json:"people"`
	Summary string    `json:"summary"`
	// Steps is by person, for the calendar date: from midnight to midnight, whatever Start and End are.
	Steps    []DaySteps `json:"steps,omitempty"`
	Position Position   `json:"position,omitzero"`
}

// DaySteps is the steps that one person took on one date, counted once across their devices.
type DaySteps struct {
	// Person is empty for the samples that name nobody.
	Person string `json:"person"`
	Steps  int64  `json:"steps"`
}

// Fact is one value of an entity's property, over the time that it held.
type Fact struct {
	ID string `json:"id"`
	// Kind says where it came from: stated, contact, calendar, said, place, habit and so on.
	Kind     string `json:"kind"`
	Entity   string `json:"entity"`
	Property string `json:"property"`
	Value    any    `json:"value"`
	// Object is the entity that the value names, which makes the fact an edge.
	Object    string    `json:"object,omitempty"`
	ValidFrom time.Time `json:"valid_from"`
	ValidTo   time.Time `json:"valid_to,omitzero"` // Absent while it still holds.
	// Known is when its first evidence arrived.
	Known        time.Time `json:"known,omitzero"`
	SupersededBy string    `json:"superseded_by,omitempty"`
	People       []string  `json:"people"`
	Summary      string    `json:"summary"`
	Confidence   float64   `json:"confidence"`
	Evidence     []Ref     `json:"evidence"`
	Position     Position  `json:"position,omitzero"`
}

// Entity is a person, place, device or thing that facts are about.
type Entity struct {
	ID      string   `json:"id"`
	Kind    string   `json:"kind"`
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
	// Earlier is what a place was called before it was Name, oldest first: a former home was "home".
	Earlier []EarlierName `json:"earlier,omitempty"`
	// MergedInto is the id of the place that this one is part of, and whose name it has.
	MergedInto string `json:"merged_into,omitempty"`
	// A place covers RadiusM around Lat and Lon.
	Lat      float64  `json:"lat,omitempty"`
	Lon      float64  `json:"lon,omitempty"`
	RadiusM  float64  `json:"radius_m,omitempty"`
	Position Position `json:"position,omitzero"`
	Locality
}

// Place is where a place entity is, with its name.
func (e *Entity) Place() Place {
	return Place{Name: e.Name, Lat: e.Lat, Lon: e.Lon, Locality: e.Locality}
}

// EarlierName is what a place was called until some time. Name is empty if it had none.
type EarlierName struct {
	Name  string    `json:"name"`
	Until time.Time `json:"until"`
}

// NameAt is what the entity was called at a time.
func (e *Entity) NameAt(t time.Time) string {
	for _, earlier := range e.Earlier {
		if t.Before(earlier.Until) {
			return earlier.Name
		}
	}
	return e.Name
}
