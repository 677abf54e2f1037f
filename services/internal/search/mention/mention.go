// Package mention decides whether an event is about a person, a place or a thing, and how surely.
// Forgetting cannot be undone, so whatever could mean something else is only doubtful.
package mention

// Level is how sure a match is.
type Level uint8

// The levels, in order.
const (
	None Level = iota
	Doubtful
	Sure
)

// Match is a level with its reason, which quotes nothing but the event that matched.
type Match struct {
	Level Level
	Why   string
}

func sure(why string) Match     { return Match{Sure, why} }
func doubtful(why string) Match { return Match{Doubtful, why} }

// Or returns the surer of two matches, or the first of equals.
func (m Match) Or(other Match) Match {
	if other.Level > m.Level {
		return other
	}
	return m
}

// And returns the less sure of two matches or, of equals, both their reasons.
func (m Match) And(other Match) Match {
	switch {
	case other.Level < m.Level:
		return other
	case other.Level > m.Level || other.Why == "":
		return m
	case m.Why == "":
		return other
	}
	return Match{m.Level, m.Why + "; " + other.Why}
}

// AtMostDoubtful turns a sure match into a doubtful one, and says why.
func (m Match) AtMostDoubtful(but string) Match {
	if m.Level == Sure {
		return doubtful(m.Why + ", but " + but)
	}
	return m
}
