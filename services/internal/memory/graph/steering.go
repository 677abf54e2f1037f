package graph

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
)

// steering are the properties that change how other evidence is read.
var steering = []string{propName, propAlias, propPhone, propEmail, propSameAs, propDistinct, propTimezone}

// Governs reports whether a stated fact shapes how all other evidence is read, however old it is:
// it gives the time zone, or says who is who as a card would.
func Governs(f *event.FactStated) bool {
	return slices.Contains(steering, strings.TrimSpace(f.Property)) && (f.Property != propTimezone || f.Entity == household)
}

// MovesHousehold reports whether an event would change the household's home or its time zone.
func MovesHousehold(data event.Payload) bool {
	var entity, property string
	switch d := data.(type) {
	case *event.LocationZone:
		return meansHome(strings.TrimSpace(d.Place))
	case *event.FactStated:
		entity, property = d.Entity, d.Property
	case *event.Feedback:
		if d.Action == event.Correct || d.Action == event.Retract {
			entity, property = d.Entity, d.Property
		}
	}
	return keyOf(entity) == household && (keyOf(property) == propHome || keyOf(property) == propTimezone)
}
