package fusion

import "slices"

const (
	// tickLength is the usual grain of a course, and maxTicks bounds the work for a journey of days.
	tickLength = 10 * second
	maxTicks   = 10000
)

// course is a journey as all its devices saw it.
type course struct {
	journey *journey
	// owner is whose it is. Person is empty for a device that names nobody.
	owner, person string
	car           bool
	// path has, at each time, the fixes of the device that saw best.
	path  path
	ticks []tick
	// heard is its devices' reports, each until the next.
	heard []report
	// grain is the length of a tick.
	grain int64
	// previous and next are its person's pieces on either side, or nil. No other scene of theirs can begin before
	// freeUntil.
	previous, next *Piece
	freeUntil      int64
}

// tick is a few seconds of a course.
type tick struct {
	mps float64
	// blurS is over how many seconds that speed is a mean, or zero if no fixes span the tick.
	blurS float64
	// said is what the devices' reports make of each gait, and by is the piece that gave the speed.
	said [gaits]float64
	by   *Piece
}

// sharp reports whether fixes show the tick well enough to see a halt.
func (t *tick) sharp() bool { return t.blurS > 0 && t.blurS <= 70 }

// startCourse leaves room for the journey's path.
func startCourse(j *journey, owner string, room *scratch) *course {
	size := 1
	for _, p := range j.pieces {
		size += len(p.move.path)
	}
	return &course{journey: j, owner: owner, path: lend(&room.points, size)[:0]}
}

// carCourse has no ticks, since a car's mode needs no decoding.
func carCourse(j *journey, room *scratch) *course {
	c := startCourse(j, j.pieces[0].source(), room)
	c.car = true
	for _, p := range j.pieces {
		c.extend(p.move.path)
	}
	return c
}

// newCourse is given all that the owner's devices showed.
func newCourse(j *journey, all []*Piece, room *scratch) *course {
	c := startCourse(j, j.pieces[0].owner(), room)
	c.person = j.pieces[0].person()
	if j.origin != nil {
		from := j.origin.stay.centre
		from.at, from.eastM = j.from, j.start().move.from.eastM
		c.path = append(c.path, from)
	}

	c.grain = max(tickLength, j.length()/maxTicks)
	c.ticks = lend(&room.ticks, int(j.length()/c.grain+1))
	for _, p := range j.pieces {
		c.addSpeeds(p)
	}
	for lo, hi := 0, 0; lo < len(c.ticks); lo = hi {
		for hi < len(c.ticks) && c.ticks[hi].by == c.ticks[lo].by {
			hi++
		}
		if by := c.ticks[lo].by; by != nil {
			c.extend(by.move.path.between(c.at(lo), c.at(hi)))
		}
	}
	for _, p := range all {
		if p.stay != nil && j.sees(p.track) {
			c.addStillness(p)
		}
	}
	if j.origin != nil && len(c.path) > 1 {
		for i := range c.tick(c.path[1].at) {
			c.ticks[i].mps, c.ticks[i].blurS = speed(c.path[0], c.path[1]), seconds(longestLead)
		}
	}
	c.addReports()
	return c
}

// extend adds the points that come after the path's end.
func (c *course) extend(points path) {
	if n := len(c.path); n > 0 {
		points = points[points.step(c.path[n-1].at+1):]
	}
	c.path = append(c.path, points...)
}

func (c *course) at(tick int) int64 { return min(c.journey.from+int64(tick)*c.grain, c.journey.to) }

func (c *course) tick(at int64) int {
	return int(min(max(at-c.journey.from+c.grain/2, 0)/c.grain, int64(len(c.ticks))))
}

// addSpeeds gives a piece's speeds to the ticks that it saw better than any other.
func (c *course) addSpeeds(p *Piece) {
	points := p.move.path
	for i := 1; i < len(points); i++ {
		blurS := max(seconds(points[i].at-points[i-1].at), points[i].slackM, points[i-1].slackM, 1)
		for n, end := c.tick(points[i-1].at), c.tick(points[i].at); n < end; n++ {
			// Changing device draws a zigzag, so it takes one that is twice as sharp.
			t, goesOn := &c.ticks[n], c.ticks[max(n-1, 0)].by == p
			if t.by == nil || blurS < t.blurS/2 || goesOn && blurS < t.blurS {
				t.mps, t.blurS, t.by = points[i].mps, blurS, p
			}
		}
	}
}

// addStillness sets to zero the speed of the ticks for which one of the journey's devices saw no movement, and no other saw better.
func (c *course) addStillness(p *Piece) {
	blurS := max(seconds(p.length())/float64(max(p.count, 1)), p.stay.centre.slackM, 1)
	for n, end := c.tick(p.Start), c.tick(p.End); n < end; n++ {
		if t := &c.ticks[n]; t.blurS == 0 || blurS < t.blurS/4 {
			t.mps, t.blurS = 0, blurS
		}
	}
}

// addReports adds each device's reports to the ticks, each until the next. A car that names its driver is a report too.
func (c *course) addReports() {
	var tracks []string
	for _, p := range c.journey.pieces {
		if p.fromCar() {
			c.addReport(modeTransit, p.Start, p.End)
		} else if p.move.reports != nil && !slices.Contains(tracks, p.track) {
			tracks = append(tracks, p.track)
		}
	}
	for _, track := range tracks {
		var last report
		for _, p := range c.journey.pieces {
			for _, r := range p.move.reports {
				if p.track == track && r.from > last.from {
					c.addReport(last.mode, last.from, r.from)
					last = r
				}
			}
		}
		c.addReport(last.mode, last.from, c.journey.to+c.grain)
	}
}

func (c *course) addReport(mode string, from, to int64) {
	scores := reportScores[mode]
	c.heard = append(c.heard, report{from, to, mode})
	for n, end := c.tick(from), c.tick(to); n < end; n++ {
		for g := range gaits {
			c.ticks[n].said[g] += scores[g]
		}
	}
}

// lookAhead finds what is known of the course's person after it.
func (c *course) lookAhead(around Around) {
	j := c.journey
	c.next, c.freeUntil = nextAfter(c.owner, j.to, around), j.to
	switch {
	case c.next == nil:
		c.freeUntil += int64(usualReach)
	case !j.pieces[0].fromCar():
	// Someone who is known only as a driver has no stays to fill a silence.
	case !slices.ContainsFunc(piecesOf(c.owner, j.from-int64(MaxReach), j.to, around), func(p *Piece) bool { return p.stay != nil }):
		c.freeUntil = max(min(c.next.Start, j.to+int64(usualReach)), j.to)
	}
}
