package graph

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
)

// addFeedback must run last, because feedback speaks of values that any other rule may have asserted. It
// has RankReported: no inference displaces it, but what the person says later does.
func (m *merger) addFeedback(claims []Claim) {
	for _, c := range claims {
		f := c.feedback
		if f == nil {
			continue
		}
		s := &statement{kind: kindCorrected, rank: RankReported, subject: strings.TrimSpace(f.Entity), property: strings.TrimSpace(f.Property)}
		property, _ := m.schema.lookup(s.property)
		t := m.timelines[topic{m.directory.idOf(s.subject), property}]

		var keys []string
		for _, meant := range t.meantBy(c) {
			a := assertion{cite: c.cite, kind: kindCorrected, rank: RankReported, key: meant.key, from: c.time, ended: true}
			if f.Action == event.Confirm {
				a.value, a.object, a.ended = meant.value, meant.object, false
			}
			t.assertions = append(t.assertions, &a)
			keys = append(keys, meant.key)
		}

		switch {
		case f.Action == event.Correct:
			s.value = f.Value
			m.addStatement(c.cite, s, keys)
		case f.Action == event.Confirm && keys == nil:
			s.value = f.Was
			m.addStatement(c.cite, s, nil)
		case f.Action == event.Retract && f.Was == nil && t != nil:
			m.addStatement(c.cite, s, nil)
		}
	}
}

// meantBy returns an assertion of each value that feedback speaks of. The wording of an inferred
// value drifts as evidence grows, so it is also known by the evidence that it depends on.
func (t *timeline) meantBy(c Claim) (meant []*assertion) {
	if t == nil || c.feedback.Was == nil {
		return nil
	}
	was, cited := keyOf(valueText(c.feedback.Was)), c.feedback.Cites()
	for _, a := range t.assertions {
		if a.ended || slices.ContainsFunc(meant, func(other *assertion) bool { return other.key == a.key }) {
			continue
		}
		if keyOf(valueText(a.value)) == was || a.rank == RankInferred && a.kind != kindSaid && slices.Contains(cited, a.ref) {
			meant = append(meant, a)
		}
	}
	return meant
}

// reminders open a sentence in which people repeat themselves, rather than quote someone else.
var reminders = []string{"i told you", "i already told you", "i have told you", "i keep telling you", "as i said", "like i said"}

// withoutReminder drops the words before a subject if they are only a reminder.
func withoutReminder(lead []string) []string {
	said := strings.TrimSuffix(strings.TrimSuffix(strings.Join(lead, " "), " that"), " before")
	if slices.Contains(reminders, strings.TrimPrefix(said, "no ")) {
		return nil
	}
	return lead
}

// doing reads a phrase such as "drinking coffee".
func (t tokens) doing() []string {
	if n := t.phrase(); n > 0 && strings.HasSuffix(t.word(0), "ing") {
		return []string{t.join(n)}
	}
	return nil
}
