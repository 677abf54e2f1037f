package question

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/answer"
	"github.com/weftlog/weft/services/internal/search/dates"
)

// maxThingWords is the most unknown words that are tried as the name of a device.
const maxThingWords = 6

// aboutDevice reports whether the question is about a sensor, a car's signal or a metric of the household's own.
func (p *parse) aboutDevice() bool {
	if p.has(partRecord, "photos", "messages") || p.has(partMetric) && !p.has(partUnknown) && !p.has(partVerb, "consume") {
		return false
	}
	things := slices.DeleteFunc(p.all(partThing), func(t *token) bool { return t.value == "car" })
	car := p.has(partThing, "car")
	// "Is the car charging" and "how much charge is left" ask about the present, and "when did it last charge" about a scene.
	if charging := p.find(partKind, "charging"); charging != nil && len(p.all(partUnknown)) == 0 && !p.has(partThing, "cable") {
		return !p.has(partOp, "first", "last", "total") && p.ask != "times" && p.ask != "when" && !p.has(partMeasure, "duration") && !p.has(partUnit, "h", "min") &&
			(p.ask != "whether" || !p.when.given() || p.when.moment) && (p.ask != "many" || !p.when.given()) || charging.text == "charge" && p.ask == "what" && !p.has(partMeasure)
	}
	unknown := len(p.all(partUnknown))
	return len(things) > 0 || unknown > 0 && unknown <= maxThingWords || p.has(partVerb, "park") || p.has(partState) || p.has(partVerb, "consume") ||
		car && (p.ask == "where" && !p.has(partKind) || p.has(partMeasure, "speed") || p.asksOdometer())
}

// asksOdometer reports whether a distance of the car is asked for with no time, as in "how many km has the car done".
func (p *parse) asksOdometer() bool {
	return p.has(partUnit, "km", "mi") && !p.when.given() && !p.has(partOp, "last", "first", "mean", "longest", "daily", "per") && !p.has(partSelf, "i")
}

// device is the rule for the state of a thing, now or in the past.
func (p *parse) device() *meaning {
	state := p.takeState()
	thing := p.findThing(state)
	if thing == nil {
		return p.refuse()
	}
	if thing.Type == event.TypeHealthSample {
		return p.ownMetric(thing)
	}
	q := event.Query{Of: "states", Name: thing.Entity, Source: thing.Source, State: cmp.Or(state, impliedStates[thing.Name])}
	p.when.apply(&q)
	// Whoever opened the door, its sensor does not say.
	p.allow(partSelf)
	p.allow(partPlace, "home")
	p.allow(partVerb, "get", "go", "use", "stay", "come", "leave", "park", "reach")
	if q.State != "" && !p.has(partMeasure, "duration") {
		p.allow(partMeasure, "time")
	}
	now := p.takes(partOp, "now")
	switch {
	case thing.Entity == event.CarLocation:
		return p.carLocation(q, now)
	case q.State == "":
		return p.reading(q, thing, now)
	}
	return p.switching(q, now)
}

// impliedStates is the state that naming a signal asks about.
var impliedStates = map[string]string{"Charging": "on", "Charging cable": "on"}

// takeState takes "open", "on" and the like.
func (p *parse) takeState() string {
	if state := p.take(partState); state != "" {
		p.allow(partState, "on")
		return state
	}
	if p.takes(partVerb, "open") || p.takes(partKind, "run") {
		return "on"
	}
	// "On" is a state unless it leads to something: "on Monday", "on the balcony".
	for _, t := range p.all(partLink) {
		next := p.beside(t, 1)
		relative := next.is(partPeriod) && (strings.Contains(next.text, "day") && !strings.Contains(next.text, " ") && !isWeekday(next.text) ||
			strings.HasPrefix(next.text, "last ") || strings.HasPrefix(next.text, "this ") || strings.HasPrefix(next.text, "yesterday") || strings.HasPrefix(next.text, "in ") ||
			strings.HasPrefix(next.text, "on ") || next.text == "tonight")
		if t.value == "on" && (next.part == "" || next.is(partLink) || next.is(partOp) || next.is(partEdge) || next.is(partMeasure, "duration") || relative) {
			return "on"
		}
	}
	if p.has(partVerb, "use") && !p.asksAmount() || p.has(partVerb, "use") && p.has(partMeasure, "duration") {
		return "on"
	}
	return ""
}

func isWeekday(word string) bool { return word != "today" && word != "yesterday" }

func (p *parse) carLocation(q event.Query, now bool) *meaning {
	q.Op = "last"
	p.allow(partOp, "last")
	p.allow(partGroup, "place")
	// "Where did I park this morning" is where it stood when that time was over.
	if p.when.given() && !p.when.moment {
		today := p.when.withinADay() && p.when.from.Truncate(day).Equal(dates.Wall(p.now).Truncate(day))
		p.unsure = p.unsure || !today || now
		q.From, q.To = "", ""
		if today && p.when.over(p.now) {
			when{from: p.when.to, moment: true}.apply(&q)
		}
	}
	p.unsure = p.unsure || p.ask != "where" && p.ask != "what"
	return &meaning{query: q}
}

// reading is for a thing whose state is a number.
func (p *parse) reading(q event.Query, thing *event.State, now bool) *meaning {
	if _, numeric := answer.NumberOf(thing); !numeric && thing.Unit == "" {
		q.Op = "last"
		p.unsure = p.unsure || p.ask != "what" || p.when.given() && !p.when.moment || !p.saidText("state", "status", "状 态")
		return &meaning{query: q}
	}
	p.allow(partUnit, "km", "mi", "m", "%", "°C", "°F", "other", "kg")
	p.allow(partMeasure, "time")
	// "What is the temperature today" is the present one.
	if present := !p.has(partAux, "past") && !p.has(partOp) && p.when.withinADay() && !p.when.over(p.now); present || now {
		p.when = when{}
		p.when.apply(&q)
	}
	s := subject{measured: true}
	if !p.when.given() || p.when.moment || p.when.closing {
		s.usual = "last"
	}
	if p.when.closing {
		when{from: p.when.to, moment: true}.apply(&q)
	}
	if p.ask == "times" || p.ask == "whether" && !p.has(partNumber) {
		return p.refuse()
	}
	if p.ask == "whether" && !p.when.given() && !p.has(partAux, "past") {
		p.atPresent(&q)
		p.readBound(&q)
		q.Op = "any"
		return &meaning{query: q}
	}
	return p.operate(q, s)
}

// switching is for a thing that is on or off, open or closed.
func (p *parse) switching(q event.Query, now bool) *meaning {
	perfect := p.saidText("been")
	switch {
	case p.ask == "whether" && p.when.moment:
		q.Op = "any"
		return &meaning{query: q}
	// "Did I leave the stove on" and 门关了吗 ask about now, whatever their tense.
	case p.ask == "whether" && (now || !p.when.given() && !p.has(partOp)):
		q.Op = "any"
		p.atPresent(&q)
		return &meaning{query: q}
	case p.has(partMeasure, "duration") && !p.when.given() && !p.has(partOp) && (perfect || p.saidText("了")):
		p.readMeasure()
		q.Op, q.Measure = "last", "duration"
		return &meaning{query: q, sure: func(r *event.QueryResult) bool { return !r.Rows[0].End.Before(p.now.Truncate(time.Second)) }}
	}
	if p.ask == "when" && p.takes(partEdge, "since") || p.ask == "when" && !p.when.given() && !p.has(partOp) {
		p.tokens = append(p.tokens, &token{part: partOp, value: "last"})
	}
	q.Measure = p.readMeasure()
	for _, t := range p.all(partOp) {
		if extreme := map[string]string{"longest": "most", "shortest": "least"}[t.value]; extreme != "" {
			t.value, q.Measure, p.comparesRows = extreme, "duration", !p.has(partGroup)
		}
	}
	s := subject{measured: q.Measure != "", adds: true, usual: "sum", end: p.takes(partVerb, "end")}
	p.allow(partVerb, "start")
	p.unsure = p.unsure || p.ask == "who" || p.ask == "where" || q.Measure != "" && q.Measure != "duration"
	return p.operate(q, s)
}

// ownMetric is for a metric that Weft has no word for, such as water drunk. Only a total of one day is trusted to be one.
func (p *parse) ownMetric(thing *event.State) *meaning {
	q := event.Query{Of: "metrics", Name: thing.Entity}
	p.readSubject(&q, false)
	p.when.apply(&q)
	consumed := p.takes(partVerb, "consume", "get", "stay") || p.saidText("had", "have")
	p.allow(partUnit)
	p.allow(partOp, "now")
	p.allow(partMeasure, "time", "duration")
	s := subject{measured: true, adds: consumed}
	switch {
	case consumed && p.when.given():
		s.usual = "sum"
	case !p.when.given() && !consumed:
		s.usual = "last"
	}
	return p.operate(q, s)
}
