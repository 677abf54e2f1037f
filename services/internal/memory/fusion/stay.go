package fusion

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

const (
	// homeName is the name of the household's own place.
	homeName = "home"
	// longestDrift is the longest break in a stay that needs no silence to explain it.
	longestDrift = 20 * minute
	// company is how far apart people may arrive, and still have come together.
	company = 10 * minute
	// stayWait is how long a stay is open after its last fix, unless the person has left.
	stayWait = int64(usualReach)
)

func placeAt(p point, s *settings.Household) event.Place {
	place := p.place()
	if atHome(p, s) {
		place.Name = homeName
	}
	return place
}

// refine improves the end of a trip with the stay that it touches, whose centre is steadier.
func (still *stillness) refine(end event.Place, s *settings.Household) event.Place {
	better := end
	if still.located {
		if end.Located() && apart(still.centre, point{lat: end.Lat, lon: end.Lon}) > s.Strategy.Fusion.TripDistanceM {
			return end
		}
		better = placeAt(still.centre, s)
	}
	if still.name != "" {
		better.Name = name(still.name)
	} else if end.Name != "" {
		better.Name = end.Name
	}
	return better
}

func joinsStay(a, b *Piece, s *settings.Household) bool {
	x, y := a.stay, b.stay
	if !sameOwner(a, b) {
		// Those who come to a place together may stay together. At home, everyone has their own day.
		return x.opens && y.opens && x.located && y.located && b.Start-a.Start <= company && !atHome(x.centre, s) &&
			apart(x.centre, y.centre) <= s.Strategy.Fusion.TogetherM
	}
	bridged := x.silentAfter && y.silentBefore && a.track == b.track && a.End < b.Start
	// An edge that holds a fix may join only across its silence. Otherwise the fix belongs to the trip.
	during := (a.track == "") != (b.track == "") && b.Start <= a.End+skew(s) && (!x.edge || a.count == 0) && (!y.edge || b.count == 0)
	if !bridged && !during && (x.edge || y.edge || b.Start-a.End > longestDrift) {
		return false
	}
	if !x.located || !y.located {
		if x.name != "" && y.name != "" {
			return strings.EqualFold(x.name, y.name)
		}
		return 2*a.overlap(b.Start, b.End) > min(a.length(), b.length())
	}
	within := 2*s.Strategy.Fusion.StayRadiusM + max(x.centre.slackM, y.centre.slackM)
	// A visit's position is its venue's, which may be large.
	if x.edge || y.edge || during && 2*a.overlap(b.Start, b.End) >= min(a.length(), b.length()) {
		within = max(within, wakeM)
	}
	return apart(x.centre, y.centre) <= within
}

// elsewhere reports whether a piece of movement or stillness cannot have been at a stay.
func elsewhere(p *Piece, here *stillness, s *settings.Household) bool {
	far := s.Strategy.Fusion.TripDistanceM + here.centre.slackM
	switch {
	case p.stay != nil:
		return !p.stay.edge && p.stay.located && here.located && apart(p.stay.centre, here.centre) > 2*far+p.stay.centre.slackM
	case p.move.path != nil:
		return here.located && p.move.path.farthestFrom(here.centre) > far+p.move.to.slackM
	case p.move.session != nil:
		// Without a path it may have been a treadmill or a pool, unless the stay is at home.
		return slices.Contains([]string{"walk", "run", "hike", "ride"}, p.move.session.Kind) &&
			p.move.distanceM > far && (s.Home == nil || atHome(here.centre, s))
	}
	return p.move.pace == paceFast && p.length() > tripReach(s) || p.track == "" && p.move.distanceM > 2*far
}

// sojourn is one unbroken stay, of one person or of several.
type sojourn struct {
	pieces     []*Piece
	start, end int64
	rivals     []rivalry
	over       bool
}

func stayScenes(group []*Piece, around Around, s *settings.Household) []*model.Scene {
	var all []*sojourn
	for _, own := range byOwner(group) {
		for _, so := range sojourns(own, around, s) {
			// Phones report so seldom when still that two who left together may seem not to have.
			i := slices.IndexFunc(all, func(other *sojourn) bool {
				return !sameOwner(other.pieces[0], own[0]) && max(so.start-other.start, other.start-so.start) <= company &&
					max(so.end-other.end, other.end-so.end) <= longestDrift
			})
			if i < 0 {
				all = append(all, so)
				continue
			}
			with := all[i]
			with.pieces = slices.Concat(with.pieces, so.pieces)
			with.rivals = slices.Concat(with.rivals, so.rivals)
			with.start = min(with.start, so.start)
			with.end = max(with.end, so.end)
			with.over = with.over && so.over
		}
	}

	scenes := make([]*model.Scene, len(all))
	for i, so := range all {
		d := newDraft("stay", so.pieces, s)
		d.start, d.end = so.start, so.end
		for _, r := range so.rivals {
			if r.other.overlap(d.start-minute, d.end+minute) >= 0 {
				d.dispute(r.own, r.other)
			}
		}
		d.describeStay(so.pieces, around)

		wait := stayWait
		if so.over || d.last.Type == event.TypeLocationVisit {
			wait = 0
		}
		scenes[i] = d.finish(wait)
	}
	return scenes
}

// byOwner parts pieces by the person, or else the device, that they are about.
func byOwner(pieces []*Piece) [][]*Piece {
	if !slices.ContainsFunc(pieces, func(p *Piece) bool { return !sameOwner(p, pieces[0]) }) {
		return [][]*Piece{pieces}
	}
	var owners [][]*Piece
	for _, p := range pieces {
		i := slices.IndexFunc(owners, func(own []*Piece) bool { return sameOwner(own[0], p) })
		if i < 0 {
			i = len(owners)
			owners = append(owners, nil)
		}
		owners[i] = append(owners[i], p)
	}
	return owners
}

// sojourns parts one person's pieces wherever they were somewhere else.
func sojourns(own []*Piece, around Around, s *settings.Household) []*sojourn {
	shortest := tripReach(s)
	if !isStay(own, shortest) {
		return nil
	}
	start, end := extent(own)
	away, rivals, left := absences(own, around, s)

	var all []*sojourn
	for i := 0; i <= len(away); i++ {
		pieces, clipped := between(own, away, i, shortest)
		if !isStay(pieces, shortest) {
			continue
		}
		so := &sojourn{pieces: pieces, rivals: rivals, over: left || i < len(away)}
		so.start, so.end = extent(pieces)
		// The pieces that straddled an absence are gone, but the stay did last until it.
		if clipped.before {
			so.start = min(so.start, max(away[i-1].to, so.start-longestDrift, start))
		}
		if clipped.after {
			so.end = max(so.end, min(away[i].from, so.end+longestDrift, end))
		}
		all = append(all, so)
	}
	return all
}

// rivalry is a piece of a stay, and another device's piece that puts its person elsewhere.
type rivalry struct{ own, other *Piece }

// absences finds when a stay's person was elsewhere, which devices disputed that, and whether
// the person has left since.
func absences(group []*Piece, around Around, s *settings.Household) (away []part, rivals []rivalry, left bool) {
	start, end := extent(group)
	here := group[0]
	if i := slices.IndexFunc(group, func(p *Piece) bool { return p.stay.located && !p.stay.edge }); i >= 0 {
		here = group[i]
	}

	for _, q := range around.Pieces(here.whereabouts(), start, end+longestLeg) {
		if !sameOwner(q, here) || q.End <= start || !elsewhere(q, here.stay, s) || withinVisit(q, group) {
			continue
		}
		if own := witness(group, q, s); own != nil {
			rivals = append(rivals, rivalry{own, q})
			if own.track == "" || outweighs(own, q, s) {
				continue
			}
		}
		left = left || q.End > end
		if q.Start < end {
			away = append(away, part{from: q.Start, to: q.End})
		}
	}
	return union(away, tripReach(s)), rivals, left
}

// withinVisit reports whether a piece's own device counted it as part of a visit, such as a walk
// round a park.
func withinVisit(q *Piece, group []*Piece) bool {
	return slices.ContainsFunc(group, func(p *Piece) bool {
		return p.track == "" && p.source() == q.source() && 2*p.overlap(q.Start, q.End) > q.length()
	})
}

// witness is the most believed of the stay's pieces that another device's piece contradicts.
func witness(group []*Piece, other *Piece, s *settings.Household) *Piece {
	var best *Piece
	for _, p := range group {
		if p.Start > other.End {
			break
		}
		if p.source() != other.source() && p.overlap(other.Start, other.End) > tripReach(s) &&
			(best == nil || outweighs(p, best, s)) {
			best = p
		}
	}
	return best
}

// between selects the pieces before the nth absence and after the one before it. It leaves out
// those that reach well into either, and says on which side it did.
func between(group []*Piece, away []part, n int, tolerance int64) (pieces []*Piece, clipped struct{ before, after bool }) {
	if len(away) == 0 {
		return group, clipped
	}
	for _, p := range group {
		middle := p.Start + p.length()/2
		within := func(pt part) bool {
			return p.track != "" && (p.overlap(pt.from, pt.to) > tolerance || pt.from < middle && middle < pt.to)
		}
		after := func(pt part) bool { return middle >= pt.from+(pt.to-pt.from)/2 }
		switch {
		case n > 0 && within(away[n-1]):
			clipped.before = true
		case n < len(away) && within(away[n]):
			clipped.after = true
		case (n == 0 || after(away[n-1])) && (n == len(away) || !after(away[n])):
			pieces = append(pieces, p)
		}
	}
	return pieces, clipped
}

// isStay reports whether pieces hold an event, and last long enough or were reported as a visit.
func isStay(pieces []*Piece, shortest int64) bool {
	if !slices.ContainsFunc(pieces, func(p *Piece) bool { return p.count > 0 }) {
		return false
	}
	start, end := extent(pieces)
	return end-start >= shortest || slices.ContainsFunc(pieces, func(p *Piece) bool { return p.track == "" })
}

func (d *draft) describeStay(pieces []*Piece, around Around) {
	// The longest piece gives the position. A mean would move with every fix, and a place should not.
	best, label := pieces[0], ""
	for _, p := range pieces {
		if p.stay.located && (!best.stay.located || !p.stay.edge && p.length() > best.length()+best.length()/2) {
			best = p
		}
		if label == "" {
			label = name(p.stay.name)
		}
	}
	if best.stay.located {
		d.Place = placeAt(best.stay.centre, d.setting)
	}
	if label != "" {
		d.Place.Name = label
	}
	if d.Place.Name == "" {
		d.Place.Name = d.crossed(arriving, d.start, around)
	}
	did := "stayed"
	if title := d.attend(around); title != "" {
		did = "attended " + title
	}

	d.Why = list(d.Sources) + " kept to one place"
	where := " at " + model.PlaceMark
	if d.Place == (event.Place{}) {
		where = " in one place"
	}
	d.Summary = d.sentence(did + where + " for " + d.duration())
}
