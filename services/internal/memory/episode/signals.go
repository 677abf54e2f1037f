package episode

import (
	"math"
	"slices"
	"strings"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/portable"
	"github.com/weftlog/weft/services/internal/memory/text"
)

const (
	briefWords = 4
	// longWords is more than people say in one turn of small talk.
	longWords = 60
	// The signals at a turn read lookBack turns before it and lookAhead turns from it on.
	lookBack, lookAhead = 6, 4
	// registerTurns is how many earlier turns decide the register: small talk, or a request being served.
	registerTurns = 16
)

// turn is what segmentation needs of one turn.
type turn struct {
	cues     cueSet
	subjects subjectSet
	terms    []int // Its distinct topical terms, numbered within the conversation.
	// tail is the terms of its last sentence, where a speaker who has replied moves on.
	tail     []int
	tailCues cueSet
	leads    bool // Its speaker has been asking for things, rather than providing them.
}

// Dialogue is a conversation's turns, with scratch space for comparing them.
type Dialogue struct {
	turns         []turn
	before, after []float64 // Each term's weight on either side of a gap. All zero between calls.
}

func readDialogue(events []*model.Evidence, said []string) *Dialogue {
	d, numbers := &Dialogue{turns: make([]turn, len(said))}, map[string]int{}
	for i, s := range said {
		t, words := &d.turns[i], 0
		s = uncontract.Replace(text.Fold(strings.TrimSpace(s)))
		tailOffset := strings.LastIndexAny(strings.TrimRight(s, ".!?。 "), ".!?。") + 1
		for w := range text.Words(s) {
			cues, inTail := cuesAt(s, w, words == 0), w.Offset >= tailOffset
			t.cues |= cues
			if inTail {
				t.tailCues |= cues
			}
			words++
			if !w.Topical() {
				continue
			}
			number, seen := numbers[w.Term]
			if !seen {
				number = len(numbers)
				numbers[w.Term] = number
			}
			t.terms = append(t.terms, number)
			t.subjects |= subjectsByTerm[w.Term]
			if inTail {
				t.tail = append(t.tail, number)
			}
		}
		slices.Sort(t.terms)
		t.terms = slices.Compact(t.terms)

		t.cues |= cueIf(asks, strings.Contains(s, "?")) | cueIf(endsAsking, strings.HasSuffix(s, "?")) |
			cueIf(brief, words <= briefWords) | cueIf(serves, words >= longWords || strings.ContainsAny(s, "0123456789"))
	}
	d.findLeaders(events)
	d.before, d.after = make([]float64, len(numbers)), make([]float64, len(numbers))
	return d
}

// findLeaders tells the sides of a dialogue apart by what each has done so far, since a
// speaker's name says nothing of their role, and either side may speak first.
func (d *Dialogue) findLeaders(events []*model.Evidence) {
	asking := map[string]int{speakerOf(events[0]): 2}
	var previous, other string
	for i := range d.turns {
		t, speaker := &d.turns[i], speakerOf(events[i])
		switch {
		case t.cues.has(offers) && i == 0:
			asking[speaker] = -2
		case t.cues.has(offers) || t.cues.has(offersMore):
			asking[speaker]--
		case t.cues.has(requests) || t.cues.has(thanks):
			asking[speaker]++
		}
		if speaker != previous {
			previous, other = speaker, previous
		}
		t.leads = asking[speaker] >= asking[other]
	}
}

func cueIf(c cue, holds bool) cueSet {
	if holds {
		return 1 << c
	}
	return 0
}

// service says how far the dialogue around a turn is a request being served (1) rather than
// small talk (0). Topics change differently in the two: a request is only made by one side.
func (d *Dialogue) service(at int) float64 {
	served, personal := 0.5, 0.5
	for _, t := range d.turns[max(0, at-registerTurns):min(len(d.turns), at+2*lookAhead)] {
		switch {
		case t.cues.has(serves) || t.cues.has(completes) || t.cues.has(offersMore):
			served++
		case t.cues.has(discloses) || t.cues.has(probes) || t.cues.has(returnsQuestion):
			personal++
		}
	}
	return max(0, min(1, (served/(served+personal)-0.35)/0.35))
}

// gapMeasure is a signal from 0 to 1 about the gap before a turn.
type gapMeasure uint8

const (
	always          gapMeasure = iota
	byLeader                   // The speaker is the side that asks.
	early                      // The conversation has only just begun.
	unanswered                 // No turn follows yet.
	cohesion                   // The words before the gap and after it are alike.
	echo                       // The turn repeats words of the one before.
	echoNext                   // The next turn repeats words from before the gap.
	novelty                    // The turn has new words.
	uptake                     // Later turns take up those new words.
	freshEnding                // The turn's last sentence has words of its own, and points back at nothing.
	freshQuestion              // That sentence is a question.
	ignoresQuestion            // It is so although the turn before asked something.
	sameSubject                // The turn is on a subject of the turns just before.
	newSubject                 // It is on a subject that they were not on.
	subjectTaken               // Later turns take up that subject.
	subjectSpans               // Later turns are on a subject from before the gap.
	measureCount
)

func (d *Dialogue) measures(at int) (m [measureCount]float64) {
	t := &d.turns[at]
	earlier, following := d.turns[max(0, at-lookBack):at], d.turns[at:min(len(d.turns), at+lookAhead)]
	m[always] = 1
	m[byLeader] = unit(t.leads)
	m[early] = unit(at <= 2)
	m[unanswered] = unit(len(following) == 1)

	// A term weighs as much as its nearest mention, and less with each turn from the gap.
	const decay = 0.75
	var beforeNorm, afterNorm, product float64
	var recent, ahead subjectSet
	for i := range earlier {
		e := &earlier[len(earlier)-1-i]
		beforeNorm += mark(d.before, e.terms, portable.Pow(decay, float64(i)))
		if i < 3 {
			recent |= e.subjects
		}
	}
	for i, f := range following[1:] {
		mark(d.after, f.terms, portable.Pow(decay, float64(i)))
		if i < 2 {
			ahead |= f.subjects
		}
	}
	var echoed, fresh, taken float64
	for _, term := range t.terms {
		echoed += unit(d.before[term] == 1)
		if d.before[term] == 0 {
			fresh++
			taken += d.after[term]
		}
	}
	old := func(term int) bool { return d.before[term] > decay*decay*decay }
	tailLooksBack := slices.ContainsFunc(t.tail, old) || t.tailCues.has(refersBack) || t.tailCues.has(agrees)
	if !tailLooksBack && (len(t.tail) > 0 || t.tailCues.has(probes)) {
		m[freshEnding], m[freshQuestion] = 1, unit(t.cues.has(endsAsking))
		m[ignoresQuestion] = unit(at > 0 && d.turns[at-1].cues.has(asks))
	}
	if len(following) > 1 {
		var carried float64
		for _, term := range following[1].terms {
			if _, inTurn := slices.BinarySearch(t.terms, term); !inTurn {
				carried += d.before[term]
			}
		}
		m[echoNext] = share(carried, len(following[1].terms))
	}
	unmark(d.after, following)
	for i, f := range following {
		weight := portable.Pow(decay, float64(i))
		for _, term := range f.terms {
			if d.after[term] == 0 {
				d.after[term] = weight
				afterNorm += float64(weight * weight)
				product += float64(weight * d.before[term])
			}
		}
	}
	unmark(d.before, earlier)
	unmark(d.after, following)

	if product > 0 {
		m[cohesion] = math.Sqrt(product / math.Sqrt(beforeNorm*afterNorm))
	}
	m[echo], m[uptake] = share(echoed, len(t.terms)), share(taken, len(t.terms))
	m[novelty] = fresh / float64(len(t.terms)+1)
	m[sameSubject], m[newSubject] = unit(t.subjects&recent != 0), unit(t.subjects&^recent != 0)
	m[subjectTaken], m[subjectSpans] = unit(t.subjects&^recent&ahead != 0), unit(ahead&recent != 0)
	return m
}

// mark gives a weight to the terms that have none, and returns the sum of the squares given.
func mark(weights []float64, terms []int, weight float64) (squares float64) {
	for _, term := range terms {
		if weights[term] == 0 {
			weights[term] = weight
			squares += float64(weight * weight)
		}
	}
	return squares
}

func unmark(weights []float64, turns []turn) {
	for _, t := range turns {
		for _, term := range t.terms {
			weights[term] = 0
		}
	}
}

// share is the root of a fraction, because the first shared word says more than the fifth.
func share(part float64, whole int) float64 { return math.Sqrt(part / float64(max(whole, 1))) }

func unit(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
