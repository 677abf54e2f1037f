package event

import (
	"bytes"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite schemas/events from the declarations")

const (
	schemaDir = "../../schemas/events"
	dialect   = "https://json-schema.org/draft/2020-12/schema"

	yearPattern = `^(19\d\d|2[01]\d\d|22[0-5]\d|226[01])-`
	datePattern = yearPattern + `\d\d-\d\d$`
	timePattern = yearPattern + `\d\d-\d\d[Tt]\d\d:\d\d:[0-5]\d(\.\d+)?([Zz]|[+-]((0\d|1[0-3]):[0-5]\d|14:00))$`
)

type object = map[string]any

func TestSchemasAreCurrent(t *testing.T) {
	files := object{"envelope": envelopeSchema(), "event": anyEventSchema()}
	docs, samples := docComments(t), examples(t)
	for name, d := range declarations {
		if samples[name] == nil {
			t.Fatalf("testdata/examples.jsonl needs an example of %s", name)
		}
		files[name] = typeSchema(d, docs[reflect.TypeOf(d.empty()).Elem().Name()], samples[name])
	}
	for name, schema := range files {
		var want bytes.Buffer
		enc := json.NewEncoder(&want)
		enc.SetEscapeHTML(false)
		enc.SetIndent("", "  ")
		if err := enc.Encode(schema); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(schemaDir, name+".json")
		if *update {
			if err := os.WriteFile(path, want.Bytes(), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(path); !bytes.Equal(got, want.Bytes()) {
			t.Errorf("%s is out of date: run go generate ./pkg/event", path)
		}
	}
}

// docComments gives each struct's comment, which becomes its schema's description.
func docComments(t *testing.T) map[string]string {
	docs := map[string]string{}
	paths, _ := filepath.Glob("*.go")
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			if g, ok := decl.(*ast.GenDecl); ok && g.Tok == token.TYPE {
				docs[g.Specs[0].(*ast.TypeSpec).Name.Name] = strings.Join(strings.Fields(g.Doc.Text()), " ")
			}
		}
	}
	return docs
}

func ref(to string) object       { return object{"$ref": to} }
func common(name string) object  { return ref("envelope.json#/$defs/" + name) }
func having(props object) object { return object{"properties": props} }

// given matches an object that has the key, with a value that matches schema.
func given(key string, schema any) object {
	return object{"required": []string{key}, "properties": object{key: schema}}
}

func envelopeSchema() object {
	text := func(pattern string) object { return object{"type": "string", "pattern": pattern} }
	optional := func(schema object) object {
		schema["type"] = []string{"string", "null"}
		return schema
	}
	id := object{"type": "string", "maxLength": MaxIDLength, "pattern": `^[^\x00-\x1f\x7f]+$`}
	present := object{"not": object{"type": "null"}}
	return object{
		"$schema": dialect, "title": "Envelope", "type": "object",
		"description": "The attributes of every event: CloudEvents 1.0 with Weft's extensions. Others are kept.",
		"required":    []string{"specversion", "id", "source", "type", "time"},
		"properties": object{
			"specversion": object{"const": "1.0"},
			"id":          id,
			"source":      text("^(" + strings.Join(Families, "|") + ")/" + handlePattern + "$"),
			"type":        object{"type": "string"},
			"time":        ref("#/$defs/time"),
			"person":      optional(text(formats["handle"].pattern)),
			"visibility":  object{"enum": []any{Household, Private, nil}},
			"item":        optional(maps.Clone(id)),
			"revision": object{"type": []string{"integer", "string", "null"}, "minimum": 0,
				"maximum": int64(MaxRevision), "pattern": `^[0-9]{1,16}$`},
			"deleted":         object{"enum": []any{true, false, "true", "false", nil}},
			"datacontenttype": optional(text(`^[^;]+[/+]json *(;.*)?$`)),
			"data_base64":     optional(object{"contentEncoding": "base64", "contentMediaType": "application/json"}),
		},
		"allOf": []any{
			object{"if": given("visibility", object{"const": Private}), "then": given("person", present)},
			object{"if": ref("#/$defs/deleted"), "then": given("item", present)},
			object{"if": given("revision", object{"not": object{"enum": []any{0, "0", nil}}}), "then": given("item", present)},
			object{"if": ref("#/$defs/encoded"), "then": having(object{"data": object{"type": "null"}})},
		},
		"$defs": object{
			"time":         object{"type": "string", "format": "date-time", "pattern": timePattern},
			"date":         object{"type": "string", "format": "date", "pattern": datePattern},
			"time_or_date": object{"anyOf": []any{ref("#/$defs/time"), ref("#/$defs/date")}},
			"custom_name":  text(`^x\.[\s\S]`),
			"deleted":      given("deleted", object{"enum": []any{true, "true"}}),
			"encoded":      given("data_base64", present),
		},
	}
}

func anyEventSchema() object {
	var cases []any
	for _, name := range typeNames {
		cases = append(cases, object{"if": given("type", object{"const": name}), "then": ref(name + ".json")})
	}
	return object{
		"$schema": dialect, "title": "Event", "description": "An event of any type.",
		"$ref": "envelope.json", "allOf": cases,
		"if":   given("type", object{"pattern": customType.pattern}),
		"then": having(object{"data": having(schemaOf(certainty)["properties"].(object))}),
		"else": having(object{"type": object{"enum": typeNames}}),
	}
}

func typeSchema(d *declaration, description string, example []byte) object {
	data := schemaOf(d.shape)
	data["type"] = []string{"object", "null"}
	// What a deleted item may leave out is checked apart from the fields.
	complete := object{"type": "object"}
	if required, ok := data["required"]; ok {
		complete["required"] = required
		delete(data, "required")
	}
	if rules := crossFieldRules[d.name]; rules != nil {
		complete["allOf"] = rules()
	}
	return object{
		"$schema": dialect, "title": d.name, "description": description, "$ref": "envelope.json",
		"properties": object{"type": object{"const": d.name}, "data": data},
		"if":         object{"anyOf": []any{common("deleted"), common("encoded")}},
		"else":       given("data", complete),
		"examples":   []any{json.RawMessage(example)},
	}
}

func schemaOf(s *shape) object {
	switch s.kind {
	case kindString, kindText:
		return textSchema(s)
	case kindNumber, kindInteger:
		schema := object{"type": "number"}
		low, high := s.min, s.max
		if s.kind == kindInteger {
			schema["type"], low, high = "integer", max(low, -MaxRevision), min(high, MaxRevision)
		}
		for key, bound := range map[string]float64{"minimum": low, "maximum": high} {
			if !math.IsInf(bound, 0) {
				schema[key] = bound
			}
		}
		return schema
	case kindBool:
		return object{"type": "boolean"}
	case kindTime:
		return common("time")
	case kindScalar:
		return object{"type": []string{"number", "string", "boolean", "null"}}
	case kindRaw:
		if s.object {
			return object{"type": "object"}
		}
		return object{}
	case kindPointer:
		return schemaOf(s.elem)
	case kindList:
		return object{"type": "array", "items": schemaOf(s.elem)}
	case kindMap:
		return object{"type": "object", "additionalProperties": schemaOf(s.elem)}
	}

	properties, partners, keys := object{}, object{}, []string(nil)
	for _, f := range s.fields {
		properties[f.key] = schemaOf(f.shape)
		if f.required {
			keys = append(keys, f.key)
		}
		if f.with != "" {
			partners[f.key] = []string{f.with}
		}
	}
	schema := object{"type": "object", "properties": properties}
	if keys != nil {
		schema["required"] = keys
	}
	if len(partners) > 0 {
		schema["dependentRequired"] = partners
	}
	return schema
}

func textSchema(s *shape) object {
	switch {
	case s.open:
		return object{"anyOf": []any{object{"enum": s.names}, common("custom_name")}}
	case s.names != nil:
		return object{"enum": s.names}
	case s.format == formats["time_or_date"]:
		return common("time_or_date")
	case s.format != nil:
		return object{"type": "string", "pattern": s.format.pattern}
	case s.filled:
		return object{"type": "string", "minLength": 1}
	}
	return object{"type": "string"}
}
