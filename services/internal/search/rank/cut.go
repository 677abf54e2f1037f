package rank

import (
	"fmt"
	"maps"
	"slices"
)

// Cut says that memory has more good matches than the context shows. Episodes and days only retell
// other units, and are not counted.
type Cut struct {
	// Matches is how many events, scenes and facts match as well as those returned.
	Matches int `json:"matches"`
	// Returned is how many of them the reply has.
	Returned int `json:"returned"`
	// Shown is how many of them the context has.
	Shown int `json:"shown"`
}

const cutTitle = "Incomplete list"

// line is cited and quoted like any other, so that whatever reads a context back keeps it.
func (c Cut) line() Line {
	about := fmt.Sprintf("only %d of %d matches are shown, so do not count or add them up. For a total, call", c.Shown, c.Matches)
	return Line{Cite: "cut", About: about, Text: "query"}
}

// listed reports whether a unit can be an item of a list: it retells no other, and is from the time that is asked about.
func (s *search) listed(i slot) bool {
	e := &s.entries[i]
	if !s.allowed[i] || len(s.periods) > 0 && !s.inPeriod(i) {
		return false
	}
	return e.evidence != nil || e.Granularity == Scene || e.Granularity == Fact
}

// returnedShares gives the least share of the subject that is enough, and the greatest, among the listed units
// that were returned. Either is zero if there is none.
func (s *search) returnedShares() (weakestGood, most float32) {
	for _, c := range s.result.Trace.Candidates {
		if c.Fate != NotInContext || !s.listed(c.slot) {
			continue
		}
		share := s.alone.share(c.slot)
		most = max(most, share)
		if s.enough(share) && (weakestGood == 0 || share < weakestGood) {
			weakestGood = share
		}
	}
	return weakestGood, most
}

// goodMatches finds every unit that belongs in the list that the question asks for, returned or not.
func (s *search) goodMatches() map[slot]bool {
	if !s.hasGood {
		return nil
	}
	matches := map[slot]bool{}
	collect := func(slots []slot, belongs func(slot) bool) {
		for _, i := range slots {
			if belongs(i) && s.listed(i) {
				matches[i] = true
			}
		}
	}
	always := func(slot) bool { return true }

	weakestGood, most := s.returnedShares()
	switch {
	case len(s.photoMatches) > 0:
		for _, i := range s.photoMatches {
			matches[i] = true
		}
	case s.subject.vague && len(s.periods) > 0:
		for i := range slot(len(s.entries)) {
			if s.listed(i) {
				matches[i] = true
			}
		}
	case s.enough(s.coverage):
		collect(s.alone.touched, func(i slot) bool { return s.alone.share(i) >= weakestGood && s.enough(s.alone.share(i)) })
	default:
		// Only meaning found it. Like units lie on both sides of any cosine, so those with the same words count too.
		collect(slices.Collect(maps.Keys(s.apt)), always)
		collect(s.alone.touched, func(i slot) bool { return most > 0 && s.alone.share(i) >= most })
	}

	// A call is an event and a scene, and a statement an event and a fact. Each counts once.
	for i := range matches {
		if e := &s.entries[i]; e.evidence != nil {
			delete(matches, e.scene)
		} else if e.Granularity == Fact && slices.ContainsFunc(s.members(i), func(member slot) bool { return matches[member] }) {
			delete(matches, i)
		}
	}
	return matches
}
