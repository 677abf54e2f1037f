package graph

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

const (
	saidConfidence = 0.7
	// Only this much of a text is read, and only this many clauses that look like statements.
	maxReadBytes  = 16 << 10
	maxStatements = 16
	// A longer sentence is not a plain statement.
	maxSentenceBytes = 600
)

var (
	selves = text.WordSet("user me human self 用户 我")

	// lifelong properties do not change, so a remark does not supersede what was stated of them.
	lifelong = text.WordSet("birth_date birthday birth_year hometown")
)

// ByAssistant reports whether the author of an event's text is an assistant rather than a person: by a name
// that assistants have, or by the name of the assistant's own device, as "kitchen" is on assistant/kitchen.
func ByAssistant(e *model.Evidence, author string) bool {
	key := keyOf(author)
	deviceName, assisted := strings.CutPrefix(e.Source, "assistant/")
	return text.IsAssistant(key) || assisted && key == deviceName && key != e.Person
}

// Author returns who "I" is in an event's text, given its speaker or sender. It is empty for an
// assistant, and if nobody can tell.
func Author(e *model.Evidence, named string) string {
	key := keyOf(named)
	switch {
	case ByAssistant(e, named):
		return ""
	case e.Person != "" && (key == "" || selves[key]):
		return e.Person
	case key == "":
		return ""
	}
	return named
}

// saidIn returns the claims of the plain first-person statements in a text.
func saidIn(e *model.Evidence, author, body string, c event.Certainty) []Claim {
	body = body[:min(len(body), maxReadBytes)]
	found := append(readEnglish(body), readChinese(body)...)
	if len(found) == 0 {
		return nil
	}

	author = Author(e, author)
	if author == "" {
		return nil
	}

	claims := make([]Claim, len(found))
	for i := range claims {
		s := found[i]
		s.kind, s.rank, s.index = kindSaid, RankReported, i
		s.subject = strings.Clone(cmp.Or(s.subject, author))
		if lifelong[s.property] {
			s.rank = RankInferred
		}
		if value, ok := s.value.(string); ok {
			s.value = strings.Clone(value) // Or it would keep the whole text in memory.
		}
		claims[i] = Claim{cite: citeOf(e, c, saidConfidence), statement: &s}
	}
	return claims
}

// sentenceAt splits the sentence around an offset. It reports false for a sentence that is too
// long, or an offset within quotation marks. The rest keeps its closing mark.
func sentenceAt(body string, at int) (before, rest string, ok bool) {
	const marks = ".!?\n。！？"

	start := max(at-maxSentenceBytes, 0)
	before, rest = body[start:at], body[at:min(at+maxSentenceBytes, len(body))]
	if i := strings.LastIndexAny(before, marks); i >= 0 {
		before = strings.TrimLeft(before[i:], marks)
	}
	for i, r := range rest {
		title := r == '.' && slices.ContainsFunc(titles, func(t string) bool { return strings.HasSuffix(rest[:i], t) })
		if strings.ContainsRune(marks, r) && !title {
			rest = rest[:i+len(string(r))]
			break
		}
	}
	return before, rest, len(before)+len(rest) < maxSentenceBytes && !quoted(body[:at])
}

// quoted reports whether a text leaves a quotation open.
func quoted(s string) bool {
	for _, pair := range [][2]string{{"“", "”"}, {"‘", "’"}, {"「", "」"}, {"《", "》"}} {
		if strings.LastIndex(s, pair[0]) > strings.LastIndex(s, pair[1]) {
			return true
		}
	}
	line := s[strings.LastIndexByte(s, '\n')+1:]
	if open := strings.LastIndex(" "+line, " '"); open >= 0 && !strings.Contains(line[open+1:], "' ") {
		return true
	}
	return strings.Count(s, `"`)%2 == 1 || strings.HasPrefix(line, ">")
}

// birth states a date of birth, of which the year or the day may be unknown (zero).
func birth(year, month, day int) []statement {
	const leapYear = 2000

	if month == 0 {
		return []statement{{property: "birth_year", value: float64(year)}}
	}
	property, layout := "birth_date", time.DateOnly
	if year == 0 {
		property, layout, year = propBirthday, "01-02", leapYear
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if date.Day() != day || int(date.Month()) != month {
		return nil
	}
	return []statement{{property: property, value: date.Format(layout)}}
}

// about turns the values that a verb took into statements.
func about(property string, ended bool, values ...string) []statement {
	opposite := map[string]string{"likes": "dislikes", "dislikes": "likes"}[property]

	var found []statement
	for _, value := range values {
		if value == "" {
			continue
		}
		found = append(found, statement{property: property, value: value, ended: ended})
		if opposite != "" && !ended {
			found = append(found, statement{property: opposite, value: value, ended: true})
		}
		if property == propGaveUp {
			// To stop drinking coffee ends a liking for that, and for coffee.
			_, object, _ := strings.Cut(value, " ")
			found = append(found, about("likes", true, value, object)...)
		}
	}
	return found
}

func ofRelative(relation string, found []statement) []statement {
	for i := range found {
		found[i].relative = relation
	}
	return found
}
