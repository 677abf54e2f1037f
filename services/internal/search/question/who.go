package question

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/answer"
)

// readPeople turns "my mother" and "Mei's son" into the one person whom the graph says they are.
func (p *parse) readPeople() {
	members := p.memory.Vocabulary().Members
	for _, t := range p.all(partRelation) {
		owner, before := p.self(), p.beside(t, -1)
		between := p.tokens[slices.Index(p.tokens, before)+1 : slices.Index(p.tokens, t)]
		possessive := slices.ContainsFunc(between, func(t *token) bool { return t.text == "s" || t.text == "的" })
		if before.is(partMember) && possessive {
			owner = before.value
		}
		after := p.beside(t, 1)
		switch {
		// "Coach Sam" and "my colleague Priya" name one person.
		case (after.is(partContact) || after.is(partMember)) && isLatin(t):
			t.part = partFiller
		// "The dentist" that one goes to is a place or an appointment.
		case p.namesOuting(t):
			t.part = partUnknown
		default:
			p.resolveRelation(t, owner, members)
		}
		if before.is(partSelf, "my", "we") || before.is(partSelf, "i") && !isLatin(before) && len(between) == 0 || owner == before.value {
			before.part = partFiller
		}
	}
}

func (p *parse) namesOuting(t *token) bool {
	v := p.memory.Vocabulary()
	named := slices.ContainsFunc(slices.Concat(v.Places, v.Titles), func(name string) bool { return hasWords(name, wordsOf([]*token{t})) })
	return named && (p.link(t) == "to" || p.link(t) == "at" || p.has(partKind, "appointment")) && !p.has(partRecord) && !p.has(partVerb, "talk", "text", "call")
}

func (p *parse) resolveRelation(t *token, owner string, members []answer.Named) {
	found := p.memory.Relatives(owner, t.value, p.now)
	isMember := func(m answer.Named) bool { return len(found) == 1 && m.ID == found[0] }
	if slices.ContainsFunc(members, isMember) {
		t.part, t.value = partMember, found[0]
		return
	}
	// The query resolves it again, and also knows a contact who is saved under that word.
	t.part = partContact
	if len(found) == 1 && owner != p.self() {
		t.value = found[0]
	}
	p.unsure = p.unsure || owner != p.self() && len(found) != 1
}

// self is the handle of whoever asks or, if nobody is known to, "me".
func (p *parse) self() string {
	if members := p.memory.Vocabulary().Members; p.Viewer == "" && len(members) == 1 {
		return members[0].ID
	}
	return cmp.Or(p.Viewer, "me")
}

// handleOf is "" for we.
func (p *parse) handleOf(t *token) string {
	switch {
	case t.is(partSelf, "we"):
		return ""
	case t.is(partSelf):
		return p.self()
	}
	return t.value
}

// cast lists the people whom the question names, each once, in order.
func (p *parse) cast() (people []*token) {
	for _, t := range p.tokens {
		repeats := func(other *token) bool { return p.handleOf(other) == p.handleOf(t) }
		if t.isPerson() && slices.ContainsFunc(people, repeats) {
			t.taken = true
		} else if t.isPerson() && !t.taken {
			people = append(people, t)
		}
	}
	return people
}

// readSubject takes whom the question is about and, where there can be company, whom they were with. Without a
// name it is about whoever asks, since Chinese and short questions leave that out.
func (p *parse) readSubject(q *event.Query, company bool) {
	people := p.cast()
	if p.ask == "who" && p.comparesPeople(people) {
		p.readComparison(q, people)
		return
	}
	q.Person = p.self()
	subject := slices.IndexFunc(people, func(t *token) bool { return p.link(t) != "with" })
	together := p.takes(partOp, "together")
	// "Who drove with me" asks what "who did I drive with" does.
	if p.ask == "who" && len(people) == 1 && company {
		subject, together = 0, false
	}
	if subject >= 0 && !people[subject].is(partContact) {
		people[subject].taken = true
		q.Person = p.handleOf(people[subject])
	}
	for _, t := range people {
		joined := p.link(t) == "with" || p.link(t) == "and" || t.is(partMember) && (p.has(partKind) || p.has(partTitle))
		if !t.taken && company && joined && q.With == "" && !t.is(partSelf, "we") {
			t.taken, q.With = true, p.handleOf(t)
		}
	}
	// In a couple, "we" together is the two of them.
	if members := p.memory.Vocabulary().Members; together && q.With == "" {
		p.unsure = p.unsure || len(members) != 2 || !company
		if !p.unsure {
			q.Person, q.With = members[0].ID, members[1].ID
		}
	}
}

// comparesPeople reports whether "who" is the subject: one of those named, or of the household.
func (p *parse) comparesPeople(people []*token) bool {
	named := slices.DeleteFunc(slices.Clone(people), func(t *token) bool { return t.is(partSelf, "we") })
	withWhom := slices.ContainsFunc(p.tokens, func(t *token) bool { return t.is(partAsk, "who") && p.link(t) == "with" })
	return len(named) != 1 && !withWhom
}

func (p *parse) readComparison(q *event.Query, people []*token) {
	for _, t := range people {
		t.taken = !t.is(partContact)
		if !t.is(partSelf, "we") {
			q.Among = append(q.Among, p.handleOf(t))
		}
	}
	p.compares = true
}
