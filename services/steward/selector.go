package steward

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// maxNameBytes bounds the name of a place or an entity. No event can hold a longer one.
const maxNameBytes = event.MaxEventBytes

// ErrSelector means that a selector is empty, contradicts itself or could mean several people.
var ErrSelector = errors.New("invalid selector")

// Selector says which of a household's events to forget. An event must meet every condition.
type Selector struct {
	Events []event.Ref `json:"events,omitempty"`
	// From and To select the events that overlap the half-open range, and calendar entries by when they take place.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	// Source and Type may end in *.
	Source       string `json:"source,omitempty"`
	Type         string `json:"type,omitempty"`
	Conversation string `json:"conversation,omitempty"`
	// Person selects the events whose person has this handle, and that person's contact cards.
	Person string `json:"person,omitempty"`
	// Place selects the events that name it as their place, or lie within it.
	Place string `json:"place,omitempty"`
	// Near is for a place that has no name.
	Near *Circle `json:"near,omitempty"`
	// Entity, a name or an id, selects the events that are its own, refer to it, name it or lie within it.
	Entity string `json:"entity,omitempty"`
	// Expire selects what these retention rules no longer keep. It spares an item while any of its
	// revisions is kept.
	Expire []event.RetentionRule `json:"expire,omitempty"`
	// All selects the whole household. It must be asked for: an empty selector is refused.
	All bool `json:"all,omitempty"`
	// Include adds these of the doubtful matches, and IncludeDoubtful all of them. The others stay.
	Include         []event.Ref `json:"include,omitempty"`
	IncludeDoubtful bool        `json:"include_doubtful,omitempty"`
	// Until spares what arrived after a preview's position, so that only what was shown goes.
	Until event.Position `json:"until,omitzero"`
}

// Circle is an area on the map.
type Circle struct {
	Lat     float64 `json:"lat"`
	Lon     float64 `json:"lon"`
	RadiusM float64 `json:"radius_m"`
}

// Validate reports what is wrong with the selector.
func (s Selector) Validate() error {
	narrowed := len(s.Events)+len(s.Expire) > 0 || !s.From.IsZero() || !s.To.IsZero() || s.Near != nil ||
		s.Source+s.Type+s.Conversation+s.Person+s.Place+s.Entity != ""
	var fault string
	switch {
	case s.Events != nil && len(s.Events) == 0:
		fault = "events is empty"
	case !narrowed && !s.All:
		fault = "say what to forget: events, from, to, source, type, conversation, person, place, near, entity, or all"
	case narrowed && s.All:
		fault = "all takes no other condition"
	case !s.From.IsZero() && !s.To.IsZero() && !s.From.Before(s.To):
		fault = "from must be before to"
	case slices.ContainsFunc(s.Events, incomplete):
		fault = "each of events needs a source and an id"
	case slices.ContainsFunc(s.Include, incomplete):
		fault = "each of include needs a source and an id"
	case s.Place != "" && strings.TrimSpace(s.Place) == "", s.Entity != "" && strings.TrimSpace(s.Entity) == "":
		fault = "a name must not be blank"
	case max(len(s.Place), len(s.Entity)) > maxNameBytes:
		fault = fmt.Sprintf("a name has up to %d bytes", maxNameBytes)
	case s.Person != "" && !event.ValidHandle(s.Person):
		fault = "person must be a handle; for someone's name, use entity"
	case s.Near != nil && (s.Near.RadiusM <= 0 || s.Near.Lat < -90 || s.Near.Lat > 90 || s.Near.Lon < -180 || s.Near.Lon > 180):
		fault = "near needs a latitude, a longitude and a radius_m above zero"
	}
	for _, rule := range s.Expire {
		fault = cmp.Or(fault, checkRule(rule))
	}
	if fault == "" {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrSelector, fault)
}

func incomplete(r event.Ref) bool { return r.Source == "" || r.ID == "" }
