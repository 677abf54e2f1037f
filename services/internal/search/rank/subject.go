package rank

import (
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/weftlog/weft/services/internal/memory/text"
)

func termSet(words string) map[string]bool {
	set := map[string]bool{}
	for _, term := range text.Terms(words) {
		set[term] = true
	}
	return set
}

var (
	// frameTerms make a question, and are never what it is about: "when did I last go …?"
	frameTerms = termSet(`go get take make come happen last first latest earliest recent recently lately next previous time ever
		long far many much often usually now currently moment right tell show remember recall remind know please hi hello hey
		thanks ok anything something everything thing kind sort`)
	// vagueTerms, and the words that are not topical, are what a question is about only if it has no others.
	vagueTerms = termSet(`name total altogether average date hour minute week month year km kilometre kilometer mile
		spend visit mention favourite favorite new old appointment calendar schedule agenda plan event activity message note summary summarise summarize
		list count sum distance duration place log record history overview`)
	// framePhrases are the frame that single terms cannot tell. They are cut out, since a Chinese one would pair
	// with the characters beside it.
	framePhrases = regexp.MustCompile(`\b(?:types?|number) of\b|\b(?:is|was|are|were)(?: it| that)? called\b|\bcalled\W*$|` +
		`什么时候|为什么|什么|怎么样?|怎样|如何|[上下]一?[次回]|第一次|最[后近早]|一次|多[少久远长]|[几哪][点次天里儿]|时[候间]|现在|目前|刚[才刚]|` +
		`曾经|已经|一共|总共|发生|事情|告诉|记得|知道|请问|一下|名字|安排|日程|列[出举]|所有|全部|统计|距离|` +
		`[我你您他她它们这那哪个些是在有和与或也都就还又很太不没把被给让从对吧么啥谁去过几得叫做干]`)
)

// subject is what a question is about. Evidence is judged by it, and not by the question's other words.
type subject struct {
	// words are its topical words or, if it has none and so is vague, whatever else is not its frame.
	words []synonym
	vague bool
	// people are the terms of the people whom it names. They narrow a subject, and alone do not meet it.
	people []string
}

// subjectOf reads a folded text. The known words are part of the subject, whatever the text.
func subjectOf(said string, known []synonym, isPerson func(term string) bool) subject {
	var vague []synonym
	sub := subject{words: slices.Clone(known)}
	add := func(term string, topical bool) {
		has := func(words []synonym) bool {
			return slices.ContainsFunc(words, func(w synonym) bool { return w.term == term })
		}
		switch {
		case frameTerms[term], len(sub.words)+len(vague)+len(sub.people) >= maxTerms, has(sub.words), has(vague), slices.Contains(sub.people, term):
		case isPerson(term):
			sub.people = append(sub.people, term)
		case topical && !vagueTerms[term]:
			sub.words = append(sub.words, synonym{term: term})
		default:
			vague = append(vague, synonym{term: term})
		}
	}
	said = framePhrases.ReplaceAllString(said, " ")
	for w := range text.Words(said) {
		if !w.Stop {
			add(w.Term, w.Topical() || w.Term[0] >= '0' && w.Term[0] <= '9')
		}
	}
	for _, term := range characterTerms(said) {
		add(term, text.Word{Term: term}.Topical())
	}

	if len(sub.words) == 0 {
		sub.words, sub.vague = vague, true
	}
	if len(sub.words) == 0 {
		for _, term := range sub.people {
			sub.words = append(sub.words, synonym{term: term})
		}
		sub.people = nil
	}
	for i, w := range sub.words {
		if len(w.others) == 0 {
			sub.words[i].others = otherForms[w.term]
		}
	}
	return sub
}

// Subject lists the terms that say what a text is about: not its frame, nor the people whom it names,
// unless it has nothing else.
func (x *Index) Subject(said string) (terms []string) {
	isPerson := func(term string) bool {
		return slices.ContainsFunc(x.names[term], func(n name) bool { return x.entities[n.entity].Kind == "person" })
	}
	words := subjectOf(text.Fold(said), nil, isPerson).words
	// One character says too little beside a pair.
	hasPairs := slices.ContainsFunc(words, func(w synonym) bool { return !isCharacter(w.term) })
	for _, w := range words {
		if !hasPairs || !isCharacter(w.term) {
			terms = append(terms, w.term)
		}
	}
	return terms
}

func isCharacter(term string) bool {
	first, size := utf8.DecodeRuneInString(term)
	return text.IsHan(first) && size == len(term)
}

// readSubject finds the subject of a question without its dates, and searches for its synonyms too.
func (s *search) readSubject(question string) {
	s.personTerms = map[string][]string{}
	for _, m := range s.named {
		if m.entity.Kind != "person" {
			continue
		}
		for _, term := range m.terms {
			for _, part := range append(characterTerms(term), term) {
				s.personTerms[part] = append(s.personTerms[part], termsOf(m.entity.Name)...)
			}
		}
	}
	isPerson := func(term string) bool {
		_, named := s.personTerms[term]
		return named
	}
	everyday, rest := s.readWordings(question)
	s.subject = subjectOf(rest, everyday, isPerson)
	for _, w := range s.subject.words {
		s.addTerms(slices.DeleteFunc(slices.Clone(w.others), func(term string) bool { return s.having(term) == 0 }))
	}
}

// cover sums, for each unit, the weights of the subject's words and people that it has.
type cover struct {
	words, people signal
	// allWords and allPeople are the sums of a unit that has everything.
	allWords, allPeople float32
	// touched lists the slots that have a word.
	touched []slot
	// last numbers the term that was last added to each slot, so that none counts twice.
	last signal
}

func (s *search) newCover() *cover {
	return &cover{words: s.newSignal(), people: s.newSignal(), last: s.newSignal()}
}

func (c *cover) add(i slot, term int, weight float32, isPerson bool) {
	if c.last[i] == float32(term+1) || weight == 0 {
		return
	}
	c.last[i] = float32(term + 1)
	if isPerson {
		c.people[i] += weight
		return
	}
	if c.words[i] == 0 {
		c.touched = append(c.touched, i)
	}
	c.words[i] += weight
}

// share is how much of the subject a unit has, from 0 to 1. To lack a person lowers it; to have one does not raise it.
func (c *cover) share(i slot) float32 {
	if c.words[i] == 0 {
		return 0
	}
	return min(1, c.words[i]/c.allWords, (c.words[i]+c.people[i])/(c.allWords+c.allPeople))
}

// matchSubject works out how much of the subject each unit has: alone, and with the turns around it.
func (s *search) matchSubject() {
	s.alone, s.nearby = s.newCover(), s.newCover()
	words := slices.Clone(s.subject.words)
	for _, term := range s.subject.people {
		w := synonym{term: term}
		if !slices.Contains(s.personTerms[term], term) {
			w.others = s.personTerms[term] // "My mother" is met by her name.
		}
		words = append(words, w)
	}
	var allWords, allPeople float32
	for n, w := range words {
		terms, isPerson := append([]string{w.term}, w.others...), n >= len(s.subject.words)
		commonest := slices.MaxFunc(terms, func(a, b string) int { return s.having(a) - s.having(b) })
		asked, had := s.wordShare(commonest)
		weight := s.rarityOf(commonest)
		if s.having(commonest) == 0 && !isPerson && len(s.subject.words) <= 2 {
			weight *= 2 // Half of "cholesterol level" is nothing. A longer subject can spare a word.
		}
		if isPerson {
			allPeople += weight * asked
		} else {
			allWords += weight * asked
		}
		addNearby := func(i slot, _ float32) { s.nearby.add(i, n, weight*had, isPerson) }
		for _, term := range terms {
			s.occurrences(term, func(i slot, _ int32, _ float32) {
				s.alone.add(i, n, weight*had, isPerson)
				addNearby(i, 1)
				s.spread(i, 1, addNearby)
			})
		}
	}
	s.alone.allWords, s.alone.allPeople = allWords, allPeople
	s.nearby.allWords, s.nearby.allPeople = allWords, allPeople

	for _, i := range s.nearby.touched {
		if s.allowed[i] {
			s.coverage = max(s.coverage, s.nearby.share(i))
		}
	}
}

// wholeSubject favours what has all of the subject, with the turns around it, over what has one word of it often.
func (s *search) wholeSubject(signal signal) {
	for _, i := range s.nearby.touched {
		signal[i] = s.nearby.share(i)
	}
}

// frameSimilarity is about what a question's frame and names add to its cosine with a text that shares them.
const frameSimilarity = 0.15

// judgeSimilarity notes how close an allowed unit's meaning is to the subject.
func (s *search) judgeSimilarity(i slot, cosine float32) {
	if s.entries[i].timeZone() != "" {
		return // Its vector is close to any question about the zone's city.
	}
	if s.lexical.words[i] > 0 && s.nearby.words[i] == 0 {
		cosine -= frameSimilarity
	}
	s.similarity = max(s.similarity, cosine)
	if rounded(cosine) >= s.MinSimilarity {
		s.apt[i] = true
	}
}

func (s *search) enough(share float32) bool { return share > 0 && rounded(share) >= s.MinCoverage }

// good reports whether a unit is good evidence, rather than only the best that there is.
func (s *search) good(i slot) bool {
	if s.apt[i] || s.enough(s.nearby.share(i)) {
		return true
	}
	return s.subject.vague && s.inPeriod(i) && (len(s.subject.people) == 0 || s.nearby.people[i] > 0)
}
