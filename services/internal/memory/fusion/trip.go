package fusion

import (
	"math"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// trip is what a group's pieces say between them.
type trip struct {
	from, to point
	located  bool
	// reachM is the farthest that any device got from where it began.
	reachM, topMPS    float64
	distances         tallies
	session, route    *model.Evidence
	mode              string
	car, fast, sparse bool
	// stated says that a device vouches for the movement.
	stated bool
}

func summarise(group []*Piece, s *settings.Household) *trip {
	t := &trip{sparse: true}
	modeWeight := 0.0
	for _, p := range group {
		m := p.move
		t.car = t.car || p.fromCar()
		t.fast = t.fast || m.pace == paceFast
		t.stated = t.stated || p.track == "" || m.sure && (p.count > 1 || len(group) > 1)
		if m.session != nil && (t.session == nil || weight(p.first, s) > weight(t.session, s)) {
			t.session = p.first
		}
		if m.route != nil && (t.route == nil || model.Compare(m.route, t.route) > 0) {
			t.route = m.route
		}
		if w := weight(p.first, s) * seconds(p.length()+second); m.mode != "" && w > modeWeight {
			t.mode, modeWeight = m.mode, w
		}

		trust := weight(p.first, s)
		if m.session != nil {
			trust += 0.001 // A device's own total is better than ours of its fixes.
		}
		if m.sparse {
			trust /= 2 // Straight lines between rare fixes cut every corner.
		} else {
			t.topMPS = max(t.topMPS, m.topMPS)
		}
		if m.distanceM > 0 {
			t.distances = t.distances.add(p, trust, part{p.Start, p.End, m.distanceM})
		}

		if m.path == nil {
			continue
		}
		if !t.located || m.from.at < t.from.at {
			t.from = m.from
		}
		if !t.located || m.to.at > t.to.at {
			t.to = m.to
		}
		t.located, t.sparse = true, t.sparse && m.sparse
		t.reachM = max(t.reachM, m.path.farthestFrom(t.from)-m.from.slackM)
	}
	return t
}

// happened tells a trip from a receiver's drift, or a few steps about the house.
func (t *trip) happened(length int64, s *settings.Household) bool {
	switch {
	case t.session != nil:
		return true
	case t.located:
		return t.reachM > s.Strategy.Fusion.TripDistanceM || t.stated && (t.fast && t.reachM > 20 || length >= shortestWalk)
	}
	return t.stated && (t.fast || length >= minute) || length >= shortestWalk
}

// loops reports whether the trip ends about where it began.
func (t *trip) loops() bool { return t.located && apart(t.from, t.to) <= t.reachM/3 }

// kind is the scene's kind, and the activity that refines it.
func (t *trip) kind(meanMPS float64, s *settings.Household) (kind, activity string) {
	f := &s.Strategy.Fusion
	mode := t.mode
	var exercise string
	if t.session != nil {
		exercise = name(strings.TrimPrefix(t.session.Data.(*event.HealthSession).Kind, "x."))
	}
	switch {
	case (exercise == "walk" || exercise == "ride") && t.located && !t.loops():
		mode = exercise // A watch also records the way to work.
	case t.session != nil:
		return "workout", exercise
	case t.car:
		mode = "drive"
	case mode != "" && (paceOf(mode) == paceFast || !t.fast || meanMPS < f.RunSpeedMPS):
	case !t.fast:
		mode = "walk"
	case t.topMPS < f.RunSpeedMPS && !t.sparse:
		mode = "run"
	case meanMPS > 2*f.DriveSpeedMPS:
		mode = "fly"
	case meanMPS > f.DriveSpeedMPS:
		mode = "transit"
	case t.topMPS < f.RideSpeedMPS && meanMPS < 0.75*f.RideSpeedMPS && !t.sparse:
		mode = "ride"
	default:
		mode = "drive"
	}

	switch mode {
	case "run":
		return "walk", "run"
	case "fly":
		return "transit", "flight"
	}
	return mode, ""
}

// tripScenes gives one scene, or one for each workout where one follows on another.
func tripScenes(group []*Piece, around Around, s *settings.Household) []*model.Scene {
	var turns []int64
	var last *Piece
	for _, p := range group {
		if p.move.session == nil {
			continue
		}
		if last != nil && sameOwner(last, p) && p.Start >= last.End-skew(s) && p.Start > last.Start {
			turns = append(turns, p.Start)
		}
		if last == nil || p.End > last.End {
			last = p
		}
	}

	legs := make([][]*Piece, len(turns)+1)
	for _, p := range group {
		i, _ := slices.BinarySearch(turns, p.Start+p.length()/2+1)
		legs[i] = append(legs[i], p)
	}
	var scenes []*model.Scene
	for _, pieces := range legs {
		if scene := tripScene(pieces, around, s); scene != nil {
			scenes = append(scenes, scene)
		}
	}
	return scenes
}

func tripScene(group []*Piece, around Around, s *settings.Household) *model.Scene {
	if len(group) == 0 {
		return nil
	}
	t := summarise(group, s)
	start, end := extent(group)
	if !t.happened(end-start, s) {
		return nil
	}

	d := newDraft("", withWakings(group, around), s)
	d.start, d.end = start, end
	// A workout's record comes when it is over, and must not rename the scene that was followed live.
	if i := slices.IndexFunc(group, func(p *Piece) bool { return p.track != "" }); i >= 0 {
		d.key = group[i].first
	}
	distanceM := t.distances.total(skew(s))
	d.Kind, d.Activity = t.kind(distanceM/seconds(max(end-start, second)), s)
	d.Figures.DistanceM, d.Figures.MaxSpeedMPS = round(distanceM, 1), round(t.topMPS, 10)
	if t.session != nil {
		d.Figures.EnergyKcal = round(positive(t.session.Data.(*event.HealthSession).EnergyKcal), 1)
	}
	if t.located {
		d.Origin, d.Place = placeAt(t.from, s), placeAt(t.to, s)
	}
	d.Why = "one device's unbroken movement"
	if len(d.Sources) > 1 {
		d.Why = list(d.Sources) + " moved together"
	}

	d.compareDistances(t.distances, end-start)
	departed, arrived := d.compareStays(group, around)
	// Either end of a single leg may be an outlier, unless it has a stay at both.
	if len(group) == 1 && group[0].count == 1 && !t.stated && (!departed || !arrived) {
		return nil
	}
	d.addVitals(around, !t.car && d.Kind != "drive" && d.Kind != "transit")
	purpose := d.explain(t, arrived, around)
	d.Summary = d.sayTrip(t) + purpose

	if arrived || t.session != nil {
		return d.finish(0)
	}
	wait := 2 * tripReach(s)
	if t.located && t.sparse {
		wait = longestLeg
	}
	return d.finish(wait)
}

// withWakings adds the fixes that broke a silence, unless they may end a stay.
func withWakings(group []*Piece, around Around) []*Piece {
	var all []*Piece
	for i, p := range group {
		if w := p.move.waking; w != nil && !slices.ContainsFunc(around.Pieces(laneStay, w.Start-int64(MaxReach), w.Start),
			func(q *Piece) bool { return q.track == w.track && q.End < w.Start && q.stay.silentAfter }) {
			if all == nil {
				all = slices.Clone(group[:i])
			}
			all = append(all, w)
		}
		if all != nil {
			all = append(all, p)
		}
	}
	if all == nil {
		return group
	}
	return all
}

// compareDistances records devices that saw the whole trip and measured it differently.
func (d *draft) compareDistances(distances tallies, length int64) {
	for i := 1; i < len(distances); i++ {
		best, other := distances[0], distances[i]
		whole := min(best.length, other.length) > length/5*4
		if whole && other.first.Source != best.first.Source && math.Abs(other.total-best.total) > best.total/5+wakeM {
			d.conflict("distance", best.first, other.first,
				best.first.Source+" measured "+sayDistance(best.total)+" and "+other.first.Source+" "+sayDistance(other.total))
		}
	}
}

// compareStays compares the trip with its people's stays. Those just before and after it name its ends, and
// those during it are conflicts. It reports whether a stay came before, and whether one has followed.
func (d *draft) compareStays(group []*Piece, around Around) (departed, arrived bool) {
	beside := tripReach(d.setting)
	var absent []string
	onTheSpot := d.Kind == "workout" && !d.Place.Located()
	for _, q := range around.Pieces(laneStay, d.start-beside, d.end+beside) {
		if q.stay.edge || !d.concerns(q) {
			continue
		}
		switch {
		case onTheSpot && q.overlap(d.start, d.end) >= 0 && !elsewhere(group[0], q.stay, d.setting):
			if d.Place == (event.Place{}) {
				d.Place = q.stay.refine(d.Place, d.setting)
			}
		case q.Start >= d.end-beside && q.End > d.end && !onTheSpot:
			arrived = true
			d.Place = q.stay.refine(d.Place, d.setting)
		case q.End <= d.start+beside && q.Start < d.start:
			departed = true
			d.Origin = q.stay.refine(d.Origin, d.setting)
		case q.overlap(d.start, d.end) > beside:
			if p := strongestAgainst(q, group, d.setting); p != nil {
				d.dispute(p, q)
				if outweighs(q, p, d.setting) && d.Kind != "workout" {
					absent = append(absent, q.person())
				}
			}
		}
	}
	d.People = slices.DeleteFunc(d.People, func(person string) bool { return slices.Contains(absent, person) })
	return departed, arrived
}

// strongestAgainst is the most believed of the pieces that put a stay's person somewhere else.
func strongestAgainst(stay *Piece, group []*Piece, s *settings.Household) *Piece {
	var best *Piece
	for _, p := range group {
		if p.source() != stay.source() && sameOwner(p, stay) && p.overlap(stay.Start, stay.End) > 0 &&
			elsewhere(p, stay.stay, s) && (best == nil || outweighs(p, best, s)) {
			best = p
		}
	}
	return best
}
