package main

import (
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// vocabularies are the lists that a `names` rule can name.
var vocabularies = map[string][]string{
	"metrics":               slices.Collect(maps.Keys(event.Metrics)),
	"session_kinds":         event.SessionKinds,
	"modes":                 event.Modes,
	"transition_directions": event.TransitionDirections,
	"call_directions":       event.CallDirections,
}

// eventStyle describes an event's data. It follows the `rule` tags, which pkg/event/shape.go
// explains, and which that package checks as it starts.
type eventStyle struct{ *generator }

func (s eventStyle) value(t reflect.Type, f field) object {
	if t == reflect.TypeFor[time.Time]() {
		return common("time")
	}
	if t.Kind() == reflect.Interface {
		return object{"type": []string{"number", "string", "boolean", "null"}}
	}

	schema, rules := bareSchema(s, t, f), rulesOf(f)
	if _, ok := rules["object"]; ok && t == reflect.TypeFor[json.RawMessage]() {
		schema["type"] = "object"
	}
	switch schema["type"] {
	case "string":
		return s.text(rules, f.required && f.Type == t)
	case "number", "integer":
		addBounds(schema, rules)
	case "object":
		if t.Kind() == reflect.Struct {
			addRequired(schema, t)
		}
	}
	return schema
}

func (eventStyle) property(schema object, _ field) object { return schema }

// rulesOf returns the arguments of a field's rules, by the rules' names.
func rulesOf(f field) map[string]string {
	rules := map[string]string{}
	for rule := range strings.SplitSeq(f.Tag.Get("rule"), ",") {
		name, argument, _ := strings.Cut(rule, "=")
		rules[name] = argument
	}
	return rules
}

func (s eventStyle) text(rules map[string]string, required bool) object {
	_, mayBeBlank := rules["blank"]
	switch {
	case rules["names"] != "":
		names, ok := vocabularies[rules["names"]]
		if !ok {
			s.failf("add %q to vocabularies in services/cmd/schemagen/payload.go", rules["names"])
		}
		return object{"anyOf": []any{object{"enum": slices.Sorted(slices.Values(names))}, common("custom_name")}}
	case rules["oneof"] != "":
		return object{"enum": slices.Sorted(strings.SplitSeq(rules["oneof"], "|"))}
	case rules["format"] == "time_or_date":
		return common("time_or_date")
	case rules["format"] == "zone":
		return object{"type": "string", "pattern": zonePattern}
	case rules["format"] != "":
		return object{"type": "string", "pattern": "^" + s.eventPattern(rules["format"]) + "$"}
	case required && !mayBeBlank:
		return object{"type": "string", "minLength": 1}
	}
	return object{"type": "string"}
}

// addBounds also holds an integer to what every JSON reader keeps exactly.
func addBounds(schema object, rules map[string]string) {
	limit := math.Inf(1)
	if schema["type"] == "integer" {
		limit = event.MaxRevision
		schema["minimum"], schema["maximum"] = -limit, limit
	}
	for rule, keyword := range boundKeywords {
		if bound, err := strconv.ParseFloat(rules[rule], 64); err == nil && math.Abs(bound) < limit {
			schema[keyword] = bound
		}
	}
}

func addRequired(schema object, t reflect.Type) {
	if keys := requiredKeys(t); len(keys) > 0 {
		schema["required"] = keys
	}
	partners := object{}
	for _, f := range fieldsOf(t) {
		if partner := rulesOf(f)["with"]; partner != "" {
			partners[f.key] = []string{partner}
		}
	}
	if len(partners) > 0 {
		schema["dependentRequired"] = partners
	}
}
