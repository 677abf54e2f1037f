package event

// The types of the events that name places. Both give coordinates, since late evidence can change
// the id of a place.
const (
	TypePlaceNamed    = "memory.place"
	TypePlaceGeocoded = "memory.geocode"
)

// Point is a position on the map.
type Point struct {
	Lat float64 `json:"lat" rule:"min=-90,max=90"`
	Lon float64 `json:"lon" rule:"min=-180,max=180"`
}

// PlaceNamed is what someone says of the place at a point: its name, or that it is part of another.
// The latest for a place counts, so one that says neither takes back the earlier ones.
type PlaceNamed struct {
	Lat   float64 `json:"lat" rule:"min=-90,max=90"`
	Lon   float64 `json:"lon" rule:"min=-180,max=180"`
	Place string  `json:"place,omitempty"` // The name. With into, it becomes the other place's.
	Into  *Point  `json:"into,omitempty"`  // A point of the place that this one is part of.
	Certainty
}

// PlaceGeocoded is what a geocoder called the position of one event. It is evidence like any other,
// so a replay never calls a geocoder.
type PlaceGeocoded struct {
	Lat      float64 `json:"lat" rule:"min=-90,max=90"`
	Lon      float64 `json:"lon" rule:"min=-180,max=180"`
	Place    string  `json:"place,omitempty"` // The name. It is absent if the geocoder knew none.
	Geocoder string  `json:"geocoder"`        // The API that answered: photon or nominatim.
	Anchor   Ref     `json:"anchor"`          // The event whose position was sent.
	Certainty
}

// EventType implements Payload.
func (*PlaceNamed) EventType() string { return TypePlaceNamed }

// EventType implements Payload.
func (*PlaceGeocoded) EventType() string { return TypePlaceGeocoded }

// Cites lists the event whose position was sent. Forgetting it forgets this one too.
func (g *PlaceGeocoded) Cites() []Ref { return []Ref{g.Anchor} }
