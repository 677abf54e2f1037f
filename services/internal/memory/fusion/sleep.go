package fusion

import (
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

const (
	// shortestSleep is the least time in bed that is taken for sleep when nothing worn says so.
	shortestSleep = hour
	// longestInBed is the longest silence between getting into a bed and out of it. After a longer
	// one, a report was probably lost.
	longestInBed = 14 * hour
)

func sleepReach(s *settings.Household) int64 { return minutes(s.Strategy.Fusion.SleepGapMinutes) }

// A bed does not know who is in it, so it joins anyone's sleep, and sleepScenes parts the sleepers.
func joinsSleep(a, b *Piece, s *settings.Household) bool {
	near := b.Start-a.End <= sleepReach(s)
	switch {
	case a.parts != nil && b.parts != nil:
		return a.track == b.track && (near || liesBetween(a, b))
	case a.parts != nil || b.parts != nil:
		return a.overlap(b.Start, b.End) >= 0 || near && (a.liesDown() || b.getsUp())
	}
	return sameOwner(a, b)
}

// liesDown reports whether a piece ends with a bed in use.
func (p *Piece) liesDown() bool {
	if p.parts != nil {
		p = p.parts[len(p.parts)-1]
	}
	return p.beat != nil && p.beat.activity == resting && !p.beat.stops
}

// getsUp reports whether a piece begins with a bed being left.
func (p *Piece) getsUp() bool {
	if p.parts != nil {
		p = p.parts[0]
	}
	return p.beat != nil && p.beat.activity == resting && p.beat.onlyStops
}

// liesBetween reports whether a bed was in use from one of its pieces to a later one. An occupancy
// sensor is silent all that time.
func liesBetween(a, b *Piece) bool {
	return a.liesDown() && b.getsUp() && b.Start-a.End <= longestInBed
}

// sleepRun is one sleeper's or one bed's pieces, with no long gap between them.
type sleepRun struct {
	pieces     []*Piece
	start, end int64
}

// sleepRuns sorts pieces into runs, starting a new one after a gap.
func sleepRuns(pieces []*Piece, same func(a, b *Piece) bool, gap int64) []*sleepRun {
	var runs []*sleepRun
	for _, p := range pieces {
		i := slices.IndexFunc(runs, func(r *sleepRun) bool {
			return same(r.pieces[0], p) && (p.Start-r.end <= gap || liesBetween(r.pieces[len(r.pieces)-1], p))
		})
		if i < 0 {
			i = len(runs)
			runs = append(runs, &sleepRun{start: p.Start, end: p.End})
		}
		runs[i].pieces = append(runs[i].pieces, p)
		runs[i].end = max(runs[i].end, p.End)
	}
	return runs
}

func sleepScenes(group []*Piece, around Around, s *settings.Household) []*model.Scene {
	var worn, bed []*Piece
	for _, p := range unbundle(group) {
		if p.beat == nil {
			worn = append(worn, p)
		} else {
			bed = append(bed, p)
		}
	}

	sleeps := sleepRuns(worn, sameOwner, sleepReach(s))
	var beds []*sleepRun
	for _, b := range sleepRuns(bed, func(a, b *Piece) bool { return a.track == b.track }, sleepReach(s)) {
		var sleeper *sleepRun
		most := int64(-1)
		for _, r := range sleeps {
			if shared := min(r.end, b.end) - max(r.start, b.start); shared > most {
				sleeper, most = r, shared
			}
		}
		if sleeper == nil {
			beds = append(beds, b)
		} else {
			sleeper.pieces = append(sleeper.pieces, b.pieces...)
		}
	}

	var scenes []*model.Scene
	for _, r := range sleeps {
		scenes = append(scenes, sleepScene(r, around, s))
	}
	for _, r := range beds {
		scenes = append(scenes, bedScene(r, s))
	}
	return scenes
}

func sleepScene(r *sleepRun, around Around, s *settings.Household) *model.Scene {
	d := newDraft("sleep", r.pieces, s)
	d.ID = r.id()
	var staged, whole, naps []part
	did := "slept"
	for _, p := range r.pieces {
		switch data := p.first.Data.(type) {
		case *event.HealthSession:
			whole = append(whole, part{from: p.Start, to: p.End})
			if data.Kind == "nap" {
				naps = append(naps, part{from: p.Start, to: p.End})
			}
		case *event.HealthSample:
			if data.Value != "in_bed" && data.Value != "awake" {
				staged = append(staged, part{from: p.Start, to: p.End})
			}
		default:
			d.Room, d.Place = p.beat.room, homePlace(d.start, s)
		}
	}
	if staged == nil {
		staged = whole
	}
	asleep := timeIn(staged)
	// A nap that runs into a night does not make the night a nap.
	if naps != nil && 2*timeIn(naps) >= asleep {
		d.Activity, did = "nap", "napped"
	}

	d.Figures.AsleepS = round(seconds(asleep), 1)
	d.addVitals(around, false)
	d.Why = list(d.Sources) + " recorded one sleep"
	did += " for " + sayDuration(asleep)
	if staged == nil {
		d.Why = list(d.Sources) + " recorded time in bed, and no sleep"
		did = "was in bed for " + d.duration()
	}
	d.Summary = d.sentence(did + ", from " + d.clock(d.start) + " to " + d.clock(d.end))
	return d.finish(0)
}

// timeIn is the time that some parts cover, counted once.
func timeIn(parts []part) (total int64) {
	for _, pt := range union(parts, 0) {
		total += pt.to - pt.from
	}
	return total
}

func bedScene(r *sleepRun, s *settings.Household) *model.Scene {
	d := newDraft("sleep", r.pieces, s)
	last := r.pieces[len(r.pieces)-1].beat
	d.Room, d.Place = last.room, homePlace(d.start, s)
	d.Why = "the bed was in use"
	d.Summary = d.sentence("in bed for " + d.duration() + ", from " + d.clock(d.start) + " to " + d.clock(d.end))
	if d.end-d.start < shortestSleep {
		d.Kind, d.Activity = "activity", resting
		d.doubted = d.start + minute // A bed's sensor chatters as someone sits down.
		switch {
		case !last.stops:
			d.Summary = "Went to bed at " + d.clock(d.start)
		case r.pieces[0].beat.onlyStops:
			d.Summary = "Got up at " + d.clock(d.end)
		}
	}
	return d.finish(sleepReach(s))
}
