package question

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/custom"
)

// namesRegistered reports whether some words have a part of the name of a registered value or state.
func namesRegistered(types custom.Types, words string) bool {
	for _, name := range types.Names() {
		r := types.Get(name)
		for _, f := range r.Fields {
			own := termSet(custom.NameOf(r, &f, ""))
			if f.As != event.AsText && slices.ContainsFunc(termsOf(words), func(term string) bool { return own[term] }) {
				return true
			}
		}
	}
	return false
}

// aboutRegistered reports whether a word that the lexicon lacks is one of the household's own.
func (p *parse) aboutRegistered() bool {
	return slices.ContainsFunc(p.all(partUnknown), func(t *token) bool { return namesRegistered(p.memory.Types(), t.text) })
}

// takeChoice takes a word that the lexicon lacks, but that a registered state may be, such as "empty".
func (p *parse) takeChoice() string {
	for _, t := range p.all(partUnknown) {
		if p.memory.Types().IsChoice(t.text) {
			t.taken = true
			return t.text
		}
	}
	return ""
}

// impliedState is the state that naming a thing asks about, as in "is it leaking".
func (p *parse) impliedState(thing *event.State) string {
	if _, isFlag := thing.Value.(bool); isFlag && event.IsCustom(thing.Type) && p.ask != "what" {
		return "on"
	}
	return impliedStates[thing.Name]
}

// isAnothers reports whether a state is registered as one person's, and the question is not about them.
func (p *parse) isAnothers(s *event.State) bool {
	r := p.memory.Types().Get(s.Type)
	if r == nil || !r.PerPerson {
		return false
	}
	subject := p.self()
	if people := p.cast(); len(people) > 0 {
		subject = p.handleOf(people[0])
	}
	return s.Person != subject
}

// takeOwner gives a meaning to whoever the question names, if the state is registered as theirs.
func (p *parse) takeOwner(s *event.State) {
	if r := p.memory.Types().Get(s.Type); r != nil && r.PerPerson {
		p.readSubject(new(event.Query), false)
	}
}

// isTally reports whether a state is a registered value that belongs to no one device: an amount, or a person's own.
func (p *parse) isTally(s *event.State) bool {
	r, field := p.memory.Types().FieldOf(s.Entity)
	return field != nil && field.As == event.AsValue && (field.Adds || r.PerPerson)
}

var unitSymbols = map[string]string{"gram": "g", "milligram": "mg", "watt": "W", "volt": "V"}

// tally is for such a value, from whichever devices report it.
func (p *parse) tally(thing *event.State) *meaning {
	r, field := p.memory.Types().FieldOf(thing.Entity)
	q := event.Query{Of: "metrics", Name: thing.Entity}
	if r.PerPerson || len(p.cast()) > 0 {
		p.readSubject(&q, false)
	}
	p.when.apply(&q)
	p.allow(partOp, "now")
	for _, t := range p.all(partUnit) {
		t.taken = slices.Contains([]string{t.value, t.text, unitSymbols[strings.TrimSuffix(t.text, "s")]}, field.Unit) && field.Unit != ""
	}

	s := subject{measured: true, adds: field.Adds}
	switch {
	case field.Adds:
		p.allow(partVerb, "consume", "get", "use")
		s.usual = "sum"
		// "How many coffees" counts what "how much coffee" adds up, and only a unit tells which is meant.
		p.unsure = p.unsure || p.saidText("how many") && field.Unit != "" && !slices.ContainsFunc(p.tokens, func(t *token) bool { return t.is(partUnit) })
	case !p.when.given() || p.when.moment:
		s.usual = "last"
	}
	return p.operate(q, s)
}
