package rank

import (
	"regexp"
	"slices"
)

// latestCue is read in a question without its dates, so "last week" is not one.
var latestCue = regexp.MustCompile(`\b(?:last time|latest|most recent(?:ly)?|(?:i|we|you|he|she|they|my|our|his|her|their|the) last)\b|` +
	`^when\b.*\blast\b|上一?[次回]|最[近后]一[次回]`)

var selfCue = regexp.MustCompile(`\b(?:i|my (?:last|latest|most))\b|我[^们]`)

// latest lifts the newest of the units that have the most of the subject, if the question asks for the last
// time. Words cannot tell eighteen drives apart, so it might otherwise not be returned at all.
func (s *search) latest(signal signal) {
	ownOnly := s.Asker != "" && selfCue.MatchString(s.folded)
	var newest slot
	var most float32
	for _, i := range s.alone.touched {
		e, share := &s.entries[i], s.alone.share(i)
		if share < most || e.from > s.now || !s.listed(i) || e.byAssistant || e.onlyAsks {
			continue
		}
		if ownOnly && len(e.People) > 0 && !slices.Contains(e.People, s.Asker) {
			continue
		}
		if newest == 0 || share > most || s.isLater(i, newest) {
			newest, most = i, share
		}
	}
	if s.enough(most) {
		signal[newest] = slices.Max(s.score) + liftMargin - s.score[newest]
	}
}

// isLater puts an event before the scene or fact that it gave, since only events are evidence.
func (s *search) isLater(a, b slot) bool {
	first, second := &s.entries[a], &s.entries[b]
	switch {
	case first.from != second.from:
		return first.from > second.from
	case (first.evidence == nil) != (second.evidence == nil):
		return first.evidence != nil
	}
	return s.byScore(s.score, a, b) < 0
}
