package text

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// maxWordBytes bounds a term. A longer word is a hash or an encoded blob, and is dropped.
const maxWordBytes = 64

// Word is one word of a text, or one pair of neighbouring Chinese characters.
type Word struct {
	// Surface is the word as written, and Offset is where it starts, in bytes.
	Surface string
	Offset  int
	// Term is its normal form: lower case, without accents, stemmed. A stop word is not stemmed.
	Term string
	// Stop says that it is a function word, which says nothing of the subject.
	Stop bool
}

// Terms returns the normal forms of the words of s in order, without the stop words.
func Terms(s string) []string {
	var terms []string
	for w := range Words(s) {
		if w.Stop {
			continue
		}
		if terms == nil {
			terms = make([]string, 0, 1+len(s)/8)
		}
		terms = append(terms, w.Term)
	}
	return terms
}

// Words yields every word of s, stop words included. Chinese, which has no spaces, gives
// overlapping pairs of characters; a character that stands alone gives itself.
func Words(s string) iter.Seq[Word] {
	return func(yield func(Word) bool) {
		env := snowballstem.NewEnv("")
		for at := 0; at < len(s); {
			r, size := utf8.DecodeRuneInString(s[at:])
			end, more := at+size, true
			switch {
			case isParticle(r):
				more = yield(Word{s[at:end], at, s[at:end], true})
			case IsHan(r):
				end, more = yieldPairs(s, at, yield)
			case isWordRune(r):
				end = wordEnd(s, at)
				if end-at <= maxWordBytes {
					more = yield(spacedWord(s[at:end], at, env))
				}
			}
			if !more {
				return
			}
			at = end
		}
	}
}

// IsStop reports whether a folded word is a function word.
func IsStop(word string) bool { return stopWords[word] }

// IsHan reports whether r is a Chinese character, or Japanese kana, which has no spaces either.
func IsHan(r rune) bool {
	return r >= 0x2E80 && (r >= 0x4E00 && r <= 0x9FFF || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana))
}

func isWordRune(r rune) bool {
	return unicode.IsLetter(r) && !IsHan(r) || unicode.IsDigit(r)
}

// wordEnd finds the end of the word that starts at s[at]. An apostrophe may be inside it.
func wordEnd(s string, at int) int {
	for i, r := range s[at:] {
		if isWordRune(r) || r >= 0x300 && r < 0xFE00 && unicode.IsMark(r) {
			continue
		}
		if r == '\'' || r == '’' {
			if next, _ := utf8.DecodeRuneInString(s[at+i+utf8.RuneLen(r):]); isWordRune(next) {
				continue
			}
		}
		return at + i
	}
	return len(s)
}

func spacedWord(surface string, offset int, env *snowballstem.Env) Word {
	term := strings.TrimSuffix(Fold(surface), "'s")
	if stopWords[term] {
		return Word{surface, offset, term, true}
	}
	if base, ok := irregular[term]; ok {
		term = base
	}
	if len(term) > 2 && term[len(term)-1] >= 'a' && term[len(term)-1] <= 'z' {
		env.SetCurrent(term)
		english.Stem(env)
		term = env.Current()
	}
	return Word{surface, offset, term, false}
}

// Fold puts s in lower case, with ordinary widths and apostrophes and without Latin accents.
func Fold(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(s)
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r >= 0x300 && r <= 0x36F:
			return -1
		case r == '’':
			return '\''
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(s)))
}

// yieldPairs yields the run of Chinese characters that starts at s[at], and returns its end.
func yieldPairs(s string, at int, yield func(Word) bool) (end int, more bool) {
	previous, size := utf8.DecodeRuneInString(s[at:])
	start, end := at, at+size
	for {
		r, size := utf8.DecodeRuneInString(s[end:])
		if !IsHan(r) || isParticle(r) {
			break
		}
		pair := s[start : end+size]
		if !yield(Word{pair, start, pair, stopWords[pair] || functionRunes[previous] && functionRunes[r]}) {
			return end, false
		}
		previous, start, end = r, end, end+size
	}
	if start == at {
		return end, yield(Word{s[at:end], at, s[at:end], functionRunes[previous]})
	}
	return end, true
}

// isParticle reports whether r is a grammatical particle, across which no pair is formed.
func isParticle(r rune) bool {
	switch r {
	case '的', '了', '吗', '呢', '啊', '呀', '哦', '嗯', '嘛':
		return true
	}
	return false
}
