package fusion

import "github.com/weftlog/weft/services/internal/memory/settings"

// pace is how a device was moving.
type pace uint8

const (
	paceNone  pace = iota // Unknown: the device was silent.
	paceStill             // Within one place.
	paceWalk              // Walking.
	paceFast              // Running, or on wheels. Only the whole trip tells which.
	paceAny               // A workout, which may be any of these.
)

const (
	// wakeM is how far a phone that was lying still may travel before it reports again.
	wakeM = 600
	// shortestWalk is the least walk that is told apart from the ride before or after it.
	shortestWalk = 3 * minute
	// longestCrawl is the longest slow traffic that is not taken for a walk between two rides.
	longestCrawl = 8 * minute
	// sparseLeg is a leg so long that its speed is only a lower bound.
	sparseLeg = 4 * minute
)

func paceOf(mode string) pace {
	switch mode {
	case "walk":
		return paceWalk
	case "run", "ride", "drive", "transit", "fly":
		return paceFast
	}
	return paceNone
}

// paces gives the pace of the leg that ends at each point. The first point has none.
func (p path) paces(s *settings.Household) []pace {
	f := &s.Strategy.Fusion
	paces := make([]pace, len(p))
	p.markStill(paces, f.StayRadiusM, minutes(f.StayMinutes))

	for i := 1; i < len(p); i++ {
		gap := p[i].at - p[i-1].at
		switch {
		case gap > longestLeg:
			paces[i] = paceNone
		case paces[i] == paceStill:
		case p.dozed(i):
			paces[i] = paceNone
		case p[i].mps > f.WalkSpeedMPS, gap > sparseLeg && p[i].mps > 0.75*f.WalkSpeedMPS:
			paces[i] = paceFast
		default:
			paces[i] = paceWalk
		}
	}

	// A moment of speed that gets nowhere is jitter; then a moment of slowness on wheels is traffic.
	absorb(paces, paceFast, paceWalk, func(from, to int, _ bool) bool {
		return p[to].at-p[from].at < minute && apart(p[from], p[to]) < f.TripDistanceM
	})
	absorb(paces, paceWalk, paceFast, func(from, to int, enclosed bool) bool {
		length := p[to].at - p[from].at
		return length < shortestWalk || enclosed && length < longestCrawl
	})
	return paces
}

// dozed reports whether a device lay still for most of the leg that ends at p[i], and moved a short way at
// some unknown time within it.
func (p path) dozed(i int) bool {
	const nap = 90 * second

	gap := p[i].at - p[i-1].at
	if gap < nap || apart(p[i-1], p[i]) > wakeM {
		return false
	}
	mps := speed(p[i-1], p[i])
	// A brisk leg beside it shows a phone that reports often only while it moves.
	brisk := func(j int) bool {
		return 0 < j && j < len(p) && p[j].at-p[j-1].at < gap/3 && speed(p[j-1], p[j]) > 2*mps
	}
	return gap > 2*sparseLeg && mps < 0.5 || brisk(i-1) != brisk(i+1)
}

// markStill marks every leg that lies in a window, at least a stay long, that keeps to one place.
func (p path) markStill(paces []pace, radiusM float64, stay int64) {
	near := func(i, j int) bool { return apart(p[i], p[j]) <= radiusM+max(p[i].slackM, p[j].slackM) }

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

	// Pulling away and drawing up happen within the radius, but a receiver's own speed shows them.
	moving := func(i int) bool { return p[i].reportedMPS > 1 && apart(p[i-1], p[i]) > seconds(p[i].at-p[i-1].at)/2 }
	for i := 2; i < len(p); i++ {
		if paces[i] == paceStill && paces[i-1] != paceStill && moving(i) {
			paces[i] = paceNone
		}
	}
	for i := len(p) - 2; i > 0; i-- {
		if paces[i] == paceStill && paces[i+1] != paceStill && moving(i) {
			paces[i] = paceNone
		}
	}
}

// absorb changes runs of the pace from to the pace into, where they border on it and slight says that they
// are too small to count. Slight is given the points that the run lies between, and whether into is on both
// sides of it.
func absorb(paces []pace, from, into pace, slight func(from, to int, enclosed bool) bool) {
	for lo, hi := 1, 1; lo < len(paces); lo = hi {
		for hi < len(paces) && paces[hi] == paces[lo] {
			hi++
		}
		before, after := paces[lo-1] == into, hi < len(paces) && paces[hi] == into
		if paces[lo] == from && (before || after) && slight(lo-1, hi-1, before && after) {
			for i := lo; i < hi; i++ {
				paces[i] = into
			}
		}
	}
}
