package typeschema_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/typeschema"
)

func TestARefusalNamesTheFieldAndTheCause(t *testing.T) {
	schema := testkit.Must(typeschema.Compile([]byte(`{
		"type": "object", "required": ["grams"], "additionalProperties": false, "dependentRequired": {"at": ["pet"]},
		"$defs": {"share": {"type": "number", "minimum": 0, "maximum": 1, "multipleOf": 0.1}},
		"properties": {
			"grams": {"type": "integer", "exclusiveMinimum": 0}, "pet": {"type": "string", "maxLength": 4, "pattern": "^[A-Z]"},
			"bowl": {"enum": ["empty", "full"]}, "at": {"format": "date-time"},
			"mix": {"type": "array", "maxItems": 2, "items": {"properties": {"0": {"$ref": "#/$defs/share"}}}},
			"lid": {"anyOf": [{"type": "boolean"}, {"required": ["angle"]}]}}}`)))
	for data, want := range map[string]string{
		`{"grams": 5, "mix": [{"0": 0.3}]}`:         "<nil>",
		``:                                          "data: is required",
		`[1]`:                                       "data: must be an object, not an array",
		`{"gram": 5}`:                               `data.grams: is required; is "gram" meant for it?`,
		`{"grams": "5"}`:                            "data.grams: must be a whole number, not a string",
		`{"grams": 0.5}`:                            "data.grams: must be a whole number",
		`{"grams": 0, "pet": 1, "bowl": 1}`:         `data.bowl: 1 is not one of "empty", "full"`,
		`{"grams": 0}`:                              "data.grams: 0 is not above 0",
		`{"grams": 5, "z": 1, "y\u001b": 1}`:        "data.y: is not in the type's schema",
		`{"grams": 5, "pet": "Pickle"}`:             "data.pet: has 6 characters, over the limit of 4",
		`{"grams": 5, "pet": "miso"}`:               `data.pet: "miso" does not match ^[A-Z]`,
		`{"grams": 5, "at": 1}`:                     "data.pet: is required with at",
		`{"grams": 5, "pet": "M", "at": "noon"}`:    `data.at: "noon" is not a valid date-time`,
		`{"grams": 5, "mix": [{}, {"0": 1.5}]}`:     "data.mix[1].0: 1.5 is above the maximum of 1",
		`{"grams": 5, "mix": [{"0": 1e-99999999}]}`: "<nil>",
		`{"grams": 5, "mix": [1, 2, 3]}`:            "data.mix: maxItems: got 3, want 2",
		`{"grams": 5, "lid": {}}`:                   "data.lid: fits none of its choices: must be a boolean, not an object; angle is required",
	} {
		for range 10 {
			if _, err := schema.Check([]byte(data)); fmt.Sprint(err) != want {
				t.Fatalf("%s: got %v, want %s", data, err, want)
			}
		}
	}
}

func TestTheWorkForOneEventIsBounded(t *testing.T) {
	schema := testkit.Must(typeschema.Compile([]byte(`{"items": {"anyOf": [` + strings.Repeat(`{"const": 1},`, 497) + `false]}}`)))
	for elements, want := range map[int]string{499: "data[0]: fits none", 500: "has 501 JSON values, over the limit of 500"} {
		_, err := schema.Check([]byte("[" + strings.Repeat("0,", elements-1) + "0]"))
		if said := fmt.Sprint(err); !strings.Contains(said, want) || len(said) > 500 {
			t.Errorf("%d elements: %s", elements, said)
		}
	}
}

func TestARegistrationThatCannotWorkIsRefused(t *testing.T) {
	file := filepath.Join(t.TempDir(), "valid.json")
	testkit.Check(t, os.WriteFile(file, []byte("{}"), 0o600))
	var doubling []string
	for n := range 40 {
		doubling = append(doubling, fmt.Sprintf(`"%d": {"allOf": [{"$ref": "#/$defs/%[2]d"}, {"$ref": "#/$defs/%[2]d"}]}`, n, n+1))
	}
	const schema = `"schema": {"allOf": [{"properties": {"a": {"type": "string"}, "b": {"$ref": "#/$defs/b"}}}],
		"$defs": {"b": {"properties": {"c": {"type": ["number", "null"]}}}}}`
	fields := func(list string) string { return schema + `, "fields": [` + list + `]` }
	for members, want := range map[string]string{
		fields(`{"field": "a", "as": "text"}, {"field": "a", "as": "state"}, {"field": "b.c", "as": "value", "unit": "g"}`): "<nil>",
		`"schema": {"$schema": "http://json-schema.org/draft-07/schema#"}`:                                                  "<nil>",
		`"removed": true`: "<nil>",

		`"name": "a"`: "data.schema: is required",
		`"schema": {"$ref": "file://` + file + `"}`:                                                 "no file or URL is ever read",
		`"schema": {"$schema": "file://` + file + `"}`:                                              "no file or URL is ever read",
		`"schema": {"$ref": "https://schemas.invalid/a.json"}`:                                      "no file or URL is ever read",
		`"schema": {"$ref": "#/$defs/absent"}`:                                                      "not found",
		`"schema": {"items": {"$ref": "#"}}`:                                                        "must not be recursive",
		`"schema": {"$ref": "#/$defs/0", "$defs": {` + strings.Join(doubling, ",") + `, "40": {}}}`: "over 500 subschemas",
		`"schema": {"title": "` + strings.Repeat("a", 32<<10) + `"}`:                                "over the limit of 32768",
		`"schema": {"enum": [` + strings.Repeat("1,", 4000) + `1]}`:                                 "over the limit of 4000",
		`"schema": {"properties": {"a": {"minimum": "1"}}}`:                                         "data.schema.properties.a.minimum: must be a number",

		schema + `, "entity": "pet"`:                                         `data.entity: "pet" is not among`,
		fields(`{"field": "b.d", "as": "value"}`):                            `data.fields[0].field: "d" is not among the schema's properties, which are ["c"]`,
		fields(`{"field": "a", "as": "value"}`):                              "a string, which cannot be read as value",
		fields(`{"field": "a", "as": "state", "unit": "g"}`):                 "only a value has a unit",
		fields(`{"field": "a", "as": "text", "room": "hall"}`):               "only a value or a state",
		fields(`{"field": "a", "as": "text"}, {"field": "a", "as": "text"}`): "data.fields[1].field",
		fields(strings.Repeat(`{"field": "a", "as": "text"},`, 64) + `{}`):   "over the limit of 64",
	} {
		e := event.Event{Type: event.TypeRegistration, Data: json.RawMessage(`{"type": "x.a", ` + members + `}`)}
		if err := typeschema.CheckEvent(&e); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.200s: got %v, want %s", members, err, want)
		}
	}
	for field, e := range map[string]event.Event{"visibility": {Visibility: event.Private}, "item": {Item: "a"}} {
		e.Type = event.TypeRegistration
		if err := typeschema.CheckEvent(&e); !strings.HasPrefix(fmt.Sprint(err), field) {
			t.Errorf("%s: got %v", field, err)
		}
	}
}
