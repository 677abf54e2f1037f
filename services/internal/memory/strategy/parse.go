package strategy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
)

// Problems is all that is wrong with a document, each with its field.
type Problems []*event.FieldError

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.Error()
	}
	return strings.Join(lines, "; ")
}

// Parse reads a document. Absent fields take their defaults, and a list or map replaces its
// default whole. Unknown and out-of-range fields are refused: the error is Problems.
func Parse(doc []byte) (Strategy, error) {
	if err := json.Unmarshal(doc, new(json.RawMessage)); err != nil {
		return Strategy{}, Problems{{Reason: "the strategy is not JSON: " + err.Error()}}
	}

	var r reader
	s := Default()
	r.read(bytes.TrimSpace(doc), reflect.ValueOf(&s).Elem(), "")
	if s.Version > Version {
		// Its other problems are probably fields that this release has not heard of.
		reason := fmt.Sprintf("is %d, but this release reads up to %d: upgrade Weft", s.Version, Version)
		return Strategy{}, Problems{{Field: "version", Reason: reason}}
	}
	if problems := append(r.problems, s.problems()...); len(problems) > 0 {
		return Strategy{}, problems
	}
	return s, nil
}

// CheckEvent refuses an event that chooses a strategy which Parse would refuse. Once in the log,
// it could only be ignored. The error is an *event.FieldError.
func CheckEvent(e *event.Event) error {
	if e.Type != event.TypeStrategyChosen {
		return nil
	}
	data, err := e.Payload()
	if chosen, ok := data.(*event.StrategyChosen); ok {
		_, err = Parse(chosen.Strategy)
	}
	if err != nil {
		return &event.FieldError{Field: "data.strategy", Reason: err.Error()}
	}
	return nil
}

// Validate reports every field that is out of range. The error is Problems.
func (s Strategy) Validate() error {
	if problems := s.problems(); len(problems) > 0 {
		return problems
	}
	return nil
}

func (s Strategy) problems() Problems {
	return append(check(reflect.ValueOf(s), "", ""), s.Alerts.problems()...)
}

// reader decodes field by field, because encoding/json stops at the first problem, matches names
// in any case, and merges a map into its default.
type reader struct{ problems Problems }

func (r *reader) read(raw json.RawMessage, into reflect.Value, path string) {
	if !r.decode(raw, into, path) {
		reason := fmt.Sprintf("want a JSON %s, not %.40s", jsonType(into.Type()), raw)
		r.problems = append(r.problems, &event.FieldError{Field: path, Reason: reason})
	}
}

// decode reports whether raw has the right type.
func (r *reader) decode(raw json.RawMessage, into reflect.Value, path string) bool {
	switch into.Kind() {
	case reflect.Struct:
		var object map[string]json.RawMessage
		if json.Unmarshal(raw, &object) != nil || object == nil {
			return false
		}
		known := members(into, path)
		for _, name := range slices.Sorted(maps.Keys(object)) {
			if i := slices.IndexFunc(known, func(m member) bool { return m.name == name }); i >= 0 {
				r.read(object[name], known[i].value, known[i].path)
			} else if path != "" || name != "$schema" {
				r.problems = append(r.problems, unknown(join(path, name), known))
			}
		}

	case reflect.Map:
		var object map[string]json.RawMessage
		if json.Unmarshal(raw, &object) != nil {
			return false
		}
		into.SetZero()
		if object != nil {
			into.Set(reflect.MakeMap(into.Type()))
		}
		for _, name := range slices.Sorted(maps.Keys(object)) {
			element := reflect.New(into.Type().Elem()).Elem()
			r.read(object[name], element, join(path, name))
			into.SetMapIndex(reflect.ValueOf(name).Convert(into.Type().Key()), element)
		}

	case reflect.Slice:
		var elements []json.RawMessage
		if json.Unmarshal(raw, &elements) != nil {
			return false
		}
		into.SetZero()
		if elements != nil {
			into.Set(reflect.MakeSlice(into.Type(), len(elements), len(elements)))
		}
		for i, element := range elements {
			r.read(element, into.Index(i), fmt.Sprintf("%s[%d]", path, i))
		}

	default:
		return string(raw) != "null" && json.Unmarshal(raw, into.Addr().Interface()) == nil
	}
	return true
}

// unknown refuses a field, and suggests the known one that shares the longest prefix with it.
func unknown(path string, known []member) *event.FieldError {
	const leastShared = 3

	problem := &event.FieldError{Field: path, Reason: "unknown field"}
	best := strings.LastIndex(path, ".") + leastShared
	for _, m := range known {
		shared := 0
		for shared < min(len(path), len(m.path)) && path[shared] == m.path[shared] {
			shared++
		}
		if shared > best {
			best = shared
			problem.Reason = "unknown field; did you mean " + m.path + "?"
		}
	}
	return problem
}

// check holds a value to its tags. The tags of a list or map apply to each element.
func check(v reflect.Value, tag reflect.StructTag, path string) (problems Problems) {
	fail := func(format string, args ...any) Problems {
		return Problems{{Field: path, Reason: fmt.Sprintf(format, args...)}}
	}

	switch v.Kind() {
	case reflect.Struct:
		for _, m := range members(v, path) {
			problems = append(problems, check(m.value, m.tag, m.path)...)
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			problems = append(problems, check(v.MapIndex(key), tag, join(path, key.String()))...)
		}
	case reflect.Slice:
		for i := range v.Len() {
			problems = append(problems, check(v.Index(i), tag, fmt.Sprintf("%s[%d]", path, i))...)
		}
	case reflect.String:
		if choices := tag.Get("enum"); choices != "" && !slices.Contains(strings.Split(choices, ","), v.String()) {
			return fail("%q is not one of %q", v.String(), strings.Split(choices, ","))
		}
	case reflect.Bool:
	default:
		lo, hi, _ := bounds(tag)
		if n := v.Convert(reflect.TypeFor[float64]()).Float(); !(n >= lo && n <= hi) {
			return fail("%v is outside %v to %v", n, lo, hi)
		}
	}
	return problems
}
