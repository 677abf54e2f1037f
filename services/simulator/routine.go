package simulator

import (
	"math"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

const (
	trainingDeparture = 17*time.Hour + 32*time.Minute
	trainingStart     = 18 * time.Hour
	trainingEnd       = 19*time.Hour + 30*time.Minute
)

// plan decides where everyone goes today.
func (w *world) plan(d day) {
	for _, p := range w.family() {
		lieIn := time.Duration(0)
		if d.weekend() {
			lieIn = w.minutes(40, 80)
		}
		p.itinerary = nil
		p.asleep = p.sleep
		p.wake, p.sleep = d.at(p.wakeTime+lieIn+w.minutes(-10, 10)), d.at(p.bedtime+w.minutes(-10, 12))
		if d.number == 0 {
			p.asleep = d.at(2 * time.Minute)
		}
	}
	if w.chance(0.4) {
		w.run(w.jun)
	}
	if d.weekend() {
		w.outing(d)
	} else {
		w.workday(d)
	}
	if d.training() {
		w.basketball(d)
	}
}

func (w *world) run(p *person) {
	bearing, reach := w.between(0, 2*math.Pi), w.between(900, 1400)
	corner := func(turn float64) point { return point{reach * math.Sin(bearing+turn), reach * math.Cos(bearing+turn)} }
	j := w.route("run", p.wake.Add(w.minutes(12, 18)), w.home, w.home, corner(0), corner(1))
	j.logged = true
	p.itinerary = append(p.itinerary, j)
}

func (w *world) workday(d day) {
	w.travel("walk", d.at(7*time.Hour+w.minutes(45, 55)), w.school, w.ethan)
	w.travel("walk", d.at(16*time.Hour+w.minutes(0, 20)), w.home, w.ethan)

	cycles := w.commute == "ride"
	w.travel(w.commute, d.at(w.jun.wakeTime+w.minutes(110, 130)), w.studio, w.jun).logged = cycles
	w.travel(w.commute, d.at(17*time.Hour+w.minutes(40, 65)), w.home, w.jun).logged = cycles

	w.travel("drive", d.at(w.mei.wakeTime+w.minutes(95, 115)), w.office, w.mei)
	leaves := d.at(17*time.Hour + w.minutes(5, 35))
	if d.training() {
		leaves = d.at(16*time.Hour + w.minutes(15, 30))
	} else if w.chance(0.35) {
		leaves = w.shop(leaves, w.mei)
	}
	w.travel("drive", leaves, w.home, w.mei)
}

// shop drives to the market, and returns when the shopping is done.
func (w *world) shop(t time.Time, people ...*person) time.Time {
	done := w.travel("drive", t, w.market, people...).end().Add(w.minutes(15, 30))
	w.mei.phone.send(done.Add(-2*time.Minute), &event.AppActivity{App: "Wallet", Title: "Payment made",
		Text: "Paid " + w.market.name + " for " + pick(w.random, groceries)})
	return done
}

func (w *world) outing(d day) {
	all := w.family()
	arrival := w.travel("drive", d.at(10*time.Hour+w.minutes(0, 40)), w.park, all...).end()
	lat, lon := w.degrees(w.park.point)
	for range 1 + w.IntN(3) {
		photo := pick(w.random, photos)
		photo.Lat, photo.Lon = &lat, &lon
		pick(w.random, all[:2]).phone.send(arrival.Add(w.minutes(10, 110)), &photo)
	}
	leaves := arrival.Add(w.minutes(120, 200))
	if w.chance(0.5) {
		leaves = w.shop(leaves, all...)
	}
	w.travel("drive", leaves, w.home, all...)
}

// basketball is the weekly trip to training. On the first day, Ethan's bag stays by the door.
func (w *world) basketball(d day) {
	there := w.travel("drive", d.at(trainingDeparture), w.gym, w.mei, w.ethan)
	back := w.travel("drive", d.at(trainingEnd+w.minutes(6, 12)), w.home, w.mei, w.ethan)

	start, end := d.at(trainingStart+w.minutes(2, 5)), d.at(trainingEnd)
	w.ethan.watch.sendAfter(start, end, &event.HealthSession{Kind: "sport", End: w.ethan.watch.clock(end),
		EnergyKcal: new(round(w.between(280, 380), 1))})

	bag := func(t time.Time, present bool) {
		w.camera.send(t, &event.VisionDetection{Label: "bag", Name: "Ethan's blue bag", Zone: "by the front door",
			Present: &present, Certainty: event.Certainty{Confidence: new(round(w.between(0.85, 0.96), 100))}})
	}
	bag(there.start().Add(-w.minutes(10, 20)), true)
	if d.number > 0 {
		bag(there.start(), false)
		return
	}
	bag(there.start().Add(4*time.Minute), true)
	bag(back.end().Add(3*time.Minute), false)
	w.converse(back.end().Add(25*time.Minute), w.mei, correction)
}
