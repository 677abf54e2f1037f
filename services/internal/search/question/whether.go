package question

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
)

// Questions whose answer is yes or no, and the commands that look like them.

// isCommand tells "close the garage" and 把车库门关上 from "garage closed?".
func (p *parse) isCommand() bool {
	first := p.beside(&token{}, 1)
	if isLatin(first) {
		return p.ask != "when" && first.is(partState) && !strings.HasSuffix(first.text, "ed") || first.text == "weigh"
	}
	switches := p.has(partState) || p.has(partVerb, "open")
	asked := p.has(partAux, "whether") || p.ask != "whether"
	polite := p.saidText("把", "请", "帮 我", "可 以", "能 不 能", "你 能", "麻 烦")
	describes := p.has(partAux, "past") || slices.ContainsFunc(p.tokens, func(t *token) bool { return strings.HasSuffix(t.text, "着") })
	return switches && !describes && (!asked || polite && p.ask == "whether")
}

// asksEver reports whether a question with no time is about all of memory, and not about today.
func (p *parse) asksEver() bool {
	return p.said(partOp, "total") && !p.saidText("so far") || p.saidText("过", "before", "recorded", "logged", "on record")
}

func (p *parse) asksYet() bool { return p.saidText("yet", "already", "so far", "了") }

// whetherAtAll completes a question of whether there is any row.
func (p *parse) whetherAtAll(m *meaning, daily bool) *meaning {
	q := &m.query
	q.Op = "any"
	bounded := q.Above != nil || q.Below != nil
	elsewhere := q.Place != "" && q.Place != "home" && q.Place != "work"
	switch {
	// A query for nobody in particular asks whether anyone did.
	case q.Person == "" && p.saidText("everyone", "everybody", "all of us", "the whole family", "全 家", "大 家", "都"):
		return p.refuse()
	case p.when.given() || q.From != "" || p.asksEver():
	case !p.has(partAux, "past") && q.Of != "calls" && q.Of != "messages":
		return p.refuse()
	// "Have I been to Rome" is about a life, but "have I been to the gym yet" is not.
	case elsewhere && !p.asksYet():
	case bounded && !daily && !p.asksYet():
		return p.refuse()
	default:
		p.today()
		p.when.apply(q)
	}
	return m
}

// whetherThere is for "is Mei at work", and for "has she got home" and "has she left", which also ask how things stand.
// It is nil for any other question.
func (p *parse) whetherThere(q event.Query) *meaning {
	now := p.takes(partOp, "now")
	undated := p.ask == "whether" && !p.when.given() && !p.asksEver() && !p.has(partOp)
	present := now || undated && (q.Kind != "visit" || !p.has(partAux, "past"))
	if !present && !p.when.moment {
		return nil
	}
	q.Op = "any"
	m := &meaning{query: q}
	switch {
	case p.ask == "who" && q.Kind == "visit" && p.compares:
		m.query.Op, m.query.Give, m.sure = "last", "person", sole
	case p.ask != "whether" || q.After != nil && q.Kind != "arrival" || p.when.moment && q.Kind != "visit":
		return p.refuse()
	case q.Kind == "departure":
		m.query.After = &event.Query{Of: "scenes", Op: "last", Kind: "arrival", Place: q.Place}
		// Whoever has not been there today has not left it, but one may have been at home for days.
		if q.Place != "home" {
			p.today()
			p.when.apply(m.query.After)
		}
		p.unsure = p.unsure || q.Person == ""
		return m
	default:
		m.query.Kind, m.query.After = "visit", nil
		p.requireAll(&m.query)
	}
	if present {
		p.atPresent(&m.query)
	}
	return m
}

// requireAll makes "are we home" about all of a couple. Without a person, a query asks whether anyone is.
func (p *parse) requireAll(q *event.Query) {
	if q.Person != "" || p.saidText("anyone", "anybody", "someone", "somebody", "any of us", "有 人") {
		return
	}
	members := p.memory.Vocabulary().Members
	p.unsure = p.unsure || len(members) != 2
	if !p.unsure {
		q.Person, q.With = members[0].ID, members[1].ID
	}
}
