package question

import (
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/measure"
)

// metric is the rule for steps, weight, heart rate and the like.
func (p *parse) metric() *meaning {
	q := event.Query{Of: "metrics", Name: p.take(partMetric)}
	p.readSubject(&q, false)
	p.readWhere(&q)
	p.allow(partKind, "walk")
	q.Source = p.take(partSource)
	p.allow(partVerb, "burn", "get", "go", "arrive")
	p.allow(partUnit, "kg", "lb", "%", "other", "°C", "°F")
	p.allow(partMeasure, "time")
	now := p.takes(partOp, "now")
	cumulative := measure.IsCumulative(q.Name)

	s := subject{measured: true, adds: cumulative, daily: cumulative, usual: "sum"}
	switch {
	case cumulative && p.asksAmount() && !p.has(partOp) && !p.has(partGroup):
		p.today()
	case cumulative && p.ask == "who" && !p.when.given() && !p.has(partOp, "total"):
		p.today()
	case cumulative:
	case q.Person == "" && !p.compares:
		return p.refuse()
	// A day has one weight that matters, but many heart rates.
	case !p.when.given(), p.when.closing, p.when.moment, p.when.withinADay() && slices.Contains(slowMetrics, q.Name), now:
		s.usual = "last"
	default:
		s.usual = ""
	}
	// "How many times did I weigh myself" counts readings, and "how many days" needs a bound to count by.
	if p.ask == "many" && p.has(partGroup, "day") && cumulative && !p.has(partOp, "per", "mean", "most", "least") {
		p.ask = "times"
	}
	p.when.apply(&q)
	return p.operate(q, s)
}

var slowMetrics = []string{"body_mass", "body_fat", "body_mass_index", "height", "vo2_max", "resting_heart_rate"}

// aboutSleep takes "my shortest night" for one of sleep.
func (p *parse) aboutSleep() bool {
	night := p.has(partGroup, "night") && p.has(partOp, "longest", "shortest")
	// So are "8 hours last night" and "nights under 7 hours".
	hours := p.has(partUnit, "h") && p.has(partNumber) && p.has(partVerb, "get") && (p.when.night || p.has(partGroup, "night"))
	implied := (night || hours) && !p.has(partKind) && !p.has(partPlace)
	return implied || p.has(partStage) || p.has(partKind, "sleep") || p.has(partVerb, "bed", "wake")
}

// sleep is the rule for how long someone slept, and when.
func (p *parse) sleep() *meaning {
	q := event.Query{Of: "scenes", Kind: "sleep", State: p.take(partStage)}
	p.readSubject(&q, false)
	p.readWhere(&q)
	q.Source = p.take(partSource, "wearable")
	p.allow(partKind, "sleep")
	p.allow(partVerb, "get", "stay", "go")
	woke := p.takes(partVerb, "wake")
	p.allow(partVerb, "bed")
	p.toMornings(p.ask == "when" && !woke && !p.has(partOp))
	p.when.apply(&q)

	end := "start"
	if woke {
		end = "end"
	}
	if woke || p.ask == "when" || p.said(partVerb, "bed") {
		if m := p.byTimeOfDay(q, end); m != nil {
			return m
		}
	}
	asksTime := p.ask == "when" || p.ask == "what" && p.saidText("bedtime", "wake up time")
	if asksTime && p.takes(partOp, "mean") {
		q.Op, q.Measure = "mean", end+"_time"
		return &meaning{query: q}
	}
	p.readLongest()
	p.comparesRows = false
	// The best night need not be the longest.
	p.unsure = p.unsure || p.saidText("best")
	asked := p.readMeasure()
	if p.ask == "many" && p.has(partGroup, "night", "day") && !p.has(partOp, "per", "mean", "most", "least") {
		p.ask = "times"
	}
	if p.ask != "when" && p.ask != "where" && (p.ask != "who" || !p.has(partOp, "first", "last")) || p.has(partOp, "most", "least") {
		q.Measure = "duration"
	}
	if asked != "" && asked != "duration" || p.asksAmount() && (woke || p.said(partVerb, "bed")) || p.ask == "times" && woke || p.ask == "who" && q.Measure == "" {
		return p.refuse()
	}
	return p.operate(q, subject{measured: q.Measure != "", adds: true, daily: true, usual: "sum", end: woke})
}

// said reports whether the question has a token, taken or not.
func (p *parse) said(part part, values ...string) bool {
	return slices.ContainsFunc(p.tokens, func(t *token) bool { return t.is(part, values...) })
}

// toMornings turns the time asked about into the dates that nights belong to. Going to bed on Monday, like
// Monday night, is Tuesday's.
func (p *parse) toMornings(bedtime bool) {
	w := &p.when
	w.hours = ""
	if !w.given() && !p.has(partOp) && p.has(partAux, "past") && p.ask != "times" {
		p.today()
		return
	}
	if !w.withinADay() {
		return
	}
	date := w.from.Truncate(day)
	whole, evening := w.to.Sub(w.from) == day, w.from.Sub(date) >= 17*time.Hour
	if evening || whole && bedtime && w.over(p.now) {
		date = date.Add(day)
	}
	// An afternoon's sleep is a nap.
	p.unsure = p.unsure || w.moment || !evening && w.from.After(w.from.Truncate(day))
	w.from, w.to = date, date.Add(day)
}
