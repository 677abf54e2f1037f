package fusion

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// The ids of trips, stays and sleeps. A scene's first event would be a poor name for one that is under way: a device that
// joins may have an earlier one, and the instant at which one leg gives way to the next moves with every fix.
// So a scene is named by the device that showed it first, in event time.

// nameTrips gives each trip the first event of a journey that it is part of, and its place among that journey's trips.
func nameTrips(trips []*trip, s *settings.Household) {
	type witness struct {
		first *Piece
		shown int64
	}
	witnesses := map[*journey]witness{}
	taken := map[*model.Evidence]int{}
	for _, t := range slices.SortedStableFunc(slices.Values(trips), func(a, b *trip) int { return cmp.Compare(a.way.from, b.way.from) }) {
		if t.isWait() {
			continue
		}
		best := witness{shown: math.MaxInt64}
		var firsts []*model.Evidence
		for _, share := range t.shares {
			w, known := witnesses[share.journey]
			if !known {
				w.first, w.shown = share.journey.firstWitness(s)
				witnesses[share.journey] = w
			}
			if w.first == nil {
				continue
			}
			if share.car {
				w.shown = math.MinInt64
			}
			if best.first == nil || w.shown < best.shown {
				best = w
			}
			if !slices.Contains(firsts, w.first.first) {
				firsts = append(firsts, w.first.first)
			}
		}
		if best.first != nil {
			t.id = tripID(best.first.first, taken[best.first.first])
		}
		for _, e := range firsts {
			taken[e]++
		}
	}
}

func tripID(first *model.Evidence, earlier int) string {
	return model.NewID("scene", first.Source, first.ID, "trip", strconv.Itoa(earlier))
}

// firstWitness is the first piece of the track that first showed the journey to go somewhere, and when it did. A
// workout's record is none, since it comes when the journey is over. It is nil if no track holds an event.
func (j *journey) firstWitness(s *settings.Household) (first *Piece, shown int64) {
	shown = math.MaxInt64
	for _, pieces := range partition(j.pieces, func(p *Piece) string { return p.track }) {
		i := slices.IndexFunc(pieces, func(p *Piece) bool { return p.track != "" && p.count > 0 })
		if i < 0 {
			continue
		}
		if at := leftAt(pieces, s); first == nil || at < shown {
			first, shown = pieces[i], at
		}
	}
	return first, shown
}

// leftAt is when the path of one track's pieces had got far enough to be a trip, or the end of time.
func leftAt(pieces []*Piece, s *settings.Household) int64 {
	var reach bounds
	for _, p := range pieces {
		for _, at := range p.move.path {
			if reach.add(at) > s.Strategy.Fusion.TripDistanceM {
				return at.at
			}
		}
	}
	return math.MaxInt64
}

// id names a stay by the piece with which it began, of the person who was first seen to stay.
func (st *stay) id(s *settings.Household) string {
	so := slices.MinFunc(st.sojourns, func(a, b *sojourn) int { return cmp.Compare(a.shownAt(s), b.shownAt(s)) })
	o := so.origin()
	return model.NewID("scene", "stay", o.track, o.visit.Source, o.visit.ID, strconv.FormatInt(o.at, 10), strconv.FormatInt(o.period, 10), strconv.Itoa(so.repeat))
}

// origin is the visit or the fix with which a sojourn began. That fix may end the way there, and so is the same
// however the fixes after it are read. It may also begin a sojourn in each of two periods, which are two groups.
type origin struct {
	visit      event.Ref
	track      string
	at, period int64
}

func (so *sojourn) origin() origin {
	first := so.pieces[0]
	if first.isVisit() {
		return origin{visit: first.first.Ref}
	}
	return origin{track: first.track, at: first.stay.centre.at, period: first.period.first}
}

// shownAt is when a sojourn was first seen to have lasted as long as a stay.
func (so *sojourn) shownAt(s *settings.Household) int64 {
	enough := so.from + shortestStay(s)
	for _, p := range so.pieces {
		if p.End >= enough {
			return max(enough, p.Start, p.stay.shown)
		}
	}
	return so.to
}

// id names a sleep by its first stage or use of the bed, or is empty. The record of a whole night comes only when
// that is over.
func (r *sleepRun) id() string {
	witnesses := model.Filter(r.pieces, func(p *Piece) bool { return p.first.Type != event.TypeHealthSession })
	if len(witnesses) == 0 {
		return ""
	}
	first := slices.MinFunc(witnesses, func(a, b *Piece) int { return model.Compare(a.first, b.first) }).first
	return model.NewID("scene", first.Source, first.ID)
}
