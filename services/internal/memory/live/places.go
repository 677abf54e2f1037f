package live

import (
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// A zone that is not home holds only from its own time, and only the rules of groups read it. So a setting that differs
// in nothing else keeps every piece, and the groups before that time.

// rezoned is the time whose groups may read other places in one setting than in another.
func rezoned(before, after *settings.Household) memory.Interval {
	if before == after {
		return memory.Never
	}
	return memory.Interval{From: before.PlacesDifferFrom(after), To: settings.Forever}.Pad(fusion.MaxReach)
}

// rezone takes a setting that differs at most in its places, and marks the groups that may read those.
func (s *step) rezone(next *settings.Household) {
	in := rezoned(s.setting, next)
	s.setting = next
	if in.Empty() {
		return
	}
	s.touched = s.touched.Union(in)
	for _, g := range s.groups {
		if g.Overlaps(in) {
			s.markStale(g)
			s.lacking = s.lacking || g.evicted()
		}
	}
}
