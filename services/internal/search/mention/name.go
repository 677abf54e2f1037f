package mention

import (
	"slices"
	"strings"
)

// maxPartedWords is the longest name whose words are also looked for one by one.
const maxPartedWords = 4

// name is one way in which something is called.
type name struct {
	words []word
	place bool
	// lowerCase says that it has never been seen with a capital, as with a handle.
	lowerCase bool
	// part says that it is only a piece of a name, and shared that someone else answers to it too.
	part, shared bool
	// surname says that it is the last part.
	surname bool
}

func newName(written, kind string) *name {
	n := &name{words: wordsOf(written), place: kind == place}
	n.lowerCase = !slices.ContainsFunc(n.words, word.capitalised)
	return n
}

func (n *name) equals(other *name) bool {
	return slices.EqualFunc(n.words, other.words, func(a, b word) bool { return a.key == b.key })
}

func (n *name) unspaced() bool {
	return !slices.ContainsFunc(n.words, func(w word) bool { return !w.unspaced })
}

// parts lists the pieces by which people shorten a name: a given name or a surname.
func (n *name) parts() []*name {
	if len(n.words) < 2 || len(n.words) > maxPartedWords {
		return nil
	}
	if n.unspaced() {
		if len(n.words) != 3 || n.place || !surnames[n.words[0].key] {
			return nil
		}
		return []*name{{words: n.words[1:], part: true}}
	}
	var parts []*name
	for i, w := range n.words {
		if w.possessive {
			return nil // Jun is no part of "Jun's sister".
		}
		telling := !isOrdinary(w) || !n.place && !isFunction(w) && !titles[w.key]
		if telling && !w.unspaced && !w.numeric() {
			parts = append(parts, &name{words: n.words[i : i+1], place: n.place, part: true, surname: i == len(n.words)-1})
		}
	}
	return parts
}

// standsAt reports whether the name's words begin at one of a text's, within one clause.
func (n *name) standsAt(words []word, at int) bool {
	if at+len(n.words) > len(words) {
		return false
	}
	for i, own := range n.words {
		w := words[at+i]
		if w.key != own.key || i > 0 && !n.bridges(own.gap, w.gap) {
			return false
		}
	}
	return true
}

// bridges reports whether a name can run across a gap. An address is written over commas and lines.
func (n *name) bridges(own, gap string) bool {
	const marks, maxGapBytes = ",.;:!?\n，。；：！？、", 6
	switch {
	case gap == own:
		return true
	case len(gap) > maxGapBytes:
		return false
	}
	punctuated := n.place && !n.unspaced() || strings.ContainsAny(own, marks)
	return punctuated || gap == "." || !strings.ContainsAny(gap, marks)
}

// qualify lowers a match by what is known of the name itself.
func (n *name) qualify(m Match) Match {
	switch {
	case n.part:
		return m.AtMostDoubtful("that is only part of the name")
	case n.shared:
		return m.AtMostDoubtful("that could also be someone else's")
	}
	return m
}
