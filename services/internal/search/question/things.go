package question

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/answer"
	"github.com/weftlog/weft/services/internal/search/present"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// signalWords gives the everyday words of a car's signals, by their names, where those are not the name's own.
var signalWords = map[string]string{
	"Battery level": "battery charge", "Fuel level": "fuel", "Charging": "charging", "Charging cable": "cable",
	"Lock": "door", "Cabin temperature": "inside temperature", "Location": "location", "Battery range": "range",
	"Trunk rear open": "trunk", "Trunk front open": "frunk", "Cabin hvac air conditioning active": "air conditioning",
}

// plainWords may be in a thing's name though the question does not have them.
var plainWords = termSet(`sensor binary switch contact state status level current value open active is car home house dietary total
	apple time plug smart detector reading row1 side cabin`)

// termSet reads words as the terms by which things are matched.
func termSet(words string) map[string]bool {
	set := map[string]bool{}
	for _, term := range termsOf(words) {
		set[term] = true
	}
	return set
}

// termsOf gives one term to all the words for a thing, in either language.
func termsOf(words string) (terms []string) {
	for atoms := atomsOf(fold(words)); len(atoms) > 0; {
		t, length := longest(lexicon(), atoms)
		if !t.is(partThing) {
			t.value, length = atoms[0].text, 1
		}
		terms, atoms = append(terms, text.Terms(t.value)...), atoms[length:]
	}
	return terms
}

// wantedTerms takes the words that name a thing.
func (p *parse) wantedTerms(state string) (terms []string) {
	for _, t := range p.tokens {
		words := ""
		switch {
		case t.taken:
		case t.is(partThing):
			words = t.value
		case t.is(partKind, "charging") && (p.ask == "whether" || t.text == "charging" && !p.asksAmount()) && t.text != "charged":
			words = "charging"
		case t.is(partKind, "charging"):
			words = "battery"
		case t.is(partUnit) && strings.HasPrefix(t.text, "watt"):
			words = "power"
		case t.is(partSource), t.is(partPlace) && t.value != "home":
			words = strings.TrimPrefix(t.text, "my ")
		case t.is(partMeasure, "speed"):
			words = "speed"
		case t.is(partMetric, "active_energy") && p.has(partVerb, "consume"):
			words = "energy"
		case t.is(partUnknown), t.is(partSort), t.is(partKind, "bathing", "sleep"), t.is(partMetric), t.is(partRecord, "calls") && t.text == "phone":
			words = t.text
			// A function word such as "not" or "why" names nothing, and must stop the answer.
			p.unsure = p.unsure || len(termsOf(words)) == 0
		}
		if words != "" {
			t.taken, terms = true, append(terms, termsOf(words)...)
		}
	}
	named := slices.ContainsFunc(terms, func(term string) bool { return term != "car" && term != "level" })
	switch {
	case named:
	case p.has(partUnit, "%") || slices.Contains(terms, "level"):
		terms = append(terms, termsOf("battery")...)
	case p.ask == "where" || p.has(partGroup, "place", "town", "country"):
		terms = append(terms, termsOf("car location")...)
	case state == "locked" || state == "unlocked":
		terms = append(terms, "door")
	case p.has(partUnit, "km", "mi"):
		p.allow(partKind, "drive", "run", "trip")
		p.allow(partOp, "total")
		terms = append(terms, termsOf("odometer")...)
	}
	if slices.Contains(terms, "odomet") {
		p.allow(partOp, "total")
	}
	if slices.Contains(terms, "rang") {
		p.allow(partMeasure, "distance")
	}
	return terms
}

// findThing is the one state that the question's words name, or nil.
func (p *parse) findThing(state string) *event.State {
	wanted := p.wantedTerms(state)
	others := slices.ContainsFunc(p.tokens, func(t *token) bool { return !t.taken && (t.is(partContact) || t.is(partTitle) || t.is(partRecord)) })
	if len(wanted) == 0 || p.unsure || others || p.ask == "who" || p.ask == "which" && !p.has(partGroup) {
		return nil
	}
	series, err := p.Archive.Series(reading.Filter{From: math.MinInt64, To: p.At.UnixNano()})
	p.err = err

	var best, ofKind []*event.State
	fewest, seriesOf := math.MaxInt, map[*event.State]*reading.Series{}
	for _, one := range series {
		s := p.memory.StateOf(one)
		seriesOf[&s] = &one
		if !suits(&s, state) || p.isAnothers(&s) {
			continue
		}
		// "The door" is the one door that there is, whatever it is called.
		if state != "" && len(wanted) == 1 && slices.Contains(termsOf(s.Kind), wanted[0]) {
			ofKind = append(ofKind, &s)
		}
		switch unsaid, ok := fit(&s, wanted, state); {
		case !ok, unsaid > fewest:
		case unsaid < fewest:
			best, fewest = []*event.State{&s}, unsaid
		default:
			best = append(best, &s)
		}
	}
	if len(best) == 0 {
		best = ofKind
	}
	thing := p.oneOf(best)
	p.Series = seriesOf[thing]
	return thing
}

// oneOf chooses between things that fit as well, where they are one quantity of one device or one person's metric.
func (p *parse) oneOf(things []*event.State) *event.State {
	if len(things) == 0 {
		return nil
	}
	latest := slices.MaxFunc(things, func(a, b *event.State) int { return a.Seen.Compare(b.Seen) })
	for _, s := range things {
		sameMetric := (s.Type == event.TypeHealthSample || p.isTally(s)) && s.Entity == latest.Entity
		sameRange := s.Source == latest.Source && strings.HasSuffix(s.Entity, ".Range") && strings.HasSuffix(latest.Entity, ".Range")
		// A device that has been silent for a month longer than another was replaced by it.
		replaced := latest.Seen.Sub(s.Seen) > model.MaxInterval && s.Entity == latest.Entity
		if s != latest && !sameMetric && !sameRange && !replaced {
			return nil
		}
	}
	// As in now, a car's own range comes before its battery's.
	for _, s := range things {
		if s.Entity == present.RangePath && s.Value != nil && latest.Seen.Sub(s.Seen) <= present.SameReport {
			return s
		}
	}
	return latest
}

// suits reports whether a state is of the sort that is asked about.
func suits(s *event.State, state string) bool {
	if s.Type == event.TypeHealthSample {
		return state == "" && strings.HasPrefix(s.Entity, "x.")
	}
	return state == "" || !answer.IsQuantity(s) || reading.IsPowerMeter(s) && state != "locked" && state != "unlocked"
}

// fit reports whether a thing has every wanted term, and its name none that would make it another thing. It counts
// what the question left unsaid, since "the temperature" is better a room's than a car's.
func fit(s *event.State, wanted []string, state string) (unsaid int, ok bool) {
	name, around := termsOf(s.Name), termsOf(s.Room+" "+s.Kind+" "+s.Entity+" level")
	switch {
	case s.Type == event.TypeSensorState, event.IsCustom(s.Type):
		around = append(around, unitTerms[s.Unit])
		if slices.Contains(wanted, "insid") && !slices.Contains(name, "outsid") {
			around = append(around, "insid")
		}
	case s.Type == event.TypeHealthSample:
	default:
		// A car's path holds words, such as Powertrain and Speed, that would make any signal fit.
		name, around = termsOf(cmp.Or(signalWords[s.Name], s.Name)), termsOf(s.Name+" car level "+s.Source)
		if !slices.Contains(wanted, "car") {
			unsaid += 2
		}
		if s.Name == "Lock" && state != "locked" && state != "unlocked" {
			return 0, false
		}
	}
	if slices.ContainsFunc(wanted, func(term string) bool { return !slices.Contains(name, term) && !slices.Contains(around, term) }) {
		return 0, false
	}

	// The question may leave out a room, or what the state or the unit shows; but not all of the name.
	implied := termSet(s.Room)
	if state != "" {
		maps.Copy(implied, termSet("door power lock running"))
	}
	if s.Name == "Battery level" {
		maps.Copy(implied, termSet("battery charge"))
	}
	named := false
	for _, term := range name {
		switch {
		case slices.Contains(wanted, term):
			named = true
		case plainWords[term]:
		case implied[term]:
			unsaid++
		default:
			return 0, false
		}
	}
	if _, numeric := answer.NumberOf(s); numeric && state != "" {
		unsaid++
	}
	return unsaid, named || s.Kind != "" && hasAll(wanted, termsOf(s.Kind))
}

var unitTerms = map[string]string{"°C": "temperatur", "°F": "temperatur", "W": "power", "kW": "power"}

func hasAll(terms, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(term string) bool { return !slices.Contains(terms, term) })
}
