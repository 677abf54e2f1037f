package typeschema

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/weftlog/weft/pkg/event"
)

// The limits of a registration, besides its schema's.
const (
	maxFields    = 64
	maxNameRunes = 100
)

// holders gives the JSON types of which a field's schema must allow one, by what the field is read as.
var holders = map[string][]string{
	event.AsText:  {"string", "array"},
	event.AsValue: {"number", "integer"},
	event.AsState: {"string", "boolean", "number", "integer"},
	asEntity:      {"string", "number", "integer"},
}

const asEntity = "the entity"

// CheckEvent refuses, with an *event.FieldError, a valid event that is a registration which cannot work.
func CheckEvent(e *event.Event) error {
	if e.Type != event.TypeRegistration {
		return nil
	}
	switch {
	case e.Visibility == event.Private:
		return refuse("visibility", "a registration holds for the whole household, so it cannot be private")
	case e.Item != "":
		return refuse("item", "a registration cannot be an item; to change or remove it, publish a later one")
	}
	payload, err := e.Payload()
	if err != nil {
		return err
	}
	r := payload.(*event.Registration)
	if r.Removed {
		return nil
	}
	schema, err := Compile(r.Schema)
	if err != nil {
		return err
	}
	return schema.checkRegistration(r)
}

func (s *Schema) checkRegistration(r *event.Registration) error {
	if len(r.Fields) > maxFields {
		return refuse("data.fields", "has %d fields, over the limit of %d", len(r.Fields), maxFields)
	}
	if utf8.RuneCountInString(r.Name) > maxNameRunes {
		return refuse("data.name", "is longer than the limit of %d characters", maxNameRunes)
	}
	if r.Entity != "" {
		if err := s.checkPath("data.entity", r.Entity, asEntity); err != nil {
			return err
		}
	}
	for i, f := range r.Fields {
		at := fmt.Sprintf("data.fields[%d]", i)
		if err := checkField(at, f, r.Fields[:i]); err != nil {
			return err
		}
		if err := s.checkPath(at+".field", f.Field, f.As); err != nil {
			return err
		}
	}
	return nil
}

func checkField(at string, f event.RegisteredField, earlier []event.RegisteredField) error {
	isText := f.As == event.AsText
	repeats := func(o event.RegisteredField) bool { return o.Field == f.Field && isText == (o.As == event.AsText) }
	tooLong := func(s string) bool { return utf8.RuneCountInString(s) > maxNameRunes }
	switch {
	case slices.ContainsFunc(earlier, repeats):
		return refuse(at+".field", "%q is listed already; a field may be text once, and a value or a state once", f.Field)
	case f.As != event.AsValue && (f.Unit != "" || f.Adds):
		return refuse(at, "only a value has a unit, or adds up")
	case isText && f.Name+f.Kind+f.Room != "":
		return refuse(at, "only a value or a state has a name, a kind or a room")
	case slices.ContainsFunc([]string{f.Name, f.Unit, f.Kind, f.Room}, tooLong):
		return refuse(at, "a name, unit, kind or room has at most %d characters", maxNameRunes)
	}
	return nil
}

// checkPath refuses a field that the schema does not declare, or that can never hold what it is read as.
// Either would be silent otherwise, since such a field gives nothing.
func (s *Schema) checkPath(at, path, as string) error {
	schemas := []*jsonschema.Schema{s.root}
	for key := range strings.SplitSeq(path, ".") {
		var inner []*jsonschema.Schema
		for _, schema := range describing(schemas) {
			inner = append(inner, schema.Properties[key])
		}
		inner = withoutNil(inner)
		if len(inner) == 0 {
			return refuse(at, "%q is not among the schema's properties, which are %.300q there", key, keysOf(schemas))
		}
		schemas = inner
	}

	var types []string
	for _, schema := range describing(schemas) {
		if schema.Types != nil {
			types = append(types, schema.Types.ToStrings()...)
		}
	}
	if types != nil && !slices.ContainsFunc(types, func(name string) bool { return slices.Contains(holders[as], name) }) {
		return refuse(at, "the schema makes %q %s, which cannot be read as %s", path, sayTypes(types), as)
	}
	return nil
}
