package mention

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weftlog/weft/services/internal/memory/text"
)

// word is one word of a text or, in a script without spaces, one character.
type word struct {
	// key is its folded form, without a possessive ending.
	key string
	// written is the word as it stands, and gap what stands between it and the one before.
	written, gap string
	possessive   bool
	unspaced     bool
}

func isUnspaced(r rune) bool {
	return text.IsHan(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Hangul, unicode.Thai)
}

func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.Is(unicode.Mn, r) && !unicode.Is(unicode.Variation_Selector, r)) && !isUnspaced(r)
}

func wordsOf(s string) []word {
	var words []word
	for at, last := 0, 0; at < len(s); {
		r, size := utf8.DecodeRuneInString(s[at:])
		end := at + size
		if inWord(r) {
			end = wordEnd(s, at)
		}
		if inWord(r) || isUnspaced(r) {
			words = append(words, newWord(s[at:end], s[last:at], isUnspaced(r)))
			last = end
		}
		at = end
	}
	return words
}

// wordEnd keeps an apostrophe inside a word, so that Don is not found in "don't".
func wordEnd(s string, at int) int {
	for i, r := range s[at:] {
		next, _ := utf8.DecodeRuneInString(s[min(at+i+utf8.RuneLen(r), len(s)):])
		if !inWord(r) && (r != '\'' && r != '’' || !inWord(next)) {
			return at + i
		}
	}
	return len(s)
}

func newWord(written, gap string, unspaced bool) word {
	w := word{written: written, gap: gap, unspaced: unspaced}
	w.key, w.possessive = strings.CutSuffix(text.Fold(written), "'s")
	w.key = strings.TrimSuffix(strings.TrimSuffix(w.key, "'ll"), "'d")
	w.key = cmp.Or(abbreviations[w.key], w.key)
	return w
}

// lowerCase is false in a script that has no cases.
func (w word) lowerCase() bool {
	return !strings.ContainsFunc(w.written, unicode.IsUpper) && strings.ContainsFunc(w.written, unicode.IsLower)
}

func (w word) capitalised() bool {
	first, _ := utf8.DecodeRuneInString(w.written)
	return unicode.IsUpper(first)
}

func (w word) shouted() bool {
	return w.capitalised() && !strings.ContainsFunc(w.written, unicode.IsLower)
}

func (w word) numeric() bool { return !strings.ContainsFunc(w.key, unicode.IsLetter) }

// follows reports whether only a space parts the word from the one before.
func (w word) follows() bool { return w.gap == " " || w.gap == "\u00a0" }

func spell(words []word) string {
	var b strings.Builder
	for i, w := range words {
		if i > 0 {
			b.WriteString(w.gap)
		}
		b.WriteString(w.written)
	}
	return b.String()
}

func quote(s string) string {
	const maxRunes = 60
	return strconv.Quote(text.Clip(s, maxRunes))
}

// isDateNumber is true of 4, 4th and 2026, but not of 3pm.
func (w word) isDateNumber() bool {
	rest := strings.TrimLeft(w.key, "0123456789")
	return rest != w.key && slices.Contains([]string{"", "st", "nd", "rd", "th"}, rest)
}
