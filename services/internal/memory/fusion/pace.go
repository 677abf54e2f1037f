package fusion

import "github.com/weftlog/weft/services/internal/memory/settings"

// pace is what a device did on a step of its path. How it moved is decided later, from the whole trip.
type pace uint8

const (
	paceNone   pace = iota // Unknown: the device was silent.
	paceStill              // Within one place.
	paceMoving             // On the way somewhere.
)

// wakeM is how far a phone that was lying still may be carried on foot before it reports again.
const wakeM = 600

// shortestStay is the longest stop that is part of a trip.
func shortestStay(s *settings.Household) int64 { return minutes(s.Strategy.Fusion.StayMinutes) }

// paces gives the pace of the step that ends at each point. The first point has none.
func (p path) paces(s *settings.Household) []pace {
	paces := make([]pace, len(p))
	p.markStill(paces, s)

	for i := 1; i < len(p); i++ {
		onward := 0.0
		if i+1 < len(p) {
			onward = speed(p[i], p[i+1])
		}
		switch {
		case p[i].at-p[i-1].at > longestStep, !p[:i].reaches(p[i], onward):
			paces[i] = paceNone
		case paces[i] == paceStill:
		case p.dozed(i):
			paces[i] = paceNone
		default:
			paces[i] = paceMoving
		}
	}
	return paces
}

// dozed reports whether a device lay still for most of the step that ends at p[i], and moved a short way at
// some unknown time within it.
func (p path) dozed(i int) bool {
	const nap, longNap, dawdlingMPS = 90 * second, 8 * minute, 0.5

	gap := p[i].at - p[i-1].at
	if gap < nap {
		return false
	}
	mps := speed(p[i-1], p[i])
	if gap > longNap && apart(p[i-1], p[i]) <= p[i-1].doubtM()+p[i].doubtM() {
		return true
	}
	// A brisk step beside it shows a phone that reports often only while it moves.
	brisk := func(j int) bool {
		return 0 < j && j < len(p) && p[j].at-p[j-1].at < gap/3 && speed(p[j-1], p[j]) > 2*mps
	}
	return gap > longNap && mps < dawdlingMPS || apart(p[i-1], p[i]) <= wakeM && brisk(i-1) != brisk(i+1)
}

// markStill marks every step that lies in a window, at least a stay long, that keeps to one place.
func (p path) markStill(paces []pace, s *settings.Household) {
	f, stay := &s.Strategy.Fusion, shortestStay(s)
	near := func(i, j int) bool {
		// A coarse fix's whole accuracy would hide a bus.
		better, worse := min(p[i].slackM, p[j].slackM), max(p[i].slackM, p[j].slackM)
		return apart(p[i], p[j]) <= f.StayRadiusM+min(worse, max(f.WorstAccuracyM, better/4))
	}

	marked, j := 0, 0
	for i := range p {
		for j < len(p) && p[j].at-p[i].at < stay {
			j++
		}
		if j == len(p) {
			break
		}
		// Three points within are enough to tell a stay from a way there and back.
		if j <= marked || !near(i, j) || !near(i, (i+j)/2) || !near(i, (3*i+j)/4) || !near(i, (i+3*j)/4) {
			continue
		}
		for marked = max(marked, i); marked < j; marked++ {
			paces[marked+1] = paceStill
		}
	}

	// Pulling away and drawing up happen within the radius.
	for i := 2; i < len(p); i++ {
		if paces[i] == paceStill && paces[i-1] != paceStill && p.advances(i, 1) {
			paces[i] = paceNone
		}
	}
	for i := len(p) - 2; i > 0; i-- {
		if paces[i] == paceStill && paces[i+1] != paceStill && p.advances(i, -1) {
			paces[i] = paceNone
		}
	}
}

// advances reports whether the step that ends at p[i] is under way, by a receiver's own speed or because the
// path goes straight on for half a minute. Inward is the direction, 1 or -1, of the stay beside it.
func (p path) advances(i, inward int) bool {
	const strollMPS, ahead = 0.7, 30 * second

	step := p[i].at - p[i-1].at
	if step > denseStep || p[i].mps < strollMPS {
		return false
	}
	lo, hi := i-1, min(p.step(p[i-1].at+ahead), len(p)-1)
	if inward < 0 {
		lo, hi = max(p.step(p[i].at-ahead+1)-1, 0), i
	}
	return p[i].reportedMPS > 1 || speed(p[lo], p[hi]) > strollMPS && apart(p[lo], p[hi]) > p[i].slackM/2
}
