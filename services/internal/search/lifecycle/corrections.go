package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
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
		if c.Summary == "" || c.Action == event.Pin && c.Text == "" || c.Noticed && m.overtaken(c) {
			continue
		}
		if c.Changes("fact") {
			// A value that was corrected twice must not be offered as right.
			right := [2]string{c.Entity + " " + c.Property, fmt.Sprint(cmp.Or(c.Value, c.Was))}
			if offered[right] || !m.stillSo(c) {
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
		} else if isGeneral(c.Correction, s) && len(general.Lines) < maxGeneral {
			general.Lines = append(general.Lines, m.lineOf(c.Correction))
		}
	}
	return applying, general
}

// stillSo reports whether what feedback said of a fact is still so: the value that it gave has not
// ended, or the one that it retracted has not come back.
func (m *Memory) stillSo(c *Correction) bool {
	if c.Action == event.Retract {
		return !slices.ContainsFunc(m.FactsRetracted(c.Time, c.Property), m.HoldsAgain)
	}
	return !slices.ContainsFunc(m.FactsCiting(c.Ref), hasEnd)
}

// overtaken reports whether a turn stated facts, and all of them have ended.
func (m *Memory) overtaken(c *Correction) bool {
	facts := m.FactsCiting(c.Ref)
	return len(facts) > 0 && len(slices.DeleteFunc(facts, hasEnd)) == 0
}

func hasEnd(f *event.Fact) bool { return !f.ValidTo.IsZero() }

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
