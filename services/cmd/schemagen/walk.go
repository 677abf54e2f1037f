package main

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
	"time"
)

const draft = "https://json-schema.org/draft/2020-12/schema"

type object = map[string]any

func ref(to string) object { return object{"$ref": to} }

// A style is what one document adds to the bare schemas of Go types.
type style interface {
	// value returns the schema of t, which is f's type or that of its elements. It starts from
	// bareSchema, unless the document has a form of its own for t.
	value(t reflect.Type, f field) object
	// property adds to a field's schema what concerns the field as a whole, such as its description.
	property(schema object, f field) object
}

// schemaOf describes t as a document does. Outside any struct, f is the zero field.
func schemaOf(s style, t reflect.Type, f field) object { return s.value(pointee(t), f) }

// bareSchema describes the JSON that encoding/json makes of t, and leaves t's parts to the style.
// A struct's schema has no "required": the documents differ on that.
func bareSchema(s style, t reflect.Type, f field) object {
	switch {
	case t == reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case t == reflect.TypeFor[json.RawMessage]():
		return object{}
	case isText(t):
		return object{"type": "string"}
	}

	switch t.Kind() {
	case reflect.Interface:
		return object{}
	case reflect.String:
		return object{"type": "string"}
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.Float32, reflect.Float64:
		return object{"type": "number"}
	case reflect.Slice, reflect.Array:
		return object{"type": "array", "items": schemaOf(s, t.Elem(), f)}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": schemaOf(s, t.Elem(), f)}
	case reflect.Struct:
		properties := object{}
		for _, f := range fieldsOf(t) {
			properties[f.key] = s.property(schemaOf(s, f.Type, f), f)
		}
		return object{"type": "object", "properties": properties}
	}
	return object{"type": "integer"}
}

// isText reports whether t writes itself as a JSON string.
func isText(t reflect.Type) bool { return t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) }

func pointee(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// field is a struct's field that appears in its JSON.
type field struct {
	reflect.StructField
	owner reflect.Type // The struct that declares it.
	key   string
	// omitted says that the key is left out when the value is empty, and required that the key is
	// always there. A field of an embedded pointer can be neither.
	omitted, required bool
}

// fieldsOf lists a struct's fields in order, with those of embedded structs in their place.
func fieldsOf(t reflect.Type) []field {
	var fields []field
	for f := range t.Fields() {
		key, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && key == "":
			for _, inner := range fieldsOf(pointee(f.Type)) {
				inner.required = inner.required && f.Type.Kind() != reflect.Pointer
				fields = append(fields, inner)
			}
		case f.IsExported() && key != "-":
			omitted := strings.Contains(options, "omit")
			fields = append(fields, field{StructField: f, owner: t, key: cmp.Or(key, f.Name), omitted: omitted, required: !omitted})
		}
	}
	return fields
}

// requiredKeys lists the keys that a struct's JSON always has, in order. It is never nil.
func requiredKeys(t reflect.Type) []string {
	keys := []string{}
	for _, f := range fieldsOf(t) {
		if f.required {
			keys = append(keys, f.key)
		}
	}
	return keys
}

// boundKeywords gives the schema's keyword for each bound that a tag can set.
var boundKeywords = map[string]string{"min": "minimum", "max": "maximum"}
