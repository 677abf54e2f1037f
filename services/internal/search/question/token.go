package question

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"time"
	"unicode"

	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/answer"
	"github.com/weftlog/weft/services/internal/search/dates"
)

// part is what a token does in a question. The lexicons list each one's values.
type part string

const (
	partUnknown  part = "unknown"
	partFiller   part = "filler"
	partAux      part = "aux"  // A helping verb or particle, which gives the tense and may ask whether.
	partLink     part = "link" // A preposition, and or or.
	partAsk      part = "ask"
	partOp       part = "op"
	partSelf     part = "self" // I, me, my or we.
	partMember   part = "member"
	partContact  part = "contact"
	partRelation part = "relation"
	partVerb     part = "verb"
	partKind     part = "kind"
	partStage    part = "stage" // Of sleep.
	partTitle    part = "title"
	partRecord   part = "record" // Calls, messages or photos.
	partWay      part = "way"    // The direction of a call or a message.
	partApp      part = "app"
	partSource   part = "source" // A watch or a phone.
	partMetric   part = "metric"
	partMeasure  part = "measure"
	partUnit     part = "unit"
	partBound    part = "bound" // More than, or less than.
	partNumber   part = "number"
	partPlace    part = "place"
	partSort     part = "sort"  // A sort of place, such as a gym.
	partGroup    part = "group" // A day, a town or a place in general, as in "which day".
	partThing    part = "thing" // A word for a device, a room or a reading.
	partState    part = "state"
	partPeriod   part = "period"
	partClock    part = "clock"
	partDaypart  part = "daypart"
	partWeekdays part = "weekdays"
	partEdge     part = "edge" // Since, until, before or after.
)

// optional reports whether a token may go without a meaning.
func (p part) optional() bool { return p == partFiller || p == partAux || p == partLink }

type token struct {
	part  part
	value string
	// text is its words, folded.
	text string
	// number is that of a number, or the seconds of the day of a clock. period is that of a period.
	number float64
	period dates.Period
	// clause counts the stops and commas before it.
	clause int
	taken  bool
}

func (t *token) is(part part, values ...string) bool {
	return t.part == part && (len(values) == 0 || slices.Contains(values, t.value))
}

func (t *token) isPerson() bool { return t.is(partSelf) || t.is(partMember) || t.is(partContact) }

// atom is a word, the end of one after its apostrophe, or a Chinese character, and the bytes of the question that it takes.
type atom struct {
	text       string
	start, end int
}

func atomsOf(folded string) (atoms []atom) {
	inWord := false
	for i, r := range folded {
		end := i + len(string(r))
		letter := unicode.IsLetter(r) && !text.IsHan(r) || unicode.IsDigit(r) || unicode.IsMark(r)
		switch {
		case letter && inWord:
			last := &atoms[len(atoms)-1]
			last.text, last.end = folded[last.start:end], end
		case letter, text.IsHan(r), r == '%':
			atoms = append(atoms, atom{folded[i:end], i, end})
		}
		inWord = letter
	}
	return atoms
}

func join(atoms []atom) string {
	words := make([]string, len(atoms))
	for i, a := range atoms {
		words[i] = a.text
	}
	return strings.Join(words, " ")
}

// phraseOf is the key under which some words are looked up.
func phraseOf(words string) string { return join(atomsOf(fold(words))) }

// longestPhrase is the most atoms in a phrase or a name.
const longestPhrase = 12

// longest finds the longest phrase with which some atoms begin, and how many it takes.
func longest(phrases map[string]token, atoms []atom) (found token, length int) {
	phrase := ""
	for i, a := range atoms[:min(len(atoms), longestPhrase)] {
		phrase += a.text
		if t, ok := phrases[phrase]; ok {
			found, length = t, i+1
			found.text = phrase
		}
		phrase += " "
	}
	return found, length
}

// tokenise takes the longest thing that can be read at each point. Of equals, a word of the lexicon comes first,
// then a name, and then a time or a number.
func tokenise(question string, now time.Time, v *answer.Vocabulary) (tokens []*token) {
	atoms := atomsOf(question)
	names := namesIn(join(atoms), v)
	literals := literalsIn(withoutPeople(question, atoms, names), now)
	for len(atoms) > 0 {
		best, length := longest(lexicon(), atoms)
		if name, n := longest(names, atoms); n > length || n == length && n > 0 && best.yieldsTo(name) {
			best, length = name, n
		}
		for _, l := range literals {
			// What is left of a time still names it, where a longer phrase took its first word.
			n := atomsBefore(atoms, l.end)
			if l.start <= atoms[0].start && n > 0 && (n > length || n == length && l.part != partNumber) {
				best, length = l.token, n
			}
		}
		if length == 0 {
			best, length = token{part: partUnknown, value: atoms[0].text, text: atoms[0].text}, 1
		}
		best.clause = len(clauseEnd.FindAllStringIndex(question[:atoms[0].start], -1))
		tokens = append(tokens, &best)
		atoms = atoms[length:]
	}
	return tokens
}

var clauseEnd = regexp.MustCompile(`[,.;:?!]+(?:\s|\p{Han}|$)|[，。；：？！—–]| - `)

func atomsBefore(atoms []atom, end int) int {
	return sort.Search(len(atoms), func(i int) bool { return atoms[i].start >= end })
}

// monthCues make a word such as May a month, even in a household that has a May.
var monthCues = text.WordSet("in during throughout last this early mid late")

// withoutPeople blanks the names of people, so that "from Jun" is not read as a date.
func withoutPeople(question string, atoms []atom, names map[string]token) string {
	numbered := func(i int) bool { return i >= 0 && i < len(atoms) && unicode.IsDigit(rune(atoms[i].text[0])) }
	for i, a := range atoms {
		name := names[a.text]
		if name.isPerson() && !numbered(i-1) && !numbered(i+1) && (i == 0 || !monthCues[atoms[i-1].text]) {
			question = question[:a.start] + strings.Repeat("#", a.end-a.start) + question[a.end:]
		}
	}
	return question
}

// yieldsTo reports whether a name wins over a word that is spelled the same, as a place called Gym does.
func (t *token) yieldsTo(name token) bool {
	return t.is(partSort) && name.is(partPlace) || name.is(partMember) && !t.part.optional() && !t.is(partRelation) && !t.is(partSelf)
}

// namesIn gives the household's names that occur in a question, by their phrases.
func namesIn(question string, v *answer.Vocabulary) map[string]token {
	names, squeezed := map[string]token{}, strings.ReplaceAll(question, " ", "")
	add := func(part part, value, name string) {
		// Most names are not in the question, and their first letters show it.
		first, _, _ := strings.Cut(fold(name), " ")
		if !strings.Contains(squeezed, first[:min(len(first), 1)]) {
			return
		}
		phrase := phraseOf(name)
		if phrase == "" || !strings.Contains(question, phrase) {
			return
		}
		held, known := names[phrase]
		switch {
		case !known:
			names[phrase] = token{part: part, value: value}
		case held.part == part && held.value != value && part == partContact:
			// A name that several share is passed on as it is, for the query to resolve or refuse.
			names[phrase] = token{part: part, value: name}
		}
	}
	for _, member := range v.Members {
		for _, name := range member.Names {
			add(partMember, member.ID, name)
		}
	}
	for _, place := range slices.Concat(v.Places, v.Areas) {
		add(partPlace, place, place)
		for _, other := range otherNames(place) {
			add(partPlace, place, other)
		}
	}
	for _, app := range v.Apps {
		add(partApp, app, app)
	}
	for _, contact := range v.Contacts {
		for _, name := range contact.Names {
			add(partContact, contact.ID, name)
		}
	}
	for _, title := range v.Titles {
		add(partTitle, title, title)
	}
	return names
}

// relationWords adds the graph's words for relatives to a lexicon.
func relationWords(phrases map[string]token) {
	for _, word := range graph.RelationWords() {
		if _, other := phrases[phraseOf(word)]; !other {
			phrases[phraseOf(word)] = token{part: partRelation, value: word}
		}
	}
}
