package question

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/dates"
)

var (
	// distanceKinds are those whose "longest" is by distance.
	distanceKinds = []string{"run", "walk", "ride", "hike", "swim", "drive", "trip", "flight", "bus", "train", "transit", "row", "paddle", "ski"}
	// homeKinds are seldom put down to any one person.
	homeKinds = []string{"charging", "cooking", "bathing", "doing laundry", "washing dishes", "watching TV"}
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
	}
	if q.Name != "" {
		p.allow(partKind, "appointment")
	}
	q.Kind = cmp.Or(q.Kind, p.takeKind())
	if q.Kind == "" && q.Name == "" && !p.takesTheWay() {
		return p.visits(q)
	}
	if q.Name == "" {
		q.Kind = cmp.Or(q.Kind, "trip")
	}
	p.readRoute(&q)
	// The car's trips are the household's, whoever drove.
	if p.takes(partThing, "car") && !slices.ContainsFunc(p.tokens, func(t *token) bool { return t.is(partSelf, "i") || t.is(partMember) }) {
		q.Person = ""
		q.Kind = map[bool]string{true: "charging", false: "drive"}[q.Kind == "charging"]
		q.Source = "car"
	}
	if q.Kind == "charging" {
		q.Person = ""
		p.allow(partThing, "battery")
	}

	s := p.readSceneMeasure(&q)
	s.end = p.takes(partVerb, "end", "arrive", "return") || p.ask == "when" && q.Place != "" && p.takes(partVerb, "get")
	p.allow(partVerb, "go", "stay", "start", "get", "leave", "burn", "use", "come")
	m := p.operate(q, s)
	if m != nil && m.query.Op == "last" && m.query.Measure == "" && m.query.Give == "" && p.ask != "when" && p.ask != "which" {
		return p.refuse()
	}
	return p.orTheDistanceMetric(m)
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
		p.tokens = append(p.tokens, &token{part: partPlace, value: "work"})
		// It may mean the way there or both ways, which only the morning settles.
		p.unsure = p.unsure || !p.when.withinADay() && !p.has(partOp, "mean", "longest", "shortest") || p.when.withinADay() && p.when.to.Sub(p.when.from) == day && !p.when.to.After(dates.Wall(p.now))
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
	took := slices.ContainsFunc(p.tokens, func(t *token) bool { return slices.Contains([]string{"take", "took", "takes", "花", "用"}, t.text) })
	setOff := p.has(partVerb, "leave") && place != nil && p.beside(place, -1).text == "for"
	byCar := p.has(partThing, "car")
	return place != nil && going && (took && (p.has(partMeasure) || p.has(partUnit)) || p.has(partMeasure, "distance")) || setOff || byCar ||
		place == nil && going && (p.has(partMeasure, "distance") || p.has(partUnit, "km", "mi"))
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
		t.value = map[bool]string{true: "least", false: "most"}[t.value == "shortest"]
		p.comparesRows = !p.has(partGroup) && !p.has(partOp, "daily") && !p.compares
	}
	if asked == "" && byDistance && (p.ask == "what" && slices.ContainsFunc(p.tokens, func(t *token) bool { return t.text == "how much" }) || p.has(partOp, "most", "least") && !p.countsTimes()) {
		asked = "distance"
	}

	s := subject{measured: asked != "", adds: true, usual: "sum"}
	switch {
	case asked == "speed":
		asked, s.adds = "max_speed", false
		p.unsure = p.unsure || !p.has(partOp, "most")
	case asked == "heart_rate":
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
	if asked == "max_speed" && p.has(partOp, "first", "last") {
		p.allow(partOp, "most")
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
	step := map[bool]int{true: 1, false: -1}[isLatin(edge)]
	for t := p.beside(edge, step); other.Place == "" && other.Name == "" && other.Kind == "departure"; t = p.beside(t, step) {
		switch {
		case t.is(partPlace):
			other.Place = t.value
		case t.is(partTitle):
			other.Kind, other.Name = "", t.value
		case t.is(partKind):
			other.Kind = t.value
		case t.is(partVerb, "leave", "end", "go") || t.is(partLink) || t.isPerson() && p.handleOf(t) == q.Person:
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
