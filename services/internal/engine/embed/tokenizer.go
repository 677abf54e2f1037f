package embed

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxTokens is where a text is cut, its two marks included.
	maxTokens = 128
	// A WordPiece word with more characters than this is unknown.
	maxWordRunes = 100
)

// tokenizer reads the two kinds of Hugging Face tokenizer.json that sentence encoders use:
// BERT's WordPiece and SentencePiece's Unigram.
type tokenizer struct {
	ids                  map[string]int64
	first, last, unknown int64
	lowercase            bool

	scores       []float32 // By id. Only Unigram has them.
	longest      int       // In bytes.
	unknownScore float32
}

func readTokenizer(dir string) (*tokenizer, error) {
	doc, err := os.ReadFile(filepath.Join(dir, tokenizerFile))
	if err != nil {
		return nil, err
	}
	t, err := parseTokenizer(doc)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", tokenizerFile, err)
	}
	return t, nil
}

func parseTokenizer(doc []byte) (*tokenizer, error) {
	var file struct {
		Normalizer struct{ Lowercase bool }
		Model      struct {
			Type  string
			Vocab json.RawMessage
		}
	}
	if err := json.Unmarshal(doc, &file); err != nil {
		return nil, err
	}
	t := &tokenizer{ids: map[string]int64{}, lowercase: file.Normalizer.Lowercase}
	switch file.Model.Type {
	case "WordPiece":
		if err := json.Unmarshal(file.Model.Vocab, &t.ids); err != nil {
			return nil, err
		}
		return t, t.findMarks("[CLS]", "[SEP]", "[UNK]")
	case "Unigram":
		var pieces [][2]any
		if err := json.Unmarshal(file.Model.Vocab, &pieces); err != nil {
			return nil, err
		}
		for id, entry := range pieces {
			piece, isText := entry[0].(string)
			score, isNumber := entry[1].(float64)
			if !isText || !isNumber {
				return nil, fmt.Errorf("entry %d of the vocabulary is not a piece and a score", id)
			}
			t.ids[piece] = int64(id)
			t.scores = append(t.scores, float32(score))
			t.longest = max(t.longest, len(piece))
			t.unknownScore = min(t.unknownScore, float32(score)-10)
		}
		return t, t.findMarks("<s>", "</s>", "<unk>")
	}
	return nil, fmt.Errorf("its model is %q: want WordPiece or Unigram", file.Model.Type)
}

// findMarks takes the marks out of the vocabulary, so that no text can spell one.
func (t *tokenizer) findMarks(first, last, unknown string) error {
	take := func(mark string, into *int64) error {
		id, ok := t.ids[mark]
		if !ok {
			return fmt.Errorf("the vocabulary has no %s", mark)
		}
		*into = id
		delete(t.ids, mark)
		return nil
	}
	return errors.Join(take(first, &t.first), take(last, &t.last), take(unknown, &t.unknown))
}

func (t *tokenizer) encode(text string) []int64 {
	text = clip(text)
	ids := []int64{t.first}
	if t.scores != nil {
		for _, word := range strings.FieldsFunc(norm.NFKC.String(text), isSeparator) {
			ids = t.appendUnigrams(ids, "▁"+word)
		}
	} else {
		for _, word := range t.bertWords(text) {
			ids = t.appendWordPieces(ids, word)
		}
	}
	return append(ids[:min(len(ids), maxTokens-1)], t.last)
}

// readable reports whether the model knows enough of a text for its vector to mean something.
// An English model sees Chinese as mostly unknown tokens, and would find all of it alike.
func (t *tokenizer) readable(ids []int64) bool {
	unknown := 0
	for _, id := range ids {
		if id == t.unknown {
			unknown++
		}
	}
	return 4*unknown < len(ids)-2
}

func isSeparator(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf) }

// bertWords splits at spaces, and around each punctuation mark and Chinese character.
func (t *tokenizer) bertWords(text string) []string {
	if t.lowercase {
		text = strings.ToLower(norm.NFD.String(text))
	}
	var spaced strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			spaced.WriteByte(' ')
		case r == utf8.RuneError, unicode.In(r, unicode.Cc, unicode.Cf), t.lowercase && unicode.Is(unicode.Mn, r):
		case unicode.IsPunct(r), r < utf8.RuneSelf && unicode.IsSymbol(r), r >= 0x3400 && unicode.Is(unicode.Han, r):
			spaced.WriteString(" " + string(r) + " ")
		default:
			spaced.WriteRune(r)
		}
	}
	return strings.Fields(spaced.String())
}

// appendWordPieces takes the longest known piece again and again.
func (t *tokenizer) appendWordPieces(ids []int64, word string) []int64 {
	if utf8.RuneCountInString(word) > maxWordRunes {
		return append(ids, t.unknown)
	}
	before, prefix := len(ids), ""
	for word != "" {
		end := len(word)
		for ; end > 0; end-- {
			if id, ok := t.ids[prefix+word[:end]]; ok {
				ids = append(ids, id)
				break
			}
		}
		if end == 0 {
			return append(ids[:before], t.unknown)
		}
		word, prefix = word[end:], "##"
	}
	return ids
}

// appendUnigrams takes the most probable split, found from the word's end backwards.
func (t *tokenizer) appendUnigrams(ids []int64, word string) []int64 {
	type step struct {
		score float64
		id    int64
		next  int
	}
	best := make([]step, len(word)+1)
	for start := len(word) - 1; start >= 0; start-- {
		if !utf8.RuneStart(word[start]) {
			best[start].score = math.Inf(-1)
			continue
		}
		_, size := utf8.DecodeRuneInString(word[start:])
		best[start] = step{float64(t.unknownScore) + best[start+size].score, t.unknown, start + size}
		for end := start + size; end <= min(len(word), start+t.longest); end++ {
			if id, ok := t.ids[word[start:end]]; ok {
				if score := float64(t.scores[id]) + best[end].score; score > best[start].score {
					best[start] = step{score, id, end}
				}
			}
		}
	}
	for at := 0; at < len(word); at = best[at].next {
		if id := best[at].id; id != t.unknown || at == 0 || ids[len(ids)-1] != t.unknown {
			ids = append(ids, id)
		}
	}
	return ids
}
