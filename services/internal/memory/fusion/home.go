package fusion

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

const (
	// maxSpots bounds the spots that explain a group. Beats at others go with their neighbours.
	maxSpots = 32
	// freeMove is the silence after which turning to something else costs nothing. A beat lighter
	// than faintBeat does not break a silence.
	freeMove  = 100 * second
	faintBeat = 0.1
	// Another activity in the same room is harder to tell than another room: its evidence counts
	// for otherActivity, and turning to it costs sameRoomPrice times as much.
	otherActivity = 0.4
	sameRoomPrice = 1.5
	// interruption is the weight of other things after which an activity is not taken up again.
	interruption = 1.25
	// briefPause is the pause that ends a visit to the toilet or the door, or an activity with no
	// known room. A shower is silent for longer.
	briefPause = 3 * minute
	// meal is how long someone stays in the kitchen after cooking, handling nothing, if they eat
	// there. The first minute, serving, is still the cooking.
	meal    = 3 * minute
	serving = minute
)

func homeReach(s *settings.Household) int64 { return minutes(s.Strategy.Fusion.HomeGapMinutes) }

func always(_, _ *Piece, _ *settings.Household) bool { return true }

// follow finds the spot that explains each beat. It is a Viterbi search for the course through the home
// that leaves the least weight unexplained, where each move has a price that falls with the silence before
// it.
func follow(beats []*Piece, s *settings.Household) []spot {
	var spots []spot
	for _, p := range beats {
		if b := p.beat; b.spot != (spot{}) && b.weight > 0 && len(spots) < maxSpots && !slices.Contains(spots, b.spot) {
			spots = append(spots, b.spot)
		}
	}
	course := make([]spot, len(beats))
	if len(spots) == 0 {
		return course
	}

	// A step records the cheapest spot before it, and which spots were reached by moving from there.
	type step struct {
		best  int
		moved uint32
	}
	steps := make([]step, len(beats))
	var cost [maxSpots]float64
	best, heard := 0, beats[0].Start
	for i, p := range beats {
		price := float64(s.Strategy.Fusion.HomeMovePrice * max(1-float64(max(p.Start-heard, 0))/float64(freeMove), 0.01))
		if p.beat.weight >= faintBeat {
			heard = max(heard, p.End)
		}

		steps[i].best = best
		cheapest := cost[best]
		for j, at := range spots {
			moving := cheapest + price
			if at.room == spots[best].room {
				moving = cheapest + float64(price*sameRoomPrice)
			}
			if moving < cost[j] {
				cost[j] = moving
				steps[i].moved |= 1 << j
			}
			// Rounding keeps a tie a tie, in whatever order its costs were added.
			cost[j] = round(cost[j]+float64(p.beat.weight*mismatch(p.beat.spot, at)), 1e6)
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

// addCompany finds a second person. Where things are handled again and again in a room that the course is
// not in, those beats get their own spot back.
func addCompany(course []spot, beats []*Piece) {
	const leastUses, leastTime, pause = 4, 5 * minute, 5 * minute

	var runs [][]int
	restore := func(run []int) {
		if len(run) >= leastUses && beats[run[len(run)-1]].End-beats[run[0]].Start >= leastTime {
			for _, i := range run {
				course[i] = beats[i].beat.spot
			}
		}
	}
	for i, p := range beats {
		if b := p.beat; b.role == rolePresence || b.onlyStops || b.room == "" || b.room == course[i].room {
			continue
		}
		j := slices.IndexFunc(runs, func(run []int) bool { return beats[run[0]].beat.room == p.beat.room })
		switch {
		case j < 0:
			runs = append(runs, []int{i})
		case p.Start-beats[runs[j][len(runs[j])-1]].End > pause:
			restore(runs[j])
			runs[j] = []int{i}
		default:
			runs[j] = append(runs[j], i)
		}
	}
	for _, run := range runs {
		restore(run)
	}
}

// mismatch is how badly being at a spot explains what a sensor noticed, from 0 to 1.
func mismatch(noticed, at spot) float64 {
	switch {
	case noticed == at, noticed == spot{}:
		return 0
	case noticed.room != at.room:
		return 1
	case noticed.activity == "":
		return 0.001 // Presence alone is best explained by presence alone.
	case at.activity == "" || at.room == "":
		return 1
	}
	return otherActivity
}

// spell is one activity at home.
type spell struct {
	spot
	// kind is the sort of room.
	kind  string
	beats []*Piece
	end   int64
	// since is the weight of what has happened elsewhere since its last beat, and left says that
	// this has ended it.
	since float64
	left  bool
	// crossing is which way a phone said that it went through the doorway.
	crossing string
}

// patience is the longest pause within the activity.
func (sp *spell) patience(s *settings.Household) int64 {
	pause := minutes(s.Strategy.Fusion.HomePauseMinutes)
	switch {
	case sp.kind == kitchen:
		pause = homeReach(s)
	case sp.activity == toilet, sp.spot == doorway, sp.spot == spot{}:
		pause = min(pause, briefPause)
	}
	return min(pause, homeReach(s))
}

// spells gathers beats into activities. One that is briefly left, or that someone else's
// interleaves with, is taken up again.
func spells(beats []*Piece, s *settings.Household) []*spell {
	var all, open []*spell
	course := follow(beats, s)
	addCompany(course, beats)
	for i, at := range course {
		p := beats[i]
		open = slices.DeleteFunc(open, func(sp *spell) bool {
			sp.left = sp.since > interruption
			turned := p.beat.crossing != "" && sp.crossing != "" && p.beat.crossing != sp.crossing
			return sp.left || turned || p.Start-sp.end > sp.patience(s)
		})

		var current *spell
		for _, sp := range open {
			agrees := sp.activity == at.activity || (sp.activity == "" || at.activity == "") && sp.spot != doorway && at != doorway
			if sp.room == at.room && agrees && (current == nil || sp.end > current.end) {
				current = sp
			}
			sp.since += p.beat.weight
		}
		if current == nil {
			current = &spell{spot: at, kind: roomKind(at.room)}
			all = append(all, current)
			open = append(open, current)
		}
		current.activity = cmp.Or(current.activity, at.activity)
		current.crossing = cmp.Or(current.crossing, p.beat.crossing)
		current.beats = append(current.beats, p)
		current.end = max(current.end, p.End)
		current.since = 0
	}

	for _, sp := range all {
		if after := sp.takeMeal(); after != nil {
			all = append(all, after)
		}
	}
	return all
}

// takeMeal parts from a spell of cooking the time spent in the kitchen afterwards, if it is long.
func (sp *spell) takeMeal() *spell {
	const leastBeats = 3

	last := len(sp.beats) - 1
	for last >= 0 && (sp.beats[last].beat.role == rolePresence || sp.beats[last].beat.room != sp.room) {
		last--
	}
	if sp.activity != cooking || last < 0 || len(sp.beats)-1-last < leastBeats || sp.end-sp.beats[last].End <= meal {
		return nil
	}
	// A power reading does not say when its appliance stopped.
	if state, ok := sp.beats[last].beat.event.Data.(*event.SensorState); ok && isPower(state) {
		return nil
	}
	first := last + 1
	for first < len(sp.beats)-1 && sp.beats[first].Start-sp.beats[last].End < serving {
		first++
	}
	after := *sp
	after.activity, after.beats = eating, sp.beats[first:]
	sp.beats, sp.left = sp.beats[:first], true
	return &after
}
