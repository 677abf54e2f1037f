package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"strings"

	"github.com/weftlog/weft/pkg/event"
)

const (
	eventPackage  = module + "pkg/event"
	eventExamples = "pkg/event/testdata/examples.jsonl"

	// Package event checks times and zones in code. These say as much of that as a pattern can.
	zonePattern = `^[A-Z][A-Za-z0-9_+-]*(/[A-Za-z0-9_+-]+){0,2}$`
	yearPattern = `^(19\d\d|2[01]\d\d|22[0-5]\d|226[01])-`
	datePattern = yearPattern + `\d\d-\d\d$`
	timePattern = yearPattern + `\d\d-\d\d[Tt]\d\d:\d\d:[0-5]\d(\.\d+)?([Zz]|[+-]((0\d|1[0-3]):[0-5]\d|14:00))$`
)

func (g *generator) addEvents() {
	const folder = "schemas/events/"
	g.addJSON(folder+"envelope.json", g.envelopeSchema())
	g.addJSON(folder+"event.json", g.anyEventSchema())

	examples := map[string]example{}
	for line := range bytes.Lines(g.read(eventExamples)) {
		e, err := event.Parse(line)
		if err != nil {
			g.failf("%s: %s: %w", eventExamples, bytes.TrimSpace(line), err)
		} else if payload, _ := e.Payload(); payload != nil {
			examples[e.Type] = example{line, reflect.TypeOf(payload).Elem()}
		}
	}
	for _, name := range event.Types() {
		if e, ok := examples[name]; ok {
			g.addJSON(folder+name+".json", g.typeSchema(name, e))
		} else {
			g.failf("add an example of %s to %s", name, eventExamples)
		}
	}
}

// example is a valid event, and the struct into which its data decodes.
type example struct {
	raw     json.RawMessage
	payload reflect.Type
}

// eventPattern returns the regular expression that package event has as the constant NAMEPattern.
// It is read from the source, so that it is written once and yet is no part of the public API.
func (g *generator) eventPattern(name string) string {
	pattern, ok := g.source(eventPackage).constants[name+"Pattern"]
	if !ok {
		g.failf("pkg/event/rules.go needs a string constant %sPattern", name)
	}
	return pattern
}

func common(name string) object { return ref("envelope.json#/$defs/" + name) }

func (g *generator) envelopeSchema() object {
	text := func(pattern string) object { return object{"type": "string", "pattern": pattern} }
	optional := func(schema object) object {
		schema["type"] = []string{"string", "null"}
		return schema
	}
	handle := g.eventPattern("handle")
	id := object{"type": "string", "maxLength": event.MaxIDLength, "pattern": `^[^\x00-\x1f\x7f]+$`}
	present := object{"not": object{"type": "null"}}
	return object{
		"$schema": draft, "title": "Envelope", "type": "object",
		"description": "The attributes of every event: CloudEvents 1.0 with Weft's extensions. Others are kept.",
		"required":    []string{"specversion", "id", "source", "type", "time"},
		"properties": object{
			"specversion": object{"const": "1.0"},
			"id":          id,
			"source":      text("^(" + strings.Join(event.Families, "|") + ")/" + handle + "$"),
			"type":        object{"type": "string"},
			"time":        ref("#/$defs/time"),
			"person":      optional(text("^" + handle + "$")),
			"visibility":  object{"enum": []any{event.Household, event.Private, nil}},
			"item":        optional(maps.Clone(id)),
			"revision": object{"type": []string{"integer", "string", "null"}, "minimum": 0,
				"maximum": int64(event.MaxRevision), "pattern": `^[0-9]{1,16}$`},
			"deleted":         object{"enum": []any{true, false, "true", "false", nil}},
			"datacontenttype": optional(text(`^[^;]+[/+]json *(;.*)?$`)),
			"data_base64":     optional(object{"contentEncoding": "base64", "contentMediaType": "application/json"}),
		},
		"allOf": []any{
			object{"if": given("visibility", object{"const": event.Private}), "then": given("person", present)},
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

func (g *generator) anyEventSchema() object {
	var cases []any
	for _, name := range event.Types() {
		cases = append(cases, when(is("type", name), ref(name+".json")))
	}
	certainty := schemaOf(eventStyle{g}, reflect.TypeFor[event.Certainty](), field{})
	return object{
		"$schema": draft, "title": "Event", "description": "An event of any type.",
		"$ref": "envelope.json", "allOf": cases,
		"if":   given("type", object{"pattern": "^" + g.eventPattern("customType") + "$"}),
		"then": having(object{"data": having(certainty["properties"].(object))}),
		"else": having(object{"type": object{"enum": event.Types()}}),
	}
}

func (g *generator) typeSchema(name string, e example) object {
	data := schemaOf(eventStyle{g}, e.payload, field{})
	data["type"] = []string{"object", "null"}

	// A deleted item may leave fields out, so what complete data needs is a schema of its own.
	complete := object{"type": "object"}
	if required, ok := data["required"]; ok {
		complete["required"] = required
		delete(data, "required")
	}
	if rules := crossFieldRules[name]; rules != nil {
		complete["allOf"] = rules()
	}
	return object{
		"$schema": draft, "title": name, "description": g.typeComment(e.payload), "$ref": "envelope.json",
		"properties": object{"type": object{"const": name}, "data": data},
		"if":         object{"anyOf": []any{common("deleted"), common("encoded")}},
		"else":       given("data", complete),
		"examples":   []any{e.raw},
	}
}
