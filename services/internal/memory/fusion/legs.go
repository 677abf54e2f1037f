package fusion

import (
	"cmp"
	"math"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/portable"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// From a journey to its legs: the likeliest sequence of gaits, given every device's speeds and reports.

// gait is a state of that sequence.
type gait uint8

const (
	gaitWait gait = iota
	gaitWalk
	gaitRide  // Running, or on a bicycle or scooter.
	gaitMotor // In any vehicle. Only the whole leg tells which.
	gaits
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

// course is a journey as all its devices saw it.
type course struct {
	journey *journey
	// owner is whose it is. Person is empty for a device that names nobody.
	owner, person string
	car           bool
	// path has, at each time, the fixes of the device that saw best.
	path  path
	ticks []tick
	heard []report
	// grain is the length of a tick.
	grain int64
	// next is its person's first piece since, or nil. No other scene of theirs can begin before freeUntil.
	next      *Piece
	freeUntil int64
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

// speedBands are the upper ends of the bands of speed, in m/s, and bandShares how much of its time each gait
// spends in each. A walk's speeds stop at a traffic light and stray with a receiver's noise.
var (
	speedBands = [...]float64{0.4, 0.8, 1.9, 2.5, 3.5, 5.5, 8, 12, math.Inf(1)}
	bandShares = [gaits][len(speedBands)]float64{
		gaitWait:  {0.66, 0.19, 0.09, 0.025, 0.015, 0.01, 0.005, 0.003, 0.002},
		gaitWalk:  {0.14, 0.17, 0.57, 0.06, 0.03, 0.015, 0.008, 0.004, 0.003},
		gaitRide:  {0.11, 0.04, 0.08, 0.11, 0.20, 0.28, 0.15, 0.025, 0.005},
		gaitMotor: {0.21, 0.06, 0.08, 0.04, 0.06, 0.10, 0.13, 0.15, 0.17},
	}
	bandScores = func() (scores [len(speedBands)][gaits]float64) {
		for g, shares := range bandShares {
			for band, share := range shares {
				scores[band][g] = portable.Log(share)
			}
		}
		return scores
	}()
)

// reportScores is what a tick of each report says for each gait. Phones call a scooter a walk and a bicycle a
// drive often enough that speed must be able to outvote them.
var reportScores = map[string][gaits]float64{
	modeStill:   {0, -0.6, -0.15, -0.1},
	modeWalk:    {-0.3, 0, -0.4, -0.8},
	modeRun:     {-0.5, 0, -0.1, -0.8},
	modeRide:    {-0.6, -0.7, 0, -0.5},
	modeDrive:   {-0.6, -1, -0.3, 0},
	modeTransit: {-0.6, -1, -0.8, 0},
	modeFly:     {-0.6, -1, -0.8, 0},
}

// changePrices is the price of going from one gait to another. Between two vehicles, people walk.
var changePrices = [gaits][gaits]float64{
	gaitWait:  {0, 2.5, 6, 6},
	gaitWalk:  {2.5, 0, 7, 6},
	gaitRide:  {6, 7, 0, 22},
	gaitMotor: {6, 6, 22, 0},
}

const (
	// tickLength is the usual grain, and maxTicks bounds the work for a journey of days.
	tickLength = 10 * second
	maxTicks   = 10000
	// longestCrawl is the longest slow traffic that is not taken for a walk between two vehicles.
	longestCrawl = 8 * minute
)

// newCourse is given all that the owner's devices showed, or nil for a car.
func newCourse(j *journey, owner string, all []*Piece) *course {
	car := all == nil
	c := &course{journey: j, owner: owner, car: car}
	if !car {
		c.person = j.pieces[0].person()
	}
	size := 1
	for _, p := range j.pieces {
		size += len(p.move.path)
	}
	c.path = make(path, 0, size)
	if j.origin != nil {
		from := j.origin.stay.centre
		from.at, from.eastM = j.from, j.start().move.from.eastM
		c.path = append(c.path, from)
	}
	if car {
		for _, p := range j.pieces {
			c.extend(p.move.path)
		}
		return c
	}

	c.grain = max(tickLength, j.length()/maxTicks)
	c.ticks = make([]tick, j.length()/c.grain+1)
	for _, p := range j.pieces {
		c.time(p)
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
			c.rest(p)
		}
	}
	if j.origin != nil && len(c.path) > 1 {
		for i := range c.tick(c.path[1].at) {
			c.ticks[i].mps, c.ticks[i].blurS = speed(c.path[0], c.path[1]), seconds(longestLead)
		}
	}
	c.hear()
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

// time gives a piece's speeds to the ticks that it saw better than any other.
func (c *course) time(p *Piece) {
	points := p.move.path
	for i := 1; i < len(points); i++ {
		blurS := max(seconds(points[i].at-points[i-1].at), points[i].slackM, points[i-1].slackM, 1)
		for n, end := c.tick(points[i-1].at), c.tick(points[i].at); n < end; n++ {
			if t := &c.ticks[n]; t.by == nil || blurS < t.blurS/2 || blurS < t.blurS && t.by.track != p.track && c.ticks[max(n-1, 0)].by == p {
				t.mps, t.blurS, t.by = points[i].mps, blurS, p
			}
		}
	}
}

// rest stills the ticks for which one of the journey's devices saw no movement, and no other saw better.
func (c *course) rest(p *Piece) {
	blurS := max(seconds(p.length())/float64(max(p.count, 1)), p.stay.centre.slackM, 1)
	for n, end := c.tick(p.Start), c.tick(p.End); n < end; n++ {
		if t := &c.ticks[n]; t.blurS == 0 || blurS < t.blurS/4 {
			t.mps, t.blurS = 0, blurS
		}
	}
}

// hear adds each device's reports to the ticks, each until the next. A car that names its driver is a report too.
func (c *course) hear() {
	var tracks []string
	for _, p := range c.journey.pieces {
		if p.fromCar() {
			c.say(modeTransit, p.Start, p.End)
		} else if p.move.reports != nil && !slices.Contains(tracks, p.track) {
			tracks = append(tracks, p.track)
		}
	}
	for _, track := range tracks {
		var last report
		for _, p := range c.journey.pieces {
			for _, r := range p.move.reports {
				if p.track == track && r.from > last.from {
					c.say(last.mode, last.from, r.from)
					last = r
				}
			}
		}
		c.say(last.mode, last.from, c.journey.to+c.grain)
	}
}

func (c *course) say(mode string, from, to int64) {
	scores := reportScores[mode]
	c.heard = append(c.heard, report{from, to, mode})
	for n, end := c.tick(from), c.tick(to); n < end; n++ {
		for g := range gaits {
			c.ticks[n].said[g] += scores[g]
		}
	}
}

// legs parts a course. A workout or a device's own account of a trip is a leg as it stands, and the time
// around those is decoded.
func (c *course) legs(s *settings.Household) []*leg {
	j := c.journey
	if c.car {
		return []*leg{{part: j.part, course: c, gait: gaitMotor}}
	}
	stated := slices.DeleteFunc(slices.Clone(j.pieces), func(p *Piece) bool { return p.track != "" })
	slices.SortStableFunc(stated, func(a, b *Piece) int {
		return cmp.Or(cmp.Compare(b.standing(), a.standing()), cmp.Compare(weight(b.first, s), weight(a.first, s)))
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
	return tidy(legs, s)
}

// standing ranks the events that are read alone: a workout, then a trip, then one that is vague.
func (p *Piece) standing() int {
	switch {
	case p.move.vague:
		return 0
	case p.move.session == nil:
		return 1
	}
	return 2
}

func gaitOf(mode string) gait {
	switch mode {
	case modeWalk:
		return gaitWalk
	case modeRun, modeRide:
		return gaitRide
	}
	return gaitMotor
}

// decode finds the likeliest gaits of a time, by Viterbi's algorithm.
func (c *course) decode(during part, s *settings.Household) []*leg {
	lo := min(c.tick(during.from), len(c.ticks)-1)
	ticks := c.ticks[lo:max(c.tick(during.to), lo+1)]
	scale := usualWalkMPS / s.Strategy.Fusion.WalkSpeedMPS
	came := make([][gaits]gait, len(ticks))
	var best [gaits]float64
	for i := range ticks {
		scores, before := ticks[i].scores(scale), best
		for g := range gaits {
			best[g], came[i][g] = before[g], g
			for from := range gaits {
				if score := before[from] - changePrices[from][g]; score > best[g] {
					best[g], came[i][g] = score, from
				}
			}
			best[g] += scores[g]
		}
	}

	var legs []*leg
	g, to := gait(slices.Index(best[:], slices.Max(best[:]))), during.to
	for i := len(ticks) - 1; i >= 0; i-- {
		if i == 0 || came[i][g] != g {
			l := &leg{part: part{from: during.from, to: to}, course: c, gait: g}
			if i > 0 {
				l.from = min(max(c.at(lo+i), during.from), to)
			}
			legs = append(legs, l)
			g, to = came[i][g], l.from
		}
	}
	slices.Reverse(legs)
	return legs
}

// scores is the log likelihood of each gait. Scale multiplies the tick's speed.
func (t *tick) scores(scale float64) [gaits]float64 {
	// Neighbouring ticks are far from independent, so each counts for a part of one observation. A long step
	// counts for no more than a step of two minutes, however many ticks it spans.
	const worth, sharpS, longS = 0.35, 30, 120

	scores := t.said
	if t.blurS == 0 {
		return scores
	}
	band, mps := 0, t.mps*scale
	for mps >= speedBands[band] {
		band++
	}
	trust := worth * math.Sqrt(sharpS/min(max(t.blurS, sharpS), longS)) * min(longS/t.blurS, 1)
	for g := range gaits {
		scores[g] += float64(trust * bandScores[band][g])
		// A long step's speed is the least that it can have been.
		if t.blurS > longS && mps > fastestMean[g] {
			scores[g]--
		}
	}
	return scores
}

// fastestMean is the highest speed that each gait keeps up in a straight line.
var fastestMean = [gaits]float64{gaitWait: 0.5, gaitWalk: 2.2, gaitRide: 7, gaitMotor: topSpeedMPS}

// usualWalkMPS is the default of walk_speed_mps, for which the bands of speed are written.
const usualWalkMPS = 2.6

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
