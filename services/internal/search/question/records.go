package question

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/answer"
)

// photos is the rule for counting photos, and for when and where they were taken.
func (p *parse) photos() *meaning {
	q := event.Query{Of: p.take(partRecord, "photos")}
	p.when.apply(&q)
	for _, t := range p.cast() {
		shown := p.link(t) == "of" || p.link(t) == "with" || p.link(t) == "to" || t.is(partContact)
		switch {
		case shown && q.With == "":
			t.taken, q.With = true, p.handleOf(t)
		case !shown && q.Person == "":
			t.taken, q.Person = true, p.handleOf(t)
		}
	}
	p.compares = p.ask == "who" && q.Person == ""
	p.readWhere(&q)
	p.allow(partMeasure, "time")
	p.allow(partVerb, "get")
	p.allow(partSource, "phone")
	return p.operate(q, subject{})
}

// correspondence is the rule for calls and messages.
func (p *parse) correspondence() *meaning {
	q := event.Query{Of: p.find(partRecord).or(p.recordOfVerb()), Name: p.take(partApp)}
	p.when.apply(&q)
	if q.Name != "" && !p.has(partRecord, "calls") {
		q.Of = "messages"
	}
	p.allow(partSource, "phone")
	// "Who wrote most" may be the asker, which "who wrote to me most" may not.
	senders := q.Of == "messages" && p.ask == "who" && len(p.cast()) == 0 && !p.has(partWay, "in") && !p.has(partLink, "to", "with")
	direction := p.readParties(&q)
	if senders {
		direction = ""
	}
	// Members of a household mostly talk without a phone.
	if !p.has(partRecord) && p.has(partVerb, "talk") && !p.has(partVerb, "call") && (q.With == "" || p.isMember(q.With)) {
		return p.refuse()
	}
	p.allow(partRecord, q.Of)
	p.allow(partVerb, "call", "text", "talk", "get", "stay", "come")
	p.readWhere(&q)

	s := subject{adds: true, usual: "sum", senders: senders}
	if q.Of == "messages" {
		q.Kind = map[string]string{"in": "received", "out": "sent"}[direction]
		p.allow(partMeasure, "time")
		p.unsure = p.unsure || q.Kind == "" && direction != "" && direction != "answered"
		return p.operate(q, s)
	}
	q.Kind = cmp.Or(map[string]string{"in": "incoming", "out": "outgoing"}[direction], direction)
	q.Measure = p.readMeasure()
	if p.readLongest() {
		q.Measure = "duration"
		p.comparesRows = !p.said(partVerb, "talk")
	}
	s.measured = q.Measure != ""
	if s.measured && q.Kind == "" {
		q.Kind = "answered"
	}
	return p.operate(q, s)
}

func (t *token) or(value string) string {
	if t == nil {
		return value
	}
	return t.value
}

func (p *parse) recordOfVerb() string {
	if p.has(partVerb, "text") {
		return "messages"
	}
	return "calls"
}

func (p *parse) isMember(id string) bool {
	return slices.ContainsFunc(p.memory.Vocabulary().Members, func(m answer.Named) bool { return m.ID == id })
}

// readParties takes whose phone is asked about and who was at the other end, and says which way it went: in, out,
// one of a call's fates, or "" for either.
func (p *parse) readParties(q *event.Query) (direction string) {
	// "When did I last call anyone" names nobody.
	for _, t := range p.all(partSelf) {
		t.taken = p.isObject(t) && (strings.HasPrefix(t.text, "any") || strings.HasPrefix(t.text, "some"))
	}
	people := p.cast()
	var doer, other *token
	for _, t := range people {
		switch {
		case doer == nil && !p.isObject(t):
			doer = t
		case other == nil:
			other = t
		default:
			continue
		}
		t.taken = true
	}

	direction = p.directionOfDoer(doer, other)
	// The asker's own log is the one to read, and a contact has none.
	byContact := doer != nil && doer.is(partContact)
	toAsker := other != nil && other.is(partSelf)
	whoCalled := doer == nil && other == nil && p.ask == "who" && !p.has(partOp, "most")
	if byContact || toAsker || whoCalled {
		doer, other = other, doer
		direction = cmp.Or(map[string]string{"out": "in", "in": "out"}[direction], direction)
	}
	q.Person = p.self()
	if doer != nil {
		q.Person = p.handleOf(doer)
		p.unsure = p.unsure || doer.is(partContact)
	}
	if other != nil {
		q.With = p.handleOf(other)
		p.unsure = p.unsure || q.With == "" || p.ask == "who"
	}
	if named := p.find(partWay); named != nil && namesDirection(named) {
		direction = named.value
	}
	p.allow(partWay, "in", "out", direction)
	return direction
}

// namesDirection reports whether a word gives a call's direction whoever acts, which "sent" does not.
func namesDirection(t *token) bool {
	return !t.is(partWay, "in", "out") || t.text == "incoming" || t.text == "outgoing" || strings.Contains(t.text, "来")
}

// isObject reports whether a person is not the one who acts.
func (p *parse) isObject(t *token) bool {
	before := p.beside(t, -1)
	acted := before.is(partVerb, "call", "text") || before.is(partWay) || before.is(partRecord) && isLatin(before) && !strings.HasSuffix(before.text, "s")
	return t.is(partSelf, "me") || acted || slices.Contains([]string{"to", "from", "with"}, p.link(t))
}

// directionOfDoer says which way it went for whoever acts.
func (p *parse) directionOfDoer(doer, other *token) string {
	link := ""
	if other != nil {
		link = p.link(other)
	}
	askedLink := p.has(partLink, "with") && other == nil
	switch {
	case p.has(partVerb, "talk"), link == "with", link == "and", askedLink, p.has(partLink, "between") && other != nil:
		return "answered"
	case link == "from", p.has(partWay, "in"), p.has(partVerb, "get"):
		// In 妈妈来电话, the one who acts is the caller.
		rangHere := strings.Contains(p.find(partWay).orText(), "来")
		if doer != nil && (doer.is(partContact) || rangHere && !doer.is(partSelf)) {
			return "out"
		}
		return "in"
	case link == "to", p.has(partWay, "out"), p.has(partVerb, "call", "text"), p.callsAsVerb(), p.saidText("make", "made", "give", "gave"):
		return "out"
	}
	return ""
}

// callsAsVerb reports whether "call" or "text" is something that was done, as in "did I last call".
func (p *parse) callsAsVerb() bool {
	t := p.find(partRecord)
	if t == nil || !slices.Contains([]string{"call", "calls", "phone", "text", "texts", "message", "messages"}, t.text) {
		return false
	}
	i := slices.Index(p.tokens, t) - 1
	for i > 0 && p.tokens[i].is(partOp) {
		i--
	}
	return i >= 0 && (p.tokens[i].isPerson() && !p.tokens[i].is(partSelf, "my") || p.tokens[i].is(partAsk, "who"))
}

func (p *parse) saidText(words ...string) bool {
	return slices.ContainsFunc(p.tokens, func(t *token) bool { return slices.Contains(words, t.text) })
}

func (t *token) orText() string {
	if t == nil {
		return ""
	}
	return t.text
}
