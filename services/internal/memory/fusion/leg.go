package fusion

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/settings"
)

// leg is a part of a journey that was made in one way.
type leg struct {
	part
	*course
	gait gait
	// stated is the workout or the device's own account that it follows, if any.
	stated *Piece
	mode   mode
}

// legs parts a course. A workout or a device's own account of a trip is a leg as it stands, and the time
// around those is decoded.
func (c *course) legs(s *settings.Household) []*leg {
	j := c.journey
	stated := slices.DeleteFunc(slices.Clone(j.pieces), func(p *Piece) bool { return p.track != "" })
	slices.SortStableFunc(stated, func(a, b *Piece) int {
		return cmp.Or(cmp.Compare(b.precedence(), a.precedence()), cmp.Compare(weight(b.first, s), weight(a.first, s)))
	})

	var legs []*leg
	open := []part{j.part}
	for _, p := range stated {
		for _, pt := range open {
			// What is left of an account that a better one covers is the same trip again.
			if shared := pt.overlap(p.Start, p.End); 2*shared >= min(p.length(), j.length()) {
				l := &leg{part: part{from: max(pt.from, p.Start), to: min(pt.to, p.End)}, course: c, gait: gaitOf(p.move.mode), stated: p}
				legs = append(legs, l)
				open = without(open, l.from, l.to)
				break
			}
		}
	}
	for _, pt := range open {
		if pt.length() > 0 || legs == nil {
			legs = append(legs, c.decode(pt, s)...)
		}
	}
	slices.SortStableFunc(legs, func(a, b *leg) int { return cmp.Compare(a.from, b.from) })
	return withoutNoise(legs, s)
}

// precedence ranks the events that are read alone: a workout, then a trip, then one that is vague.
func (p *Piece) precedence() int {
	switch {
	case p.move.vague:
		return 0
	case p.move.session == nil:
		return 1
	}
	return 2
}

// session is the workout that the leg follows, or nil.
func (l *leg) session() *Piece {
	if l.stated == nil || l.stated.move.session == nil {
		return nil
	}
	return l.stated
}

// distanceM is the length of a leg by its path or, failing that, by what its devices said.
func (l *leg) distanceM() float64 {
	var distances tallies
	for _, p := range l.journey.pieces {
		if pt := p.travelled(l.part); pt.amount > 0 {
			distances = distances.add(p, 1, pt)
		}
	}
	return distances.total(0)
}

func (l *leg) meanMPS() float64 { return l.distanceM() / seconds(max(l.length(), second)) }

// ticksOf is the ticks of a leg.
func (l *leg) ticksOf() []tick { return l.ticks[l.tick(l.from):l.tick(l.to)] }

// own is the path of a leg, or nil.
func (l *leg) own() path {
	if len(l.path) < 2 || l.overlap(l.path[0].at, l.path[len(l.path)-1].at) <= 0 {
		return nil
	}
	return l.path.between(l.from, l.to)
}

// reachM is how far a leg got from where it began.
func (l *leg) reachM() float64 {
	own := l.own()
	if own == nil {
		return 0
	}
	from := l.path.at(l.from)
	return max(own[1:len(own)-1].farthestFrom(from), apart(from, l.path.at(l.to)))
}

// saidFor is by how much, in all, the devices' reports prefer one gait to another.
func (l *leg) saidFor(g, other gait) (score float64) {
	for _, t := range l.ticksOf() {
		score += t.said[g] - t.said[other]
	}
	return score
}
