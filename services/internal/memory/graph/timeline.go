package graph

import (
	"cmp"
	"slices"
	"time"
)

// assertion says that an entity's property has a value from some time on.
type assertion struct {
	cite
	kind string
	rank Rank
	// key is equal for equal values. An assertion that has ended and has no key ends every value.
	key    string
	value  any
	object string
	ended  bool
	// replaces is the keys of the values that it corrects.
	replaces []string
	from, to time.Time // To is zero while it holds.
}

// topic is what a timeline is about.
type topic struct{ entity, property string }

// timeline is all that was asserted of one topic.
type timeline struct {
	many       bool // Values hold side by side.
	assertions []*assertion
}

// run is one stretch over which a value held, which becomes a fact.
type run struct {
	support      []*assertion // In order; the first gives the value and the start.
	ordinal      int          // How many runs of this value came before.
	rank         Rank
	to           time.Time
	toWritten    time.Time // When the assertion that decided to was made.
	supersededBy *run
}

func (r *run) first() *assertion { return r.support[0] }
func (r *run) last() *assertion  { return r.support[len(r.support)-1] }

func (r *run) holdsAt(t time.Time) bool { return r.to.IsZero() || r.to.After(t) }

// extend adds a repeat of the run's value.
func (r *run) extend(a *assertion) {
	bounded := !r.to.IsZero() && !a.to.IsZero()
	newer := a.rank > r.rank || a.rank == r.rank && !a.time.Before(r.toWritten)
	if bounded && a.to.After(r.to) || !bounded && newer {
		r.to, r.toWritten = a.to, a.time
	}
	r.support = append(r.support, a)
	r.rank = max(r.rank, a.rank)
}

// sweep is the state of a walk along one timeline.
type sweep struct {
	many    bool
	runs    []*run
	latest  map[string]*run // By value.
	current []*run          // The runs that may still hold.
	denied  map[string]Rank // By value: the rank at which it was ended. "" is every value.
}

// runs lays the assertions out in valid time.
func (t *timeline) runs() []*run {
	slices.SortStableFunc(t.assertions, func(a, b *assertion) int {
		return cmp.Or(a.from.Compare(b.from), cmp.Compare(b.rank, a.rank), compareCites(a.cite, b.cite))
	})

	s := sweep{many: t.many, latest: map[string]*run{}, denied: map[string]Rank{}}
	for _, a := range t.assertions {
		switch {
		case a.ended:
			s.end(a)
		case a.rank >= max(s.denied[""], s.denied[a.key]):
			s.assert(a)
		}
	}
	return s.runs
}

func (s *sweep) end(a *assertion) {
	s.denied[a.key] = max(s.denied[a.key], a.rank)
	stop := func(r *run) {
		if r != nil && r.holdsAt(a.from) && r.rank <= a.rank {
			r.to = a.from
		}
	}

	if a.key != "" {
		stop(s.latest[a.key])
		return
	}
	for _, r := range s.current {
		stop(r)
	}
	s.current = slices.DeleteFunc(s.current, func(r *run) bool { return !r.holdsAt(a.from) })
}

func (s *sweep) assert(a *assertion) {
	var stronger *run
	if !s.many {
		stronger = s.stronger(a)
	}

	r := s.latest[a.key]
	switch {
	case r != nil && stronger != nil && r.supersededBy == stronger && r.to.Equal(r.first().from):
		r.support = append(r.support, a)
		return
	case r != nil && r.supersededBy == nil && (r.holdsAt(a.from) || r.to.Equal(a.from)):
		r.extend(a)
	default:
		r = &run{support: []*assertion{a}, rank: a.rank, to: a.to, toWritten: a.time}
		if previous := s.latest[a.key]; previous != nil {
			r.ordinal = previous.ordinal + 1
		}
		s.runs = append(s.runs, r)
		s.latest[a.key] = r
	}

	switch {
	case stronger != nil:
		// It is kept, as a fact that never held, so that the disagreement can be seen.
		r.to, r.supersededBy = a.from, stronger
	case !s.many && r.holdsAt(a.from):
		s.displace(r, a)
	case s.many && len(r.support) == 1:
		s.current = append(s.current, r)
	}

	for _, key := range a.replaces {
		if old := s.latest[key]; old != nil && old != r && old.to.Equal(a.from) {
			old.supersededBy = r
		}
	}
}

// stronger finds another value that holds when a starts, and outranks it.
func (s *sweep) stronger(a *assertion) *run {
	if r := s.latest[a.key]; r != nil && r.holdsAt(a.from) {
		return nil
	}
	if len(s.current) > 0 && s.current[0].rank > a.rank && s.current[0].holdsAt(a.from) {
		return s.current[0]
	}
	return nil
}

// displace makes r supersede the other values, except those asserted from the same instant.
func (s *sweep) displace(r *run, a *assertion) {
	tied := func(old *run) bool { return old != r && old.last().from.Equal(a.from) && old.holdsAt(a.from) }
	if n := len(s.current); n > 0 && tied(s.current[n-1]) {
		// The first of a tie has already displaced what came before.
		s.current = append(s.current, r)
		return
	}

	kept := s.current[:0]
	for _, old := range s.current {
		switch {
		case old == r || !old.holdsAt(a.from) && !old.to.Equal(a.from):
		case tied(old) || old.rank > a.rank && old.holdsAt(a.from):
			kept = append(kept, old)
		default:
			old.to, old.supersededBy = a.from, r
		}
	}
	s.current = append(kept, r)
}
