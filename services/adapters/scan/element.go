package scan

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Element is an XML element. Names have no namespace prefix. Its methods accept nil.
type Element struct {
	Name     string
	Line     int
	Parent   *Element
	Children []*Element // Those that have closed, and that the visitor left.
	// Clipped means that a value was too long to keep, and is missing.
	Clipped bool

	attrs []attribute
	text  []byte
	size  int
}

type attribute struct{ name, raw string }

// Attr returns an attribute's value, or "".
func (e *Element) Attr(name string) string {
	if e != nil {
		for _, a := range e.attrs {
			if a.name == name {
				return unescape(a.raw)
			}
		}
	}
	return ""
}

// Child returns the first child of that name, or nil.
func (e *Element) Child(name string) *Element {
	if e != nil {
		for _, child := range e.Children {
			if child.Name == name {
				return child
			}
		}
	}
	return nil
}

// Find returns the first element of that name below e, or nil. Children come before their own.
func (e *Element) Find(name string) *Element {
	if child := e.Child(name); child != nil || e == nil {
		return child
	}
	for _, child := range e.Children {
		if found := child.Find(name); found != nil {
			return found
		}
	}
	return nil
}

// All returns the children of that name.
func (e *Element) All(name string) []*Element {
	if e == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.Children), func(c *Element) bool { return c.Name != name })
}

// Above returns the nearest enclosing element of that name, or nil.
func (e *Element) Above(name string) *Element {
	for e != nil {
		e = e.Parent
		if e != nil && e.Name == name {
			break
		}
	}
	return e
}

// Text returns the element's own text, trimmed.
func (e *Element) Text() string {
	if e == nil {
		return ""
	}
	return string(bytes.TrimSpace(e.text))
}

// parseTag reads a start tag, without its <. It returns nil if the tag is damaged.
func parseTag(s string) (e *Element, rest string, empty bool) {
	const space = " \t\n"
	end := strings.IndexAny(s, space+"/>")
	if end <= 0 {
		return nil, "", false
	}
	e = &Element{Name: localName(s[:end]), attrs: make([]attribute, 0, min(strings.Count(s, "="), 64))}

	for s = s[end:]; ; {
		s = strings.TrimLeft(s, space)
		if rest, ok := strings.CutPrefix(s, ">"); ok {
			return e, rest, false
		}
		if rest, ok := strings.CutPrefix(s, "/>"); ok {
			return e, rest, true
		}

		name, value, _ := strings.Cut(s, "=")
		name, value = strings.TrimRight(name, space), strings.TrimLeft(value, space)
		if value == "" || value[0] != '"' && value[0] != '\'' || strings.ContainsAny(name, space+`"'>`) {
			return nil, "", false
		}
		var closed bool
		value, s, closed = strings.Cut(value[1:], value[:1])
		if !closed {
			return nil, "", false
		}
		if strings.IndexByte(value, 0) < 0 {
			e.attrs = append(e.attrs, attribute{localName(name), value})
		}
	}
}

func localName(name string) string { return name[strings.IndexByte(name, ':')+1:] }

var namedEntities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

// unescape resolves character references, and leaves an & that starts none.
func unescape(s string) string {
	if !strings.Contains(s, "&") {
		return s
	}
	b := make([]byte, 0, len(s))
	for {
		i := strings.IndexByte(s, '&')
		if i < 0 {
			return string(append(b, s...))
		}
		b = append(b, s[:i]...)

		var r rune
		r, s = reference(s[i:])
		if utf16.IsSurrogate(r) && strings.HasPrefix(s, "&#") {
			if low, rest := reference(s); utf16.IsSurrogate(low) {
				r, s = utf16.DecodeRune(r, low), rest
			}
		}
		if r != 0 {
			b = utf8.AppendRune(b, r)
		}
	}
}

// reference reads what s, which starts with &, refers to.
func reference(s string) (r rune, rest string) {
	const longest = len("&#x0010FFFF;")
	end := strings.IndexByte(s[:min(len(s), longest)], ';')
	if end < 0 {
		return '&', s[1:]
	}
	name := s[1:end]
	if r, ok := namedEntities[name]; ok {
		return r, s[end+1:]
	}
	if digits, ok := strings.CutPrefix(name, "#"); ok {
		base := 10
		if hex, ok := strings.CutPrefix(digits, "x"); ok {
			digits, base = hex, 16
		}
		if n, err := strconv.ParseUint(digits, base, 31); err == nil {
			return rune(n), s[end+1:]
		}
	}
	return '&', s[1:]
}
