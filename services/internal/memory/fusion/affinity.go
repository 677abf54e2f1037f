package fusion

import (
	"math"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/portable"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

const (
	// maxCompared is the most things that are compared with each other. A busier stretch is first
	// parted at its longest silences.
	maxCompared = 32
	// reply is the longest pause between messages of one exchange.
	reply = 10 * minute
)

// The weights of affinity, in the units of Strategy.Fusion.MomentBias. They were fitted to labelled
// years of phone use; docs/scenes.md says which.
const (
	// Affinity falls with the logarithm of the gap, measured in gapUnit. Between things of different
	// sorts it falls by at most mostDecay, so that their words can still tie them within farthestApart.
	gapUnit       = 25 * minute
	mostDecay     = 1.5
	farthestApart = day
	// perStep is the price of the logarithm of how many things lie between the two.
	perStep = 0.2
	// perLikeness weighs the cosine similarity of their words. Each is counted as having padding more words
	// that the other lacks, so that very short texts do not look alike.
	perLikeness = 9
	padding     = 6
	// One of them names who the other was with, or falls within the other's appointment.
	forNaming = 0.4
	forDue    = 0.8
	// An occasion seldom gives two of one sort, least of all two notes or two of one app's notifications.
	againstRepeat = 1.15
	// againstEntry is for each calendar entry, which is often written apart from its subject.
	againstEntry = 0.4
	never        = -10
)

// affinity is above zero when two things, the earlier first, are more likely one occasion than two.
// Shared is the weight of the words that they have in common, and steps how far apart they are in order.
func affinity(a, b *Piece, shared float64, steps int, s *settings.Household) float64 {
	gap := max(b.Start-a.End, 0)
	x, y := a.gist, b.gist
	sameSort, sameThread := a.first.Type == b.first.Type, x.with != "" && x.with == y.with
	if gap > farthestApart || isCall(a) && isCall(b) || takenApart(a.last, b.first) {
		return never
	}

	decay := portable.Log1p(float64(gap) / float64(gapUnit))
	if !sameSort {
		decay = min(decay, mostDecay)
	}
	likeness := shared / math.Sqrt(float64((len(x.terms)+padding)*(len(y.terms)+padding)))
	score := s.Strategy.Fusion.MomentBias - decay - float64(perStep*portable.Log(float64(steps))) + float64(perLikeness*portable.Pow(likeness, 0.85))

	if !sameThread && (x.names(y) || y.names(x)) {
		score += forNaming
	}
	if x.due != (part{}) && b.overlap(x.due.from, x.due.to) > -30*minute {
		score += forDue
	}
	if sameSort && !sameThread {
		score -= againstRepeat
		if a.first.Type == event.TypeNoteWritten || x.app != "" && x.app == y.app {
			score -= againstRepeat
		}
	}
	for _, p := range [...]*Piece{a, b} {
		if p.first.Type == event.TypeCalendarEntry {
			score -= againstEntry
		}
	}
	// The last bits of a logarithm may differ between machines, and memory must not.
	return round(score, 1e4)
}

// matrix holds a number for each pair of things.
type matrix [maxCompared][maxCompared]float64

// sharedWords weighs the words that each pair has in common. A word that many of the things have,
// such as their owner's name, counts for little.
func sharedWords(things []*Piece, shared *matrix) {
	uses := make([]uint64, 0, len(things)*maxTerms)
	for i, p := range things {
		for _, term := range p.gist.terms {
			uses = append(uses, uint64(term)<<32|uint64(i))
		}
	}
	slices.Sort(uses)
	for lo, hi := 0, 0; lo < len(uses); lo = hi {
		for hi < len(uses) && uses[hi]>>32 == uses[lo]>>32 {
			hi++
		}
		weight := 1 / (1 + float64(0.8*float64(hi-lo-2)))
		for i := lo; i < hi; i++ {
			for j := i + 1; j < hi; j++ {
				shared[uint32(uses[i])][uint32(uses[j])] += weight
			}
		}
	}
}

// occasions sorts things on a phone into those that belong together. It takes them a stretch at a
// time from the start, so that what comes later leaves the earlier stretches as they were.
func occasions(things []*Piece, s *settings.Household) (found [][]*Piece) {
	rest := threads(things)
	for len(rest) > maxCompared {
		gap := func(i int) int64 { return rest[i][0].Start - rest[i-1][0].Start }
		cut := maxCompared / 2
		for i := cut; i <= maxCompared; i++ {
			if gap(i) >= gap(cut) {
				cut = i
			}
		}
		found, rest = cluster(found, rest[:cut], s), rest[cut:]
	}
	return cluster(found, rest, s)
}

// threads puts each message with the one that it answers, and each photo with its series. Anything else
// is a thread of one.
func threads(things []*Piece) [][]*Piece {
	var all [][]*Piece
	latest := map[string]int{}
	series := -1 // The thread of the latest photo.
	for i, p := range things {
		if p.first.Type == event.TypePhotoTaken {
			if series >= 0 && continuesSeries(all[series], p) {
				all[series] = append(all[series], p)
				continue
			}
			series = len(all)
		}
		if with := p.gist.with; with != "" && p.first.Type == event.TypeMessageText {
			if j, ok := latest[with]; ok && p.Start-all[j][len(all[j])-1].End <= reply {
				all[j] = append(all[j], p)
				continue
			}
			latest[with] = len(all)
		}
		all = append(all, things[i:i+1:i+1])
	}
	return all
}

// cluster appends the occasions among some threads, each of which is known by its first thing.
// It keeps merging the two occasions with the highest mean affinity, while that is above zero.
func cluster(found, threads [][]*Piece, s *settings.Household) [][]*Piece {
	n := len(threads)
	var sum matrix
	var sizes [maxCompared]float64
	heads := make([]*Piece, n)
	for i, thread := range threads {
		heads[i], sizes[i] = thread[0], 1
	}
	sharedWords(heads, &sum)
	for i := range n {
		for j := i + 1; j < n; j++ {
			sum[i][j] = affinity(heads[i], heads[j], sum[i][j], j-i, s)
			sum[j][i] = sum[i][j]
		}
	}

	for {
		a, b, best := 0, 0, 0.0
		for i := range n {
			for j := i + 1; j < n && sizes[i] > 0; j++ {
				if sizes[j] > 0 && sum[i][j]/(sizes[i]*sizes[j]) > best {
					a, b, best = i, j, sum[i][j]/(sizes[i]*sizes[j])
				}
			}
		}
		if a == b {
			break
		}
		threads[a] = append(threads[a], threads[b]...)
		sizes[a] += sizes[b]
		sizes[b] = 0
		for k := range n {
			sum[a][k] += sum[b][k]
			sum[k][a] = sum[a][k]
		}
	}

	for i, things := range threads {
		if sizes[i] > 0 {
			slices.SortFunc(things, ComparePieces)
			found = append(found, things)
		}
	}
	return found
}
