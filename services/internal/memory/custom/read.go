package custom

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// unnamed takes the place, in an entity, of a thing or a person that its event does not name.
const unnamed = "_"

// Stem is the TYPE/FIELD with which the entity of a reading begins. The thing and the person follow it, if the
// registration keeps those apart.
func Stem(entity string) string {
	name, rest, ok := strings.Cut(entity, "/")
	if !ok {
		return entity
	}
	field, _, _ := strings.Cut(rest, "/")
	return entity[:len(name)+1+len(field)]
}

// ThingIn is the thing that an entity of a type names, or "".
func ThingIn(r *event.Registration, entity string) string {
	thing := strings.TrimPrefix(entity[len(Stem(entity)):], "/")
	if r.PerPerson {
		thing = thing[:max(strings.LastIndexByte(thing, '/'), 0)]
	}
	if thing == unnamed {
		return ""
	}
	return thing
}

// Readings gives a copy of an event for each registered value and state that it has, whose data is a
// *model.CustomReading. The view weft.custom_fields repeats this rule, and a test in package store compares them.
func (t Types) Readings(e *model.Evidence) (readings []*model.Evidence) {
	r, data := t.open(e)
	if r == nil {
		return nil
	}
	thing, suffix := thingOf(r, data), ""
	if r.Entity != "" {
		suffix += "/" + cmp.Or(thing, unnamed)
	}
	if r.PerPerson {
		suffix += "/" + cmp.Or(e.Person, unnamed)
	}
	for _, f := range r.Fields {
		value, ok := valueOf(f, data)
		if !ok {
			continue
		}
		one := *e
		one.Data = &model.CustomReading{
			Type: e.Type, Entity: e.Type + "/" + f.Field + suffix, Name: NameOf(r, &f, thing),
			Kind: f.Kind, Room: f.Room, Unit: f.Unit, Value: value,
		}
		readings = append(readings, &one)
	}
	return readings
}

// Reading is the one of an event's Readings that has an entity, or nil.
func (t Types) Reading(e *model.Evidence, entity string) *model.Evidence {
	for _, one := range t.Readings(e) {
		if one.Data.(*model.CustomReading).Entity == entity {
			return one
		}
	}
	return nil
}

// WithText returns some evidence in which each event that has registered text is replaced by a copy that holds it.
// If there is none, the list is not copied.
func (t Types) WithText(evidence []*model.Evidence) []*model.Evidence {
	shared := true
	for i, e := range evidence {
		said := t.textOf(e)
		if said == "" {
			continue
		}
		if shared {
			evidence, shared = slices.Clone(evidence), false
		}
		evidence[i] = new(*e)
		evidence[i].Data = &model.Custom{Type: e.Type, JSON: e.Data.(*model.Custom).JSON, Text: said}
	}
	return evidence
}

// textOf puts an event's values and states after its text. Without text it is telemetry, which recall leaves to queries.
func (t Types) textOf(e *model.Evidence) string {
	r, data := t.open(e)
	if r == nil {
		return ""
	}
	var written, measured []string
	for _, f := range r.Fields {
		if f.As == event.AsText {
			written = append(written, stringsOf(at(data, f.Field))...)
		}
	}
	if written == nil {
		return ""
	}
	for _, f := range r.Fields {
		value, _ := valueOf(f, data)
		word, _ := value.(string)
		if value != nil && !slices.Contains(written, word) {
			measured = append(measured, strings.TrimSpace(cmp.Or(f.Name, words(f.Field))+" "+say(value)+" "+f.Unit))
		}
	}
	heading := strings.TrimSuffix(titleOf(r)+", "+thingOf(r, data), ", ")
	return strings.TrimSpace(heading + "\n" + strings.Join(written, "\n") + "\n" + strings.Join(measured, ", "))
}

// open gives nil for an event that has no registered meaning.
func (t Types) open(e *model.Evidence) (*event.Registration, gjson.Result) {
	data, ok := e.Data.(*model.Custom)
	if !ok || e.Deleted || t.Get(e.Type) == nil {
		return nil, gjson.Result{}
	}
	return t.Get(e.Type), gjson.ParseBytes(data.JSON)
}

// at follows a field's keys through objects. No key is a pattern or an index.
func at(value gjson.Result, field string) gjson.Result {
	for key := range strings.SplitSeq(field, ".") {
		var found gjson.Result
		if value.IsObject() {
			value.ForEach(func(name, member gjson.Result) bool {
				if name.Str == key {
					found = member
				}
				return !found.Exists()
			})
		}
		value = found
	}
	return value
}

// valueOf reports false for text, and for a field that is absent or holds something of another sort.
func valueOf(f event.RegisteredField, data gjson.Result) (any, bool) {
	if f.As == event.AsText {
		return nil, false
	}
	v := at(data, f.Field)
	fits := v.Type == gjson.Null || v.Type == gjson.Number || f.As == event.AsState && v.Type != gjson.JSON
	if !v.Exists() || !fits {
		return nil, false
	}
	return v.Value(), true
}

func stringsOf(value gjson.Result) (found []string) {
	for _, element := range value.Array() {
		if strings.TrimSpace(element.Str) != "" {
			found = append(found, element.Str)
		}
	}
	return found
}

// thingOf is what an event's entity field names, or "".
func thingOf(r *event.Registration, data gjson.Result) string {
	if r.Entity == "" {
		return ""
	}
	v := at(data, r.Entity)
	if v.Type == gjson.Number {
		return say(v.Num)
	}
	return v.Str
}

func say(value any) string {
	if n, ok := value.(float64); ok {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// NameOf is what a person would call a value or a state of a thing, which may be "".
func NameOf(r *event.Registration, f *event.RegisteredField, thing string) string {
	if f.Name != "" {
		return text.Capital(strings.TrimSpace(thing + " " + f.Name))
	}
	return text.Capital(cmp.Or(thing, titleOf(r)) + " " + words(f.Field))
}

func titleOf(r *event.Registration) string {
	return cmp.Or(r.Name, text.Capital(words(strings.TrimPrefix(r.Type, "x."))))
}

var words = strings.NewReplacer(".", " ", "_", " ", "-", " ").Replace
