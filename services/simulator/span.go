package simulator

import (
	"slices"
	"time"
)

// span is the time from start until just before end.
type span struct{ start, end time.Time }

func lasting(start time.Time, length time.Duration) span { return span{start, start.Add(length)} }

func (s span) length() time.Duration { return max(s.end.Sub(s.start), 0) }

func (s span) holds(t time.Time) bool { return !t.Before(s.start) && t.Before(s.end) }

// within gives the part of s that is in another span. It may have no length.
func (s span) within(other span) span {
	if other.start.After(s.start) {
		s.start = other.start
	}
	if other.end.Before(s.end) {
		s.end = other.end
	}
	return s
}

func anyHolds(spans []span, t time.Time) bool {
	return slices.ContainsFunc(spans, func(s span) bool { return s.holds(t) })
}

// intersect gives the times that are in both lists.
func intersect(a, b []span) (both []span) {
	for _, s := range a {
		for _, other := range b {
			common := s.within(other)
			if common.length() > 0 {
				both = append(both, common)
			}
		}
	}
	return both
}

// covered says how much of s lies in spans that do not overlap each other.
func (s span) covered(by []span) (total time.Duration) {
	for _, part := range intersect([]span{s}, by) {
		total += part.length()
	}
	return total
}
