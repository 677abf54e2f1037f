package scan

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// maxTreeBytes bounds the elements that are held at once.
const maxTreeBytes = 4 * MaxRecordBytes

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
		e.Line = x.line
		e.Parent = x.open
		e.Clipped = x.clipped
		x.open = e
		x.depth++
		x.started = true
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
	x.open = e.Parent
	x.depth--
	if !whole || x.visit(e) || x.depth <= 1 {
		x.held -= e.size
		return
	}
	x.open.Children = append(x.open.Children, e)
	x.open.size += e.size
}
