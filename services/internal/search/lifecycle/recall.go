package lifecycle

import (
	"slices"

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
	q.Retracted = consolidated.retracted
	if !a.Archived && len(consolidated.hidden) > 0 {
		active := q
		active.Archived = consolidated.hidden
		if result := m.Index.Recall(active); result.Found {
			return result
		}
	}
	return m.Index.Recall(q)
}
