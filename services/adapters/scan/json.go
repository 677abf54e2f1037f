package scan

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

// ErrCutShort means that a file ends in the middle of its structure.
var ErrCutShort = errors.New("the file ends too early, as if it was cut short")

var (
	errNotJSON = errors.New("not valid JSON")
	errTooDeep = fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
	jsonStart  = regexp.MustCompile("^(?:\\s|//.*\n|```.*\n)*[\\[{]")
)

// HasKeys says whether the head of a file is JSON that mentions each of the keys.
func (f *File) HasKeys(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return !strings.Contains(f.Head, `"`+key+`"`) }) &&
		(jsonStart.MatchString(f.Head) || isLines(f.Head))
}

// ParseJSON reads one document that is already in memory. It allows comments and trailing commas.
func ParseJSON(text []byte) (gjson.Result, error) {
	err := checkJSON(text)
	if errors.Is(err, errNotJSON) {
		text = pretty.Spec(text)
		err = checkJSON(text)
	}
	if err != nil {
		return gjson.Result{}, err
	}
	return gjson.ParseBytes(text), nil
}

// checkJSON measures the depth first, because validation recurses.
func checkJSON(text []byte) error {
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > MaxDepth && depthOf(text) > MaxDepth {
		return errTooDeep
	}
	if !gjson.ValidBytes(text) {
		return errNotJSON
	}
	return nil
}

func depthOf(text []byte) (deepest int) {
	var n nesting
	for _, c := range text {
		n.step(c)
		deepest = max(deepest, n.depth)
	}
	return deepest
}

// nesting follows JSON's brackets and strings. A line end closes a string, so that a lost quote
// spoils one line and not the rest of the file.
type nesting struct {
	depth           int
	quoted, escaped bool
}

func (n *nesting) step(c byte) {
	switch {
	case n.escaped:
		n.escaped = false
	case n.quoted:
		n.escaped, n.quoted = c == '\\', c != '"' && c != '\n'
	case c == '"':
		n.quoted = true
	case c == '{', c == '[':
		n.depth++
	case c == '}', c == ']':
		n.depth--
	}
}

// Values calls visit with each record of JSON Lines, of an array, or of documents that follow
// each other.
func (f *File) Values(damaged Damage, visit func(line int, v gjson.Result)) error {
	if !isLines(f.Head) {
		return JSON(f.Reader(), nil, damaged, func(_ string, line int, v gjson.Result) { visit(line, v) })
	}
	return Lines(f.Reader(), damaged, func(number int, line []byte) {
		line = bytes.TrimSuffix(bytes.TrimSpace(line), []byte(","))
		if len(line) == 0 || bytes.HasPrefix(line, []byte("```")) || bytes.HasPrefix(line, []byte("//")) {
			return
		}
		if v, err := ParseJSON(line); err != nil {
			damaged(number, err)
		} else {
			visit(number, v)
		}
	})
}

// isLines says whether a whole object stands at the very start of one of the first lines. A
// document's inner objects are indented, or are part of an array.
func isLines(head string) bool {
	if strings.HasPrefix(strings.TrimSpace(head), "[") {
		return false
	}
	const firstLines = 10
	lines := strings.SplitN(head, "\n", firstLines+1)
	for _, line := range lines[:min(len(lines), firstLines)] {
		if strings.HasPrefix(line, "{") && gjson.Valid(line) {
			return true
		}
	}
	return false
}

// JSON streams a document of any size. It enters the arrays and objects at the given dotted
// paths, and calls visit with each of their elements or members; an element has its array's
// path. An array at the top or in an array is always entered; an object at the top is if any
// path is given. The path ARRAY.# enters an array's objects too, and is visited before each.
func JSON(r *bufio.Reader, enter []string, damaged Damage, visit func(path string, line int, v gjson.Result)) error {
	w := jsonWalker{r: r, line: 1, enter: enter, damaged: damaged, visit: visit}
	for {
		c, err := w.peek()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = w.value("", c, c == '[' || len(enter) > 0)
		}
		if errors.Is(err, io.EOF) {
			return AtLine(w.line, ErrCutShort)
		}
		if err != nil {
			return err
		}
	}
}

type jsonWalker struct {
	r       *bufio.Reader
	line    int
	depth   int
	enter   []string
	damaged Damage
	visit   func(path string, line int, v gjson.Result)
	buf     []byte
}

// peek returns the first byte of the next value or closing bracket.
func (w *jsonWalker) peek() (byte, error) {
	for skipLine := false; ; {
		c, err := w.r.ReadByte()
		switch {
		case err != nil:
			return 0, err
		case c == '\n':
			w.line++
			skipLine = false
		case c == '/', c == '`':
			skipLine = true // A comment, or the fence around text that was copied from a page.
		case !skipLine && c > ' ' && c != ',' && c != ':':
			return c, w.r.UnreadByte()
		}
	}
}

func (w *jsonWalker) value(path string, first byte, enter bool) error {
	if !enter || first != '[' && first != '{' {
		line := w.line
		v, ok, err := w.record()
		if ok {
			w.visit(path, line, v)
		}
		return err
	}

	w.depth++
	if w.depth > MaxDepth {
		return AtLine(w.line, errTooDeep)
	}
	defer func() { w.depth-- }()

	_, _ = w.r.Discard(1) // The byte has been seen.
	for {
		c, err := w.peek()
		switch {
		case err != nil:
		case c == ']' || c == '}':
			if c != first+2 { // Each closing bracket is two after its opening one in ASCII.
				w.damaged(w.line, fmt.Errorf("%w: unexpected %q", errNotJSON, c))
			}
			_, err = w.r.Discard(1)
			return err
		case first == '[' && c == '{' && slices.Contains(w.enter, path+".#"):
			w.visit(path+".#", w.line, gjson.Result{})
			err = w.value(path, c, true)
		case first == '[':
			err = w.value(path, c, c == '[')
		default:
			err = w.member(path)
		}
		if err != nil {
			return err
		}
	}
}

func (w *jsonWalker) member(parent string) error {
	key, ok, err := w.record()
	if !ok {
		return err
	}
	if key.Type != gjson.String {
		w.damaged(w.line, fmt.Errorf("%w: a value has no name", errNotJSON))
		return nil
	}
	c, err := w.peek()
	if err != nil {
		return err
	}
	path := strings.TrimPrefix(parent+"."+key.Str, ".")
	return w.value(path, c, slices.Contains(w.enter, path))
}

// record reads one value whole. It reports one that is damaged, and returns false.
func (w *jsonWalker) record() (v gjson.Result, ok bool, err error) {
	line := w.line
	long, err := w.frame()
	if err != nil {
		return v, false, err
	}
	if long {
		err = errTooLong
	} else {
		v, err = ParseJSON(w.buf)
	}
	if err != nil {
		w.damaged(line, err)
	}
	return v, err == nil, nil
}

// frame copies the next value into buf, and says whether it was too long to keep.
func (w *jsonWalker) frame() (long bool, err error) {
	w.buf = w.buf[:0]
	var n nesting
	var first, last byte
	for done, bare := false, false; !done; {
		if _, err := w.r.Peek(1); err != nil {
			return long, err
		}
		window, _ := w.r.Peek(w.r.Buffered())

		used := 0
		if len(w.buf) == 0 {
			first = window[0]
			bare = !strings.ContainsRune(`"[{`, rune(first))
			if bare {
				used = 1
			}
		}
		for ; used < len(window) && !done; used++ {
			c := window[used]
			if bare {
				done = c <= ' ' || strings.IndexByte(`,:[]{}"`, c) >= 0
				if done {
					break
				}
				continue
			}
			// An object cannot hold another after a comma: it has lost a brace, and this is the next record.
			done = c == '{' && last == ',' && n.depth == 1 && !n.quoted && first == '{'
			if done {
				break
			}
			if c > ' ' {
				last = c
			}
			n.step(c)
			done = n.depth == 0 && !n.quoted
		}

		w.line += bytes.Count(window[:used], []byte("\n"))
		long = long || len(w.buf)+used > MaxRecordBytes
		if !long {
			w.buf = append(w.buf, window[:used]...)
		}
		_, _ = w.r.Discard(used) // They are buffered.
	}
	return long, nil
}

// First returns the value at the first of the paths that has one.
func First(v gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if found := v.Get(path); found.Type != gjson.Null {
			return found
		}
	}
	return gjson.Result{}
}
