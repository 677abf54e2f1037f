package scan

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxTreeBytes bounds the elements that are held at once.
const maxTreeBytes = 4 * MaxRecordBytes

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

// Find returns the first element of that name below e, or nil. Children come before their own.
func (e *Element) Find(name string) *Element {
	if e == nil {
		return nil
	}
	if i := slices.IndexFunc(e.Children, func(c *Element) bool { return c.Name == name }); i >= 0 {
		return e.Children[i]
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
		if e = e.Parent; e != nil && e.Name == name {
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

var firstTag = regexp.MustCompile("(?s)^(?:\\s|```[^\n]*\n|<!--.*?-->|<\\?[^>]*>)*<(?:!DOCTYPE\\s+)?(?:[\\w.-]+:)?([\\w.-]+)")

// Root returns the name of an XML file's outermost element, or "".
func (f *File) Root() string {
	if m := firstTag.FindStringSubmatch(f.Head); m != nil {
		return m[1]
	}
	return ""
}

// XML streams a document of any size, and calls visit with each element as it closes. An element
// for which visit returns false stays among its parent's children, unless that is the root.
//
// Unlike encoding/xml it reads what apps really write (broken DTDs, control characters, emoji
// as pairs of surrogate references), and loses only the element that is damaged. It never
// expands a declared entity, and never opens another file.
func XML(r *bufio.Reader, damaged Damage, visit func(*Element) (used bool)) error {
	x := xmlWalker{r: r, line: 1, damaged: damaged, visit: visit}
	err := x.readPiece() // Whatever stands before the first tag.
	for err == nil {
		x.line += bytes.Count(x.piece, []byte("\n"))
		x.piece, x.clipped = x.piece[:0], false
		if err = x.readPiece(); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if failure := x.handlePiece(&err); failure != nil {
			return AtLine(x.line, failure)
		}
	}

	switch {
	case !errors.Is(err, io.EOF):
		return err
	case x.open != nil:
		return AtLine(x.line, ErrCutShort)
	case !x.started:
		return errors.New("not XML: it has no element")
	}
	return nil
}

type xmlWalker struct {
	r       *bufio.Reader
	damaged Damage
	visit   func(*Element) bool

	line    int
	piece   []byte // From after one < up to the next: a tag, and the text that follows it.
	clipped bool
	open    *Element
	depth   int
	held    int
	started bool
}

// readPiece appends to piece up to the next <. Of a huge piece, such as a video in an
// attribute, it keeps both ends, with a NUL between them.
func (x *xmlWalker) readPiece() error {
	const tail = 4 << 10
	for {
		part, err := x.r.ReadSlice('<')
		if err == nil {
			part = part[:len(part)-1]
		}
		x.piece = append(x.piece, part...)
		if end := len(x.piece) - tail; end > MaxRecordBytes {
			x.line += bytes.Count(x.piece[MaxRecordBytes-1:end], []byte("\n"))
			x.piece = append(append(x.piece[:MaxRecordBytes-1], 0), x.piece[end:]...)
			x.clipped = true
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// readThrough extends piece, inside which a < means nothing, until it holds the closing mark.
func (x *xmlWalker) readThrough(mark string, readErr *error) (inside, after []byte) {
	for from := 0; *readErr == nil && !bytes.Contains(x.piece[from:], []byte(mark)); {
		from = min(len(x.piece), MaxRecordBytes)
		x.piece = append(x.piece, '<')
		*readErr = x.readPiece()
	}
	inside, after, _ = bytes.Cut(x.piece, []byte(mark))
	return inside, after
}

func (x *xmlWalker) handlePiece(readErr *error) error {
	const cdata = "![CDATA["
	var text []byte
	switch {
	case bytes.HasPrefix(x.piece, []byte("!--")):
		_, text = x.readThrough("-->", readErr)
	case bytes.HasPrefix(x.piece, []byte(cdata)):
		var literal []byte
		literal, text = x.readThrough("]]>", readErr)
		x.addText(string(literal[len(cdata):]))
	case bytes.HasPrefix(x.piece, []byte("!")), bytes.HasPrefix(x.piece, []byte("?")):
		// Declarations say nothing that a mapping needs.
	case bytes.HasPrefix(x.piece, []byte("/")):
		name, after, _ := bytes.Cut(x.piece[1:], []byte(">"))
		x.closeTag(localName(string(bytes.TrimSpace(name))))
		text = after
	default:
		e, rest, empty := parseTag(string(x.piece))
		if e == nil {
			if *readErr == nil {
				x.damaged(x.line, fmt.Errorf("not a valid XML tag: %s", Quote("<"+string(x.piece))))
			}
			break
		}
		text = x.piece[len(x.piece)-len(rest):]
		e.Line, e.Parent, e.Clipped = x.line, x.open, x.clipped
		x.open, x.depth, x.started = e, x.depth+1, true
		const overhead = 200
		x.hold(len(x.piece) + overhead)
		if empty {
			x.pop(true)
		}
	}

	if x.open != nil && len(bytes.TrimSpace(text)) > 0 {
		x.addText(unescape(string(text)))
	}
	if x.depth > MaxDepth {
		return errTooDeep
	}
	if x.held > maxTreeBytes {
		return fmt.Errorf("an element is larger than the limit of %d MB", maxTreeBytes>>20)
	}
	return nil
}

func (x *xmlWalker) hold(size int) {
	x.open.size += size
	x.held += size
}

func (x *xmlWalker) addText(text string) {
	switch {
	case x.open == nil, x.open.Parent == nil:
	case x.clipped:
		x.open.Clipped = true
	default:
		x.open.text = append(x.open.text, text...)
		x.hold(len(text))
	}
}

func (x *xmlWalker) closeTag(name string) {
	if x.open == nil || x.open.Name != name && x.open.Above(name) == nil {
		x.damaged(x.line, fmt.Errorf("%s closes an element that is not open", Quote("</"+name+">")))
		return
	}
	for x.open.Name != name {
		x.damaged(x.open.Line, fmt.Errorf("the element %s is never closed", Quote(x.open.Name)))
		x.pop(false)
	}
	x.pop(true)
}

func (x *xmlWalker) pop(whole bool) {
	e := x.open
	x.open, x.depth = e.Parent, x.depth-1
	if !whole || x.visit(e) || x.depth <= 1 {
		x.held -= e.size
		return
	}
	x.open.Children = append(x.open.Children, e)
	x.open.size += e.size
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
		if value, s, closed = strings.Cut(value[1:], value[:1]); !closed {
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
