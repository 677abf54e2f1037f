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

// maxThingWords is the most unknown words that are tried as a part of a device's name.
const maxThingWords = 4

// aboutDevice reports whether the question is about a sensor, a car's signal or a metric of the household's own.
// Finding one costs a read of the archive, so unknown words alone are not enough.
func (p *parse) aboutDevice() bool {
	unknown := len(p.all(partUnknown))
	things := slices.ContainsFunc(p.all(partThing), func(t *token) bool { return t.value != "car" })
	switch {
	case unknown > maxThingWords, p.has(partRecord, "photos", "messages"):
		return false
	case p.has(partMetric) && unknown == 0 && !things:
		return p.has(partVerb, "consume")
	case p.has(partKind, "charging") && unknown == 0 && !p.has(partThing, "cable", "range"):
		return p.asksChargeNow()
	case things, p.has(partState), p.has(partVerb, "park", "consume"), p.aboutRegistered():
		return true
	case unknown > 0:
		switched := p.has(partLink, "on") && p.ask != "what" || p.has(partKind, "run") || p.has(partVerb, "use", "open")
		return switched || p.has(partThing) || p.has(partUnit, "%", "other", "°C", "°F") || p.saidText("level", "reading", "sensor", "status", "state")
	case !p.has(partThing, "car"):
		return false
	}
	located := (p.ask == "where" || p.has(partGroup, "place", "town", "country")) && !p.has(partKind)
	return located || p.has(partMeasure, "speed") || p.has(partUnit, "%") || p.asksOdometer()
}

// asksChargeNow tells "is the car charging" and "how much charge is left" from "when did it last charge".
func (p *parse) asksChargeNow() bool {
	switch {
	case p.saidText("charge") && p.ask == "what" && !p.has(partMeasure):
		return true
	case p.has(partOp, "first", "last", "total"), p.ask == "times", p.ask == "when", p.has(partMeasure, "duration"), p.has(partUnit, "h", "min"):
		return false
	}
	return !p.when.given() || p.when.moment || p.ask == "what"
}

// asksOdometer reports whether a distance of the car is asked for with no time, as in "how many km has the car done".
func (p *parse) asksOdometer() bool {
	return p.has(partUnit, "km", "mi") && !p.when.given() && !p.has(partOp, "last", "first", "mean", "longest", "daily", "per") && !p.has(partSelf, "i")
}

// device is the rule for the state of a thing, now or in the past.
func (p *parse) device() *meaning {
	if t := p.find(partKind, "drive"); t != nil && t.text == "in the car" {
		t.part, t.value = partThing, "car"
	}
	state := p.takeState()
	if state == "" {
		state = p.takeChoice()
	}
	thing := p.findThing(state)
	if thing == nil {
		return p.refuse()
	}
	if thing.Type == event.TypeHealthSample {
		return p.ownMetric(thing)
	}
	if p.isTally(thing) {
		return p.tally(thing)
	}
	p.takeOwner(thing)
	q := event.Query{Of: "states", Name: thing.Entity, Source: thing.Source, State: cmp.Or(state, p.impliedState(thing))}
	p.when.apply(&q)
	// Whoever opened the door, its sensor does not say.
	p.allow(partSelf)
	p.allow(partPlace, "home")
	p.allow(partVerb, "get", "go", "use", "stay", "come", "leave", "park", "reach", "arrive")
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
	// "Open or closed?" is answered as "open?".
	if p.has(partLink, "or") && p.has(partState, "closed", "off") && (p.has(partState, "open", "on") || p.saidText("on")) {
		p.allow(partState, "closed", "off")
		p.ask = "whether"
		return cmp.Or(p.take(partState), "on")
	}
	if state := p.take(partState); state != "" {
		p.allow(partState, "on")
		return state
	}
	switch {
	case p.ask == "whether" && (p.takes(partVerb, "end") || p.saidText("done")):
		return "off"
	case p.has(partUnit, "km", "mi"): // 车跑了多少公里 is about the odometer.
	case p.takes(partVerb, "open"), p.takes(partKind, "run"), p.has(partVerb, "start", "end"), p.has(partThing, "motion"):
		return "on"
	case p.has(partVerb, "use") && (!p.asksAmount() || p.has(partMeasure, "duration") || p.has(partUnit, "h", "min") || p.has(partThing, "tv")):
		return "on"
	case slices.ContainsFunc(p.all(partLink), p.isSwitchedOn):
		return "on"
	}
	return ""
}

// isSwitchedOn tells the state from the preposition, as in "on Monday" and "on the balcony".
func (p *parse) isSwitchedOn(t *token) bool {
	next := p.beside(t, 1)
	first, _, _ := strings.Cut(next.text, " ")
	needsNoOn := next.is(partPeriod) && slices.Contains(strings.Fields("today yesterday tonight last this in on"), first)
	ends := next.part == "" || next.is(partLink) || next.is(partOp) || next.is(partEdge) || next.is(partMeasure, "duration")
	return t.value == "on" && (ends || needsNoOn)
}

func (p *parse) carLocation(q event.Query, now bool) *meaning {
	q.Op = "last"
	p.allow(partOp, "last")
	q.Give = p.take(partGroup, "place", "town", "country")
	if q.Give == "place" {
		q.Give = ""
	}
	// "Where did I park this morning" is where it stood when that time was over.
	if p.when.given() && !p.when.moment {
		today := p.when.withinADay() && p.when.from.Truncate(day).Equal(dates.Wall(p.now).Truncate(day))
		p.unsure = p.unsure || !today || now
		q.From, q.To = "", ""
		if today && p.when.over(p.now) {
			when{from: p.when.to, moment: true}.apply(&q)
		}
	}
	p.unsure = p.unsure || p.ask != "where" && p.ask != "what" && p.ask != "which"
	return &meaning{query: q}
}

// reading is for a thing whose state is a number.
func (p *parse) reading(q event.Query, thing *event.State, now bool) *meaning {
	if !answer.IsQuantity(thing) {
		q.Op = "last"
		named := p.saidText("state", "status", "状 态") || event.IsCustom(thing.Type)
		p.unsure = p.unsure || p.ask != "what" || p.when.given() && !p.when.moment || !named
		return &meaning{query: q}
	}
	p.allow(partUnit, "km", "mi", "m", "%", "°C", "°F", "other", "kg")
	p.allow(partMeasure, "time")
	// "What is the temperature today" is the present one.
	present := !p.has(partAux, "past") && !p.has(partOp) && p.when.withinADay() && !p.when.over(p.now)
	if present || now {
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
		p.add(token{part: partOp, value: "last"})
	}
	q.Measure = p.readMeasure()
	if p.readLongest() || p.saidText("how much") && p.said(partThing, "tv") {
		q.Measure = "duration"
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
	consumed := p.takes(partVerb, "consume", "get", "stay") || p.saidText("had", "have", "i had", "i have", "take", "took")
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
