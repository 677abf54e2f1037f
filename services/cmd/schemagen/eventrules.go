package main

import (
	"maps"
	"slices"

	"github.com/weftlog/weft/pkg/event"
)

// crossFieldRules say in JSON Schema what a payload's check method says in Go.
// A test in pkg/event holds the two to the same verdicts.
var crossFieldRules = map[string]func() []any{
	event.TypeHealthSample: unitRules, event.TypeFeedback: feedbackRules, event.TypeInference: inferenceRules,
}

func unitRules() (rules []any) {
	metrics := map[string][]string{}
	for _, metric := range slices.Sorted(maps.Keys(event.Metrics)) {
		metrics[event.Metrics[metric]] = append(metrics[event.Metrics[metric]], metric)
	}
	delete(metrics, "")
	for _, unit := range slices.Sorted(maps.Keys(metrics)) {
		rules = append(rules, object{
			"if": given("metric", object{"enum": metrics[unit]}),
			"then": having(object{
				"unit":  object{"enum": []string{unit, ""}},
				"value": object{"type": []string{"number", "null"}, "minimum": 0},
			}),
		})
	}
	return rules
}

func feedbackRules() []any {
	fact, correct := is("target", "fact"), is("action", event.Correct)
	return []any{
		when(fact, allOf(nonBlank("entity"), nonBlank("property"))),
		when(not(fact), allOf(not(nonEmpty("entity")), not(nonEmpty("property")), not(nonNull("value")), not(nonNull("was")))),
		when(not(is("target", "scene")), allOf(not(nonEmpty("kind")), not(nonEmpty("activity")), not(hasElements("people")))),
		when(not(nonEmpty("target")), correct),
		when(allOf(nonEmpty("target"), not(fact)), hasElements("anchors")),
		when(allOf(fact, correct), nonNull("value")),
		when(allOf(fact, is("action", event.Confirm)), nonNull("was")),
		when(allOf(not(fact), correct), nonBlank("text")),
		when(is("scope", event.Scenario), nonBlank("when")),
		when(allOf(nonEmpty("when"), nonEmpty("scope")), is("scope", event.Scenario)),
	}
}

func inferenceRules() []any {
	return []any{
		hasElements("saw"),
		when(nonEmpty("caption"), having(object{"saw": object{"maxItems": 1}})),
		having(object{"verdict": object{"oneOf": []any{is("unrelated", true), nonEmpty("activity")}}}),
	}
}

// given matches an object that has the key, with a value that matches schema.
func given(key string, schema any) object {
	return object{"required": []string{key}, "properties": object{key: schema}}
}

func having(properties object) object           { return object{"properties": properties} }
func when(condition, consequence object) object { return object{"if": condition, "then": consequence} }
func allOf(schemas ...any) object               { return object{"allOf": schemas} }
func not(schema object) object                  { return object{"not": schema} }
func is(key string, value any) object           { return given(key, object{"const": value}) }
func nonEmpty(key string) object                { return given(key, object{"minLength": 1}) }
func nonBlank(key string) object                { return given(key, object{"pattern": `\S`}) }
func nonNull(key string) object                 { return given(key, not(object{"type": "null"})) }
func hasElements(key string) object             { return given(key, object{"minItems": 1}) }
