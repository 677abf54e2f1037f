package episode

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// maxBodyBytes is how much of one event's text is read. The rest is still held, and searchable.
const maxBodyBytes = 2000

func body(e *model.Evidence) string {
	s := text.Body(e)
	if len(s) > maxBodyBytes {
		return strings.ToValidUTF8(s[:maxBodyBytes], "")
	}
	return s
}

func bodies(events []*model.Evidence) []string {
	texts := make([]string, len(events))
	for i, e := range events {
		texts[i] = body(e)
	}
	return texts
}

// quotation is a sentence, and the index of the text that it is from.
type quotation struct {
	sentence string
	text     int
}

// extract picks at most n sentences that cover the keywords between them, in their own order.
// Early and short sentences are preferred, since people say first what they are talking about.
func extract(texts, keywords []string, n int) []quotation {
	var all []quotation
	var folded []string
	for i, s := range texts {
		for _, sentence := range text.Sentences(s) {
			all = append(all, quotation{sentence, i})
			folded = append(folded, strings.ToLower(sentence))
		}
	}
	weights, wanted := make([]float64, len(keywords)), make([]string, len(keywords))
	for k, keyword := range keywords {
		weights[k] = 1 / math.Sqrt(float64(k+1))
		wanted[k] = strings.ToLower(keyword)
	}

	var picked []int
	for len(picked) < min(n, len(all)) {
		best, bestScore := 0, 0.0
		for i, sentence := range folded {
			score := 0.0
			for k, keyword := range wanted {
				if weights[k] > 0 && strings.Contains(sentence, keyword) {
					score += weights[k]
				}
			}
			score /= (1 + float64(all[i].text) + float64(i)/10) * (1 + float64(len(sentence))/80)
			if score > bestScore {
				best, bestScore = i, score
			}
		}
		if bestScore == 0 && len(picked) > 0 {
			break
		}
		picked = append(picked, best)
		for k, keyword := range wanted {
			if strings.Contains(folded[best], keyword) {
				weights[k] = 0
			}
		}
	}
	slices.Sort(picked)
	quotations := make([]quotation, len(picked))
	for i, at := range picked {
		quotations[i] = all[at]
	}
	return quotations
}

// headline returns the one sentence that says best what the texts are about.
func headline(texts, keywords []string) string {
	best := extract(texts, keywords, 1)
	if len(best) == 0 {
		return ""
	}
	return asTitle(best[0].sentence)
}

func asTitle(sentence string) string {
	limit := maxTitleRunes
	if len(sentence) > 2*utf8.RuneCountInString(sentence) {
		limit /= 2 // A Chinese character is twice as wide.
	}
	return text.Capital(strings.TrimRight(text.Clip(sentence, limit), ".。"))
}

// A scene's gist comes from its first gistTexts texts, so that it soon stops changing.
// In a conversation it has gistWords topical words, which passes over the greetings.
const (
	gistTexts = 4
	gistWords = 2
)

// gist returns the title that a scene's summary quotes or else its first sentence of substance.
// Unlike headline it reads no further than it must, because scenes are outlined often.
func gist(sc *model.Scene) string {
	wanted := 1
	if sc.Kind == "conversation" {
		wanted = gistWords
	} else if from, to := strings.Index(sc.Summary, "“"), strings.LastIndex(sc.Summary, "”"); from >= 0 && from < to {
		return asTitle(sc.Summary[from+len("“") : to])
	}
	best, most := "", 0
	for _, e := range sc.Texts[:min(len(sc.Texts), gistTexts)] {
		for _, sentence := range text.Sentences(body(e)) {
			topical := 0
			for w := range text.Words(sentence) {
				if w.Topical() {
					topical++
				}
				if topical == wanted {
					return asTitle(sentence)
				}
			}
			if topical > most {
				best, most = sentence, topical
			}
		}
	}
	return asTitle(best)
}
