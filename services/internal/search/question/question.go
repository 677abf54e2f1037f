// Package question answers everyday questions, in English and Chinese, by turning them into typed queries.
//
// A question is cut into tokens, each of which is one part: what is asked, of whom, about what, where, when and by
// which operation. A rule for its subject then takes the tokens that it can give a meaning to. If any token is left
// over, the question said something that the query would not, and there is no answer. That is what keeps "why",
// "will", "not" and every unknown word from being answered wrongly.
package question

import (
	"errors"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/search/answer"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// maxBytes is the length beyond which a text is not an everyday question.
const maxBytes = 300

// Asking is who asks a question, and what can be consulted to understand it.
type Asking struct {
	answer.Asking
	// Load gives the memory and the Archive. It is called only for a question that may be answered.
	Load func() (*answer.Memory, reading.Archive, error)
	// Types gives the household's registered types, whose names the lexicon lacks. It may be nil.
	Types func() (custom.Types, error)
}

// meaning is a question as a query.
type meaning struct {
	query event.Query
	// sure says whether a result answers the question. If it is nil, any value does.
	sure func(*event.QueryResult) bool
	// otherwise is a second reading, for when memory has nothing under this one.
	otherwise *meaning
}

// mostUnseen is the share of a total that may rest on what nothing saw before the total is no answer.
const mostUnseen = 0.1

func (m *meaning) accepts(result *event.QueryResult) bool {
	total, _ := result.Value.(float64)
	switch q := m.query; {
	case (q.Op == "sum" || q.Op == "count") && q.GroupBy == "" && result.Covered.Unseen > mostUnseen*total:
		return false
	// Someone of whom nothing is recorded has not lost a comparison.
	case q.GroupBy == "person" && len(result.Groups) < max(2, len(q.Among)):
		return false
	}
	return m.sure == nil || m.sure(result)
}

// Answer is nil if the question is not surely understood, or memory has nothing to compute it from. Its only
// errors are those of reading memory.
func Answer(question string, a Asking) (*event.QueryResult, error) {
	if len(question) > maxBytes {
		return nil, nil
	}
	question = fold(question)
	if may, err := a.mayAnswer(question); !may {
		return nil, err
	}
	memory, archive, err := a.Load()
	if err != nil {
		return nil, err
	}
	a.Archive = archive
	p := &parse{Asking: a, memory: memory}
	p.now = p.memory.Local(a.At, a.Viewer)
	p.tokens = tokenise(question, p.now, p.memory.Vocabulary())
	m := p.understand()
	if p.err != nil {
		return nil, p.err
	}
	p.Unit = p.unitAsked()
	for ; m != nil; m = m.otherwise {
		result, err := p.memory.Run(m.query, p.Asking.Asking)
		_, mistaken := errors.AsType[*answer.Mistake](err)
		switch {
		case mistaken, errors.Is(err, reading.ErrTooMany):
		case err != nil:
			return nil, err
		case result.Value != nil && m.accepts(&result):
			return &result, nil
		case result.Value != nil:
			return nil, nil
		}
	}
	return nil, nil
}

// parse is the state of one question.
type parse struct {
	Asking
	memory *answer.Memory
	now    time.Time
	tokens []*token
	// ask is what is asked for: one of the values of partAsk, or whether.
	ask string
	// ago says that "when" was asked as "how long ago".
	ago bool
	// compares says that "who" is the subject, and comparesRows that an extreme is of single rows, as "longest" is.
	compares, comparesRows bool
	// when is the time that is asked about.
	when when
	// unsure is set by a rule that meets something that it cannot mean, and err by a failure of the archive.
	unsure bool
	err    error
}

// understand is nil unless every token has a meaning.
func (p *parse) understand() *meaning {
	p.dropAsides()
	p.readAsk()
	p.readPeople()
	p.readTime()
	p.readMileage()
	if p.ask == "" || p.unsure || p.isCommand() {
		return nil
	}
	var m *meaning
	p.readPlaces()
	switch {
	case p.aboutDevice():
		m = p.device()
	case p.has(partRecord, "photos"):
		m = p.photos()
	case p.has(partRecord), p.has(partVerb, "call", "text", "talk"):
		m = p.correspondence()
	case p.has(partMetric) && !p.measuresScene():
		m = p.metric()
	case p.aboutSleep():
		m = p.sleep()
	default:
		m = p.scenes()
	}
	if p.unsure || slices.ContainsFunc(p.tokens, func(t *token) bool { return !t.taken && !t.part.optional() }) {
		return nil
	}
	if m != nil && p.ago {
		return sinceThen(m)
	}
	return m
}

// sinceThen turns "when" into "how long ago".
func sinceThen(m *meaning) *meaning {
	// Within a range, 几天没 counts the days without.
	if q := m.query; q.Across != "" || q.To != "" || q.Give != "" && q.Give != "start" {
		return nil
	}
	m.query.Give = "ago"
	return m
}

// find is the first token of a part that has one of some values, or any, and is not taken.
func (p *parse) find(part part, values ...string) *token {
	for _, t := range p.tokens {
		if t.is(part, values...) && !t.taken {
			return t
		}
	}
	return nil
}

func (p *parse) has(part part, values ...string) bool { return p.find(part, values...) != nil }

// take gives a meaning to the token that find gives, and to its repeats. It returns their value, or "".
func (p *parse) take(part part, values ...string) string {
	first := p.find(part, values...)
	if first == nil {
		return ""
	}
	for _, t := range p.tokens {
		t.taken = t.taken || t.is(part, first.value)
	}
	return first.value
}

// takes is take for a rule that needs only to know whether there was one.
func (p *parse) takes(part part, values ...string) bool { return p.take(part, values...) != "" }

// allow takes whichever of some tokens there are, since they add nothing to what is already meant.
func (p *parse) allow(part part, values ...string) {
	for _, t := range p.tokens {
		t.taken = t.taken || t.is(part, values...)
	}
}

// beside is the token some steps before or after another, not counting fillers. Beyond either end it is empty.
func (p *parse) beside(t *token, steps int) *token {
	step := max(-1, min(1, steps))
	for i := slices.Index(p.tokens, t) + step; i >= 0 && i < len(p.tokens); i += step {
		if p.tokens[i].part == partFiller {
			continue
		}
		steps -= step
		if steps == 0 {
			return p.tokens[i]
		}
	}
	return &token{}
}

// link is the preposition before a token, or "".
func (p *parse) link(t *token) string {
	before := p.beside(t, -1)
	if before.is(partLink) {
		return before.value
	}
	return ""
}

// refuse marks the question as not understood. It returns nil for its caller to return.
func (p *parse) refuse() *meaning {
	p.unsure = true
	return nil
}

// sole accepts a result only if there was one thing that the question could be about.
func sole(result *event.QueryResult) bool { return result.Count == 1 }
