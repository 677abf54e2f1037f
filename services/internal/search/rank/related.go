package rank

import (
	"slices"
	"strings"
)

const (
	// rootLetters is the length of the shortest term that is related to those that begin with it.
	rootLetters = 4
	// maxRelated bounds the related terms of one word.
	maxRelated = 4
)

type rooted struct {
	term string
	*postings
}

// rootOf is a term's first letters. It is empty unless the term is long enough, and all Latin letters.
func rootOf(term string) string {
	if len(term) < rootLetters || strings.ContainsFunc(term, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return ""
	}
	return term[:rootLetters]
}

// relatedTo lists the commonest terms that begin with a term, or with which it begins. They are what the stemmer
// leaves apart: "religious" and "religion", "photo" and "photography".
func (x *Index) relatedTo(term string) (related []string) {
	var kin []rooted
	for _, other := range x.roots[rootOf(term)] {
		if other.term != term && (strings.HasPrefix(other.term, term) || strings.HasPrefix(term, other.term)) && other.units > 0 {
			kin = append(kin, other)
		}
	}
	slices.SortFunc(kin, func(a, b rooted) int {
		if a.units != b.units {
			return b.units - a.units
		}
		return strings.Compare(a.term, b.term)
	})
	for _, other := range kin[:min(len(kin), maxRelated)] {
		related = append(related, other.term)
	}
	return related
}

// addRelated counts the terms that are related to a word of the subject as that word, or as less if they are
// commoner. They only help to rank, and never make evidence good: "plan" is no sign of a "planet".
func (s *search) addRelated(term string, around *tally) {
	if !slices.ContainsFunc(s.subject.words, func(w synonym) bool { return w.term == term }) {
		return
	}
	for _, other := range s.relatedTo(term) {
		share := min(1, s.rarityOf(other)/s.rarityOf(term))
		s.occurrences(other, func(i slot, _ int32, frequency float32) {
			around.add(i, share*frequency)
			s.spread(i, share*frequency, around.add)
		})
	}
}
