package strategy

import (
	"encoding/json"
	"reflect"
	"strings"
)

// Schema returns the JSON Schema of a strategy document. It admits what Parse admits.
func Schema() ([]byte, error) {
	root := schemaOf(reflect.ValueOf(Default()), "", true)
	root["$schema"] = "https://json-schema.org/draft/2020-12/schema"
	root["title"] = "Weft strategy"
	root["description"] = "The settings of fusion, episodes, graph and recall. An absent field takes its default."
	root["properties"].(map[string]any)["$schema"] = map[string]any{"description": "For editors; Weft ignores it."}

	doc, err := json.MarshalIndent(root, "", "  ")
	return append(doc, '\n'), err
}

// schemaOf describes a value. Inside a list or map, there are no defaults to state.
func schemaOf(v reflect.Value, tag reflect.StructTag, withDefault bool) map[string]any {
	schema := map[string]any{"type": jsonType(v.Type())}
	if withDefault && v.Kind() != reflect.Struct {
		schema["default"] = plain(v)
	}

	switch v.Kind() {
	case reflect.Struct:
		properties := map[string]any{}
		for _, m := range members(v, "") {
			property := schemaOf(m.value, m.tag, withDefault)
			property["description"] = m.tag.Get("doc")
			properties[m.name] = property
		}
		schema["properties"], schema["additionalProperties"] = properties, false
	case reflect.Map:
		schema["type"] = []string{"object", "null"}
		schema["additionalProperties"] = schemaOf(reflect.Zero(v.Type().Elem()), tag, false)
	case reflect.Slice:
		schema["type"] = []string{"array", "null"}
		schema["items"] = schemaOf(reflect.Zero(v.Type().Elem()), tag, false)
	default:
		if lo, hi, ok := bounds(tag); ok {
			schema["minimum"], schema["maximum"] = lo, hi
		}
		if choices := tag.Get("enum"); choices != "" {
			schema["enum"] = strings.Split(choices, ",")
		}
	}
	return schema
}
