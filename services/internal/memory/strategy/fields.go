package strategy

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Field is one declared setting: anything in the document that is not a section.
type Field struct {
	Path string `json:"path"` // Dotted, such as graph.place_radius_m.
	// Type is the JSON Schema type: integer, number, boolean, string, array or object.
	Type string `json:"type"`
	Doc  string `json:"doc"`
	// Min and Max bound a number, or each number in a list or map. They are nil for other types.
	Min     *float64 `json:"min,omitempty"`
	Max     *float64 `json:"max,omitempty"`
	Default any      `json:"default"`
	// Choices are the values that a string may take, if it is a choice.
	Choices []string `json:"choices,omitempty"`
}

// Change is one field on which two strategies differ.
type Change struct {
	Path string `json:"path"`
	From any    `json:"from"`
	To   any    `json:"to"`
}

// Fields lists every setting, in the document's order.
func Fields() []Field {
	var fields []Field
	for _, l := range leaves(reflect.ValueOf(Default()), "") {
		f := Field{Path: l.path, Type: jsonType(l.value.Type()), Doc: l.tag.Get("doc"), Default: plain(l.value)}
		if lo, hi, ok := bounds(l.tag); ok {
			f.Min, f.Max = &lo, &hi
		}
		if choices := l.tag.Get("enum"); choices != "" {
			f.Choices = strings.Split(choices, ",")
		}
		fields = append(fields, f)
	}
	return fields
}

// Get returns the value of the field at a dotted path.
func (s Strategy) Get(path string) (any, error) {
	l, err := find(&s, path)
	if err != nil {
		return nil, err
	}
	return l.value.Interface(), nil
}

// Set gives the field at a dotted path any value whose JSON fits it, such as a json.RawMessage.
// A list or map is replaced whole, so copies of s are not affected. On an error s is unchanged.
func (s *Strategy) Set(path string, value any) error {
	l, err := find(s, path)
	if err != nil {
		return err
	}
	raw, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}

	var r reader
	fresh := reflect.New(l.value.Type()).Elem()
	r.read(raw, fresh, path)
	if len(r.problems) == 0 {
		r.problems = check(fresh, l.tag, path)
	}
	if rules, ok := fresh.Interface().([]Rule); ok && len(r.problems) == 0 {
		r.problems = Alerts{Rules: rules}.problems()
	}
	if len(r.problems) > 0 {
		return r.problems
	}
	l.value.Set(fresh)
	return nil
}

// Diff lists the fields that differ, in the document's order.
func Diff(from, to Strategy) []Change {
	var changes []Change
	after := leaves(reflect.ValueOf(to), "")
	for i, l := range leaves(reflect.ValueOf(from), "") {
		a, b := plain(l.value), plain(after[i].value)
		if !reflect.DeepEqual(a, b) {
			changes = append(changes, Change{l.path, a, b})
		}
	}
	return changes
}

// plain returns a value with a nil list or map made empty, as the two mean the same.
func plain(v reflect.Value) any {
	switch {
	case v.Kind() == reflect.Slice && v.IsNil():
		return reflect.MakeSlice(v.Type(), 0, 0).Interface()
	case v.Kind() == reflect.Map && v.IsNil():
		return reflect.MakeMap(v.Type()).Interface()
	}
	return v.Interface()
}

// member is one field of a struct, with its place in the document.
type member struct {
	name, path string
	tag        reflect.StructTag
	value      reflect.Value
}

func members(section reflect.Value, path string) []member {
	var found []member
	for i := range section.NumField() {
		f := section.Type().Field(i)
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.IsExported() && name != "-" {
			found = append(found, member{name, join(path, name), f.Tag, section.Field(i)})
		}
	}
	return found
}

func leaves(section reflect.Value, path string) []member {
	var found []member
	for _, m := range members(section, path) {
		if m.value.Kind() == reflect.Struct {
			found = append(found, leaves(m.value, m.path)...)
		} else {
			found = append(found, m)
		}
	}
	return found
}

func find(s *Strategy, path string) (member, error) {
	all := leaves(reflect.ValueOf(s).Elem(), "")
	if i := slices.IndexFunc(all, func(m member) bool { return m.path == path }); i >= 0 {
		return all[i], nil
	}
	return member{}, Problems{unknown(path, all)}
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func bounds(tag reflect.StructTag) (lo, hi float64, ok bool) {
	lo, errLo := strconv.ParseFloat(tag.Get("min"), 64)
	hi, errHi := strconv.ParseFloat(tag.Get("max"), 64)
	if errLo != nil || errHi != nil {
		return -math.MaxFloat64, math.MaxFloat64, false
	}
	return lo, hi, true
}

func jsonType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "boolean"
	case reflect.String:
		return "string"
	case reflect.Float32, reflect.Float64:
		return "number"
	case reflect.Slice:
		return "array"
	case reflect.Map, reflect.Struct:
		return "object"
	}
	return "integer"
}
