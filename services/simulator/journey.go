package simulator

import (
	"math"
	"slices"
	"sort"
	"time"
)

// pace is how a mode of travel moves.
type pace struct {
	lowMPS, highMPS float64
	stopChance      float64 // At each corner.
	pulse           float64 // Added to the resting heart rate.
	stepsPerS       float64
}

var paces = map[string]pace{
	"walk":   {1.2, 1.5, 0.1, 30, 1.8},
	"run":    {2.7, 3.3, 0, 88, 2.7},
	"ride":   {4, 5.5, 0.2, 55, 0},
	"drive":  {9, 16, 0.3, 12, 0},
	"bus":    {7, 12, 0.7, 12, 0},
	"train":  {22, 33, 0, 12, 0},
	"flight": {190, 220, 0, 12, 0},
}

// journey is true motion: straight lines between timed knots.
type journey struct {
	mode      string
	from, to  *place
	knots     []knot
	distanceM float64
	logged    bool          // The watch records it as a workout.
	delay     time.Duration // What a jam added.
	jammed    span          // When it was in the jam.
	unguided  bool          // The car's navigation is off.
}

type knot struct {
	t time.Time
	point
	underground bool // On the way here from the knot before.
}

func newJourney(mode string, t time.Time, from, to *place) *journey {
	return &journey{mode: mode, from: from, to: to, knots: []knot{{t: t, point: from.point}}}
}

func (j *journey) start() time.Time { return j.knots[0].t }
func (j *journey) end() time.Time   { return j.last().t }
func (j *journey) last() knot       { return j.knots[len(j.knots)-1] }

func (j *journey) advance(to point, speedMPS float64) {
	metres := j.last().distance(to)
	takes := time.Duration(metres / speedMPS * float64(time.Second))
	j.knots = append(j.knots, knot{t: j.end().Add(takes), point: to})
	j.distanceM += metres
}

func (j *journey) halt(length time.Duration) {
	j.knots = append(j.knots, knot{t: j.end().Add(length), point: j.last().point})
}

// startAt moves the whole journey in time.
func (j *journey) startAt(t time.Time) {
	shift := t.Sub(j.start())
	for i := range j.knots {
		j.knots[i].t = j.knots[i].t.Add(shift)
	}
}

// bury puts the way to each of these knots in a tunnel.
func bury(knots []knot) {
	for i := range knots {
		knots[i].underground = true
	}
}

// route follows a grid of streets from one place to another, by way of any other points.
func (w *world) route(mode string, t time.Time, from, to *place, via ...point) *journey {
	const blockM = 600
	j, pace := newJourney(mode, t, from, to), paces[mode]
	advance := func(dx, dy float64) {
		j.advance(point{j.last().x + dx, j.last().y + dy}, w.between(pace.lowMPS, pace.highMPS))
		if w.chance(pace.stopChance) {
			j.halt(w.seconds(10, 45))
		}
	}
	for _, goal := range append(via, to.point) {
		here := j.last()
		blocks := math.Ceil(here.distance(goal) / blockM)
		for range int(blocks) {
			advance((goal.x-here.x)/blocks, 0)
			advance(0, (goal.y-here.y)/blocks)
		}
	}
	return j
}

// jam makes the middle of a journey a crawl, which with its halts is slower than walking.
func (w *world) jam(j *journey) {
	const leastM, creepM = 400, 40
	middle := len(j.knots) / 2
	rest := slices.Clone(j.knots[middle:])
	crawl := &journey{knots: j.knots[:middle]}
	for len(rest) > 1 && crawl.distanceM < leastM {
		from, goal := crawl.last(), rest[0]
		creeps := math.Ceil(from.distance(goal.point) / creepM)
		for i := range int(creeps) {
			crawl.advance(from.partWay(goal.point, float64(i+1)/creeps), w.between(1.2, 3))
			crawl.halt(w.seconds(5, 30))
		}
		j.delay = crawl.end().Sub(goal.t)
		rest = rest[1:]
	}
	j.jammed = span{j.knots[middle-1].t, crawl.end()}
	j.knots = crawl.knots
	for _, k := range rest {
		k.t = k.t.Add(j.delay)
		j.knots = append(j.knots, k)
	}
}

// motion is where someone is at an instant, and how they are moving.
type motion struct {
	point
	speedMPS, headingDeg float64
	underground          bool
}

func (j *journey) at(t time.Time) motion {
	i := sort.Search(len(j.knots), func(i int) bool { return j.knots[i].t.After(t) })
	if i == 0 || i == len(j.knots) {
		return motion{point: j.knots[max(i-1, 0)].point}
	}
	a, b := j.knots[i-1], j.knots[i]
	seconds := b.t.Sub(a.t).Seconds()
	part := t.Sub(a.t).Seconds() / seconds
	return motion{
		a.partWay(b.point, part),
		a.distance(b.point) / seconds, math.Mod(math.Atan2(b.x-a.x, b.y-a.y)*180/math.Pi+360, 360),
		b.underground,
	}
}
