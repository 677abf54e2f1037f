package question

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/pkg/event"
)

// subject is what the rule for a subject tells the rule that all of them share.
type subject struct {
	// measured says that the query has a measure to add up or compare, and adds that adding it up means something.
	measured, adds bool
	// daily says that each row is already one day or night.
	daily bool
	// usual is the op for an amount that names none. With "", it is that of the only row.
	usual string
	// end says that "when" asks for the end of a row.
	end bool
	// senders says that "who" asks for whoever wrote a message.
	senders bool
}

var unitMeasures = map[string]string{"km": "distance", "mi": "distance", "m": "distance", "h": "duration", "min": "duration", "s": "duration"}

// unitSizes gives each unit in the one that queries use.
var unitSizes = map[string]float64{"km": 1000, "mi": 1609.344, "h": 3600, "min": 60, "lb": 0.45359237}

// readMeasure takes the measure that a question names, by itself or by its unit.
func (p *parse) readMeasure() string {
	measure := p.take(partMeasure, "distance", "duration", "speed")
	for _, t := range p.all(partUnit) {
		if implied := unitMeasures[t.value]; implied != "" {
			t.taken = true
			// "How long was the run, in km" asks for a distance.
			if measure != "speed" {
				measure = implied
			}
		}
	}
	if p.takes(partMeasure, "time") && (p.ask == "what" || p.has(partOp, "most", "least") && p.has(partVerb, "stay")) {
		measure = cmp.Or(measure, "duration")
	}
	return measure
}

// readLongest turns "longest" and "shortest" into most and least of a duration, and reports whether there was one.
func (p *parse) readLongest() (found bool) {
	for _, t := range p.all(partOp) {
		if extreme := map[string]string{"longest": "most", "shortest": "least"}[t.value]; extreme != "" {
			t.value, found = extreme, true
			p.comparesRows = !p.has(partGroup) && !p.has(partOp, "daily") && !p.compares
		}
	}
	return found
}

// byTimeOfDay is for "the earliest" or "the latest" of several days, which goes by the hour. It is nil for any other question.
func (p *parse) byTimeOfDay(q event.Query, end string) *meaning {
	t := p.find(partOp, "first", "last")
	if t == nil || !slices.Contains([]string{"latest", "earliest", "最 早", "最 晚"}, t.text) || p.when.withinADay() {
		return nil
	}
	// With no range, "my latest arrival" is as likely to be the most recent.
	p.unsure = p.unsure || p.ask == "who" || p.ask == "whether" || !p.when.given() && t.text == "latest" && !p.has(partOp, "total")
	t.taken = true
	p.allow(partOp, "total")
	p.allow(partGroup, "day", "night")
	p.allow(partMeasure, "time")
	q.Op, q.Measure, q.Give = map[string]string{"first": "least", "last": "most"}[t.value], end+"_time", end
	return &meaning{query: q}
}

// readBound takes "more than 10,000" or "under 7 hours".
func (p *parse) readBound(q *event.Query) bool {
	number := p.find(partNumber)
	if number == nil {
		return false
	}
	unit := p.beside(number, 1)
	limit := number.number * cmp.Or(unitSizes[unit.value], 1)
	if unit.is(partUnit, "°F") {
		limit = (limit - 32) / 1.8
	}
	switch bound := cmp.Or(p.take(partBound), p.take(partVerb, "reach")); bound {
	case "":
		return false
	case "below":
		q.Below = &limit
	case "above":
		q.Above = &limit
	default:
		const hair = 0.001 // Above is strict.
		q.Above = new(limit - hair)
	}
	number.taken = true
	p.allow(partVerb, "get", "go")
	return true
}

// readGroup takes what is compared or averaged over, as in "which week" and "a day".
func (p *parse) readGroup() string {
	if group := map[string]string{"daily": "day", "weekly": "week", "monthly": "month"}[p.take(partOp, "daily", "weekly", "monthly")]; group != "" {
		p.allow(partGroup, group, "night")
		return group
	}
	p.allow(partOp, "per", "different")
	if group := p.take(partGroup); group != "night" {
		return group
	}
	return "day"
}

// operate takes the ask and the op, and completes a query whose subject and filters are set.
func (p *parse) operate(q event.Query, s subject) *meaning {
	// "Did I walk 10,000 steps" asks whether a day got that far.
	if p.ask == "whether" && s.daily && p.has(partNumber) && !p.has(partBound) {
		p.add(token{part: partBound, value: "least"})
		p.allow(partVerb, "reach")
	}
	bounded := p.readBound(&q)
	rate := p.has(partOp, "per", "daily", "weekly", "monthly")
	group := p.readGroup()
	if s.daily && group == "day" {
		group = ""
	}
	total := p.takes(partOp, "total")
	op := cmp.Or(p.take(partOp, "most", "least", "mean"), p.take(partOp, "first", "last"))
	// "The highest on record" is not also the latest, but "my latest average" is past understanding.
	if op == "" && rate && (p.asksAmount() || p.ask == "times") {
		op = "mean"
	}
	if !p.inPast() && p.ask != "what" && p.ask != "many" {
		return p.refuse()
	}

	m := &meaning{query: q}
	counts := p.ask == "times" || p.asksAmount() && (!s.measured || bounded && p.ask == "many") && p.ask != "what"
	switch {
	case p.ask == "whether" && op == "" && group == "":
		return p.whetherAtAll(m, s.daily)
	case p.ask == "who" || p.ask == "where" || p.ask == "which" || p.ask == "when":
		return p.pick(m, s, op, group)
	case group != "":
		return p.acrossGroups(m, s, op, group, counts)
	case counts && op == "":
		m.query.Op = "count"
		// "How often do I run" asks about a habit.
		p.unsure = p.unsure || !p.when.given() && !p.has(partAux, "past") && p.saidText("do", "does") && q.Of == "scenes"
	case !p.asksAmount() || !s.measured:
		return p.refuse()
	case op != "":
		m.query.Op = op
	case total && s.adds, s.usual == "sum" && p.when.given():
		m.query.Op = "sum"
	default:
		m.query.Op = "last"
		if s.usual != "last" {
			m.sure = sole
		}
	}
	return m
}

// acrossGroups is for a mean or an extreme of days, weeks or months, and for counting those or places.
func (p *parse) acrossGroups(m *meaning, s subject, op, group string, counts bool) *meaning {
	q := &m.query
	q.GroupBy, q.Op, q.Across = group, "sum", op
	switch {
	case op == "" && p.ask == "many":
		q.Op, q.Across = "count", "count"
		p.unsure = p.unsure || q.Of != "states" && (q.Above != nil || q.Below != nil)
	case op == "first", op == "last", op == "":
		return p.refuse()
	case counts:
		q.Op = "count"
	case !s.adds || !s.measured:
		return p.refuse()
	}
	return m
}

// pick is for the questions whose answer is a time, a place or a person.
func (p *parse) pick(m *meaning, s subject, op, group string) *meaning {
	q := &m.query
	give := map[string]string{"when": "start", "where": "place", "who": "with", "which": group}[p.ask]
	switch {
	case p.ask == "who" && s.senders:
		give = "sender"
	case p.ask == "who" && p.compares:
		give = "person"
	case p.ask == "which" && (group == "day" || group == "" && s.daily):
		give = "start"
	case p.ask == "when" && group == "day":
	case group != "" && group != give:
		return p.refuse()
	}
	if give == "start" && s.end {
		give = "end"
	}
	extreme := op == "most" || op == "least"
	// "Where did I run farthest" picks a run, and "where did I spend most time" a place.
	ofReadings := s.measured && !s.adds
	ofRows := give != "person" && (p.comparesRows || ofReadings) || give == "start" && s.daily
	switch {
	case give == "" || op == "mean":
		return p.refuse()
	case extreme && ofRows:
		q.Op, q.Give = op, give
	case extreme:
		p.pickGroup(q, s, op, give)
	case !rowGives[give]:
		return p.refuse()
	case op != "":
		q.Op, q.Give = op, give
	default:
		q.Op, q.Give, m.sure = "last", give, agrees(give)
	}
	if q.Give == "start" && q.Measure == "" && q.Of != "states" && q.Of != "metrics" && q.Across == "" {
		q.Give = ""
	}
	return m
}

var rowGives = map[string]bool{"start": true, "end": true, "place": true, "town": true, "country": true, "with": true, "person": true, "sender": true}

func (p *parse) pickGroup(q *event.Query, s subject, op, give string) {
	q.GroupBy, q.Across, q.Give = give, op, "group"
	if give == "start" {
		q.GroupBy, q.Give = "day", "start"
	}
	switch {
	case !s.measured:
		q.Op = "count"
	case s.adds:
		q.Op = "sum"
	default:
		q.Op = "mean"
	}
}

// agrees accepts a result if it would be the same whichever row was meant.
func agrees(give string) func(*event.QueryResult) bool {
	return func(result *event.QueryResult) bool {
		for _, r := range result.Rows {
			first := result.Rows[0]
			switch {
			case give == "place" && r.Place == first.Place:
			case give == "with" && slices.Equal(r.With, first.With):
			case give == "person" && slices.Equal(r.People, first.People):
			case result.Count > 1:
				return false
			}
		}
		return !result.Cut
	}
}
