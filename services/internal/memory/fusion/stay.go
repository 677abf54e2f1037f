package fusion

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

const (
	// homeName is the name of the household's own place.
	homeName = "home"
	// company is how far apart people may arrive, and still have come together.
	company = 10 * minute
	// stayWait is how long a stay is open after its last fix, unless the person has left. It is the longest silence
	// that a stay bridges, so that none reopens when its phone wakes.
	stayWait = int64(Overnight)
)

// joinsStay joins the pieces that may be one stay. Whether their person left in between is for the timeline to say.
func joinsStay(a, b *Piece, s *settings.Household) bool {
	x, y := a.stay, b.stay
	if a.owner() != b.owner() {
		// Those who come to a place together may stay together. At home, everyone has their own day.
		return x.opens && y.opens && x.located && y.located && b.Start-a.Start <= company && !atHome(x.centre, s) &&
			apart(x.centre, y.centre) <= s.Strategy.Fusion.TogetherM
	}
	// A block that drops its only fix as a jump leaves a gap, which neither neighbour takes for a silence.
	return (b.Start-a.End <= int64(usualReach) || x.silentAfter && y.silentBefore) && samePlace(a, b, s)
}

// stay is a sojourn that is a scene, and those of others who came and went with its person.
type stay struct {
	part
	sojourns []*sojourn
	held     []*Piece
	// rivals is the pieces of other devices that put its people elsewhere.
	rivals []*Piece
}

func stayScenes(group []*Piece, around Around, s *settings.Household) []*model.Scene {
	var stays []*stay
	var scenes []*model.Scene
	for _, own := range perOwner(group) {
		tl := timelineOf(own, around, s)
		taken := map[*Piece]bool{}
		for _, so := range tl.sojourns(s) {
			var passed []*Piece
			if so.isStay(s) {
				stays = withStay(stays, tl.stayOf(so, own, taken, s), s)
			} else if so.onward != nil {
				passed = tl.take(model.Filter(so.pieces, func(p *Piece) bool { return !p.stay.edge() }), taken)
			}
			if so.onward != nil {
				scenes = append(scenes, hopScene(so, passed, around, s))
			}
		}
	}
	for _, st := range stays {
		scenes = append(scenes, st.scene(around, s))
	}
	return scenes
}

// take returns the pieces that no other scene holds, and marks them as held.
func (tl *timeline) take(pieces []*Piece, taken map[*Piece]bool) []*Piece {
	var free []*Piece
	for _, p := range pieces {
		inJourney := func(j *journey) bool {
			return p.within(j.part) && p.track != "" && (p.stay == nil || !j.wokeBy(p)) || slices.Contains(j.pieces, p)
		}
		if !taken[p] && !slices.ContainsFunc(tl.journeys, inJourney) {
			taken[p] = true
			free = append(free, p)
		}
	}
	return free
}

// stayOf gives a sojourn its events. Those include movement within it that came to nothing.
func (tl *timeline) stayOf(so *sojourn, own []*Piece, taken map[*Piece]bool, s *settings.Household) *stay {
	st := &stay{part: so.part, sojourns: []*sojourn{so}, held: tl.take(so.pieces, taken)}
	var inside []*Piece
	for _, p := range tl.all {
		switch {
		case p.Start > so.to:
		case taken[p] || p.End < so.from || p.fromCar() && p.person() == "":
		case p.source() != so.anchor.source() && p.overlap(so.from, so.to) > shortestStay(s) && (p.elsewhere(so.anchor, s) || p.outing(s)):
			st.rivals = append(st.rivals, p)
		case p.track != "" && !p.fromCar() && p.within(so.part) && (p.move != nil || p.among(own)) && !p.elsewhere(so.anchor, s):
			inside = append(inside, p)
		}
	}
	if inside != nil {
		st.held = append(st.held, tl.take(inside, taken)...)
		slices.SortFunc(st.held, func(a, b *Piece) int { return model.Compare(a.first, b.first) })
	}
	return st
}

// outing reports whether a piece is a device's word that its person went some way.
func (p *Piece) outing(s *settings.Household) bool {
	return p.move != nil && p.track == "" && moves(p.move.mode) && !p.move.vague && p.move.distanceM > s.Strategy.Fusion.TripDistanceM &&
		confidence(p.first) < 1
}

// withStay adds a stay, or makes it one with that of someone who came and went at about the same times. That
// is then the time for which all of them were there.
func withStay(stays []*stay, st *stay, s *settings.Household) []*stay {
	so := st.sojourns[0]
	if atHome(so.anchor.stay.centre, s) {
		return append(stays, st)
	}
	for _, other := range stays {
		own, theirs := st.lastingAsLongAs(other), other.lastingAsLongAs(st)
		// Phones report so seldom when still that two who left together may seem not to have.
		together := max(own.from-theirs.from, theirs.from-own.from) <= company && max(own.to-theirs.to, theirs.to-own.to) <= longestDrift &&
			2*own.overlap(theirs.from, theirs.to) > max(own.length(), theirs.length()) &&
			apart(so.anchor.stay.centre, other.sojourns[0].anchor.stay.centre) <= wakeM
		if together && !slices.ContainsFunc(other.sojourns, func(o *sojourn) bool { return o.anchor.owner() == so.anchor.owner() }) {
			other.from, other.to = max(own.from, theirs.from), min(own.to, theirs.to)
			other.sojourns = append(other.sojourns, so)
			other.held = append(other.held, st.held...)
			other.rivals = append(other.rivals, st.rivals...)
			return stays
		}
	}
	return append(stays, st)
}

// lastingAsLongAs is the stay's time. Those of whom nothing is known since are taken to be still with their company,
// unless their silence is out of the way: many phones fall asleep soon after they arrive, or only check in now and then.
func (st *stay) lastingAsLongAs(other *stay) part {
	const asleepWithin, checksInEvery = 10 * minute, hour

	var fixes int64
	for _, p := range st.held {
		fixes += int64(p.count)
	}
	silence := checksInEvery
	if st.length() < asleepWithin || st.length() > fixes*denseStep || len(st.sojourns) > 1 {
		silence = int64(Overnight)
	}
	if other.to-st.to > silence || slices.ContainsFunc(st.sojourns, func(so *sojourn) bool { return !so.latest }) {
		return st.part
	}
	return part{from: st.from, to: max(st.to, other.to)}
}

func (st *stay) scene(around Around, s *settings.Household) *model.Scene {
	first := st.sojourns[0]
	d := newDraft("stay", holdingOr(st.held, first.anchor), s)
	d.start, d.end = st.from, st.to
	d.ID, d.doubted = st.id(s), st.from+longestDoubt
	over := true
	for _, so := range st.sojourns {
		d.addPerson(so.anchor.person())
		over = over && so.over
		if so.over {
			d.doubted = so.endDoubted
		}
		for _, rival := range st.rivals {
			if rival.owner() == so.anchor.owner() {
				d.dispute(so.anchor, rival)
			}
		}
	}

	d.Place = first.place(s)
	for _, so := range st.sojourns[1:] {
		d.Place.Name = cmp.Or(d.Place.Name, so.place(s).Name)
	}
	if d.Place.Name == "" {
		d.Place.Name = d.crossed(arriving, d.about(d.start), around)
	}
	did := "stayed"
	if title := d.attend(over, around); title != "" {
		did = "attended " + title
	}

	d.Why = list(d.Sources) + " kept to one place"
	if !slices.ContainsFunc(first.pieces, func(p *Piece) bool { return p.length() > 0 || p.isVisit() }) {
		d.Why = list(d.Sources) + " was there before and after a silence"
	}
	where := " at " + model.PlaceMark
	if d.Place == (event.Place{}) {
		where = " in one place"
	}
	d.Summary = d.sentence(did + where + " for " + d.duration())
	if over || d.last.Type == event.TypeLocationVisit {
		return d.finish(0)
	}
	return d.finish(stayWait)
}

// place is where a sojourn is, with the name that a visit gave it.
func (so *sojourn) place(s *settings.Household) event.Place {
	place := so.anchor.stay.refine(event.Place{}, s)
	if i := slices.IndexFunc(so.pieces, func(p *Piece) bool { return p.stay.name != "" }); i >= 0 && so.anchor.stay.name == "" {
		place.Name = name(so.pieces[i].stay.name)
	}
	return place
}
