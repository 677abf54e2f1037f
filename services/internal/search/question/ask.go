package question

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/services/internal/memory/text"
)

// askedThings gives the token that an ask such as "how warm" implies.
var askedThings = map[string]token{
	"temperature": {part: partThing, value: "temperature"}, "humidity": {part: partThing, value: "humidity"},
	"level": {part: partThing, value: "level"}, "speed": {part: partMeasure, value: "speed"},
	"weight": {part: partMetric, value: "body_mass"}, "height": {part: partMetric, value: "height"},
	"duration": {part: partMeasure, value: "duration"}, "distance": {part: partMeasure, value: "distance"},
}

// impliedByOp gives the op that a word such as "coldest" is, and what it is of.
var impliedByOp = map[string][2]token{
	"warmest":  {{part: partOp, value: "most"}, askedThings["temperature"]},
	"coldest":  {{part: partOp, value: "least"}, askedThings["temperature"]},
	"heaviest": {{part: partOp, value: "most"}, askedThings["weight"]},
	"lightest": {{part: partOp, value: "least"}, askedThings["weight"]},
	"fastest":  {{part: partOp, value: "most"}, askedThings["speed"]},
}

// reached gives the op of "how cold did it get".
var reached = map[string]string{"how cold": "least", "how cool": "least", "how chilly": "least", "how warm": "most", "how hot": "most", "how high": "most", "how low": "least"}

// readAsk finds what is asked for.
func (p *parse) readAsk() {
	p.spellOut()
	asks := p.all(partAsk)
	for _, t := range asks {
		t.taken = true
		p.addAsk(t.value)
	}
	thing, implied := askedThings[p.ask]
	switch {
	case implied:
		p.ask = "what"
		p.add(thing)
	case p.ask == "how":
		// Of sleep alone, "how" asks for an amount.
		p.unsure = p.unsure || !p.has(partKind, "sleep") || p.has(partOp)
		p.ask = "what"
	case p.ask == "day":
		p.ask = "which"
		p.add(token{part: partGroup, value: "day"})
	case p.ask == "ago":
		p.ask, p.ago = "when", true
		if !p.has(partOp, "first") {
			p.add(token{part: partOp, value: "last"})
		}
	case p.ask == "what" && p.beside(asks[0], 1).is(partGroup):
		p.ask = "which"
	case p.ask == "":
		p.ask = p.impliedAsk()
	}
}

// addAsk lets "what's the number of" and "what time was it when" ask only once.
func (p *parse) addAsk(ask string) {
	switch {
	case p.ask == "", p.ask == "what" && ask != "who", p.ask == "many" && ask == "times":
		p.ask = ask
	case ask == p.ask, ask == "what", ask == "many", ask == "times" && p.has(partOp, "most", "least"):
	default:
		p.unsure = true
	}
}

// impliedAsk is for a question with no word that asks, such as "steps yesterday".
func (p *parse) impliedAsk() string {
	first := p.beside(&token{}, 1)
	amount := p.has(partMetric) || p.has(partStage) || p.has(partKind, "sleep") || first.text == "time" || p.has(partMeasure, "distance", "duration", "speed") || p.has(partUnit) || p.has(partThing)
	switch {
	// "Did Jun or I walk more?"
	case p.has(partLink, "or") && p.has(partOp, "most", "least", "longest", "farthest", "first") && len(p.cast()) > 1:
		return "who"
	case first.is(partAux), p.tokens[0].text == "any", p.has(partAux, "whether"), p.has(partState) && !p.has(partOp):
		return "whether"
	case p.has(partOp, "first", "last") && (!amount || p.has(partState)):
		return "when"
	case p.has(partOp), amount:
		return "what"
	}
	return ""
}

// add appends a token that the question implies.
func (p *parse) add(t token) { p.tokens = append(p.tokens, &t) }

// spellOut rewrites the tokens that say two things at once, or whose meaning depends on their neighbours.
func (p *parse) spellOut() {
	for _, t := range slices.Clone(p.tokens) {
		before, after := p.beside(t, -1), p.beside(t, 1)
		verb, object, twofold := strings.Cut(t.value, " ")
		implied, impliesThing := impliedByOp[t.value]
		switch {
		case impliesThing && t.is(partOp):
			t.value = implied[0].value
			p.insertAfter(t, implied[1])
		case twofold && t.is(partVerb):
			t.value = verb
			p.insertAfter(t, lexicon()[object])
		case t.is(partVerb, "to") && before.isTime() && (after.isTime() || after.is(partDaypart)):
			t.part = partLink
		case t.is(partVerb, "to"):
			t.value = "arrive"
		case t.text == "find my car":
			p.insertAfter(t, lexicon()["car"])
		case t.is(partThing, "range") && strings.HasPrefix(t.text, "how"):
			p.insertAfter(t, token{part: partAsk, value: "what"})
		case t.is(partAsk, "when") && p.has(partAsk, "where") && isLatin(t):
			t.part, t.value = partEdge, "after" // "Where did I go when I left work?"
		case t.text == "record" && p.said(partSelf, "my") && !p.has(partOp):
			t.part, t.value = partOp, "most"
		case (t.text == "i need" || t.text == "i want") && before.part != "" && before.clause == t.clause:
			t.part = partUnknown // "How many steps do I need?"
		case t.is(partThing, "temperature") && before.is(partSelf, "my"):
			t.part, t.value = partMetric, "body_temperature"
		case t.text == "left" && p.has(partThing, "car") && p.has(partUnit, "km", "mi"):
			t.part, t.value = partThing, "range"
		case t.is(partUnit, "kg", "lb") && before.is(partAsk) && !p.has(partMetric) && !p.has(partThing) && !p.has(partVerb):
			p.insertAfter(t, askedThings["weight"])
		case t.is(partAsk) && p.has(partVerb, "get", "go") && !p.has(partOp) && reached[t.text] != "":
			p.add(token{part: partOp, value: reached[t.text]})
		case t.text == "stop" && before.is(partOp, "first"):
			t.part, t.value = partGroup, "place"
		case t.text == "over" && after.is(partNumber):
			t.part, t.value = partBound, "above"
		case t.text == "last" && p.has(partAsk, "duration") && !before.isPerson() && before.part != "" && p.endsClause(after):
			t.part = partFiller // "How long did it last?"
		case t.is(partNumber) && t.number == 1 && !before.is(partBound) && !before.is(partVerb, "reach") && !p.isHour(t):
			t.part = partFiller // "In one day", and the 一 of 一次.
		case t.is(partNumber) && t.number <= 24 && t.number == float64(int(t.number)) && p.isHour(t):
			*t = clockAt(int(t.number), 0, false)
		}
	}
}

func (t *token) isTime() bool { return t.is(partPeriod) || t.is(partClock) }

// qualifiers narrow a question from a clause of their own.
var qualifiers = text.WordSet("not no without except excluding ignoring only apart aside besides other minus including counting unless but when if 不 除 只 别 没")

// dropAsides ignores a clause that only says why the question is asked, as "I'm doing my expenses" does.
func (p *parse) dropAsides() {
	clauses := map[int][]*token{}
	for _, t := range p.tokens {
		clauses[t.clause] = append(clauses[t.clause], t)
	}
	for _, clause := range clauses {
		if len(clauses) > 1 && isAside(clause, clause[0] == p.tokens[0]) {
			for _, t := range clause {
				t.part = partFiller
			}
		}
	}
}

// isAside reports whether a clause names nothing that a query could use. After the question it must be a sentence
// of its own, since a word or two there is a qualifier.
func isAside(clause []*token, leading bool) bool {
	unknown, sentence := false, leading
	for _, t := range clause {
		harmless := t.part.optional() || t.is(partUnknown) || t.is(partSelf) || t.is(partVerb) || t.is(partOp, "total")
		if !harmless || qualifiers[t.text] {
			return false
		}
		unknown = unknown || t.is(partUnknown)
		sentence = sentence || t.is(partSelf, "i", "we") || t.is(partAux)
	}
	return unknown && sentence && !clause[0].is(partLink)
}

// readMileage tells the distance covered in some time from the odometer, which has the same names.
func (p *parse) readMileage() {
	t := p.find(partThing, "odometer")
	if t == nil || !slices.Contains([]string{"mileage", "里 程", "里 程 数", "总 里 程", "公 里 数"}, t.text) {
		return
	}
	ranged := p.when.given() && !p.when.moment && !p.when.closing && !p.has(partOp, "now")
	if ranged || p.has(partKind, "run", "walk", "ride") {
		t.part, t.value = partMeasure, "distance"
		if !p.has(partKind) {
			p.add(token{part: partKind, value: "drive"})
		}
	}
}

// isHour reports whether a bare number is a time of day, as in "at 3" and "between 9 and 5 pm".
func (p *parse) isHour(t *token) bool {
	before, after := p.beside(t, -1), p.beside(t, 1)
	joined := before.is(partLink, "between", "from") || before.is(partLink, "and", "to") && p.beside(t, -2).is(partClock)
	counts := after.is(partUnit) || after.is(partMetric) || after.is(partGroup) || after.is(partKind) || after.is(partVerb, "go")
	ofDay := after.is(partDaypart) || after.is(partLink) && p.beside(t, 2).is(partDaypart)
	return (joined || ofDay || before.text == "at" || before.is(partEdge)) && !counts
}

func (p *parse) endsClause(next *token) bool {
	return next.part == "" || next.is(partLink) || next.is(partPeriod)
}

func (p *parse) insertAfter(t *token, added token) {
	p.tokens = slices.Insert(p.tokens, slices.Index(p.tokens, t)+1, &added)
}

// asksAmount reports whether a number is asked for.
func (p *parse) asksAmount() bool { return p.ask == "what" || p.ask == "many" }

// inPast reports whether the question is about what has happened, and not about a plan or a habit.
func (p *parse) inPast() bool {
	if p.has(partAux, "past") || !p.has(partAux, "present") || p.saidText("recorded", "logged", "there", "on record") {
		return true
	}
	return slices.ContainsFunc(p.tokens, func(t *token) bool { return t.is(partOp) && t.value != "now" }) || p.when.over(p.now)
}

// unitAsked is the unit for the answer's text.
func (p *parse) unitAsked() string {
	for _, t := range p.tokens {
		if t.is(partUnit) && t.value != "other" && t.value != "%" && !p.beside(t, -1).is(partNumber) {
			return t.value
		}
	}
	return ""
}
