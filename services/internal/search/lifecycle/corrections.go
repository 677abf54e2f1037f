package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/rank"
)

const (
	// maxGeneral is how many long-term instructions a context has that share no word with the question.
	maxGeneral = 5
	// maxLineRunes bounds one line of guidance.
	maxLineRunes = 1000
)

// Correction is feedback that is in force.
type Correction struct {
	event.Ref
	Time   time.Time `json:"time"`
	Person string    `json:"person,omitempty"`
	// Noticed says that it was said in dialogue. Its source and id are then those of the turn.
	Noticed bool `json:"noticed,omitempty"`
	// Summary is what an assistant is told.
	Summary string `json:"summary"`
	event.Feedback
}

func correctionOf(e *model.Evidence, f event.Feedback) Correction {
	return Correction{Ref: e.Ref, Time: e.Time, Person: e.Person, Summary: summarize(&f), Feedback: Scoped(f)}
}

func summarize(f *event.Feedback) string {
	topic, said := f.Entity+"'s "+strings.ReplaceAll(f.Property, "_", " "), ""
	switch {
	case f.Target != "fact":
	case f.Action == event.Correct && f.Was != nil:
		said = fmt.Sprintf("%s: %v, not %v.", topic, f.Value, f.Was)
	case f.Action == event.Correct:
		said = fmt.Sprintf("%s: %v.", topic, f.Value)
	case f.Action == event.Retract:
		said = fmt.Sprintf("%s: not %v.", topic, cmp.Or(f.Was, "known"))
	default:
		said = fmt.Sprintf("%s: %v.", topic, cmp.Or(f.Was, "any value"))
	}
	return strings.TrimSpace(said + " " + f.Text)
}

// Corrections lists the feedback that is in force, oldest first. What was for one task is not among it.
func (m *Memory) Corrections() []Correction { return m.corrections() }

func (m *Memory) findCorrections() []Correction {
	all, retracted := []Correction{}, m.consolidated().retracted
	for _, e := range m.byType[event.TypeFeedback] {
		all = append(all, correctionOf(e, *e.Data.(*event.Feedback)))
	}
	talks := map[string]bool{}
	for ref, c := range m.noticed {
		name := conversationOf(m.evidence[ref])
		if _, known := talks[name]; !known {
			talks[name] = assisted(m.talks[name])
		}
		if talks[name] {
			all = append(all, c)
		}
	}
	all = slices.DeleteFunc(all, func(c Correction) bool { return c.Scope == event.ThisTask || retracted[rank.EventKey(c.Ref)] })
	for i := range all {
		all[i].Time, _ = m.Clocks().Local(all[i].Time, all[i].Person)
	}
	slices.SortFunc(all, func(a, b Correction) int { return cmp.Or(a.Time.Compare(b.Time), model.CompareRefs(a.Ref, b.Ref)) })
	return all
}

// situation is what a question is about: its own words, and what it found.
type situation struct {
	asked, found map[string]bool // Terms.
	units        []rank.Unit
}

func situationOf(question string, found []rank.Unit) situation {
	s := situation{termsOf(question), map[string]bool{}, found}
	for _, u := range found {
		for _, term := range text.Terms(u.Text) {
			s.found[term] = true
		}
	}
	return s
}

func termsOf(said string) map[string]bool {
	terms := map[string]bool{}
	for _, term := range text.Terms(said) {
		terms[term] = true
	}
	return terms
}

// share is the part of a text's terms that are in any of the sets.
func share(said string, sets ...map[string]bool) float64 {
	terms, shared := termsOf(said), 0
	for term := range terms {
		if slices.ContainsFunc(sets, func(set map[string]bool) bool { return set[term] }) {
			shared++
		}
	}
	return float64(shared) / float64(max(len(terms), 1))
}

// relevance is positive if a correction applies. To leave one out costs more than to bring one
// too many, so the tests are generous.
func (m *Memory) relevance(c *Correction, s situation) float64 {
	const enoughOfCondition, enoughInEvidence = 0.5, 0.3
	if c.Scope == event.Scenario {
		if met := share(c.When, s.asked, s.found); met >= enoughOfCondition {
			return 1 + met
		}
		return 0
	}
	if slices.ContainsFunc(s.units, func(u rank.Unit) bool { return m.concerns(c, u.Key) }) {
		return 2
	}
	asked, found := share(c.Summary, s.asked), share(c.Summary, s.found)
	if asked == 0 && found < enoughInEvidence {
		return 0
	}
	return asked + found/2
}

// concerns reports whether a correction was said in a unit, or is about it.
func (m *Memory) concerns(c *Correction, unit string) bool {
	if unit == rank.EventKey(c.Ref) || slices.ContainsFunc(c.Anchors, func(a event.Anchor) bool { return unit == rank.EventKey(a.Ref) }) {
		return true
	}
	class, id, _ := strings.Cut(unit, " ")
	output := m.outputs[memory.Key{Class: memory.Class(class), ID: id}]
	if fact, ok := output.(*event.Fact); ok {
		return fact.Entity == c.Entity && fact.Property == c.Property
	}
	holding := memory.HoldingOf(output)
	return holding != nil && slices.ContainsFunc(c.Anchors, holding.Holds)
}

// correctionSections gives the corrections that apply, which nothing can crowd out, and then the
// latest instructions that apply to no subject in particular.
func (m *Memory) correctionSections(s situation) (applying, general rank.Section) {
	type rated struct {
		*Correction
		relevance float64
	}
	var all []rated
	corrections, offered := m.Corrections(), map[[2]string]bool{}
	for i := range slices.Backward(corrections) {
		c := &corrections[i]
		if c.Summary == "" || c.Action == event.Pin && c.Text == "" {
			continue
		}
		if c.Changes("fact") {
			// A value that was corrected twice must not be offered as right.
			right := [2]string{c.Entity + " " + c.Property, fmt.Sprint(cmp.Or(c.Value, c.Was))}
			if offered[right] || c.Action != event.Retract && !m.stands(c) {
				continue
			}
			offered[right] = true
		}
		all = append(all, rated{c, m.relevance(c, s)})
	}
	slices.SortStableFunc(all, func(a, b rated) int { return cmp.Compare(b.relevance, a.relevance) })

	applying = rank.Section{Title: "Corrections, which outrank everything below", Essential: true}
	general.Title = "Standing instructions"
	for _, c := range all {
		if c.relevance > 0 {
			applying.Lines = append(applying.Lines, m.lineOf(c.Correction))
		} else if c.Scope == event.LongTerm && c.Target == "" && len(general.Lines) < maxGeneral {
			general.Lines = append(general.Lines, m.lineOf(c.Correction))
		}
	}
	return applying, general
}

// stands reports whether the value that feedback gave a fact has not been superseded since.
func (m *Memory) stands(c *Correction) bool {
	return !slices.ContainsFunc(m.FactsCiting(c.Ref), func(f *event.Fact) bool { return !f.ValidTo.IsZero() })
}

func (m *Memory) lineOf(c *Correction) rank.Line {
	about := m.about(c.Time, c.Person)
	if c.Action != event.Correct {
		about += ", " + c.Action
	}
	said := c.Summary
	if c.When != "" && !strings.Contains(plainly(said), plainly(c.When)) {
		said = "When " + c.When + ": " + said
	}
	return rank.Line{Cite: rank.EventKey(c.Ref), About: about, Text: text.Clip(said, maxLineRunes)}
}

func (m *Memory) about(t time.Time, person string) string {
	about := rank.Stamp(m.Clocks().Local(t, person))
	if person != "" {
		about += ", " + person
	}
	return about
}
