package question

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// visits is the rule for being at a place, arriving there and leaving it.
func (p *parse) visits(q event.Query) *meaning {
	q.Kind = p.takeEnd()
	// People say that they came home "last night" though it was before dusk.
	if p.when.night && p.when.withinADay() && q.Kind != "visit" {
		p.when.from = p.when.from.Truncate(day).Add(15 * time.Hour)
		p.when.apply(&q)
	}
	for _, t := range p.all(partPlace) {
		switch {
		case q.Kind == "arrival" && p.placeAfter(t, partLink, "from") && q.After == nil:
			// "When did I get home from work?"
			q.After = &event.Query{Of: "scenes", Op: "last", Kind: "departure", Place: t.value, From: q.From, To: q.To}
			t.taken = true
		case q.Place == "" || q.Place == t.value:
			t.taken, q.Place = true, t.value
		}
	}
	if q.Place == "" && q.Kind != "visit" && p.ask != "where" {
		q.Place = "home"
	}
	// "How often was I out" is not about being at home.
	p.unsure = p.unsure || p.saidText("out", "出 去") && q.Kind != "departure" && (q.Place == "home" || q.Place == "work")
	went := p.takes(partVerb, "go")
	p.allow(partVerb, "stay", "come")
	if went && q.Kind == "visit" && q.Place == "home" && !p.has(partMeasure, "duration") {
		q.Kind = "arrival"
	}
	if q.Place == "" {
		return p.whereabouts(q, went)
	}

	// "Who is at home" names no time.
	if p.ask == "who" && !p.when.given() && !p.has(partOp) && !p.has(partAux, "past") {
		p.add(token{part: partOp, value: "now"})
	}
	if m := p.whetherThere(q); m != nil || p.unsure {
		return m
	}
	if m := p.sinceArriving(q); m != nil {
		return m
	}
	if q.Kind != "visit" {
		if m := p.byTimeOfDay(q, "start"); m != nil {
			return m
		}
	}
	// The earliest visit of a month may be its first, or the one at the earliest hour.
	p.unsure = p.unsure || !p.when.withinADay() && p.when.given() && p.saidText("earliest", "latest")
	if p.readLongest() {
		q.Measure = "duration"
	}
	if measure := p.readMeasure(); measure != "" {
		q.Measure = measure
	}
	p.assumeWhich(&q)
	return p.operate(q, subject{measured: q.Measure != "", adds: true, usual: "sum"})
}

// sinceArriving is for "how long have I been at work". It is nil for any other question.
func (p *parse) sinceArriving(q event.Query) *meaning {
	if q.Kind != "visit" || p.when.given() || p.has(partOp) || !p.has(partMeasure, "duration") || !p.saidText("been") {
		return nil
	}
	p.readMeasure()
	p.atPresent(&q)
	q.Op, q.Give = "last", "ago"
	return &meaning{query: q}
}

// takeEnd says whether the question is about a visit, its arrival or its departure.
func (p *parse) takeEnd() string {
	switch {
	case p.takes(partVerb, "leave", "end"), p.has(partVerb, "get", "go") && p.saidText("out") && !p.has(partPlace) && p.ask == "when":
		p.allow(partVerb, "get", "go")
		return "departure"
	case p.has(partVerb, "arrive", "return", "start", "get"):
		p.allow(partVerb, "arrive", "return", "start", "get")
		return "arrival"
	case p.has(partVerb, "come") && p.has(partPlace, "home"):
		return "arrival"
	}
	return "visit"
}

// assumeWhich reads "when did I get home yesterday" as the last time that day, and "leave home" as the first. With
// any other place it is the other way round, since a lunch break is not what is meant.
func (p *parse) assumeWhich(q *event.Query) {
	if p.ask != "when" || p.has(partOp, "first", "last") {
		return
	}
	if q.Kind != "visit" && !p.when.given() && p.has(partAux, "past") && (q.Place == "home" || q.Place == "work") {
		p.today()
		p.when.apply(q)
	}
	op := "first"
	switch {
	case q.After != nil:
	case q.Before != nil:
		op = "last"
	case !p.when.withinADay(), q.Kind == "visit" && q.Place != "work":
		return
	case (q.Kind == "departure") != (q.Place == "home"):
		op = "last"
	}
	p.add(token{part: partOp, value: op})
	p.unsure = p.unsure || !p.has(partAux, "past") && p.has(partAux, "present")
}

// whereabouts is the rule for a question that names no place, and so must ask for one.
func (p *parse) whereabouts(q event.Query, went bool) *meaning {
	give := "place"
	switch group := p.find(partGroup, "place", "town", "country"); {
	case p.ask == "many" && group != nil:
		p.unsure = p.unsure || group.value == "place"
		return p.operate(q, subject{})
	case group != nil && (p.ask == "which" || p.ask == "what" || p.ask == "where"):
		give, p.ask = p.take(partGroup, group.value), "where"
	case p.ask != "where":
		return p.refuse()
	}

	q.Op, q.Give = "last", give
	m := &meaning{query: q}
	switch now := p.takes(partOp, "now"); {
	case p.has(partOp, "most", "longest"):
		p.allow(partOp, "most", "longest", "total")
		p.unsure = p.unsure || p.readMeasure() == "" && went
		m.query = p.mostTime(q)
	case q.After != nil:
		p.allow(partOp, "first")
		m.query.Op, m.query.Kind = "first", "arrival"
	case q.Before != nil:
		m.query.Kind = "departure"
	case p.when.moment:
	case now, !p.when.given() && !p.has(partAux, "past"):
		p.atPresent(&m.query)
	case !p.when.given() || !p.inPast():
		return p.refuse()
	case went:
		m.query.Op, m.query.Kind, m.query.Limit, m.sure = "first", "arrival", maxOutings, oneOuting
		if p.takes(partOp, "first") {
			m.sure = nil
		}
	default:
		m.query, m.sure = p.mostTime(q), p.mostly
	}
	return m
}

func (p *parse) mostTime(q event.Query) event.Query {
	q.Op, q.Measure, q.GroupBy, q.Across, q.Give = "sum", "duration", q.Give, "most", "group"
	return q
}

const maxOutings = 20

// oneOuting accepts the first place that someone went to if, home apart, they went to no other.
func oneOuting(result *event.QueryResult) bool {
	first := result.Rows[0].Place
	elsewhere := func(r event.QueryRow) bool { return r.Place != first && !strings.EqualFold(r.Place, "home") }
	return !result.Cut && !strings.EqualFold(first, "home") && !slices.ContainsFunc(result.Rows, elsewhere)
}

// mostly accepts a place if three quarters of the time was spent there. Most of any whole day is spent at home, so that takes more.
func (p *parse) mostly(result *event.QueryResult) bool {
	var all, most float64
	for _, g := range result.Groups {
		seconds, _ := g.Value.(float64)
		all += seconds
		most = max(most, seconds)
	}
	place, _ := result.Value.(string)
	if strings.EqualFold(place, "home") && p.when.to.Sub(p.when.from) >= day {
		return most >= 0.95*all
	}
	return most >= 0.75*all
}
