package lifecycle

import (
	"maps"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/search/rank"
)

// Asking is what a question adds to a rank.Query.
type Asking struct {
	// Conversation is the one in which it is asked, whose working memory joins the context.
	Conversation string
	// Archived searches archived memory too.
	Archived bool
}

// Recall answers a question with a context that opens with corrections and other guidance. If
// active memory has nothing good, it searches archived memory too.
func (m *Memory) Recall(q rank.Query, a Asking) rank.Result {
	budget := q.Budget
	if budget == 0 {
		budget = m.Setting.Strategy.Recall.BudgetTokens
	}
	q.Guide = func(found []rank.Unit) []rank.Section {
		if len(m.Corrections()) == 0 {
			found = nil // Nothing else needs their words.
		}
		s := situationOf(q.Text, found)
		applying, general := m.correctionSections(s)
		return slices.Concat(
			[]rank.Section{applying, general}, m.workingSections(a.Conversation, q.At),
			m.skillSections(s, a.Conversation, q.At), m.documentSections(s, budget),
		)
	}

	consolidated := m.consolidated()
	q.Retracted = m.withdrawn()
	if !a.Archived && len(consolidated.hidden) > 0 {
		active := q
		active.Archived = consolidated.hidden
		if result := m.Index.Recall(active); result.Found {
			return result
		}
	}
	return m.Index.Recall(q)
}

// findWithdrawn gives the keys of the units that recall leaves out: retracted events, retracted facts, the
// facts that rest on retracted events alone, and the events that only state a retracted fact.
func (m *Memory) findWithdrawn() map[string]bool {
	events := m.consolidated().retracted
	keys := maps.Clone(events)
	withdraw := func(f *event.Fact) {
		keys[unitKey(memory.Key{Class: memory.Fact, ID: f.ID})] = true
		for _, ref := range f.Evidence {
			if e := m.evidence[ref]; e != nil && e.Type == event.TypeFactStated {
				keys[rank.EventKey(ref)] = true
			}
		}
	}
	kept := func(ref event.Ref) bool { return !events[rank.EventKey(ref)] }
	for _, e := range m.byType[event.TypeFeedback] {
		switch f := e.Data.(*event.Feedback); {
		case f.Action != event.Retract:
		case f.Changes(string(rank.Fact)):
			for _, fact := range m.FactsRetracted(e.Time, f.Property) {
				withdraw(fact)
			}
		case f.Changes(string(rank.Event)):
			for _, a := range f.Anchors {
				for _, fact := range m.FactsCiting(a.Ref) {
					if !slices.ContainsFunc(fact.Evidence, kept) {
						withdraw(fact)
					}
				}
			}
		}
	}
	return keys
}
