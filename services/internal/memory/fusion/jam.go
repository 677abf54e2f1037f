package fusion

import "slices"

// Slow traffic, which has the speed of a walk.

const (
	// longestCrawl is the longest slow stretch that is traffic for no other reason than the wheels on both sides.
	longestCrawl = 8 * minute
	// walkedOff is the reports of about a minute on foot.
	walkedOff = 4
)

// withoutJams gives a slow stretch of a person's legs the gait of the wheels before it, if it was traffic.
// The stretch may span the stays that a standstill makes.
func withoutJams(legs []*leg) []*leg {
	for lo := 1; lo < len(legs); lo++ {
		before, hi := legs[lo-1], lo
		for hi < len(legs) && legs[hi].stated == nil && legs[hi].gait <= gaitWalk && legs[hi].from-legs[hi-1].to <= longestChange {
			hi++
		}
		if hi == lo || before.gait < gaitRide || before.stated != nil {
			continue
		}
		var after *leg
		if hi < len(legs) && legs[hi].from-legs[hi-1].to <= longestChange {
			after = legs[hi]
		}
		if isJam(before, legs[lo:hi], after) {
			for _, l := range legs[lo:hi] {
				l.gait = before.gait
			}
		}
	}
	return merged(legs)
}

// isJam is given the legs on either side of a slow stretch. After may be nil.
func isJam(before *leg, slow []*leg, after *leg) bool {
	first, last := slow[0], slow[len(slow)-1]
	if slices.ContainsFunc(slow, func(l *leg) bool { return l.saidWalkedOff(before.gait) }) || after != nil && after.gait != before.gait {
		return false
	}
	whole := &leg{part: part{from: first.from, to: last.to}, course: first.course}
	unbroken := before.course == last.course
	// At the end of what is known, the vehicle may yet go on.
	if after == nil {
		return unbroken && last.next == nil && !whole.haltsAt(whole.from) &&
			(whole.length() < longestCrawl || whole.lurches() || inLine(before, slow, nil))
	}
	if unbroken && after.course == last.course && (whole.length() < longestCrawl || whole.lurches()) {
		return true
	}
	// Between two vehicles people get out at a standstill, wait for the second, and seldom keep to one line.
	stops := whole.haltsAt(whole.from) || !unbroken || last.gait == gaitWait || after.course != last.course || after.haltsAt(after.from-minute)
	return before.gait == gaitMotor && (!stops || inLine(before, slow, after) && (!unbroken || last.gait != gaitWait))
}

// saidWalkedOff reports whether the devices took some part of a leg for a walk, rather than for a gait on wheels.
// Standing where that walk led does not unsay it.
func (l *leg) saidWalkedOff(wheels gait) bool {
	var said float64
	return slices.ContainsFunc(l.ticksOf(), func(t tick) bool {
		said = max(said+t.said[gaitWalk]-t.said[wheels], 0)
		return said > walkedOff
	})
}

// inLine reports whether a slow stretch carries straight on from the leg before it, and into the one after, if any.
func inLine(before *leg, slow []*leg, after *leg) bool {
	const glimpse, cosStraight = minute, 0.9

	first, last := slow[0], slow[len(slow)-1]
	if before.own() == nil || first.own() == nil || last.own() == nil || after != nil && after.own() == nil {
		return false
	}
	from, to := first.path.at(first.from), last.path.at(last.to)
	along := func(a, b point) bool {
		x, y := offset(from, to)
		roadX, roadY := offset(a, b)
		return float64(x*roadX)+float64(y*roadY) > cosStraight*apart(from, to)*apart(a, b)
	}
	enters := along(before.path.at(before.to-glimpse), from)
	return enters && (after == nil || along(to, after.path.at(after.from+glimpse)))
}

// lurches reports whether a slow leg has spurts that nobody makes on foot, as a queue of traffic has.
func (l *leg) lurches() bool {
	const spurtMPS, oneIn = 4, 8

	ticks, spurts := l.ticksOf(), 0
	for _, t := range ticks {
		if t.mps > spurtMPS {
			spurts++
		}
	}
	return spurts*oneIn > len(ticks)
}

// haltsAt reports whether the course is at a standstill about a time, as it would be if someone got out.
func (c *course) haltsAt(at int64) bool {
	const standstillMPS, within = 0.5, 90 * second

	return slices.ContainsFunc(c.ticks[c.tick(at-within/3):c.tick(at+within)], func(t tick) bool {
		return t.by != nil && t.mps < standstillMPS
	})
}
