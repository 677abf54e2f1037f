package pipeline_test

import (
	"flag"

	"github.com/weftlog/weft/pkg/event"
)

// Weft has two known limits. In both, a forget hides events after one worker has derived from them
// and before its successor redoes that work, so the successor cannot know what it must overwrite.
// The simulation steps around exactly these cases, unless it is run with -strict.
//
//  1. A former owner's write lands after the forget has been derived. The steward's sweep deletes
//     forgotten evidence again, but outputs that were derived from it stay until the household's next
//     forget. To close this, the store would have to refuse a write whose lease has ended.
//  2. Topics are told before the write. If that write never happens, no removal follows the message.

var strict = flag.Bool("strict", false, "also fail on the known limits of a forget that meets a takeover")

// noteLateWriteLocked marks a household as a case of the first limit, if the write predates a forget.
func (s *simulation) noteLateWriteLocked(h *household, position event.Position) {
	if position.Seq() < h.lastForget && !*strict {
		h.needsForget = true
		h.metLateWrite = true
	}
}

// forgetAgainLocked corrects a household that has met the first limit, and reports whether it had to.
func (s *simulation) forgetAgainLocked(h *household) bool {
	if !h.needsForget {
		return false
	}
	h.needsForget = false
	s.seen[sawFirstLimit]++
	s.forgetLocked(h, []event.Position{h.forgotten})
	return true
}

// isExcusedLocked reports whether a message may be wrong because of either limit.
func (s *simulation) isExcusedLocked(household string, m message) bool {
	h := s.household(household)
	neverStored := m.sender.stored[household] < m.Position
	return !*strict && s.setup != steady && m.Position.Seq() < h.lastForget && (neverStored || h.metLateWrite)
}
