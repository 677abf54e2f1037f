package rank

import (
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/dates"
)

const (
	// pool is the least number of units that are considered for the reply.
	pool = 300
	// maxAlike is how many units with one text are taken, each from another day. A camera sees
	// the same thing daily.
	maxAlike = 3
	// tracedFiltered is how many of the best units that the filter ruled out are named in the trace.
	tracedFiltered = 5
)

// choose walks down the ranking and takes the K best events and the best derived memories.
func (s *search) choose() {
	ranking := s.best(s.score, max(pool, 4*s.K, s.Traced))
	if s.Crowding > 0 {
		s.run("crowding", -s.Crowding, func(signal signal) {
			taken := map[slot]float32{}
			for _, i := range ranking {
				if sitting := s.entries[i].sitting; s.entries[sitting].assisted {
					signal[i] = min(taken[sitting], 2)
					taken[sitting]++
				}
			}
		})
		slices.SortStableFunc(ranking, func(a, b slot) int { return s.byScore(s.score, a, b) })
	}

	r, t := &s.result, &s.result.Trace
	r.Memories, t.Candidates = []Unit{}, []Candidate{}
	said := map[string][]*entry{}
	for place, i := range ranking {
		e := &s.entries[i]
		earlier := said[e.Text]
		repeated := len(earlier) >= maxAlike || slices.ContainsFunc(earlier, func(other *entry) bool { return other.day == e.day })
		fate, why := NotInContext, ""
		switch {
		case repeated && imageCount(e) == 0:
			fate, why = Repeated, "it says the same as "+earlier[0].Key
		case e.Granularity == Keywords:
			fate, why = Repeated, "keywords only lead to their episode"
		case !s.take(i):
			fate, why = Outranked, "enough better ones were found"
		default:
			said[e.Text] = append(earlier, e)
		}
		if fate == NotInContext || place < max(3*s.K, s.Traced) {
			c := s.candidate(i)
			c.Fate, c.Why = fate, why
			t.Candidates = append(t.Candidates, c)
		}
	}
	if t.Filtered > 0 {
		for _, i := range s.bestOf(s.own, tracedFiltered, func(i slot) bool { return !s.allowed[i] }) {
			c := s.candidate(i)
			c.Fate, c.Why = Filtered, "it is outside the query's filter"
			t.Candidates = append(t.Candidates, c)
		}
	}

	t.Units = s.Len()
	t.Terms = append([]string{}, s.terms...)
	t.Coverage, t.Similarity = rounded(s.coverage), rounded(s.similarity)
	s.hasGood = len(ranking) > 0 && (len(s.apt) > 0 || s.enough(s.coverage) || slices.ContainsFunc(ranking, s.good))
	r.Found = s.hasGood || s.Opening != ""
}

// inPeriod reports whether a unit is from a time that the question names.
func (s *search) inPeriod(i slot) bool {
	e := &s.entries[i]
	return slices.ContainsFunc(s.periods, func(p dates.Period) bool { return closeness(e.from, e.to, p) == 1 })
}

// take adds a unit to the reply, if there is room for one of its sort.
func (s *search) take(i slot) bool {
	e, r := &s.entries[i], &s.result
	cite := func(ref event.Ref) bool {
		room := len(r.Evidence) < s.K
		if room && !slices.Contains(r.Evidence, ref) {
			r.Evidence = append(r.Evidence, ref)
		}
		return room
	}
	if e.evidence != nil {
		return cite(e.evidence.Ref)
	}
	remembered := len(r.Memories) < (s.K+1)/2
	if remembered {
		r.Memories = append(r.Memories, s.memoryOf(i))
	}

	// Telemetry is not indexed, so there is no telling whether it would pass a filter on sources.
	if len(s.Filter.Sources) > 0 || !remembered && (e.Granularity != Scene || !s.good(i)) || len(s.members(i)) > 0 {
		return remembered
	}
	switch v := e.output.(type) {
	case *model.Scene:
		// Nothing else stands for such a scene, so a good one competes with events even when memories are full.
		return cite(v.First) || remembered
	case *event.Fact:
		if len(v.Evidence) > 0 {
			cite(v.Evidence[0])
		}
	}
	return true
}

func sourcesOf(e *entry) []string {
	switch v := e.output.(type) {
	case *model.Scene:
		return v.Sources
	case *model.Episode:
		return v.Sources
	case *event.Fact:
		sources := make([]string, len(v.Evidence))
		for i, ref := range v.Evidence {
			sources[i] = ref.Source
		}
		return sources
	case nil:
		return []string{e.evidence.Source}
	}
	return nil
}
