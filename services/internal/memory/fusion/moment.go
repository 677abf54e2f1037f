package fusion

import (
	"cmp"
	"math"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

const (
	// burst is how many events of one sort in a block are taken together, unread.
	burst = 12
	// maxTerms is how many of a text's distinct words are compared, and maxTextBytes how much is read.
	maxTerms     = 80
	maxTextBytes = 1500
	// lookBack is how many earlier things a new one is compared with.
	lookBack = 24
	// maxTexts is how many of a moment's members its episode reads.
	maxTexts = 64
)

func init() {
	for k, v := range map[string]float64{"m0": 0.8, "mt": 1, "mh": 15, "ms": 10, "mc": 1, "msame": 1.2, "mcall": 0, "mavg": 1, "mp": 1} {
		T[k] = v
	}
}

// gist is what a thing on a phone is about.
type gist struct {
	// terms is the hashes of its topical words, sorted.
	terms []uint32
	// with is who a message or call was with.
	with string
}

func momentReach(s *model.Setting) int64 { return minutes(s.Strategy.Fusion.MomentGapMinutes) }

func joinsMoment(a, b *Piece, _ *model.Setting) bool { return sameOwner(a, b) }

// readPhone reads one sort of thing on one phone, each instant apart.
func readPhone(w window, s *model.Setting) []*Piece {
	var parts []*Piece
	for lo, hi := w.lo, w.lo; lo < w.hi; lo = hi {
		for hi < w.hi && (w.events[hi].At == w.events[lo].At || w.hi-w.lo > burst) {
			hi++
		}
		p := w.piece(laneMoment, lo, hi)
		p.texts = slices.Clone(w.events[lo:min(hi, lo+maxTexts)])
		p.gist = gistOf(p.first)
		parts = append(parts, p)
	}
	return bundle(nil, laneMoment, parts, s)
}

func gistOf(e *model.Evidence) *gist {
	g := &gist{with: counterpart(e)}
	content := text.Of(e)
	for word := range text.Words(content[:min(len(content), maxTextBytes)]) {
		if !word.Topical() {
			continue
		}
		hash := uint32(2166136261) // FNV-1a.
		for i := range len(word.Term) {
			hash = (hash ^ uint32(word.Term[i])) * 16777619
		}
		if i, found := slices.BinarySearch(g.terms, hash); !found {
			if g.terms = slices.Insert(g.terms, i, hash); len(g.terms) == maxTerms {
				break
			}
		}
	}
	return g
}

func counterpart(e *model.Evidence) string {
	switch d := e.Data.(type) {
	case *event.CallLogged:
		return d.With
	case *event.MessageText:
		if len(d.To) > 0 && d.From == "" {
			return cmp.Or(d.Conversation, d.To[0])
		}
		return cmp.Or(d.Conversation, d.From)
	}
	return ""
}

// likeness is the cosine of two sets of words.
func (g *gist) likeness(h *gist) float64 {
	shared := 0
	for i, j := 0, 0; i < len(g.terms) && j < len(h.terms); {
		switch {
		case g.terms[i] < h.terms[j]:
			i++
		case g.terms[i] > h.terms[j]:
			j++
		default:
			shared, i, j = shared+1, i+1, j+1
		}
	}
	if shared == 0 {
		return 0
	}
	return float64(shared) / math.Sqrt(float64(len(g.terms)*len(h.terms)))
}

// affinity is above zero when two things, the earlier first, are more likely one occasion than two.
func affinity(a, b *Piece) float64 {
	gap := float64(max(b.Start-a.End, 0)) / float64(minute)
	score := T["m0"] - T["mt"]*math.Log1p(gap/T["mh"]) + T["ms"]*math.Pow(a.gist.likeness(b.gist), T["mp"])
	switch {
	case a.gist.with != "" && a.gist.with == b.gist.with:
		score += T["mc"]
	case a.first.Type == b.first.Type:
		score -= T["msame"]
	}
	if a.first.Type == event.TypeCallLogged || b.first.Type == event.TypeCallLogged {
		score += T["mcall"]
	}
	return score
}

// occasions sorts things in time order. Each joins the occasion that it has the most affinity
// with, or starts one, and later things never move it.
func occasions(things []*Piece, s *model.Setting) [][]*Piece {
	var all [][]*Piece
	owner := make([]int, len(things))
	for i, p := range things {
		type candidate struct {
			occasion, n int
			sum, top    float64
		}
		candidates := make([]candidate, 0, lookBack)
		for j := i - 1; j >= max(i-lookBack, 0); j-- {
			k := slices.IndexFunc(candidates, func(c candidate) bool { return c.occasion == owner[j] })
			if k < 0 && p.Start-things[j].End > momentReach(s) {
				continue
			}
			score := affinity(things[j], p)
			if k < 0 {
				k, candidates = len(candidates), append(candidates, candidate{occasion: owner[j], top: score})
			}
			c := &candidates[k]
			c.n, c.sum, c.top = c.n+1, c.sum+score, max(c.top, score)
		}

		owner[i] = len(all)
		best := 0.0
		for _, c := range candidates {
			if score := T["mavg"]*c.sum/float64(c.n) + (1-T["mavg"])*c.top; score > best {
				owner[i], best = c.occasion, score
			}
		}
		if owner[i] == len(all) {
			all = append(all, nil)
		}
		all[owner[i]] = append(all[owner[i]], p)
	}
	return all
}
