// Package custom gives events of custom types the meaning that a household has registered for them.
//
// Nothing that it gives is stored: readers apply it to the events as they were published, so a registration governs
// events that came before it. A schema is only a gate at ingest: an event that was stored without passing it
// gives whichever registered fields it has.
package custom

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// AnyType stands for every custom type in a filter.
const AnyType = "x.*"

// Types holds the latest registration of each custom type, which may be one that removes it. It is replaced,
// never modified. The zero value has none.
type Types struct {
	latest map[string]*model.Evidence
}

// TypesOf finds the registrations in some evidence, which may be in any order.
func TypesOf(evidence []*model.Evidence) Types { return Types{}.With(evidence) }

// With adds the registrations in some further evidence. Ingest refuses one that is private or an item, so
// every viewer has the same.
func (t Types) With(evidence []*model.Evidence) Types {
	shared := true
	for _, e := range evidence {
		r, ok := e.Data.(*event.Registration)
		if !ok || t.latest[r.Type] != nil && model.Compare(e, t.latest[r.Type]) <= 0 {
			continue
		}
		if shared {
			own := make(map[string]*model.Evidence, len(t.latest)+1)
			maps.Copy(own, t.latest)
			t.latest, shared = own, false
		}
		t.latest[r.Type] = e
	}
	return t
}

// Latest is the event that last registered or removed a type, or nil.
func (t Types) Latest(name string) *model.Evidence { return t.latest[name] }

// Get is a type's registration, or nil if it has none.
func (t Types) Get(name string) *event.Registration {
	e := t.latest[name]
	if e == nil || e.Data.(*event.Registration).Removed {
		return nil
	}
	return e.Data.(*event.Registration)
}

// Names lists, sorted, the registered types.
func (t Types) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.latest)), func(name string) bool { return t.Get(name) == nil })
}

// Having is those of Names that have a field which is read in one of some ways.
func (t Types) Having(as ...string) []string {
	return model.Filter(t.Names(), func(name string) bool {
		return slices.ContainsFunc(t.Get(name).Fields, func(f event.RegisteredField) bool { return slices.Contains(as, f.As) })
	})
}

// FieldOf finds the value or state that an entity, or the Stem of one, belongs to. Both are nil if there is none.
func (t Types) FieldOf(entity string) (*event.Registration, *event.RegisteredField) {
	name, field, _ := strings.Cut(Stem(entity), "/")
	r := t.Get(name)
	if r == nil {
		return nil, nil
	}
	for i, f := range r.Fields {
		if f.Field == field && f.As != event.AsText {
			return r, &r.Fields[i]
		}
	}
	return nil, nil
}

// IsChoice reports whether the schema of some state lists a word in its enum.
func (t Types) IsChoice(word string) bool {
	for _, name := range t.Names() {
		r := t.Get(name)
		for _, f := range r.Fields {
			enum := at(gjson.ParseBytes(r.Schema), "properties."+strings.ReplaceAll(f.Field, ".", ".properties.")+".enum")
			if f.As == event.AsState && slices.ContainsFunc(stringsOf(enum), func(choice string) bool { return strings.EqualFold(choice, word) }) {
				return true
			}
		}
	}
	return false
}
