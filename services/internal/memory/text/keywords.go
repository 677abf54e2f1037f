package text

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxPhraseRunes bounds a Chinese keyword that is put together from pairs.
const maxPhraseRunes = 5

// edgeRunes are Chinese characters that stand between the words of a subject, seldom inside one.
const edgeRunes = "我你您他她它们这那哪个些是在有和与或也都就还又很太不没把被给让从吧么去想请帮一几"

// candidate is a term with how often it occurs, and where it first does.
type candidate struct {
	Word
	text, count, lastText int
	score                 float64
}

// Keywords returns at most n words that say what the texts are about, best first, as written.
// A word counts most for each text that has it, then for being in the first, its repeats and its length.
func Keywords(texts []string, n int) []string {
	var candidates []*candidate
	byTerm := map[string]*candidate{}
	for i, s := range texts {
		for w := range Words(s) {
			if !w.Topical() || looseHan(w.Term) {
				continue
			}
			c := byTerm[w.Term]
			if c == nil {
				c = &candidate{Word: w, text: i, lastText: -1, score: float64(min(len(w.Surface), 9)) / 20}
				byTerm[w.Term] = c
				candidates = append(candidates, c)
				if i == 0 {
					c.score += 0.5
				}
			}
			c.count++
			c.score += 0.3
			if c.lastText != i {
				c.lastText = i
				c.score++
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(b.score, a.score) })

	var keywords []string
	for _, c := range candidates {
		if len(keywords) >= n {
			break
		}
		keyword := c.Surface
		if first, _ := utf8.DecodeRuneInString(keyword); IsHan(first) {
			// One that shares a character with a better keyword most likely straddles its edge.
			keyword = phrase(texts[c.text], c, byTerm)
			if keyword == "" || slices.ContainsFunc(keywords, func(k string) bool { return strings.ContainsAny(k, keyword) }) {
				continue
			}
		}
		keywords = append(keywords, keyword)
	}
	if len(keywords) == 0 && len(candidates) > 0 && n > 0 {
		return []string{candidates[0].Surface}
	}
	return keywords
}

// looseHan reports whether a Chinese term is unlikely to be a word: it is a single character,
// or begins or ends with a grammatical one.
func looseHan(term string) bool {
	first, size := utf8.DecodeRuneInString(term)
	last, _ := utf8.DecodeLastRuneInString(term)
	return IsHan(first) && (size == len(term) || strings.ContainsRune(edgeRunes, first) || strings.ContainsRune(edgeRunes, last))
}

// phrase widens a pair to the word that it is part of, by taking in the overlapping pairs that
// occur about as often. Text that never repeats shows no edges of words, so there a long
// stretch gives "".
func phrase(s string, c *candidate, byTerm map[string]*candidate) string {
	belongs := func(pair string) bool {
		other := byTerm[pair]
		return other != nil && other.count*4 >= c.count*3
	}
	start, end := c.Offset, c.Offset+len(c.Surface)
	for runes := 2; runes <= maxPhraseRunes; runes++ {
		_, before := utf8.DecodeLastRuneInString(s[:start])
		_, first := utf8.DecodeRuneInString(s[start:])
		_, last := utf8.DecodeLastRuneInString(s[:end])
		_, after := utf8.DecodeRuneInString(s[end:])
		switch {
		case after > 0 && belongs(s[end-last:end+after]):
			end += after
		case before > 0 && belongs(s[start-before:start+first]):
			start -= before
		default:
			return s[start:end]
		}
	}
	if c.count == 1 {
		return ""
	}
	return s[start:end]
}
