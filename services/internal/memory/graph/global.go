package graph

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
)

// globalProperties are the properties that change how other evidence is read.
var globalProperties = []string{propName, propAlias, propPhone, propEmail, propSameAs, propDistinct, propTimezone}

// IsGlobal reports whether an event shapes how all other evidence is read, however old it is: it
// states or corrects the time zone, or who is who.
func IsGlobal(data event.Payload) bool {
	entity, property, _ := changeOf(data)
	return slices.Contains(globalProperties, property) && (property != propTimezone || entity == household)
}

// MovesHousehold reports whether an event would change the household's home or its time zone, or
// give either another name under which it could then be changed.
func MovesHousehold(data event.Payload) bool {
	switch d := data.(type) {
	case *event.LocationZone:
		return meansHome(strings.TrimSpace(d.Place))
	case *event.LocationVisit:
		return meansHome(strings.TrimSpace(d.Place))
	}
	entity, property, value := changeOf(data)
	protected := func(key string) bool { return key == household || meansHome(key) }
	if slices.Contains(globalProperties, property) {
		return protected(entity) || property != propTimezone && protected(value)
	}
	return entity == household && property == propHome || meansHome(entity) && property == "location"
}

// changeOf returns the keys of the fact that an event states, corrects or retracts.
func changeOf(data event.Payload) (entity, property, value string) {
	switch d := data.(type) {
	case *event.FactStated:
		return keyOf(d.Entity), keyOf(d.Property), keyOf(valueText(d.Value))
	case *event.Feedback:
		if d.Action == event.Correct || d.Action == event.Retract {
			return keyOf(d.Entity), keyOf(d.Property), keyOf(valueText(d.Value))
		}
	}
	return "", "", ""
}
