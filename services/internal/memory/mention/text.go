package mention

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/services/internal/memory/graph"
)

// InText says whether a text has the subject's name, number or email address.
func (s *Subject) InText(text string) Match {
	best := s.byNumber(text).Or(s.byEmail(text))
	words := wordsOf(text)
	titled := !slices.ContainsFunc(words, func(w word) bool { return w.lowerCase() && !isFunction(w) })
	for at := 0; at < len(words) && best.Level < Sure; at++ {
		for _, n := range s.names {
			o := occurrence{n, words, at, at + len(n.words), titled}
			if n.standsAt(words, at) && !s.withinOther(o) {
				best = best.Or(n.qualify(o.grade()))
			} else if o.inverted() {
				best = best.Or(n.qualify(o.named()))
			}
		}
	}
	return best
}

// withinOther reports whether the words are only a piece of a longer name of something else.
func (s *Subject) withinOther(o occurrence) bool {
	for at := max(o.from-maxPartedWords, 0); at <= o.from; at++ {
		for _, other := range s.others[o.words[at].key] {
			longer := len(other.words) > o.to-o.from && at+len(other.words) >= o.to
			// "Jun's sister" does name Jun.
			if longer && other.standsAt(o.words, at) && !o.words[o.to-1].possessive {
				return true
			}
		}
	}
	return false
}

// occurrence is a name's words, from..to, among those of a text.
type occurrence struct {
	name     *name
	words    []word
	from, to int
	// titled says that the text capitalises every word, so that capitals show nothing.
	titled bool
}

func (o occurrence) found() []word { return o.words[o.from:o.to] }

func (o occurrence) named() Match { return sure("says " + quote(spell(o.found()))) }

// before and after return the neighbouring word in the same phrase, or the zero word.
func (o occurrence) before() word {
	if o.from == 0 {
		return word{}
	}
	previous, first := o.words[o.from-1], o.words[o.from]
	if first.follows() || first.unspaced && first.gap == "" || titles[previous.key] && first.gap == ". " {
		return previous
	}
	return word{}
}

func (o occurrence) after() word {
	if o.to == len(o.words) || !o.words[o.to].follows() || o.words[o.to-1].possessive {
		return word{}
	}
	return o.words[o.to]
}

func (o occurrence) opensSentence(at int) bool {
	return at == 0 || strings.ContainsAny(o.words[at].gap, ".!?:\n\"“(*•-–—") && !titles[o.words[at-1].key]
}

// inverted reports whether a person's name stands as in a directory: "Turner, Will".
func (o occurrence) inverted() bool {
	own := o.name.words
	if len(own) != 2 || o.name.place || o.to > len(o.words) {
		return false
	}
	surname, given := o.words[o.from], o.words[o.from+1]
	return surname.key == own[1].key && given.key == own[0].key && given.gap == ", " && surname.capitalised() && given.capitalised()
}

func (o occurrence) grade() Match {
	switch {
	case o.name.unspaced():
		return o.gradeUnspaced()
	case len(o.name.words) > 1:
		return o.gradePhrase()
	case isOrdinary(o.words[o.from]):
		return o.gradeOrdinary()
	}
	return o.gradeDistinctive()
}

// gradePhrase doubts several words only where they read as an ordinary phrase.
func (o occurrence) gradePhrase() Match {
	found := o.found()
	ordinary := !slices.ContainsFunc(found, func(w word) bool { return !isOrdinary(w) })
	lowerCase := slices.ContainsFunc(found, func(w word) bool { return w.lowerCase() && !isFunction(w) })
	// As in "will Turner come?"
	mixed := !o.name.place && found[0].lowerCase() && isOrdinary(found[0]) && found[1].capitalised()
	if ordinary && (lowerCase || found[len(found)-1].lowerCase()) || mixed {
		return o.named().atMostDoubtful("those may be ordinary words")
	}
	return o.named()
}

// gradeOrdinary takes a word such as "will" or "work" for a name only by its capital, and only
// where nothing else explains that.
func (o occurrence) gradeOrdinary() Match {
	w, before, after := o.words[o.from], o.before(), o.after()
	opens := o.opensSentence(o.from)
	unsure := o.named().atMostDoubtful("that is also an ordinary word")
	inDate := months[w.key] && (beforeDates[before.key] || before.startsWithDigit() || after.startsWithDigit())
	switch {
	case !w.capitalised(), inDate, beforeNouns[before.key] && o.titled:
		return Match{}
	case len(o.words) == 1:
		return unsure
	case opens && (o.name.place || afterVerbs[after.key]):
		return Match{}
	case opens, o.name.place, w.shouted(), months[w.key], graph.RelationOf(w.key) != "", beforeNouns[before.key]:
		return unsure
	case o.titled && !beforeNames[before.key] && !titles[before.key]:
		return unsure
	}
	return o.unlessLonger()
}

// gradeDistinctive is for a word that is not known to be ordinary. The list of those is short, so
// a word that is written like one is still doubted.
func (o occurrence) gradeDistinctive() Match {
	w := o.words[o.from]
	asKnown := o.name.lowerCase && !o.name.place
	introduced := beforeNames[o.before().key] && !o.name.place
	switch {
	case len(o.words) == 1:
		return o.named()
	case w.lowerCase() && o.name.part && !introduced && !o.uncased():
		return Match{} // The yuan is no part of Gao Yuan.
	case w.lowerCase() && !asKnown && !introduced:
		return o.named().atMostDoubtful("not as a name is written")
	case w.capitalised() && o.opensSentence(o.from) && beforeNouns[o.after().key]:
		return o.named().atMostDoubtful("it may be a verb there")
	}
	return o.unlessLonger()
}

// unlessLonger doubts a name that stands beside another capitalised word: Ana Lopez is not Ana Silva.
func (o occurrence) unlessLonger() Match {
	continues := func(w word) bool { return w.capitalised() && !isFunction(w) && !times[w.key] && !titles[w.key] }
	before, after := o.before(), o.after()
	preceded := continues(before) && !before.possessive && !beforeNames[before.key]
	// A sentence's first word has its capital anyway, but before a surname it is likely a name.
	preceded = preceded && (!o.opensSentence(o.from-1) || o.name.surname)
	followed := continues(after) && (!o.titled || !isOrdinary(after))
	switch {
	case !preceded && !followed:
		return o.named()
	case o.name.part:
		return Match{}
	}
	return o.named().atMostDoubtful("that may be part of another name")
}

// uncased reports whether the text's writer uses no capitals at all.
func (o occurrence) uncased() bool { return !slices.ContainsFunc(o.words, word.capitalised) }

// gradeUnspaced has no capitals or spaces to go by, so it goes by length and by the first character.
func (o occurrence) gradeUnspaced() Match {
	var key string
	for _, w := range o.name.words {
		key += w.key
	}
	ordinary := ordinaryChinese[key] || graph.RelationOf(key) != ""
	switch {
	case len(o.name.words) == 1, ordinary && (o.name.place || beforeAdjectives[o.before().key]):
		return Match{}
	case ordinary:
		return o.named().atMostDoubtful("that is also an ordinary word")
	case len(o.name.words) == 2 && !o.name.place && !surnames[o.name.words[0].key] && len(o.words) > 2:
		return o.named().atMostDoubtful("two characters may be part of other words")
	}
	return o.named()
}
