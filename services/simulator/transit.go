package simulator

import (
	"slices"
	"time"
)

// busLine is the two stops that the family uses. The bus halts at most corners between them.
type busLine struct{ from, to *place }

func (l busLine) reversed() busLine { return busLine{l.to, l.from} }

// railway is a line's stations, in the order of travel.
type railway []station

type station struct {
	*place
	tunnel bool // The track between two such stations is underground.
}

func (r railway) reversed() railway {
	back := slices.Clone(r)
	slices.Reverse(back)
	return back
}

func (r railway) terminus() *place { return r[len(r)-1].place }

func (w *world) layOutTransit(r random) {
	w.busLine = r.busLine(w.home, w.studio)
	w.railway = r.railway(w.home, 7+r.IntN(3))
	w.client = r.placeNear("Client's Workshop", w.railway.terminus().point, 3000, 4500)
	w.clientLine = r.busLine(w.railway.terminus(), w.client)
}

// busLine has a stop a short walk from each of two places.
func (d random) busLine(a, b *place) busLine {
	return busLine{d.placeNear("Bus stop", a.point, 220, 400), d.placeNear("Bus stop", b.point, 220, 400)}
}

// railway starts within a walk of a place, and runs in a tunnel from its second station to its fourth.
func (d random) railway(near *place, stations int) railway {
	line := railway{{place: d.placeNear("Station", near.point, 500, 900)}}
	bearing := d.bearing()
	for i := 1; i < stations; i++ {
		next := line.terminus().toward(bearing+d.between(-0.3, 0.3), d.between(2200, 4500))
		line = append(line, station{&place{name: "Station", point: next}, i <= 3})
	}
	return line
}

// walkOn has people walk to a place from t, unless they are there, and returns when they arrive.
func (w *world) walkOn(t time.Time, to *place, people ...*person) time.Time {
	from := people[0].destination()
	if from == to {
		return t
	}
	return take(w.route("walk", t, from, to), people...).end()
}

// goByBus is a walk, a wait, a bus and a walk. It returns when people arrive.
func (w *world) goByBus(t time.Time, line busLine, to *place, people ...*person) time.Time {
	t = w.walkOn(t, line.from, people...)
	bus := take(w.route("bus", t.Add(w.minutes(2, 9)), line.from, line.to), people...)
	return w.walkOn(bus.end(), to, people...)
}

// goByTrain is a walk, a wait, and a train to the end of the line. It returns when people get off.
func (w *world) goByTrain(t time.Time, line railway, people ...*person) time.Time {
	// A train spends this part of the way between stations gathering speed, and as much braking.
	const slowPart = 0.1
	t = w.walkOn(t, line[0].place, people...)
	j, pace := newJourney("train", t.Add(w.minutes(3, 11)), line[0].place, line.terminus()), paces["train"]
	for i, next := range line[1:] {
		here, top, laid := line[i], w.between(pace.lowMPS, pace.highMPS), len(j.knots)
		if i > 0 {
			j.halt(w.seconds(25, 60))
		}
		j.advance(here.partWay(next.point, slowPart), top/2)
		j.advance(here.partWay(next.point, 1-slowPart), top)
		j.advance(next.point, top/2)
		if here.tunnel && next.tunnel {
			bury(j.knots[laid:])
		}
	}
	return take(j, people...).end()
}
