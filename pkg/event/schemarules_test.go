package event

import (
	"maps"
	"slices"
)

// crossFieldRules say in JSON Schema what a payload's check method says in Go.
var crossFieldRules = map[string]func() []any{
	TypeHealthSample: unitRules, TypeFeedback: feedbackRules, TypeInference: inferenceRules,
}

func unitRules() (rules []any) {
	metrics := map[string][]string{}
	for _, metric := range slices.Sorted(maps.Keys(Metrics)) {
		metrics[Metrics[metric]] = append(metrics[Metrics[metric]], metric)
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

func when(condition, consequence object) object { return object{"if": condition, "then": consequence} }
func both(schemas ...any) object                { return object{"allOf": schemas} }
func not(schema object) object                  { return object{"not": schema} }
func is(key string, value any) object           { return given(key, object{"const": value}) }
func filled(key string) object                  { return given(key, object{"minLength": 1}) }
func worded(key string) object                  { return given(key, object{"pattern": `\S`}) }
func valued(key string) object                  { return given(key, not(object{"type": "null"})) }
func listed(key string) object                  { return given(key, object{"minItems": 1}) }

func feedbackRules() []any {
	fact, correct := is("target", "fact"), is("action", Correct)
	return []any{
		when(fact, both(worded("entity"), worded("property"))),
		when(not(fact), both(not(filled("entity")), not(filled("property")), not(valued("value")), not(valued("was")))),
		when(not(is("target", "scene")), both(not(filled("kind")), not(filled("activity")), not(listed("people")))),
		when(not(filled("target")), correct),
		when(both(filled("target"), not(fact)), listed("anchors")),
		when(both(fact, correct), valued("value")),
		when(both(fact, is("action", Confirm)), valued("was")),
		when(both(not(fact), correct), worded("text")),
		when(is("scope", Scenario), worded("when")),
		when(both(filled("when"), filled("scope")), is("scope", Scenario)),
	}
}

func inferenceRules() []any {
	return []any{
		listed("saw"),
		when(filled("caption"), having(object{"saw": object{"maxItems": 1}})),
		having(object{"verdict": object{"oneOf": []any{is("unrelated", true), filled("activity")}}}),
	}
}
