package bench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// MaxFeedback is how many questions a household's feedback gives: the latest.
const MaxFeedback = 1000

// Feedback makes questions of the feedback in the suite's own evidence. Feedback that names a query
// says which memory answers it; a fact that was corrected or confirmed should answer a question
// about it. The strategy says which events the scenes and episodes in question hold.
func (b *Bench) Feedback(s strategy.Strategy) []measure.Question {
	type topic struct{ viewer, query, entity, property string }
	var questions []measure.Question
	places, decided := map[topic]int{}, map[topic]bool{}
	for _, e := range slices.Backward(memory.Current(b.Evidence)) {
		f, ok := e.Data.(*event.Feedback)
		if !ok || f.Target == "" || len(questions) == MaxFeedback {
			continue
		}
		// Only the last word on a fact says what is true of it.
		fact := topic{entity: f.Entity, property: f.Property}
		if e.Private {
			fact.viewer = e.Person
		}
		outdated := decided[fact]
		decided[fact] = outdated || f.Changes(string(memory.Fact))
		q := questionOf(e, f)
		if outdated || f.Action == event.Retract || q.Query == "" {
			continue
		}

		unit, asked := b.unitOf(s, e, f), topic{viewer: q.Viewer, query: q.Query}
		if place, known := places[asked]; !known {
			q.Gold = [][]string{unit}
			places[asked], questions = len(questions), append(questions, q)
		} else if gold := &questions[place].Gold; !slices.ContainsFunc(*gold, func(other []string) bool { return slices.Equal(other, unit) }) {
			*gold = append(*gold, unit)
		}
	}
	slices.Reverse(questions)
	return questions
}

func questionOf(e *model.Evidence, f *event.Feedback) measure.Question {
	q := measure.Question{Query: strings.TrimSpace(f.Query), At: e.Time, Viewer: e.Person, Category: measure.Text(f.Target + " feedback")}
	if !f.Changes(string(memory.Fact)) {
		return q
	}
	if q.Query == "" {
		q.Query = strings.NewReplacer("_", " ", "-", " ").Replace(fmt.Sprintf("What is %s's %s?", f.Entity, f.Property))
	}
	q.Answer = measure.Text(fmt.Sprint(f.Was))
	if f.Action == event.Correct {
		q.Answer = measure.Text(fmt.Sprint(f.Value))
	}
	return q
}

// unitOf lists the events of which any would bring back the memory that feedback is about.
func (b *Bench) unitOf(s strategy.Strategy, e *model.Evidence, f *event.Feedback) (unit []string) {
	for _, anchor := range f.Anchors {
		unit = append(unit, anchor.String())
	}
	switch class := memory.Class(f.Target); class {
	case memory.Fact:
		if f.Action == event.Correct {
			unit = nil // They are evidence of the wrong value.
		}
		unit = append(unit, e.String())
	case memory.Scene, memory.Episode:
		owners, episodes := b.view(s, e.Person).owners()
		if class == memory.Episode {
			owners = episodes
		}
		holder := owners[unit[0]]
		for name, owner := range owners {
			if owner == holder {
				unit = append(unit, name)
			}
		}
	}
	slices.Sort(unit)
	return slices.Compact(unit)
}
