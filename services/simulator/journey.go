package simulator

import (
	"math"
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
	"walk":    {1.2, 1.5, 0.1, 30, 1.8},
	"run":     {2.7, 3.3, 0, 88, 2.7},
	"ride":    {4, 5.5, 0.2, 55, 0},
	"transit": {7, 12, 0.7, 12, 0},
	"drive":   {9, 16, 0.3, 12, 0},
}

// journey is true motion: straight lines between timed knots.
type journey struct {
	mode      string
	from, to  *place
	knots     []knot
	distanceM float64
	logged    bool // The watch records it as a workout.
}

type knot struct {
	t time.Time
	point
}

func (j *journey) start() time.Time { return j.knots[0].t }
func (j *journey) end() time.Time   { return j.knots[len(j.knots)-1].t }

// route follows a grid of streets from one place to another, by way of any other points.
func (w *world) route(mode string, t time.Time, from, to *place, via ...point) *journey {
	const blockM = 600
	j, pace := &journey{mode: mode, from: from, to: to, knots: []knot{{t, from.point}}}, paces[mode]
	here := from.point
	advance := func(next point) {
		metres := here.distance(next)
		t = t.Add(time.Duration(metres / w.between(pace.lowMPS, pace.highMPS) * float64(time.Second)))
		j.knots = append(j.knots, knot{t, next})
		j.distanceM += metres
		here = next
		if w.chance(pace.stopChance) {
			t = t.Add(w.seconds(10, 45))
			j.knots = append(j.knots, knot{t, next})
		}
	}
	for _, goal := range append(via, to.point) {
		blocks := math.Ceil(here.distance(goal) / blockM)
		dx, dy := (goal.x-here.x)/blocks, (goal.y-here.y)/blocks
		for range int(blocks) {
			advance(point{here.x + dx, here.y})
			advance(point{here.x, here.y + dy})
		}
	}
	return j
}

// motion is where someone is at an instant, and how they are moving.
type motion struct {
	point
	speedMPS, headingDeg float64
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
		point{a.x + (b.x-a.x)*part, a.y + (b.y-a.y)*part},
		a.distance(b.point) / seconds, math.Mod(math.Atan2(b.x-a.x, b.y-a.y)*180/math.Pi+360, 360),
	}
}

// itinerary is one person's journeys of a day, in order. It starts and ends at home.
type itinerary []*journey

// during returns the journey under way at t, or else the place where they are.
func (it itinerary) during(t time.Time, home *place) (*journey, *place) {
	at := home
	for _, j := range it {
		if t.Before(j.start()) {
			break
		}
		if t.Before(j.end()) {
			return j, nil
		}
		at = j.to
	}
	return nil, at
}

// until gives the earlier of limit and the start of the first journey after t.
func (it itinerary) until(t, limit time.Time) time.Time {
	for _, j := range it {
		if j.start().After(t) && j.start().Before(limit) {
			return j.start()
		}
	}
	return limit
}

func (w *world) atHome(p *person, t time.Time) bool {
	_, at := p.during(t, w.home)
	return at == w.home
}

// travel takes people to a place, at t or as soon as they are all free, and returns the journey.
func (w *world) travel(mode string, t time.Time, to *place, people ...*person) *journey {
	from := w.home
	for _, p := range people {
		if n := len(p.itinerary); n > 0 {
			last := p.itinerary[n-1]
			from = last.to
			if t.Before(last.end().Add(3 * time.Minute)) {
				t = last.end().Add(3 * time.Minute)
			}
		}
	}
	j := w.route(mode, t, from, to)
	for _, p := range people {
		p.itinerary = append(p.itinerary, j)
	}
	if mode == "drive" {
		w.drive(j)
	}
	return j
}
