package rank

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/weftlog/weft/services/internal/memory/text"
)

// termsOf adds each Chinese character to a text's terms, since a word of one character is in no
// pair that another text would share.
func termsOf(s string) []string { return append(text.Terms(s), characterTerms(s)...) }

func characterTerms(s string) (terms []string) {
	for i, r := range s {
		if text.IsHan(r) {
			terms = append(terms, text.Terms(s[i:i+utf8.RuneLen(r)])...)
		}
	}
	return terms
}

// lexical is a question's BM25 scores for each unit alone, and with its neighbouring turns.
type lexical struct{ words, turns signal }

func rarity(having, all int) float32 {
	return float32(math.Log(1 + (float64(max(all-having, 0))+0.5)/(float64(having)+0.5)))
}

// having counts the units that have a term.
func (x *Index) having(term string) int {
	if p := x.terms[term]; p != nil {
		return p.units
	}
	return 0
}

func (x *Index) rarityOf(term string) float32 { return rarity(x.having(term), x.Len()) }

// frequency is a count discounted by the length of the text that has it.
func (s *search) frequency(count, length int32, mean float32) float32 {
	b := float32(s.LengthNorm)
	return float32(count) / (1 - b + b*float32(length)/max(mean, 1))
}

func (s *search) saturate(frequency float32) float32 {
	return frequency / (frequency + float32(s.Saturation))
}

// occurrences calls visit with each live unit that has the term.
func (s *search) occurrences(term string, visit func(i slot, count int32, frequency float32)) {
	p := s.Index.terms[term]
	if p == nil {
		return
	}
	mean := float32(s.eventTerms) / float32(max(s.events, 1))
	for _, at := range p.list {
		if s.isLive[at.slot] {
			visit(at.slot, int32(at.count), s.frequency(int32(at.count), int32(at.length), mean))
		}
	}
}

// frameShare is what a word of the question's frame counts for.
const frameShare = 0.5

// matchWords scores every unit by itself, with its neighbours, by its sitting and by its day.
// Each extent is scored as one text, so that it gains by having more of the question's words
// rather than the same word again.
func (s *search) matchWords() {
	l := lexical{s.newSignal(), s.newSignal()}
	meanDay := float32(s.eventTerms) / float32(max(len(s.dayLengths), 1))
	byDay := make([]float32, len(s.days))
	around, inDay := newTally(len(s.entries)), newTally(len(s.days))
	defer around.release()
	defer inDay.release()
	for _, term := range s.terms {
		weight := s.rarityOf(term)
		if frameTerms[term] {
			weight *= frameShare
		}
		s.occurrences(term, func(i slot, count int32, frequency float32) {
			l.words[i] += weight * s.saturate(frequency)
			around.add(i, frequency)
			s.spread(i, frequency, around.add)
			if s.isEvent[i] {
				inDay.add(s.unitDays[i], float32(count))
			}
		})
		s.addRelated(term, around)
		around.drain(func(i slot, frequency float32) {
			l.turns[i] += weight * s.saturate(frequency)
		})
		inDays := rarity(len(inDay.touched), len(s.dayLengths))
		inDay.drain(func(place int32, count float32) {
			byDay[place] += inDays * s.saturate(s.frequency(int32(count), s.dayLengths[s.days[place]], meanDay))
		})
	}

	s.lexical = l
	s.addStage("words", s.Words, s.normalise(l.words))
	s.addStage("turns", s.Turns, s.normalise(l.turns))
	copy(s.own, l.words)
	s.run("session", s.Session, s.matchSittings)
	s.run("day", s.Day, func(signal signal) {
		for i, place := range s.unitDays {
			signal[i] = byDay[place]
		}
		s.normalise(signal)
	})
}

// matchSittings scores each sitting as one text. What is in no conversation is a sitting by itself.
func (s *search) matchSittings(signal signal) {
	sittings, sittingTerms := 0, int32(0)
	for i := range s.entries {
		if e := &s.entries[i]; e.sitting == slot(i) && e.live {
			sittings++
			sittingTerms += e.sittingLength
		}
	}
	mean := float32(sittingTerms) / float32(max(sittings, 1))

	bySitting, inSitting := s.newSignal(), newTally(len(s.entries))
	defer inSitting.release()
	for _, term := range s.terms {
		s.occurrences(term, func(i slot, count int32, _ float32) {
			if sitting := s.entries[i].sitting; sitting != 0 {
				inSitting.add(sitting, float32(count))
			}
		})
		weight := rarity(len(inSitting.touched), sittings)
		inSitting.drain(func(i slot, count float32) {
			bySitting[i] += weight * s.saturate(s.frequency(int32(count), s.entries[i].sittingLength, mean))
		})
	}
	for i := range s.entries {
		signal[i] = bySitting[s.entries[i].sitting]
	}
	s.normalise(signal)
	for i := range s.entries {
		if s.entries[i].sitting == 0 {
			signal[i] = s.lexical.words[i]
		}
	}
}

// wordShare weighs a term as a word of the question (asked) and as a word of a unit (had). A Chinese term
// counts for less than a whole word. About half of all pairs of characters straddle two words, and more of
// the pairs that memory lacks do; most single characters are only part of a word.
func (s *search) wordShare(term string) (asked, had float32) {
	switch first, size := utf8.DecodeRuneInString(term); {
	case !text.IsHan(first):
		return 1, 1
	case len(term) == size:
		return 0.3, 0.3
	case s.having(term) > 0:
		return 0.6, 1
	}
	return 0.25, 0
}

// tally sums values by slot. It counts in fixed point, so that the sum does not depend on the
// order of the slots, which is that of arrival.
type tally struct {
	sums    []int64
	touched []slot
}

const tallyUnit = 1 << 20

// spareTallies are all drained.
var spareTallies = sync.Pool{New: func() any { return new(tally) }}

func newTally(slots int) *tally {
	t := spareTallies.Get().(*tally)
	t.sums = append(t.sums, make([]int64, max(0, slots-len(t.sums)))...)
	return t
}

func (t *tally) release() {
	t.drain(func(slot, float32) {})
	spareTallies.Put(t)
}

func (t *tally) add(i slot, value float32) {
	if t.sums[i] == 0 {
		t.touched = append(t.touched, i)
	}
	t.sums[i] += max(1, int64(value*tallyUnit))
}

func (t *tally) drain(visit func(slot, float32)) {
	for _, i := range t.touched {
		visit(i, float32(t.sums[i])/tallyUnit)
		t.sums[i] = 0
	}
	t.touched = t.touched[:0]
}

const (
	feedbackTerms = 30
	// maxFeedbackRunes bounds how much of one seed is read.
	maxFeedbackRunes = 2000
)

// trust is how much a seed counts beside the best one.
func (s *search) trust(seed slot) float32 {
	const sharpness = 3
	return float32(math.Exp(float64(s.score[seed]-s.score[s.seeds[0]]) * sharpness))
}

// feedback searches again, for the rare words that the best matches have and the question lacks.
func (s *search) feedback(signal signal) {
	weights := map[string]float32{}
	for _, seed := range s.seeds {
		for _, term := range distinct(text.Terms(text.Clip(s.entries[seed].Text, maxFeedbackRunes))) {
			if s.having(term) > 1 && !slices.Contains(s.terms, term) {
				weights[term] += s.trust(seed) * s.rarityOf(term)
			}
		}
	}
	terms := slices.SortedFunc(maps.Keys(weights), func(a, b string) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b))
	})
	terms = terms[:min(len(terms), feedbackTerms)]
	for _, term := range terms {
		weight := weights[term]
		s.occurrences(term, func(i slot, _ int32, frequency float32) { signal[i] += weight * s.saturate(frequency) })
	}
	s.normalise(signal)
	s.result.Trace.Feedback = terms
}
