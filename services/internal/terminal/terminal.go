// Package terminal keeps recorded text from driving a terminal.
package terminal

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// drives reports whether a terminal acts on a character: the C0 and C1 controls, and those that reorder text.
func drives(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// Line makes text fit in one line or cell, with a space for each character that would drive a terminal.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		if drives(r) {
			return ' '
		}
		return r
	}, text)
}

// Escape returns a writer that spells out what would drive a terminal, except newlines and tabs.
// It uses JSON's \u001b, so JSON keeps its meaning, and \x9b for a byte that is not UTF-8.
// It is safe for concurrent use.
func Escape(w io.Writer) io.Writer { return &escaper{to: w} }

type escaper struct {
	mu sync.Mutex
	to io.Writer
	// partial is the start of a character that the next write completes.
	partial string
}

func (e *escaper) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	text := e.partial + string(p)
	escaped := make([]byte, 0, len(text))
	for utf8.FullRuneInString(text) {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			escaped = fmt.Appendf(escaped, `\x%02x`, text[0])
		case drives(r) && r != '\n' && r != '\t':
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		default:
			escaped = append(escaped, text[:size]...)
		}
		text = text[size:]
	}
	e.partial = text
	if _, err := e.to.Write(escaped); err != nil {
		return 0, err
	}
	return len(p), nil
}
