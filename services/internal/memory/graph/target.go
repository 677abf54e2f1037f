package graph

import (
	"maps"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// Targets lists the facts that feedback speaks of, by its fields or in its text. It errs towards more:
// a property is found in any spelling, and a value that no fact has stands for all of them.
func (g *Graph) Targets(e *model.Evidence, f *event.Feedback) []*event.Fact {
	var targets []*event.Fact
	if f.Property != "" {
		entity := strings.TrimSpace(f.Entity)
		if selves[keyOf(entity)] || keyOf(entity) == "i" {
			entity = e.Person
		}
		targets = g.factsOf(g.directory.idOf(entity), f.Property)
		if named := withValue(targets, f.Was, f.Value); named != nil {
			targets = named
		}
	}
	for _, c := range saidIn(e, "", f.Text, f.Certainty) {
		s := c.statement
		subject := g.directory.idOf(s.subject)
		subjects := []string{subject}
		if s.relative != "" {
			subjects = slices.Sorted(maps.Keys(g.relativesOf(subject, s.relative)))
		}
		_, behaves := g.schema.lookup(s.property)
		for _, id := range subjects {
			facts := g.factsOf(id, s.property)
			if behaves.Many {
				facts = withValue(facts, s.value) // One liking says nothing of the others.
			}
			targets = append(targets, facts...)
		}
	}
	return targets
}

func (g *Graph) factsOf(entity, property string) []*event.Fact {
	loose := func(name string) string { return keyOf(strings.ReplaceAll(name, "_", " ")) }
	filed, _ := g.schema.lookup(strings.TrimSpace(property))
	wanted := loose(filed)

	var facts []*event.Fact
	for _, f := range g.Facts {
		if f.Entity != entity {
			continue
		}
		has := f.Property
		if has == propOther && wanted != propOther {
			has, _, _ = strings.Cut(valueText(f.Value), ": ")
		}
		if loose(has) == wanted {
			facts = append(facts, f)
		}
	}
	return facts
}

func withValue(facts []*event.Fact, values ...any) []*event.Fact {
	var found []*event.Fact
	for _, f := range facts {
		if slices.ContainsFunc(values, func(value any) bool { return sameValue(value, f.Value) }) {
			found = append(found, f)
		}
	}
	return found
}

func sameValue(a, b any) bool {
	return a != nil && b != nil && keyOf(valueText(a)) == keyOf(valueText(b))
}

// Basis lists, sorted, the events behind the value that feedback on a fact repeats or, for a
// retraction or a pin of the whole property, behind any value. A correction that gives only the
// right value depends on nothing.
func (g *Graph) Basis(f *event.Feedback) []event.Ref {
	property, _ := g.schema.lookup(strings.TrimSpace(f.Property))
	t := g.timelines[topic{g.directory.idOf(strings.TrimSpace(f.Entity)), property}]
	if t == nil || f.Was == nil && f.Action == event.Correct {
		return nil
	}
	// Otherwise two confirmations would each keep the other.
	confirmations := map[event.Ref]bool{}
	for _, c := range g.claims {
		if c.feedback != nil && c.feedback.Action == event.Confirm {
			confirmations[c.ref] = true
		}
	}

	var refs []event.Ref
	for _, a := range t.assertions {
		if !a.ended && !confirmations[a.ref] && (f.Was == nil || sameValue(f.Was, a.value)) {
			refs = append(refs, a.ref)
		}
	}
	slices.SortFunc(refs, model.CompareRefs)
	return slices.Compact(refs)
}
