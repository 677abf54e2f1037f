// Package typeschema checks the registration of a custom type, and then events against its JSON Schema.
package typeschema

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/weftlog/weft/pkg/event"
)

// The limits of a schema. They bound the time to compile it, and the work for each value of an event.
const (
	maxBytes = 32 << 10
	// maxValues counts the JSON values of its document.
	maxValues = 4000
	// maxSubschemas counts a subschema once for each way that leads to it.
	maxSubschemas = 500
	// maxChecks bounds the JSON values of an event's data, times its schema's subschemas.
	maxChecks = 250_000
)

// location is where a schema is taken to be. Nothing is ever loaded from there.
const location = "weft:///schema.json"

// Schema is compiled, and safe for concurrent use.
type Schema struct {
	root *jsonschema.Schema
	// keys are the properties that it declares for the data.
	keys []string
	// maxData is the most JSON values that it checks.
	maxData int
}

// Compile reads a registration's schema, of draft 2020-12 unless it names another. Its error is an *event.FieldError.
func Compile(raw []byte) (*Schema, error) {
	const field = "data.schema"
	if len(raw) > maxBytes {
		return nil, refuse(field, "has %d bytes, over the limit of %d", len(raw), maxBytes)
	}
	var document any
	if err := json.Unmarshal(raw, &document); err != nil {
		return nil, refuse(field, "is required, as a JSON Schema of the events' data")
	}
	if n := countValues(document); n > maxValues {
		return nil, refuse(field, "has %d JSON values, over the limit of %d", n, maxValues)
	}

	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.AssertFormat()
	compiler.UseLoader(nil) // The default one reads files.
	if err := compiler.AddResource(location, document); err != nil {
		return nil, explainCompile(field, err)
	}
	root, err := compiler.Compile(location)
	if err != nil {
		return nil, explainCompile(field, err)
	}
	budget := maxSubschemas
	if reason := checkExpansion(root, nil, &budget); reason != "" {
		return nil, refuse(field, "%s", reason)
	}
	return &Schema{root, keysOf([]*jsonschema.Schema{root}), maxChecks / (maxSubschemas - budget)}, nil
}

func explainCompile(field string, err error) error {
	if outside, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		name := strings.TrimPrefix(outside.URL, "weft:///")
		return refuse(field, "refers to %.200q, and no file or URL is ever read: put what it needs under $defs", name)
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if cause, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			return explain(field, cause, nil)
		}
	}
	return refuse(field, "%.300s", strings.ReplaceAll(err.Error(), location, ""))
}

func countValues(value any) int {
	n := 1
	switch v := value.(type) {
	case []any:
		for _, element := range v {
			n += countValues(element)
		}
	case map[string]any:
		for _, member := range v {
			n += countValues(member)
		}
	}
	return n
}

// checkExpansion says why following every reference is too much work, or gives "". A few references that each
// lead twice to the next would otherwise make one event take years.
func checkExpansion(s *jsonschema.Schema, within []*jsonschema.Schema, budget *int) string {
	*budget--
	switch {
	case s.DynamicRef != nil || s.RecursiveRef != nil || slices.Contains(within, s):
		return "must not be recursive, nor use $dynamicRef or $recursiveRef"
	case *budget < 0:
		return fmt.Sprintf("has over %d subschemas, once each $ref is followed", maxSubschemas)
	}
	for _, part := range subschemasOf(s) {
		if reason := checkExpansion(part, append(within, s), budget); reason != "" {
			return reason
		}
	}
	return ""
}

// alongside lists the subschemas that say what the same value as s may be.
func alongside(s *jsonschema.Schema) []*jsonschema.Schema {
	parts := slices.Concat([]*jsonschema.Schema{s.Ref, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf)
	return withoutNil(slices.AppendSeq(parts, maps.Values(s.DependentSchemas)))
}

func subschemasOf(s *jsonschema.Schema) []*jsonschema.Schema {
	parts := append(alongside(s), s.Not, s.If, s.PropertyNames, s.UnevaluatedProperties, s.Contains, s.Items2020, s.UnevaluatedItems)
	parts = append(parts, s.PrefixItems...)
	parts = slices.AppendSeq(parts, maps.Values(s.Properties))
	parts = slices.AppendSeq(parts, maps.Values(s.PatternProperties))
	for _, either := range slices.AppendSeq([]any{s.AdditionalProperties, s.Items, s.AdditionalItems}, maps.Values(s.Dependencies)) {
		switch v := either.(type) {
		case *jsonschema.Schema:
			parts = append(parts, v)
		case []*jsonschema.Schema:
			parts = append(parts, v...)
		}
	}
	return withoutNil(parts)
}

func withoutNil(schemas []*jsonschema.Schema) []*jsonschema.Schema {
	return slices.DeleteFunc(schemas, func(s *jsonschema.Schema) bool { return s == nil })
}

// describing is some schemas, and all that are alongside them.
func describing(schemas []*jsonschema.Schema) []*jsonschema.Schema {
	all := slices.Clone(schemas)
	for i := 0; i < len(all); i++ {
		all = append(all, alongside(all[i])...)
	}
	return all
}

// keysOf lists, sorted, the properties that the schemas of one value declare.
func keysOf(schemas []*jsonschema.Schema) (keys []string) {
	for _, s := range describing(schemas) {
		keys = slices.AppendSeq(keys, maps.Keys(s.Properties))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Check refuses an event's data with an *event.FieldError, or else warns of its keys that look misspelt.
func (s *Schema) Check(data []byte) (warnings []*event.FieldError, err error) {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return nil, refuse("data", "is required")
	}
	if n := countValues(value); n > s.maxData {
		return nil, refuse("data", "has %d JSON values, over the limit of %d for a schema of this size", n, s.maxData)
	}
	if cause, invalid := errors.AsType[*jsonschema.ValidationError](s.root.Validate(value)); invalid {
		return nil, explain("data", cause, value)
	}
	return event.Misspelt(data, s.keys), nil
}

func refuse(field, format string, args ...any) error {
	return &event.FieldError{Field: field, Reason: fmt.Sprintf(format, args...)}
}
