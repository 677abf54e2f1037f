package graph

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/weftlog/weft/services/internal/memory/text"
)

const (
	// maxTokens is how far an English clause is read.
	maxTokens = 24
	// A longer name or phrase is not a plain value.
	maxNameWords   = 5
	maxPhraseWords = 3
	maxWordBytes   = 40
)

// token is a word, or a punctuation mark, which has no word.
type token struct {
	text string
	word string // In lower case, with contractions spelt out.
}

// tokens is an English clause from some point on. Reading past its end gives empty tokens.
type tokens []token

var (
	// functionWords cannot be part of a value: they point at something else, or begin a clause.
	functionWords = text.WordSet(`i me my mine we us our you your yours he him his she her they them their it its this that these those
		the a an some any all every each both such other another more most much many no not none one ones own same
		what how who which when where why there here to of in on at for with about from by as into like than
		is are am was were be been being have has had having do does did doing will would can could 's
		something anything everything nothing someone anyone everyone em ya u`)
	// vague nouns say nothing without their context.
	vague = text.WordSet(`thing things stuff part parts way idea ideas one moment moments bit people seeing hearing getting making
		taking using knowing feeling finding looking giving going trying talking sharing chatting thinking watching working
		help helping know hear see think`)
	// closers may follow a value without changing it.
	closers = text.WordSet(`and but because since so too now anymore though although last recently yesterday today again
		very better best lol btw`)

	trades = text.WordSet(`accountant actor architect artist baker banker barista carpenter cashier chef consultant cook counselor dancer
		dentist designer developer doctor driver economist editor electrician engineer farmer firefighter journalist lawyer
		librarian manager mechanic musician nurse paramedic pharmacist photographer physician pilot plumber professor
		programmer psychologist researcher scientist student surgeon teacher therapist translator vet waiter waitress writer`)
	diets    = text.WordSet("vegan vegetarian pescatarian")
	pastimes = text.WordSet(`piano guitar violin cello drums flute clarinet saxophone trumpet bass ukulele chess tennis football soccer
		basketball baseball volleyball badminton golf hockey rugby cricket squash`)
	// oneOfAKind are the relations in which "my ..." is likely to mean the same person each time.
	oneOfAKind = text.WordSet("mother father daughter son wife husband spouse girlfriend boyfriend sister brother grandmother grandfather")
	// notNames are capitalised, but name no person or place.
	notNames = text.WordSet(`i monday tuesday wednesday thursday friday saturday sunday january february march july september october
		november december christmas`)

	titles = []string{"Dr", "Mr", "Mrs", "Ms", "St"}

	contractions = map[string]string{"m": "am", "ve": "have", "re": "are", "s": "'s", "d": "would", "ll": "will", "t": "not"}
	negated      = map[string]string{"don": "do", "doesn": "does", "isn": "is", "didn": "did"}
)

func isLetter(c byte) bool { return c|' ' >= 'a' && c|' ' <= 'z' }

func inWord(r rune) bool {
	return unicode.IsDigit(r) || unicode.IsLetter(r) && r < 0x2e80 // Chinese begins there.
}

// tokenize fills t from the start of s, up to the end of the sentence.
func tokenize(t tokens, s string) tokens {
	for len(t) < cap(t) {
		s = strings.TrimLeft(s, " \t")
		if s == "" {
			break
		}
		r, size := utf8.DecodeRuneInString(s)
		if r == '\'' || r == '’' {
			end := size + wordLength(s[size:])
			if full := contractions[s[size:end]]; full != "" && len(t) > 0 {
				if base := negated[t[len(t)-1].word]; base != "" {
					t[len(t)-1].word = base
				}
				t = append(t, token{s[:end], full})
				s = s[end:]
				continue
			}
		}

		end := wordLength(s)
		if end == 0 {
			t = append(t, token{text: s[:size]})
			s = s[size:]
			if r != ',' {
				break
			}
			continue
		}
		if strings.HasPrefix(s[end:], ".") && slices.Contains(titles, s[:end]) {
			end++
		}
		t = append(t, token{s[:end], strings.ToLower(s[:end])})
		s = s[end:]
	}
	return t
}

// wordLength measures the word that s starts with, which may have hyphens and ampersands inside.
func wordLength(s string) int {
	for i, r := range s {
		joins := (r == '-' || r == '&') && i > 0 && i+1 < len(s) && inWord(rune(s[i+1]))
		if i > maxWordBytes || !inWord(r) && !joins {
			return i
		}
	}
	return len(s)
}

func wordsOf(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !inWord(r) })
}

func (t tokens) from(i int) tokens { return t[min(i, len(t)):] }

func (t tokens) word(i int) string {
	if i >= len(t) {
		return ""
	}
	return t[i].word
}

func (t tokens) is(i int, word string) bool { return t.word(i) == word }
func (t tokens) isComma(i int) bool         { return i < len(t) && t[i].text == "," }

// closes reports whether a value can end before token i. Where reading stopped, it may go on.
func (t tokens) closes(i int) bool {
	return i == len(t) && len(t) < cap(t) || i < len(t) && (t[i].word == "" || closers[t[i].word])
}

func (t tokens) join(n int) string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = t[i].text
	}
	return strings.Join(texts, " ")
}

// cut returns what follows a phrase, passing over adverbs.
func (t tokens) cut(phrase string) (tokens, bool) {
	for word := range strings.FieldsSeq(phrase) {
		for adverbs[t.word(0)] {
			t = t[1:]
		}
		if !t.is(0, word) {
			return nil, false
		}
		t = t[1:]
	}
	return t, true
}

func (t tokens) number(i int) (int, bool) {
	n, err := strconv.Atoi(strings.TrimRight(t.word(i), "stndrh"))
	return n, err == nil
}

// capitals counts the words of the name that t starts with.
func (t tokens) capitals() int {
	capital := func(i int) bool {
		if t.word(i) == "" || notNames[t[i].word] || functionWords[t[i].word] {
			return false
		}
		r, _ := utf8.DecodeRuneInString(t[i].text)
		return unicode.IsUpper(r)
	}

	n := 0
	for capital(n) || n > 0 && t.is(n, "of") && capital(n+1) {
		n++
	}
	if n > maxNameWords {
		return 0
	}
	return n
}

// properName reads a capitalised name that is whole: not "Ana's flat" or "the Berlin office".
func (t tokens) properName() []string {
	if t.is(0, "the") {
		t = t[1:]
	}
	n := t.capitals()
	if n == 0 || !t.closes(n) && !slices.Contains([]string{"in", "as", "with", "this", "two", "a", "who", "which"}, t.word(n)) {
		return nil
	}
	return []string{t.join(n)}
}

// apposition reads the name in "my sister Ana" or "my sister, Ana, ...".
func (t tokens) apposition() (name string, rest tokens) {
	if !t.isComma(0) {
		n := t.capitals()
		return t.join(n), t[n:]
	}
	// At the end of a sentence, it is as likely to be the listener: "I miss my sister, Tom."
	if n := t[1:].capitals(); n > 0 && t.isComma(n+1) && !t.is(n+2, "and") && t[n+2:].capitals() == 0 {
		return t[1:].join(n), t[n+2:]
	}
	return "", t
}

// phrase counts the words of a short noun phrase that stands on its own, or returns 0.
func (t tokens) phrase() int {
	n := 0
	for n < len(t) && !t.closes(n) && !functionWords[t[n].word] {
		n++
	}
	if n == 0 || n > maxPhraseWords || !t.closes(n) || vague[t.word(n-1)] {
		return 0
	}
	return n
}

// nouns reads a phrase, or a list such as "tea, jazz and long walks". What follows a comma counts
// only if the list is completed; otherwise it is an aside or the listener's name.
func (t tokens) nouns() []string {
	var found []string
	for {
		n := t.phrase()
		if n == 0 {
			break
		}
		found = append(found, t.join(n))
		comma := t.isComma(n)
		t = t[n:]
		if comma {
			t = t[1:]
		}

		if t.is(0, "and") {
			// After "and", more than two words are probably a new clause.
			n = t[1:].phrase()
			if n > 0 && n <= 2 && (!comma || len(found) > 1) {
				if first := found[0]; len(found) == 1 && n == 2 && !strings.HasSuffix(first, "s") && !strings.Contains(first, " ") && !strings.HasSuffix(first, "ing") {
					return []string{first + " " + t.join(n+1)} // They share a noun: "red and white wine".
				}
				return append(found, t[1:].join(n))
			}
			break
		}
		if !comma {
			break
		}
	}
	return found[:min(len(found), 1)]
}

// liking is nouns, but also reads "to swim".
func (t tokens) liking() []string {
	if !t.is(0, "to") {
		return t.nouns()
	}
	if n := t[1:].phrase(); n > 0 {
		return []string{t.join(n + 1)}
	}
	return nil
}

// trade reads a phrase that ends in a known trade, since most of what follows "I am a" is not one.
func (t tokens) trade() []string {
	for n := 1; n <= maxPhraseWords && !functionWords[t.word(n-1)]; n++ {
		if trades[t.word(n-1)] && (t.closes(n) || t.is(n, "at") || t.is(n, "in")) && !t.is(n+1, "heart") {
			if slices.Contains([]string{"former", "retired", "terrible", "bad", "good", "great", "slow", "fast"}, t.word(0)) {
				return nil
			}
			return []string{t.join(n)}
		}
	}
	return nil
}

func (t tokens) diet() []string {
	if !diets[t.word(0)] || !t.closes(1) {
		return nil
	}
	return []string{t[0].word}
}

func (t tokens) pastime() []string {
	if t.is(0, "the") {
		t = t[1:]
	}
	if !pastimes[t.word(0)] {
		return nil
	}
	return []string{t[0].word}
}

// birthDate reads "March 3, 2019", "the 3rd of March" or "2019-03-03". Only a birth has a year: the
// one in "my birthday is on 3 March 2026" is that of the party.
func (t tokens) birthDate(born bool) []statement {
	const earliest, latest = 1900, 2200

	var year, month, day int
	for i := 0; i < len(t); i++ {
		n, isNumber := t.number(i)
		if date, err := time.Parse(time.DateOnly, t[i].word); err == nil {
			year, month, day = date.Year(), int(date.Month()), date.Day()
		} else if date, err := time.Parse("January", t[i].word); err == nil && month == 0 {
			month = int(date.Month())
		} else if date, err := time.Parse("Jan", t[i].word); err == nil && month == 0 {
			month = int(date.Month())
		} else if isNumber && n >= earliest && n <= latest {
			year = n
		} else if isNumber && day == 0 {
			day = n
		} else if !t.isComma(i) && !slices.Contains([]string{"on", "in", "the", "of"}, t[i].word) {
			break
		}
	}

	switch {
	case month > 0 && day > 0 && born:
		return birth(year, month, day)
	case month > 0 && day > 0:
		return birth(0, month, day)
	case born && year > 0:
		return birth(year, 0, 0)
	}
	return nil
}
