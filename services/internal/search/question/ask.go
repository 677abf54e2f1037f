package question

import (
	"slices"
	"strings"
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

// readAsk finds what is asked for, and spells out the words that say two things at once.
func (p *parse) readAsk() {
	p.spellOut()
	// "What's the number of", "what was the count" and "what time was it when" ask only once.
	asks := slices.DeleteFunc(slices.Clone(p.tokens), func(t *token) bool { return !t.is(partAsk) })
	for _, t := range asks {
		t.taken = true
		switch {
		case p.ask == "", p.ask == "what" && t.value != "who", p.ask == "many" && t.value == "times":
			p.ask = t.value
		case t.value != p.ask && t.value != "what" && t.value != "many" && !(t.value == "times" && p.has(partOp, "most", "least")):
			p.unsure = true
		}
	}
	if thing, implied := askedThings[p.ask]; implied {
		p.ask, p.tokens = "what", append(p.tokens, &thing)
	}
	if p.ask == "day" {
		p.ask, p.tokens = "which", append(p.tokens, &token{part: partGroup, value: "day"})
	}
	if len(asks) > 0 && p.ask == "what" && p.beside(asks[0], 1).is(partGroup) {
		p.ask = "which"
	}

	first := p.beside(&token{}, 1)
	switch {
	case p.ask != "":
	case first.is(partAux), p.has(partAux, "whether"):
		p.ask = "whether"
	case p.has(partOp):
		p.ask = "what" // Such as "Total distance driven in May".
	}
}

// spellOut rewrites the tokens whose meaning depends on their neighbours.
func (p *parse) spellOut() {
	for _, t := range slices.Clone(p.tokens) {
		before, after := p.beside(t, -1), p.beside(t, 1)
		verb, place, twofold := strings.Cut(t.value, " ")
		switch implied, ok := impliedByOp[t.value]; {
		case ok && t.is(partOp):
			t.value = implied[0].value
			p.insertAfter(t, implied[1])
		case twofold && t.is(partVerb):
			t.value = verb
			p.insertAfter(t, lexicon()[place])
		case t.is(partVerb, "to") && (before.is(partPeriod) || before.is(partClock)) && (after.is(partPeriod) || after.is(partClock) || after.is(partDaypart)):
			t.part = partLink
		case t.is(partVerb, "to"):
			t.value = "arrive"
		case t.is(partLink, "at") && t.text == "over" && after.is(partNumber):
			t.part, t.value = partBound, "above"
		case t.text == "last" && p.has(partAsk, "duration") && !before.isPerson() && before.part != "" && p.endsClause(after):
			t.part = partFiller // "How long did it last?"
		case t.is(partNumber) && t.number == 1 && !before.is(partBound) && !before.is(partVerb, "reach"):
			t.part = partFiller // "In one day", and the 一 of 一次.
		case t.is(partNumber) && t.number <= 24 && t.number == float64(int(t.number)) && p.isHour(t):
			*t = clockAt(int(t.number), 0, false)
		}
	}
}

// isHour reports whether a bare number is a time of day, as in "at 3" and "between 9 and 5 pm".
func (p *parse) isHour(t *token) bool {
	before, after := p.beside(t, -1), p.beside(t, 1)
	joined := before.is(partLink, "between", "from") || before.is(partLink, "and", "to") && p.beside(t, -2).is(partClock)
	return (joined || before.text == "at" || before.is(partEdge)) && !after.is(partUnit) && !after.is(partMetric)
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
	if p.has(partAux, "past") || !p.has(partAux, "present") {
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
