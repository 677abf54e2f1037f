package typeschema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// What a refusal repeats of its input is cut to these lengths.
const maxQuoteRunes, maxReasonRunes = 80, 400

// explain gives one cause, in the words of the built-in types' refusals. value is what was checked, and may be nil.
func explain(field string, err *jsonschema.ValidationError, value any) error {
	cause := firstCause(err)
	for _, key := range cause.InstanceLocation {
		list, isList := value.([]any)
		if i, err := strconv.Atoi(key); isList && err == nil {
			field, value = field+"["+key+"]", list[i]
			continue
		}
		object, _ := value.(map[string]any)
		field, value = field+"."+text.Clip(key, maxQuoteRunes), object[key]
	}
	key, reason := reasonOf(cause, value)
	if key != "" {
		field += "." + text.Clip(key, maxQuoteRunes)
	}
	return &event.FieldError{Field: field, Reason: text.Clip(reason, maxReasonRunes)}
}

// firstCause is the same for the same data, though the library finds causes in the order of a map.
func firstCause(err *jsonschema.ValidationError) *jsonschema.ValidationError {
	switch err.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
	default:
		return err
	}
	first := err
	for i, cause := range err.Causes {
		cause = firstCause(cause)
		if i == 0 || cmp.Or(slices.Compare(cause.InstanceLocation, first.InstanceLocation), cmp.Compare(cause.SchemaURL, first.SchemaURL)) < 0 {
			first = cause
		}
	}
	return first
}

// reasonOf also gives a key, if the fault lies with one of an object's.
func reasonOf(err *jsonschema.ValidationError, value any) (key, reason string) {
	switch k := err.ErrorKind.(type) {
	case *kind.Required:
		return k.Missing[0], "is required" + hint(k.Missing[0], value)
	case *kind.DependentRequired:
		return k.Missing[0], "is required with " + k.Prop
	case *kind.AdditionalProperties:
		return slices.Min(k.Properties), "is not in the type's schema"
	case *kind.FalseSchema:
		return "", "is not allowed by the type's schema"
	case *kind.Type:
		return "", mismatch(k.Want, k.Got)
	case *kind.Enum:
		return "", quote(k.Got) + " is not one of " + strings.Join(each(k.Want, quote), ", ")
	case *kind.Const:
		return "", "must be " + quote(k.Want) + ", not " + quote(k.Got)
	case *kind.Minimum:
		return "", compared(k.Got, "is below the minimum of", k.Want)
	case *kind.Maximum:
		return "", compared(k.Got, "is above the maximum of", k.Want)
	case *kind.ExclusiveMinimum:
		return "", compared(k.Got, "is not above", k.Want)
	case *kind.ExclusiveMaximum:
		return "", compared(k.Got, "is not below", k.Want)
	case *kind.MultipleOf:
		return "", compared(k.Got, "is not a multiple of", k.Want)
	case *kind.MinLength:
		return "", fmt.Sprintf("has %d characters, under the minimum of %d", k.Got, k.Want)
	case *kind.MaxLength:
		return "", fmt.Sprintf("has %d characters, over the limit of %d", k.Got, k.Want)
	case *kind.Pattern:
		return "", quote(k.Got) + " does not match " + k.Want
	case *kind.Format:
		return "", quote(k.Got) + " is not a valid " + k.Want
	case *kind.AnyOf, *kind.OneOf:
		if len(err.Causes) > 0 {
			return "", "fits none of its choices: " + strings.Join(each(err.Causes, func(choice *jsonschema.ValidationError) string {
				return choiceOf(choice, len(err.InstanceLocation))
			}), "; ")
		}
	}
	return "", err.ErrorKind.LocalizedString(message.NewPrinter(language.English))
}

// choiceOf says why one choice for the value at some depth does not fit.
func choiceOf(choice *jsonschema.ValidationError, depth int) string {
	cause := firstCause(choice)
	key, reason := reasonOf(cause, nil)
	path := append(slices.Clone(cause.InstanceLocation[min(depth, len(cause.InstanceLocation)):]), key)
	return strings.TrimSpace(strings.Trim(strings.Join(path, "."), ".") + " " + reason)
}

// hint points to a key that looks like a missing one.
func hint(missing string, value any) string {
	object, _ := value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if event.Misspells(key, missing) {
			return "; is " + quote(key) + " meant for it?"
		}
	}
	return ""
}

var typeWords = map[string]string{
	"object": "an object", "array": "an array", "string": "a string", "number": "a number",
	"integer": "a whole number", "boolean": "a boolean", "null": "null",
}

func sayTypes(types []string) string {
	return strings.Join(each(types, func(name string) string { return typeWords[name] }), " or ")
}

func mismatch(want []string, got string) string {
	if got == "number" && slices.Contains(want, "integer") {
		return "must be " + sayTypes(want)
	}
	return "must be " + sayTypes(want) + ", not " + typeWords[got]
}

func compared(got *big.Rat, relation string, want *big.Rat) string {
	a, _ := got.Float64()
	b, _ := want.Float64()
	return fmt.Sprintf("%s %s %s", quote(a), relation, quote(b))
}

func quote(value any) string {
	if s, ok := value.(string); ok {
		return strconv.Quote(text.Clip(s, maxQuoteRunes))
	}
	encoded, _ := json.Marshal(value) // It was decoded from JSON.
	return text.Clip(string(encoded), maxQuoteRunes)
}

func each[T any](values []T, say func(T) string) []string {
	said := make([]string, len(values))
	for i, value := range values {
		said[i] = say(value)
	}
	return said
}
