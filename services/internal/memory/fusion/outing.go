package fusion

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// tripScenes reads a group's movement person by person, and then puts together those who went together.
func tripScenes(group []*Piece, around Around, s *settings.Household) []*model.Scene {
	room := scratches.Get().(*scratch)
	defer room.release()
	var legs []*leg
	for _, own := range perOwner(group) {
		legs = append(legs, legsOf(own, around, s, room)...)
	}
	for _, own := range perCar(group) {
		for _, j := range journeysOf(own, nil, s) {
			if j.happened(s) {
				legs = append(legs, &leg{part: j.part, course: carCourse(j, room), gait: gaitMotor, mode: byCarMode})
			}
		}
	}

	w := &tripWriter{group: group, around: around, setting: s}
	var trips []*trip
	for _, pa := range parties(legs, s) {
		trips = append(trips, pa.trips(s)...)
	}
	return w.write(trips)
}

// legsOf finds the legs, with their modes, of one person's pieces of a group.
func legsOf(own []*Piece, around Around, s *settings.Household, room *scratch) []*leg {
	owner := own[0].owner()
	if own[0].fromCar() && own[0].person() == "" {
		return nil
	}
	start, end := extent(own)
	own = withoutStrays(own, end, around, s)
	if len(own) == 0 {
		return nil
	}
	all := piecesOf(owner, start-longestChange, end+shortestStay(s), around)
	if len(all) > 0 && all[0].Start >= start {
		all = piecesOf(owner, start-int64(Overnight), end+shortestStay(s), around)
	}

	// A week's turn parts a group, and the earlier one keeps any time that both would claim.
	var taken []part
	week := slices.MaxFunc(own, func(a, b *Piece) int { return cmp.Compare(a.period.first, b.period.first) }).period.first
	for _, p := range all {
		if p.move != nil && p.period.last < week && !p.among(own) {
			taken = append(taken, part{from: p.Start, to: p.End})
		}
	}
	taken = union(taken, shortestStay(s))

	var legs []*leg
	for _, j := range journeysOf(own, all, s) {
		j.lead(all, around, s)
		for _, pt := range taken {
			if pt.from < j.to {
				j.from = max(j.from, pt.to)
			}
		}
		if j.length() < 0 || !j.happened(s) {
			continue
		}
		c := newCourse(j, all, room)
		c.previous = lastBefore(j.from, all)
		c.lookAhead(around)
		legs = append(legs, c.legs(s)...)
	}
	if legs == nil {
		return nil
	}
	var tidied []*leg
	for _, own := range partition(withoutJams(legs), func(l *leg) *course { return l.course }) {
		tidied = append(tidied, tidy(own, s)...)
	}
	return withModes(tidied, s)
}

// perOwner parts pieces by their owner.
func perOwner(pieces []*Piece) [][]*Piece { return partition(pieces, (*Piece).owner) }

// perCar parts the pieces of cars by car, whoever drove.
func perCar(pieces []*Piece) [][]*Piece {
	return partition(model.Filter(pieces, (*Piece).fromCar), (*Piece).source)
}

func partition[T any, K comparable](all []T, key func(T) K) [][]T {
	var parts [][]T
	for _, p := range all {
		i := slices.IndexFunc(parts, func(own []T) bool { return key(own[0]) == key(p) })
		if i < 0 {
			i = len(parts)
			parts = append(parts, nil)
		}
		parts[i] = append(parts[i], p)
	}
	return parts
}
