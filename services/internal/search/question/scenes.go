package question

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
)

var (
	// distanceKinds are those whose "longest" is by distance.
	distanceKinds = []string{"run", "walk", "ride", "hike", "swim", "drive", "trip", "flight", "bus", "train", "transit", "row", "paddle", "ski"}
	// homeKinds are seldom put down to any one person.
	homeKinds = []string{"cooking", "bathing", "doing laundry", "washing dishes"}
	// sceneMeasures gives the figure of a scene that each metric is.
	sceneMeasures = map[string]string{"heart_rate": "heart_rate", "active_energy": "energy", "steps": "steps"}
)

// measuresScene reports whether a metric is asked of a workout, as in "my heart rate on that run".
func (p *parse) measuresScene() bool {
	kind := p.find(partKind)
	if kind == nil || sceneMeasures[p.find(partMetric).value] == "" {
		return false
	}
	// "How many steps did I walk" is about the day, and 跑了几次步 has no steps in it.
	return !p.has(partMetric, "steps") || kind.value != "walk" || p.link(kind) != "" || p.beside(kind, -1).is(partSelf, "my") || p.has(partOp, "last")
}

// scenes is the rule for trips, workouts, appointments and visits.
func (p *parse) scenes() *meaning {
	q := event.Query{Of: "scenes"}
	p.when.apply(&q)
	p.readSubject(&q, true)
	p.readOrder(&q)
	q.Name = p.take(partTitle)
	if p.takes(partVerb, "open") {
		q.Kind = "drive"
		p.allow(partKind, "drive")
	}
	// 开车跑了多远 and 车跑了多远 have no running in them.
	if (q.Kind == "drive" || p.has(partKind, "drive") || p.has(partThing, "car")) && p.saidText("跑") {
		p.allow(partKind, "run")
	}
	if q.Name != "" {
		p.allow(partKind, "appointment")
	}
	q.Kind = cmp.Or(q.Kind, p.takeKind())
	if q.Kind == "trip" && p.meansVisit() {
		q.Kind = ""
	}
	if q.Kind == "" && q.Name == "" && !p.takesTheWay() && !p.has(partMeasure, "speed") {
		return p.visits(q)
	}
	if q.Name == "" {
		q.Kind = cmp.Or(q.Kind, "trip")
	}
	p.readRoute(&q)
	q.Source = p.take(partSource)
	named := p.said(partSelf, "i") || p.said(partMember)
	switch car := p.takes(partThing, "car"); {
	case q.Kind == "charging":
		q.Person = ""
		p.allow(partThing, "battery")
	case car && named:
		q.Kind = "drive"
	case car: // The car's trips are the household's, whoever drove.
		q.Person, q.Kind, q.Source = "", "drive", "car"
	case !named && slices.Contains(homeKinds, q.Kind):
		q.Person = ""
	}
	if m := p.comparingSteps(q); m != nil {
		return m
	}

	q.Sure = p.mostlyKnown(q)
	s := p.readSceneMeasure(&q)
	s.end = p.takes(partVerb, "end", "arrive", "return") || p.ask == "when" && q.Place != "" && p.takes(partVerb, "get")
	p.allow(partVerb, "go", "stay", "start", "get", "leave", "burn", "use", "come")
	m := p.operate(q, s)
	if m != nil && m.query.Op == "last" && m.query.Measure == "" && m.query.Give == "" && p.ask != "when" && p.ask != "which" {
		return p.refuse()
	}
	return p.orTheDistanceMetric(m)
}

// mostlyKnown reports whether a device confirms most of someone's drives or rides. One that it does not confirm was
// then more likely a bus, a taxi or a bad fix.
func (p *parse) mostlyKnown(q event.Query) bool {
	if q.Kind != "drive" && q.Kind != "ride" {
		return false
	}
	count := func(sure bool) int {
		// A mistake shows when the query itself is run.
		result, _ := p.memory.Run(event.Query{Of: "scenes", Op: "count", Kind: q.Kind, Person: q.Person, Sure: sure, Limit: 1}, p.Asking.Asking)
		return result.Count
	}
	sure, all := count(true), count(false)
	return sure < all && 2*sure >= all
}

// meansVisit reports whether "a trip to" a place is the time there, as it is unless the way itself is asked about.
func (p *parse) meansVisit() bool {
	places := p.all(partPlace)
	measured := p.has(partMeasure, "distance", "duration", "speed") || p.has(partUnit) || p.has(partOp, "longest", "shortest", "farthest")
	return len(places) == 1 && p.link(places[0]) == "to" && p.saidText("trip", "trips") && !measured && !p.has(partVerb, "leave", "start")
}

// comparingSteps reads "who walked more" and "which day did I walk most" by steps, since most walking is no trip. It is nil for any other question.
func (p *parse) comparingSteps(q event.Query) *meaning {
	whichDay := p.ask == "which" && p.has(partGroup, "day")
	if !p.compares && !whichDay || q.Kind != "walk" || !p.has(partOp, "most", "least") || p.has(partMeasure) || p.has(partUnit) || p.countsTimes() {
		return nil
	}
	q.Of, q.Kind, q.Name = "metrics", "", "steps"
	return p.operate(q, subject{measured: true, adds: true, daily: true})
}

// takeKind prefers the more exact of two words, as in "bike ride", "running workout" and "a trip by train".
func (p *parse) takeKind() string {
	kinds := p.all(partKind)
	general := func(t *token) bool { return t.is(partKind, "trip", "workout", "commute") }
	i := slices.IndexFunc(kinds, func(t *token) bool { return !general(t) })
	if i < 0 && !p.has(partKind, "commute") {
		return p.take(partKind)
	}
	if p.has(partKind, "commute") && !p.has(partPlace) {
		p.add(token{part: partPlace, value: "work"})
		// It may mean the way there or both ways. Only a morning, or a day that is not over, has just the one.
		oneWay := p.when.withinADay() && (p.when.to.Sub(p.when.from) < day || !p.when.over(p.now))
		p.unsure = p.unsure || !oneWay && !p.has(partOp, "mean", "longest", "shortest")
	}
	p.allow(partKind, "trip", "workout", "commute")
	if i < 0 {
		return "trip"
	}
	if kinds[i].value == "run" {
		p.allow(partMetric, "steps") // 跑了几次步
	}
	return p.take(partKind, kinds[i].value)
}

// takesTheWay reports whether the question is about getting somewhere, as "how long did it take to get to work" is.
func (p *parse) takesTheWay() bool {
	place := p.find(partPlace)
	going := p.has(partVerb, "get", "go", "arrive", "return") && !p.has(partVerb, "stay")
	switch {
	case p.has(partThing, "car"):
		return true
	case p.has(partMeasure, "distance"), p.has(partUnit, "km", "mi"):
		return going || place == nil
	case place == nil:
		return false
	case p.has(partVerb, "leave"):
		return p.beside(place, -1).text == "for"
	}
	return going && p.saidText("take", "took", "takes", "花", "用") && (p.has(partMeasure) || p.has(partUnit))
}

// readRoute takes where a trip began and where it ended.
func (p *parse) readRoute(q *event.Query) {
	for _, t := range p.all(partPlace) {
		into := &q.Place
		if p.placeAfter(t, partLink, "from") || p.placeAfter(t, partVerb, "leave") {
			into = &q.Origin
		}
		if *into == "" {
			t.taken, *into = true, t.value
		}
	}
	if q.Origin != "" && q.Place == "" && p.has(partVerb, "return") {
		q.Place = "home"
	}
}

// readSceneMeasure takes the figure that is asked for, or compared.
func (p *parse) readSceneMeasure(q *event.Query) subject {
	asked := p.readMeasure()
	if metric := p.find(partMetric); metric != nil && sceneMeasures[metric.value] != "" {
		asked = sceneMeasures[p.take(partMetric)]
		p.allow(partUnit, "other")
	}
	byDistance := slices.Contains(distanceKinds, q.Kind)
	for _, t := range p.all(partOp) {
		implied := map[string]string{"longest": "duration", "shortest": "duration", "farthest": "distance"}[t.value]
		if implied == "" {
			continue
		}
		if byDistance && (asked == "" || asked == "distance") {
			implied = "distance"
		}
		// "How long was my longest run" may want either; a length that has no unit is read as it is asked.
		p.unsure = p.unsure || asked != "" && asked != implied
		asked = implied
		t.value = map[string]string{"longest": "most", "farthest": "most", "shortest": "least"}[t.value]
		p.comparesRows = !p.has(partGroup) && !p.has(partOp, "daily") && !p.compares
	}
	howMuch := p.ask == "what" && p.saidText("how much") || p.has(partOp, "most", "least") && !p.countsTimes()
	if asked == "" && byDistance && howMuch {
		asked = "distance"
	}

	s := subject{measured: asked != "", adds: true, usual: "sum"}
	switch asked {
	case "speed":
		s.adds, s.usual = false, ""
		// "My fastest run" is by its mean speed, and "my top speed" by an instant's.
		byMean := p.saidText("fastest", "最 快") && q.Kind != "drive"
		if p.has(partOp, "most") && !byMean {
			asked = "max_speed"
		}
		if p.has(partOp, "first", "last") {
			p.allow(partOp, "mean", "most")
		}
	case "heart_rate":
		s.adds, s.usual = false, ""
		if p.has(partOp, "most") {
			asked = "max_heart_rate"
		}
		p.unsure = p.unsure || p.has(partOp, "least")
		// "The mean heart rate of my last run" is a figure of that run.
		if p.has(partOp, "first", "last") {
			p.allow(partOp, "mean", "most")
		}
	}
	q.Measure = asked
	return s
}

// countsTimes reports whether "most" is about how often, as in "who ran most often" and "the most runs".
func (p *parse) countsTimes() bool {
	return slices.ContainsFunc(p.tokens, func(t *token) bool {
		next := p.beside(t, 1)
		plural := next.is(partKind) && strings.HasSuffix(next.text, "s")
		return t.is(partAsk, "times") || t.is(partOp, "most", "least") && (plural || next.text == "often" || strings.Contains(t.text, "often") || strings.Contains(t.text, "times"))
	})
}

// orTheDistanceMetric lets a watch's count of metres answer "how far did I walk", where nothing saw the walks themselves.
func (p *parse) orTheDistanceMetric(m *meaning) *meaning {
	if m == nil {
		return nil
	}
	q := m.query
	if q.Kind == "walk" && q.Measure == "distance" && q.Op == "sum" && q.Place+q.Origin+q.With+q.GroupBy == "" && q.Above == nil && q.Below == nil {
		q.Of, q.Name, q.Kind, q.Measure = "metrics", "distance", "", ""
		m.otherwise = &meaning{query: q}
	}
	return m
}

// readOrder takes "after work" and "before my run".
func (p *parse) readOrder(q *event.Query) {
	edge := p.find(partEdge, "after", "before")
	if edge == nil {
		return
	}
	other := event.Query{Of: "scenes", Op: "last", Kind: "departure", From: q.From, To: q.To}
	// English names the other event after the word, and Chinese before it.
	step := 1
	if !isLatin(edge) {
		step = -1
	}
	for t := p.beside(edge, step); other.Place == "" && other.Name == "" && other.Kind == "departure"; t = p.beside(t, step) {
		switch {
		case t.is(partPlace):
			other.Place = t.value
		case t.is(partTitle):
			other.Kind, other.Name = "", t.value
		case t.is(partKind):
			other.Kind = t.value
		case t.is(partVerb, "leave", "end", "go", "get") || t.is(partLink) || t.isPerson() && p.handleOf(t) == q.Person:
		default:
			return
		}
		t.taken = true
	}
	if before := p.beside(p.beside(edge, step), step); before.is(partVerb, "leave") && step < 0 {
		before.taken = true
	}
	edge.taken = true
	if edge.value == "after" {
		q.After = &other
		return
	}
	if other.Kind == "departure" {
		other.Kind = "arrival"
	}
	q.Before = &other
}
