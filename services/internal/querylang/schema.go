package querylang

import (
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// nestedKeys are the fields that the schemas spell out for after and before. Several hosts and models' servers
// refuse a schema that refers to itself, so these are written in place, one level deep.
var nestedKeys = []string{"of", "op", "kind", "name", "measure", "state", "person", "with", "place", "origin", "from", "to"}

// Schema describes a query as a tool's input. It keeps to the keywords that every host takes.
func Schema() *jsonschema.Schema {
	schema := objectOf(Fields)
	for _, f := range Fields {
		schema.Properties[f.Key].Description = f.Description
	}
	return schema
}

// StrictSchema describes a query as a model's whole reply. Strict servers want every key in it, so what is not
// needed is null.
func StrictSchema() *jsonschema.Schema { return strict(objectOf(Fields)) }

func strict(object *jsonschema.Schema) *jsonschema.Schema {
	for key, property := range object.Properties {
		if property.Type == string(Object) {
			strict(property)
		}
		if !slices.Contains(Required, key) {
			object.Properties[key] = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "null"}, property}}
		}
	}
	object.Required = object.PropertyOrder
	object.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}} // This is written as false.
	return object
}

func objectOf(fields []Field) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: string(Object), Properties: map[string]*jsonschema.Schema{}, Required: Required}
	for _, f := range fields {
		object.Properties[f.Key] = f.schema()
		object.PropertyOrder = append(object.PropertyOrder, f.Key)
	}
	return object
}

func (f Field) schema() *jsonschema.Schema {
	value := &jsonschema.Schema{Type: string(f.Type)}
	for _, choice := range f.Choices {
		value.Enum = append(value.Enum, choice)
	}
	switch f.Type {
	case Object:
		return objectOf(slices.DeleteFunc(slices.Clone(Fields), func(f Field) bool { return !slices.Contains(nestedKeys, f.Key) }))
	case Array:
		value.Type = string(String)
		return &jsonschema.Schema{Type: string(Array), Items: value}
	}
	return value
}
