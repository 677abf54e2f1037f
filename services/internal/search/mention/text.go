package mention

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/services/internal/memory/graph"
)

// InText says whether a text has the subject's name, number or email address.
func (s *Subject) InText(text string) Match { return s.inText(text, false) }

// inText is InText. If the text is itself a name, every capital in it counts as a sign of one.
func (s *Subject) inText(text string, isName bool) Match {
	best := s.byNumber(text).Or(s.byEmail(text))
	words := wordsOf(text)
	titled := !isName && !slices.ContainsFunc(words, func(w word) bool { return w.lowerCase() && !isFunction(w) })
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
	punctuated := titles[previous.key] && first.gap == ". " || greetings[previous.key] && first.gap == ", "
	if first.follows() || first.unspaced && first.gap == "" || punctuated {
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

// opensSentence is also true after a comma or an emoji, where people often begin again with a capital.
func (o occurrence) opensSentence(at int) bool {
	if at == 0 {
		return true
	}
	previous := o.words[at-1]
	return strings.TrimSpace(o.words[at].gap) != "" && !titles[previous.key] && !greetings[previous.key] || strings.Contains(o.words[at].gap, "\n")
}

// introduced reports whether the words beside it are those that stand beside a person's name.
func (o occurrence) introduced() bool {
	before := o.before().key
	return !o.name.place && (greetings[before] || beforeNames[before] || titles[before] || o.words[o.to-1].possessive)
}

func (o occurrence) inDate() bool {
	w, before, after := o.words[o.from], o.before(), o.after()
	numbered := before.isDateNumber() || after.isDateNumber()
	return (months[w.key] || times[w.key]) && (beforeDates[before.key] || numbered) || shortMonths[w.key] && numbered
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
	case o.inDate():
		return Match{}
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
		return o.named().AtMostDoubtful("those may be ordinary words")
	}
	if !o.name.place && !o.titled && continuesName(o.after()) {
		return o.named().AtMostDoubtful("that may be part of another name")
	}
	return o.named()
}

// gradeOrdinary takes a word such as "will" or "work" for a name only if both its capital and the
// words beside it say so.
func (o occurrence) gradeOrdinary() Match {
	w, before, after := o.words[o.from], o.before(), o.after()
	opens := o.opensSentence(o.from)
	unsure := o.named().AtMostDoubtful("that is also an ordinary word")
	switch {
	case !w.capitalised() && o.uncased() && (addressing[before.key] || w.possessive) && !o.name.place && !bareVerbs[after.key]:
		return unsure // "ask mark about it", from someone who uses no capitals.
	case !w.capitalised(), beforeNouns[before.key] && o.titled:
		return Match{}
	case len(o.words) == 1:
		return unsure
	case opens && (o.name.place || afterVerbs[after.key] || bareVerbs[after.key]):
		return Match{}
	case opens, o.name.place, w.shouted(), months[w.key], times[w.key], graph.RelationOf(w.key) != "", beforeNouns[before.key]:
		return unsure
	case !o.introduced() && !afterNames[after.key]:
		return unsure
	}
	return o.unlessLonger()
}

// gradeDistinctive is for a word that is not known to be ordinary. The list of those is short, so
// a word that is written or used like one is still doubted.
func (o occurrence) gradeDistinctive() Match {
	w, after := o.words[o.from], o.after()
	asKnown := o.name.lowerCase && !o.name.place
	addressed := addressing[o.before().key] && !o.name.place
	opens := w.capitalised() && o.opensSentence(o.from)
	switch {
	case len(o.words) == 1:
		return o.named()
	case w.lowerCase() && o.name.part && !addressed && !o.uncased():
		return Match{} // "It cost 30 yuan" is not about Gao Yuan.
	case w.lowerCase() && !asKnown && !addressed:
		return o.named().AtMostDoubtful("not as a name is written")
	case opens && (beforeNouns[after.key] || objects[after.key] || o.name.place && after.key != ""):
		return o.named().AtMostDoubtful("it may have its capital only for opening a sentence")
	}
	return o.unlessLonger()
}

func continuesName(w word) bool {
	return w.capitalised() && !isFunction(w) && !times[w.key] && !titles[w.key]
}

// unlessLonger doubts a name that stands beside another capitalised word: Ana Lopez is not Ana Silva.
func (o occurrence) unlessLonger() Match {
	before := o.before()
	preceded := continuesName(before) && !before.possessive && !beforeNames[before.key] && !greetings[before.key]
	// A sentence's first word has its capital anyway, but before a surname it is likely a name.
	preceded = preceded && (!o.opensSentence(o.from-1) || o.name.surname)
	switch {
	case !preceded && !continuesName(o.after()):
		return o.named()
	case o.name.part:
		return Match{}
	}
	return o.named().AtMostDoubtful("that may be part of another name")
}

// uncased reports whether the text's writer uses no capitals at all.
func (o occurrence) uncased() bool { return !slices.ContainsFunc(o.words, word.capitalised) }

// gradeUnspaced has no capitals or spaces to go by. Three characters seldom meet by chance, but two
// often do, as 李明 does in 行李明天, so those must also stand where a name would.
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
		return o.named().AtMostDoubtful("that is also an ordinary word")
	case len(o.name.words) == 2 && len(o.words) > 2 && !o.standsApart():
		return o.named().AtMostDoubtful("two characters may be part of other words")
	}
	return o.named()
}

func (o occurrence) standsApart() bool {
	before := o.before()
	begins := !before.unspaced
	if o.name.place {
		return begins || beforeChinesePlaces[before.key]
	}
	goesOn := o.to < len(o.words) && o.words[o.to].gap == "" && endsChineseNames[o.words[o.to].key]
	return surnames[o.name.words[0].key] && (begins || beforeChineseNames[before.key]) && !goesOn
}
