// Package text reads English and Chinese text for the rules: what an event says, its words,
// sentences and keywords. It needs no model or dictionary.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// Of returns an event's searchable text, one field a line, or "" for telemetry. It includes who
// spoke or wrote. It is the user's own text, unbounded: Clip it before it goes into a summary.
func Of(e *model.Evidence) string {
	switch d := e.Data.(type) {
	case *event.DialogueTurn:
		return lines(d.Speaker, Body(e))
	case *event.MessageText:
		return lines(d.From, list(d.To), Body(e), list(d.Attachments))
	case *event.AppActivity:
		return lines(d.App, Body(e))
	case *event.NoteWritten:
		return Body(e)
	case *event.PhotoTaken:
		return lines(Body(e), d.Place, list(d.People), list(d.Tags))
	case *event.CalendarEntry:
		return lines(Body(e), d.Place, list(d.Attendees))
	case *event.CallLogged:
		return strings.TrimSpace(d.Direction + " call with " + d.With)
	case *event.ContactCard:
		return lines(d.Name, list(d.Aliases), d.Relation, list(d.Phones), list(d.Emails))
	case *event.FactStated:
		if d.Value == nil {
			return lines(d.Entity, d.Property)
		}
		return lines(d.Entity, d.Property, fmt.Sprint(d.Value))
	case *event.VisionDetection:
		return lines(d.Name, d.Label, d.Zone)
	case *event.LocationVisit:
		return d.Place
	case *event.Inference:
		return lines(d.Summary, d.Caption)
	case *event.VehicleRoute:
		return d.Destination
	case *model.Custom:
		return d.Text
	}
	return ""
}

// Body returns only what was said or written in an event, without names of senders and apps.
func Body(e *model.Evidence) string {
	switch d := e.Data.(type) {
	case *event.DialogueTurn:
		said := d.Text
		for _, image := range d.Images {
			said = lines(said, image.Caption)
		}
		return said
	case *event.MessageText:
		return d.Text
	case *event.AppActivity:
		return lines(d.Title, d.Text)
	case *event.NoteWritten:
		return lines(d.Title, d.Text)
	case *event.PhotoTaken:
		return lines(d.Caption, d.Text)
	case *event.CalendarEntry:
		return lines(d.Title, d.Description)
	}
	return ""
}

func list(names []string) string { return strings.Join(names, ", ") }

func lines(fields ...string) string {
	kept := fields[:0]
	for _, field := range fields {
		if field != "" {
			kept = append(kept, field)
		}
	}
	return strings.Join(kept, "\n")
}

// Clip makes users' text fit for a summary: one line of valid UTF-8 with no control characters
// (so no place marks), and at most limit runes. A text that was cut ends in an ellipsis.
func Clip(s string, limit int) string {
	if limit <= 0 {
		return ""
	}
	if len(s) <= limit && isPlain(s) {
		return s
	}
	out := make([]rune, 0, min(len(s), limit+2))
	space := false
	for _, r := range s {
		switch {
		case unicode.IsSpace(r):
			space = len(out) > 0
		case r == utf8.RuneError || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
		case space:
			out = append(out, ' ', r)
			space = false
		default:
			out = append(out, r)
		}
		if len(out) > limit {
			return string(out[:cutPoint(out, limit-1)]) + "…"
		}
	}
	return string(out)
}

// isPlain reports whether s is printable ASCII, with single spaces and only between words.
func isPlain(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == ' ' && (i == 0 || i == len(s)-1 || s[i-1] == ' ') {
			return false
		}
	}
	return true
}

// cutPoint prefers the end of a word to at, if there is one close by.
func cutPoint(runes []rune, at int) int {
	for i := at; i > 0 && i >= at*3/4; i-- {
		if runes[i] == ' ' {
			return i
		}
	}
	return at
}

// Sentences splits s at line ends and closing punctuation, which each sentence keeps.
func Sentences(s string) []string {
	var out []string
	start := 0
	for i, r := range s {
		end := i + utf8.RuneLen(r)
		if r == '\n' || strings.ContainsRune(".!?。！？", r) && endsSentence(s[start:i], r, s[end:]) {
			out, start = appendTrimmed(out, s[start:end]), end
		}
	}
	return appendTrimmed(out, s[start:])
}

func appendTrimmed(out []string, s string) []string {
	s = strings.TrimSpace(s)
	if s != "" {
		return append(out, s)
	}
	return out
}

var abbreviations = WordSet("mr mrs ms dr prof st vs e.g i.e a.m p.m")

func endsSentence(before string, mark rune, after string) bool {
	next, _ := utf8.DecodeRuneInString(after)
	if mark >= utf8.RuneSelf {
		return !strings.ContainsRune("。！？”’」）", next)
	}
	if after != "" && !unicode.IsSpace(next) && !IsHan(next) {
		return false
	}
	last := before[strings.LastIndexByte(before, ' ')+1:]
	return mark != '.' || len(last) > 4 || !abbreviations[strings.ToLower(last)]
}

// Capital puts the first letter of s in upper case.
func Capital(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if size == 0 || first != utf8.RuneError && unicode.ToUpper(first) == first {
		return s
	}
	return string(unicode.ToUpper(first)) + s[size:]
}
