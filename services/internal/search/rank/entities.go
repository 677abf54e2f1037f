package rank

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// name is one way of calling an entity.
type name struct {
	terms  []string
	entity string
}

// namesOf lists the terms of each way of calling an entity. A person also goes by a first name.
func namesOf(e *event.Entity) (names [][]string) {
	called := append([]string{e.Name, e.ID}, e.Aliases...)
	if first, _, ok := strings.Cut(e.Name, " "); ok && e.Kind == "person" && !strings.Contains(first, "'") {
		called = append(called, first)
	}
	for _, c := range called {
		if terms := text.Terms(c); len(terms) > 0 {
			names = append(names, terms)
		}
	}
	return names
}

func indexNames(entities []*event.Entity) map[string][]name {
	names := map[string][]name{}
	for _, e := range entities {
		for _, terms := range namesOf(e) {
			names[terms[0]] = append(names[terms[0]], name{terms, e.ID})
		}
	}
	return names
}

// mention is an entity that the question names, and the terms that do so.
type mention struct {
	entity *event.Entity
	terms  []string
}

// maxRelatives bounds how many people one word such as "friend" may stand for.
const maxRelatives = 3

// findEntities resolves names, and then relations such as "my daughter" or "Mei's sister".
// A relative's name joins the question's words.
func (s *search) findEntities(question string) {
	asked := text.Terms(question)
	for i := 0; i < min(len(asked), maxTerms); i++ {
		var longest []name
		for _, n := range s.names[asked[i]] {
			switch {
			case !slices.Equal(n.terms, asked[i:min(len(asked), i+len(n.terms))]):
			case len(longest) == 0 || len(n.terms) > len(longest[0].terms):
				longest = []name{n}
			case len(n.terms) == len(longest[0].terms):
				longest = append(longest, n)
			}
		}
		for _, n := range longest {
			s.mention(n.entity, n.terms)
		}
		if len(longest) > 0 {
			i += len(longest[0].terms) - 1
		}
	}

	owners := []string{s.Asker, "household"}
	for _, m := range s.named {
		owners = append(owners, m.entity.ID)
	}
	for w := range text.Words(question) {
		relation := graph.RelationOf(strings.TrimSuffix(w.Surface, "'s"))
		if relation == "" {
			continue
		}
		relatives := s.relatives(relation, func(owner string) bool { return slices.Contains(owners, owner) })
		if len(relatives) == 0 && s.Asker == "" {
			relatives = s.relatives(relation, func(string) bool { return true })
		}
		if len(relatives) > maxRelatives {
			continue
		}
		for _, id := range relatives {
			if s.mention(id, []string{w.Term}) {
				s.addTerms(text.Terms(s.entities[id].Name))
			}
		}
	}
}

func (s *search) mention(id string, terms []string) bool {
	entity := s.entities[id]
	if entity == nil || slices.ContainsFunc(s.named, func(m mention) bool { return m.entity == entity && slices.Equal(m.terms, terms) }) {
		return false
	}
	s.named = append(s.named, mention{entity, terms})
	s.result.Trace.Entities = distinct(append(s.result.Trace.Entities, id))
	return true
}

func (s *search) relatives(relation string, of func(owner string) bool) (ids []string) {
	for owner, timeline := range s.timelines {
		if !of(owner) {
			continue
		}
		for _, i := range timeline {
			if f := s.factAt(i); f != nil && f.Property == relation && f.Object != "" && f.ValidTo.IsZero() {
				ids = append(ids, f.Object)
			}
		}
	}
	return distinct(ids)
}

func (x *Index) factAt(i slot) *event.Fact {
	fact, _ := x.entries[i].output.(*event.Fact)
	return fact
}

// timelinesOfNamed goes from each named entity to its facts, and from the facts that match best
// back to their entities and on to what they name. Facts pass their value to their evidence.
func (s *search) timelinesOfNamed(signal signal) {
	const matchedFacts, oneHop = 3, 0.5
	reach := map[string]float32{}
	for _, i := range s.bestDerived(s.own, matchedFacts, Fact) {
		for _, id := range []string{s.factAt(i).Entity, s.factAt(i).Object} {
			reach[id] = max(reach[id], oneHop*min(s.own[i], 1))
		}
	}
	for _, m := range s.named {
		reach[m.entity.ID] = 1
	}
	for id, value := range reach {
		for _, i := range s.timelines[id] {
			if s.entries[i].live {
				for _, j := range append(s.members(i), i) {
					signal[j] = max(signal[j], value)
				}
			}
		}
	}
}

var pastCue = regexp.MustCompile(`\b(?:did|was|were|used to|previous(?:ly)?|former(?:ly)?|original(?:ly)?|old|first)\b|以前|之前|曾经|原来|最初`)

// liftMargin is by how much a unit is lifted above another.
const liftMargin = 0.01

// newestWins lifts the value that holds at the asker's now, with its evidence, just above the best
// match among the values that it superseded.
func (s *search) newestWins(signal signal) {
	if len(s.periods) > 0 || pastCue.MatchString(s.folded) {
		return
	}
	for _, i := range s.best(s.score, 3*s.K) {
		facts := []slot{i}
		if e := s.entries[i].evidence; e != nil {
			facts = s.citers[e.Ref]
		}
		for _, old := range facts {
			current := s.holder(old)
			if current == old || current == 0 {
				continue
			}
			statements := s.alive(s.members(current))
			for _, j := range append(statements[:min(len(statements), 1)], current) {
				signal[j] = max(signal[j], s.score[i]+liftMargin-s.score[j])
			}
		}
	}
}

// holder follows a fact's successors to the one that holds at the asker's now.
func (s *search) holder(i slot) slot {
	for range s.entries { // A chain is never longer.
		f := s.factAt(i)
		if f == nil || f.SupersededBy == "" || s.status(i) == "" {
			break
		}
		i = s.slots[keyOf(Fact, f.SupersededBy)]
	}
	return i
}
