// Package configfile reads the YAML files of the server and the gateway, in which ${NAME} is an
// environment variable.
//
// Variables are filled in after parsing, so that a secret is never read as YAML, and is never
// quoted in an error.
package configfile

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Decode reads text over the struct that into points to. It reports every unknown key and unset variable.
func Decode(text []byte, into any) error {
	var document yaml.Node
	err := yaml.Unmarshal(markVariables(text), &document)
	if err != nil || len(document.Content) == 0 {
		return err
	}
	w := walker{seen: map[*yaml.Node]bool{}}
	w.walk(document.Content[0], reflect.TypeOf(into).Elem())
	if len(w.problems) > 0 {
		return errors.Join(w.problems...)
	}
	return document.Decode(into)
}

// walker visits each node with the type that it will be decoded into. That says which keys are
// known, and whether a variable's value is text.
type walker struct {
	// seen keeps an alias from being filled in twice, or followed in a circle.
	seen     map[*yaml.Node]bool
	problems []error
}

func (w *walker) complain(n *yaml.Node, format string, args ...any) {
	w.problems = append(w.problems, fmt.Errorf("line %d: %s", n.Line, unmark.Replace(fmt.Sprintf(format, args...))))
}

func (w *walker) walk(n *yaml.Node, target reflect.Type) {
	if w.seen[n] {
		return
	}
	w.seen[n] = true
	// A node of the wrong kind for its target is left for the decoder to report.
	switch kind := target.Kind(); {
	case n.Kind == yaml.AliasNode:
		w.walk(n.Alias, target)
	case n.Kind == yaml.ScalarNode && marked.MatchString(n.Value):
		w.fill(n, target)
	case n.Kind == yaml.SequenceNode && kind == reflect.Slice:
		for _, element := range n.Content {
			w.walk(element, target.Elem())
		}
	case n.Kind == yaml.MappingNode && (kind == reflect.Map || kind == reflect.Struct):
		for i := 0; i < len(n.Content); i += 2 {
			w.entry(n.Content[i], n.Content[i+1], target)
		}
	}
}

func (w *walker) entry(key, value *yaml.Node, target reflect.Type) {
	written := key.Value
	w.walk(key, reflect.TypeFor[string]())
	switch {
	case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
		w.walk(value, reflect.SliceOf(target))
	case key.Tag == "!!merge":
		w.walk(value, target)
	case target.Kind() == reflect.Map:
		w.walk(value, target.Elem())
	case fieldType(target, key.Value) != nil:
		w.walk(value, fieldType(target, key.Value))
	default:
		w.complain(key, "unknown key %s", written)
	}
}

// fieldType returns nil if the struct has no such key.
func fieldType(section reflect.Type, key string) reflect.Type {
	for field := range section.Fields() {
		switch tag := field.Tag.Get("yaml"); {
		case tag == ",inline" && fieldType(field.Type, key) != nil:
			return fieldType(field.Type, key)
		case tag == key && tag != "-" && tag != "":
			return field.Type
		}
	}
	return nil
}

// fill replaces a scalar's variables. Only a target that is not text reads the result as YAML.
func (w *walker) fill(n *yaml.Node, target reflect.Type) {
	value, unset := expand(n.Value)
	for _, name := range unset {
		w.complain(n, "${%s} is not set in the environment", name)
	}
	quoted := n.Style != 0
	if target.Kind() == reflect.String && (value != "" || quoted) {
		n.Tag, n.Value = "!!str", value
		return
	}
	if strings.TrimSpace(value) == "" { // Like a key with nothing after it.
		n.Tag, n.Value = "!!null", ""
		return
	}

	decoder := yaml.NewDecoder(strings.NewReader(value))
	decoder.KnownFields(true)
	var parsed yaml.Node
	if decoder.Decode(reflect.New(target).Interface()) != nil || yaml.Unmarshal([]byte(value), &parsed) != nil {
		// The decoder's error would quote the value.
		w.complain(n, "the value of %s is not a valid %s", n.Value, target)
		return
	}
	*n = *parsed.Content[0]
}
