package fusion

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/model"
)

func homeReach(s *model.Setting) int64 { return minutes(s.Strategy.Fusion.HomeGapMinutes) }

func always(_, _ *Piece, _ *model.Setting) bool { return true }

// maxSpots bounds the spots that one busy spell is explained by. Beats at others go with their neighbours.
const maxSpots = 32

// follow finds the spot that explains each beat: the course through the home that leaves the least
// weight unexplained, where moving has a price that falls with the silence before it (Viterbi).
func follow(beats []*Piece) []spot {
	var spots []spot
	for _, p := range beats {
		if b := p.beat; b.spot != (spot{}) && len(spots) < maxSpots && !slices.Contains(spots, b.spot) {
			spots = append(spots, b.spot)
		}
	}
	course := make([]spot, len(beats))
	if len(spots) == 0 {
		return course
	}

	var cost [maxSpots]float64
	// Each step records the cheapest spot before it, and which spots were reached by moving from there.
	steps := make([]struct {
		best  int
		moved uint32
	}, len(beats))
	best, heard := 0, beats[0].Start
	for i, p := range beats {
		price := T["switch"] * max(1-seconds(max(p.Start-heard, 0))/T["free"], 0.01)
		heard = max(heard, p.End)
		steps[i].best = best
		moving := cost[best] + price
		for j, at := range spots {
			if moving < cost[j] {
				cost[j] = moving
				steps[i].moved |= 1 << j
			}
			cost[j] += p.beat.weight * mismatch(p.beat.spot, at)
		}
		for j := range spots {
			if cost[j] < cost[best] {
				best = j
			}
		}
	}
	for i := len(beats) - 1; i >= 0; i-- {
		course[i] = spots[best]
		if steps[i].moved&(1<<best) != 0 {
			best = steps[i].best
		}
	}
	return course
}

// mismatch is how badly being at a spot explains what a sensor noticed, from 0 to 1.
func mismatch(noticed, at spot) float64 {
	switch {
	case noticed == at, noticed == spot{}:
		return 0
	case noticed.room != at.room && noticed.room != "":
		return 1
	case noticed.activity == "":
		return 0.001
	case at.activity == "" || noticed.room == "":
		return 1
	}
	return T["same"]
}

// spell is one activity at home.
type spell struct {
	spot
	beats []*Piece
	end   int64
	// since is the weight of what has happened elsewhere since it was last added to.
	since float64
	// left says that something else has taken its place.
	left     bool
	crossing string
}

// patience is the longest pause within an activity.
func (sp *spell) patience(s *model.Setting) int64 {
	switch kind := roomKind(sp.room); {
	case sp.activity == "bathing":
		return int64(T["gshower"]) * second
	case kind == kitchen:
		return int64(T["gk"]) * second
	case kind == bathroom:
		return int64(T["gb"]) * second
	}
	return int64(T["go"]) * second
}

// spells gathers beats into activities. One that is briefly left, or that someone else's
// interleaves with, is taken up again.
func spells(beats []*Piece, s *model.Setting) []*spell {
	var all, open []*spell
	for i, at := range follow(beats) {
		p := beats[i]
		open = slices.DeleteFunc(open, func(sp *spell) bool {
			sp.left = sp.since > T["inter"]
			turned := p.beat.crossing != "" && sp.crossing != "" && p.beat.crossing != sp.crossing
			return sp.left || turned || p.Start-sp.end > min(sp.patience(s), homeReach(s))
		})

		var current *spell
		for _, sp := range open {
			if sp.room == at.room && (sp.activity == at.activity || sp.activity == "" || at.activity == "") && (current == nil || sp.end > current.end) {
				current = sp
			}
		}
		if current == nil {
			current = &spell{spot: at}
			all, open = append(all, current), append(open, current)
		}
		for _, sp := range open {
			sp.since += p.beat.weight
		}
		current.activity = cmp.Or(current.activity, at.activity)
		current.crossing = cmp.Or(current.crossing, p.beat.crossing)
		current.beats, current.end, current.since = append(current.beats, p), max(current.end, p.End), 0
	}
	return all
}
