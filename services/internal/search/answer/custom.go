package answer

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/custom"
)

// addsUp reports whether an entity's values are registered as amounts.
func (m *Memory) addsUp(entity string) bool {
	_, field := m.types.FieldOf(entity)
	return field != nil && field.Adds
}

// isAnothers reports whether a state is registered as one person's, and the query is about other people.
func (c *computation) isAnothers(s event.State) bool {
	r := c.types.Get(s.Type)
	return r != nil && r.PerPerson && len(c.persons) > 0 && !slices.Contains(c.persons, s.Person)
}

// hasPersonalTypes reports whether someone may have states of their own, though memory knows nothing else of them.
func (m *Memory) hasPersonalTypes() bool {
	return slices.ContainsFunc(m.types.Names(), func(name string) bool { return m.types.Get(name).PerPerson })
}

// nameWithin is what a sentence calls the values of an entity, or of its stem. A thing's name keeps its capital.
func nameWithin(r *event.Registration, field *event.RegisteredField, entity string) string {
	thing := custom.ThingIn(r, entity)
	if thing == "" {
		return strings.ToLower(custom.NameOf(r, field, ""))
	}
	return custom.NameOf(r, field, thing)
}
