package fusion

import (
	"slices"
)

// features is what tells one means of travel from another, after Zheng et al. (2008), "Understanding mobility
// based on GPS data".
type features struct {
	gait            gait
	metres, meanMPS float64
	// briskMPS is the speed that it keeps under for nine tenths of its time on the move.
	briskMPS float64
	// glimpsed is the share of its time that has a fix every few minutes.
	glimpsed float64
	// seen is the share of its time that fixes show sharply enough to count its halts.
	seen float64
	// halts is how many it made in each kilometre, and sprints by how many those that ended a fast run outnumber the rest.
	halts, sprints float64
	// idle is the share of its time at a standstill or a crawl.
	idle float64
	// stopping is the share of its distance that lay between halts as close as a town's bus stops.
	stopping float64
	// dark is the share of its distance for which a device that otherwise reports often lost the sky.
	dark float64
	// turns is its sharp corners in each kilometre.
	turns float64
	// streets is how many of those it took at the speed of a car in a town.
	streets float64
	// The shares of its time for which devices reported a mode.
	saidWalk, saidRun, saidRide, saidDrive, saidTransit float64
	// How far its person walked to it and from it, and how long they waited for it after walking.
	walkedToM, walkedFromM, waitedS float64
	// changes says that another vehicle came before it or after it, with a walk between.
	changes bool
}

// features is given the person's legs on either side.
func (l *leg) features(before, after []*leg) *features {
	f := &features{gait: l.gait, metres: l.distanceM()}
	f.meanMPS = f.metres / seconds(max(l.length(), second))
	f.readSpeeds(l)
	f.readWay(l)
	f.readReports(l)
	f.readApproach(l, before, after)
	return f
}

// readSpeeds reads the ticks that are sharp or, where few are, all of them.
func (f *features) readSpeeds(l *leg) {
	const movingMPS, glimpseS = 1.5, 310

	all := l.ticksOf()
	sharp := make([]float64, 0, len(all))
	for _, t := range all {
		if t.sharp() {
			sharp = append(sharp, t.mps)
		}
		if t.blurS > 0 && t.blurS <= glimpseS {
			f.glimpsed += 1 / float64(len(all))
		}
	}
	f.seen = float64(len(sharp)) / float64(max(len(all), 1))
	f.readHalts(all, seconds(l.grain))

	speeds := sharp
	if f.seen < 0.25 {
		speeds = speeds[:0]
		for _, t := range all {
			speeds = append(speeds, t.mps)
		}
	}
	slices.Sort(speeds)
	idle, _ := slices.BinarySearch(speeds, movingMPS)
	f.idle = float64(idle) / float64(max(len(speeds), 1))
	if moving := speeds[idle:]; len(moving) > 0 {
		f.briskMPS = moving[len(moving)*9/10]
	}
}

func (f *features) readHalts(ticks []tick, grainS float64) {
	const (
		// A halt is a fall to a quarter of the speed, since a brief one seldom has a fix at rest. It counts once the
		// vehicle has been under way, and has gone further than a queue is long.
		underWayMPS, crawlMPS, queueM = 5, 1.5, 150
		// A town's speed limit, and more than any road with traffic lights allows.
		townMPS, sprintMPS = 14, 23
		busStopsM          = 1200
	)
	var allM, sinceM, stoppingM, topMPS float64
	for i, t := range ticks {
		mps := t.mps
		allM += float64(mps * grainS)
		sinceM += float64(mps * grainS)
		topMPS = max(topMPS, min(mps, ticks[max(i-2, 0)].mps))
		if t.by == nil || topMPS <= underWayMPS || sinceM <= queueM || mps >= max(crawlMPS, topMPS/4) {
			continue
		}
		f.halts++
		if sinceM < busStopsM {
			stoppingM += sinceM
		}
		f.sprints += past(topMPS, townMPS, sprintMPS, 1)
		if topMPS < townMPS {
			f.sprints -= 0.3
		}
		sinceM, topMPS = 0, 0
	}
	f.halts /= max(f.metres/1000, 1)
	f.stopping = stoppingM / max(allM, 1)
}

func (f *features) readWay(l *leg) {
	const (
		blindStep, coarseM = 90 * second, 150
		// A corner is over 40 degrees between two stretches of this length.
		stretchM, cosCorner = 150, 0.75
	)
	own := l.own()
	if own == nil {
		return
	}
	var allM, darkM, corners, lastX, lastY, lastM float64
	from := own[0]
	for i, at := range own[1:] {
		stepM := apart(own[i], at)
		allM += stepM
		if at.at-own[i].at > blindStep || at.slackM > coarseM {
			darkM += stepM
		}
		if d := apart(from, at); d >= max(stretchM, 4*max(from.slackM, at.slackM)) {
			x, y := offset(from, at)
			if lastM > 0 && float64(x*lastX)+float64(y*lastY) < cosCorner*d*lastM {
				corners++
				if mps := speed(from, at); mps > 4 && mps < 18 {
					f.streets++
				}
			}
			from, lastX, lastY, lastM = at, x, y, d
		}
	}
	f.turns = corners / max(f.metres/1000, 1)
	if l.path.dense() && f.metres > 2000 {
		f.dark = darkM / max(allM, 1)
	}
}

// dense reports whether most of a path's steps are short, however long the others are.
func (p path) dense() bool {
	const enough = 8

	short := 0
	for i := 1; i < len(p); i++ {
		if p[i].at-p[i-1].at <= minute {
			short++
		}
	}
	return short >= enough && 2*short > len(p)
}

func (f *features) readReports(l *leg) {
	var total int64
	said := func(modes ...string) (length int64) {
		for _, r := range l.heard {
			if slices.Contains(modes, r.mode) {
				length += max(l.overlap(r.from, r.to), 0)
			}
		}
		total += length
		return length
	}
	if len(l.heard) == 0 {
		return
	}
	walk, run, ride, drive, transit := said(modeWalk), said(modeRun), said(modeRide), said(modeDrive), said(modeTransit, modeFly)
	share := func(length int64) float64 { return float64(length) / float64(max(total, l.length()/2, 1)) }
	f.saidWalk, f.saidRun, f.saidRide, f.saidDrive, f.saidTransit = share(walk), share(run), share(ride), share(drive), share(transit)
}

func (f *features) readApproach(l *leg, before, after []*leg) {
	at, waited := l.from, int64(0)
	for _, b := range slices.Backward(before) {
		if at-b.to > longestChange {
			break
		}
		if f.walkedToM == 0 {
			waited += at - b.to
			if b.gait == gaitWait {
				waited += b.length()
			}
		}
		if !f.walks(b, &f.walkedToM) {
			break
		}
		at = b.from
	}
	if f.walkedToM > 0 {
		f.waitedS = seconds(waited)
	}

	at = l.to
	for _, a := range after {
		if a.from-at > longestChange || !f.walks(a, &f.walkedFromM) {
			break
		}
		at = a.to
	}
}

// walks adds a neighbouring leg to a distance on foot. It reports false if that leg is on wheels.
func (f *features) walks(l *leg, metres *float64) bool {
	if l.gait == gaitWalk {
		*metres += l.reachM()
	}
	f.changes = f.changes || l.gait == gaitMotor && *metres > besideM
	return l.gait <= gaitWalk
}
