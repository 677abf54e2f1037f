package querylang

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxDepth stops the walk through after and before. The engine's own limit is lower, and it says what that is.
const maxDepth = 8

// Decode reads a query, whose top level may also have some more strings. It refuses an unknown field or a value
// of the wrong type, and names the field and the choices. A null stands for a field that is left out.
func Decode(raw []byte, into any, more ...string) error {
	if len(bytes.TrimSpace(raw)) == 0 {
		return nil
	}
	var object map[string]json.RawMessage
	err := json.Unmarshal(raw, &object)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("the query is not JSON: %w, at byte %d", syntax, syntax.Offset)
	}
	if err != nil {
		return errors.New(`the query must be a JSON object, such as {"of": "photos", "op": "count"}`)
	}
	fields := slices.Clone(Fields)
	for _, key := range more {
		fields = append(fields, Field{Key: key, Type: String})
	}
	if err := checkObject(object, fields, 0); err != nil {
		return err
	}
	return json.Unmarshal(raw, into)
}

func checkObject(object map[string]json.RawMessage, fields []Field, depth int) error {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		f, known := find(fields, key)
		if !known {
			return fmt.Errorf("%.60q: is not a field of a query; the fields are %s", key, keysOf(fields))
		}
		if err := f.check(object[key], depth); err != nil {
			return err
		}
	}
	return nil
}

func keysOf(fields []Field) string {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.Key
	}
	return strings.Join(keys, ", ")
}

func (f Field) check(raw json.RawMessage, depth int) error {
	var nested map[string]json.RawMessage
	into := map[Type]any{String: new(string), Boolean: new(bool), Number: new(float64), Integer: new(int), Array: new([]string), Object: &nested}
	if json.Unmarshal(raw, into[f.Type]) != nil {
		return fmt.Errorf("%s: must be %s, not %.60s", f.Key, f.wanted(), bytes.Join(bytes.Fields(raw), []byte(" ")))
	}
	if nested == nil || depth == maxDepth {
		return nil
	}
	if err := checkObject(nested, Fields, depth+1); err != nil {
		return fmt.Errorf("%s.%w", f.Key, err)
	}
	return nil
}

var typeWords = map[Type]string{
	String: "a string", Boolean: "true or false", Number: "a number", Integer: "a whole number", Array: "an array of strings",
	Object: `a query, such as {"of": "scenes", "op": "last", "kind": "run"}`,
}

func (f Field) wanted() string {
	if len(f.Choices) == 0 {
		return typeWords[f.Type]
	}
	return typeWords[f.Type] + " (" + strings.Join(f.Choices, ", ") + ")"
}
