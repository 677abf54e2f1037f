// Package pages is the Markdown edition: memory as pages, pages as memory again, and edits to
// them as feedback.
//
// Each memory is one line of a list: a label, the text, and a comment that no reader shows, which
// says which memory it is. So a page can be edited in any editor, and compared line by line.
package pages

import (
	"encoding/json"
	"strings"
	"time"
	"unicode"

	"github.com/weftlog/weft/pkg/event"
)

// line is one memory on a page.
type line struct {
	label, text string
	mark
}

// mark is what a line's comment holds.
type mark struct {
	// Key is the memory's citation. It is empty on a line that a person wrote.
	Key    string    `json:"key"`
	Kind   string    `json:"kind,omitempty"`
	Start  time.Time `json:"start,omitzero"`
	End    time.Time `json:"end,omitzero"`
	Closes time.Time `json:"closes,omitzero"`
	People []string  `json:"people,omitempty"`
	// ZoneUnknown is that of a scene or an episode.
	ZoneUnknown bool `json:"zone_unknown,omitempty"`
	// Data is the fields that recall reads besides the text. Its type depends on the key and kind.
	Data json.RawMessage `json:"data,omitempty"`
}

func (m mark) class() string {
	class, _, _ := strings.Cut(m.Key, " ")
	return class
}

func (m mark) id() string {
	_, id, _ := strings.Cut(m.Key, " ")
	return id
}

func (m mark) ref() event.Ref {
	source, id, _ := strings.Cut(m.id(), " ")
	return event.Ref{Source: source, ID: id}
}

// encode writes JSON with < and > escaped, so that nothing in it can end a comment.
func encode(value any) json.RawMessage {
	raw, _ := json.Marshal(value) // Memory holds nothing that JSON cannot.
	return raw
}

// markup is what Markdown, or Obsidian, would act on in the middle of a line.
const markup = "\\`*_[]<>#|$%~=^&"

// lineBreak stands for the end of a line within a text.
const lineBreak = " ¶ "

func escape(s string) string {
	var b strings.Builder
	for _, r := range strings.TrimSpace(s) {
		switch {
		case r == '\n':
			b.WriteString(lineBreak)
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029':
			b.WriteByte(' ')
		case strings.ContainsRune(markup, r):
			b.WriteByte('\\')
			fallthrough
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func unescape(s string) string {
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && strings.IndexByte(markup, s[i+1]) >= 0 {
			i++
		}
		b.WriteByte(s[i])
	}
	return strings.ReplaceAll(strings.TrimSpace(b.String()), lineBreak, "\n")
}

func (l line) String() string {
	return "- **" + escape(l.label) + "**: " + escape(l.text) + " <!--" + string(encode(l.mark)) + "-->"
}

// parseLine reads an entry of a list. Its label and its comment may be missing.
func parseLine(s string) (l line, ok bool) {
	s = strings.TrimSpace(s)
	if len(s) < 2 || s[1] != ' ' || !strings.ContainsRune("-*+", rune(s[0])) {
		return l, false
	}
	s = strings.TrimSpace(s[2:])
	if at := strings.LastIndex(s, "<!--"); at == 0 || at > 0 && s[at-1] != '\\' {
		// An editor may put the cursor after a comment that it hides.
		before := s[:at]
		comment, after, _ := strings.Cut(s[at+len("<!--"):], "-->")
		s = strings.TrimSuffix(before, " ") + after
		if json.Unmarshal([]byte(comment), &l.mark) != nil {
			return l, false
		}
	}
	if rest, bold := strings.CutPrefix(s, "**"); bold {
		if label, said, labelled := strings.Cut(rest, "**:"); labelled {
			l.label, s = unescape(label), said
		}
	}
	l.text = unescape(s)
	return l, true
}
