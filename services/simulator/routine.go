package simulator

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
)

const (
	trainingTitle     = "Basketball training"
	trainingDeparture = 17*time.Hour + 32*time.Minute
	trainingStart     = 18 * time.Hour
	trainingEnd       = 19*time.Hour + 30*time.Minute

	standUpTitle = "Team stand-up"
	standUpStart = 10 * time.Hour
	standUpEnd   = 10*time.Hour + 15*time.Minute
)

// plan decides where everyone goes today.
func (w *world) plan(d day) {
	morning, evening := w.localDay(d)
	for _, p := range w.family() {
		lieIn := time.Duration(0)
		if d.weekend() || d.holiday() {
			lieIn = w.minutes(40, 80)
		}
		p.itinerary = itinerary{origin: p.destination()}
		p.asleep = p.sleep
		p.wake = morning.at(p.wakeTime + lieIn + w.minutes(-10, 10))
		p.sleep = evening.at(p.bedtime + w.minutes(-10, 12))
		if d.number == 0 {
			p.asleep = d.at(2 * time.Minute)
		}
	}
	if !d.weekend() {
		w.today.expect(appointment{title: standUpTitle, span: span{d.at(standUpStart), d.at(standUpEnd)}, place: w.office, people: []*person{w.mei}})
	}
	if d.holiday() {
		w.holiday(d)
		return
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
	w.runErrands(w.home)
}

func (w *world) run(p *person) {
	bearing, reach := w.bearing(), w.between(900, 1400)
	corner := func(turn float64) point { return w.home.toward(bearing+turn, reach) }
	j := w.route("run", p.wake.Add(w.minutes(12, 18)), w.home, w.home, corner(0), corner(1))
	j.logged = true
	take(j, p)
}

// workday plans a weekday. Any four days in a row have a train and, training apart, a lesson.
func (w *world) workday(d day) {
	byCar := !d.tidy() && d.is(time.Tuesday, time.Friday)
	lesson := byCar && !d.training()

	toSchool := d.at(7*time.Hour + w.minutes(45, 55))
	if byCar {
		w.schoolRun(toSchool)
	} else {
		w.travel("walk", toSchool, w.school, w.ethan)
	}
	if !lesson {
		w.travel("walk", d.at(16*time.Hour+w.minutes(0, 20)), w.home, w.ethan)
	}

	w.junWorks(d)

	if !byCar {
		w.travel("drive", d.at(w.mei.wakeTime+w.minutes(95, 115)), w.office, w.mei)
	}
	w.runErrands(w.office)
	if lesson {
		w.pianoLesson(d)
	} else {
		w.leaveOffice(d)
	}
}

func (w *world) junWorks(d day) {
	out := func() time.Time { return d.at(w.jun.wakeTime + w.minutes(110, 130)) }
	back := func() time.Time { return d.at(17*time.Hour + w.minutes(40, 65)) }
	switch {
	case d.atClient():
		w.visitClient(d)
	case !d.tidy() && w.commute == "bus":
		w.goByBus(out(), w.busLine, w.studio, w.jun)
		w.runErrands(w.studio)
		w.goByBus(back(), w.busLine.reversed(), w.home, w.jun)
	default:
		cycles := w.commute == "ride"
		w.travel(w.commute, out(), w.studio, w.jun).logged = cycles
		w.runErrands(w.studio)
		w.travel(w.commute, back(), w.home, w.jun).logged = cycles
	}
}

// visitClient takes Jun out of town by train and bus, and back.
func (w *world) visitClient(d day) {
	t := w.goByTrain(d.at(w.jun.wakeTime+w.minutes(80, 95)), w.railway, w.jun)
	w.goByBus(t, w.clientLine, w.client, w.jun)

	line := w.railway.reversed()
	t = w.goByBus(d.at(16*time.Hour+w.minutes(10, 40)), w.clientLine.reversed(), line[0].place, w.jun)
	t = w.goByTrain(t, line, w.jun)
	w.walkOn(t, w.home, w.jun)
}

func (w *world) leaveOffice(d day) {
	leaves := d.at(17*time.Hour + w.minutes(5, 35))
	if d.training() {
		leaves = d.at(16*time.Hour + w.minutes(15, 30))
	} else if w.chance(0.35) {
		leaves = w.shop(leaves, w.mei)
	}
	w.travel("drive", leaves, w.home, w.mei)
}

// schoolRun has Mei drop Ethan off, and go on through a jam to the office.
func (w *world) schoolRun(t time.Time) {
	together := take(w.route("drive", t, w.home, w.school), w.mei, w.ethan)
	alone := w.driveOn(together, w.office, w.mei)
	w.jam(alone)
	w.drive(together, alone)
}

// pianoLesson has Mei pick Ethan up from school, drop him off, shop, and fetch him home.
func (w *world) pianoLesson(d day) {
	toSchool := take(w.route("drive", d.at(15*time.Hour+w.minutes(45, 60)), w.office, w.school), w.mei)
	toLesson := w.driveOn(toSchool, w.musicSchool, w.mei, w.ethan)
	toMarket := w.driveOn(toLesson, w.market, w.mei)
	w.drive(toSchool, toLesson, toMarket)

	done := toMarket.end().Add(w.minutes(25, 40))
	w.pay(done)
	back := take(w.route("drive", done, w.market, w.musicSchool), w.mei)
	w.drive(back, w.driveOn(back, w.home, w.mei, w.ethan))
}

// driveOn gives the leg that follows a short stop at the end of another.
func (w *world) driveOn(after *journey, to *place, people ...*person) *journey {
	return take(w.route("drive", after.end().Add(w.seconds(60, 120)), after.to, to), people...)
}

// shop drives to the market, and returns when the shopping is done.
func (w *world) shop(t time.Time, people ...*person) time.Time {
	done := w.travel("drive", t, w.market, people...).end().Add(w.minutes(15, 30))
	w.pay(done)
	return done
}

func (w *world) pay(done time.Time) {
	w.mei.phone.send(done.Add(-2*time.Minute), &event.AppActivity{App: "Wallet", Title: "Payment made",
		Text: "Paid " + w.market.name + " for " + pick(w.random, groceries)})
}

func (w *world) outing(d day) {
	all := w.family()
	there := w.depart("drive", d.at(10*time.Hour+w.minutes(0, 40)), w.park, all...)
	if !d.tidy() {
		// A fifth of the way there is a tunnel.
		fifth := len(there.knots) / 5
		bury(there.knots[2*fifth : 3*fifth])
	}
	w.drive(there)
	w.photograph(w.park, there.end(), photos)
	leaves := there.end().Add(w.minutes(120, 200))
	if w.chance(0.5) {
		leaves = w.shop(leaves, all...)
	}
	w.travel("drive", leaves, w.home, all...)
}

// photograph has the parents take a few photos, in the two hours after they arrive.
func (w *world) photograph(at *place, arrival time.Time, subjects []event.PhotoTaken) {
	lat, lon := w.degrees(at.point)
	for range 1 + w.IntN(3) {
		photo := pick(w.random, subjects)
		photo.Lat, photo.Lon = &lat, &lon
		pick(w.random, w.family()[:2]).phone.send(arrival.Add(w.minutes(10, 110)), &photo)
	}
}

// basketball is the weekly trip to training. On the first day, Ethan's bag stays by the door.
func (w *world) basketball(d day) {
	there := w.travel("drive", d.at(trainingDeparture), w.gym, w.mei, w.ethan)
	back := w.travel("drive", d.at(trainingEnd+w.minutes(6, 12)), w.home, w.mei, w.ethan)

	start, end := d.at(trainingStart+w.minutes(2, 5)), d.at(trainingEnd)
	w.ethan.watch.sendAfter(start, end, &event.HealthSession{Kind: "sport", End: w.ethan.watch.clock(end),
		EnergyKcal: new(round(w.between(280, 380), 1))})

	w.today.expect(appointment{title: trainingTitle, span: span{d.at(trainingStart), end}, place: w.gym, people: []*person{w.mei, w.ethan}})

	w.see(sportsBag, there.start().Add(-w.minutes(10, 20)), true)
	forgotten := d.number == 0 || w.incidents != nil && d.number%14 == 0
	if !forgotten {
		w.see(sportsBag, there.start(), false)
		return
	}
	w.today.forget(sportsBag, trainingTitle, there)
	w.see(sportsBag, there.start().Add(4*time.Minute), true)
	w.see(sportsBag, back.end().Add(3*time.Minute), false)
	if d.number == 0 {
		w.converse(back.end().Add(25*time.Minute), w.mei, correction)
	}
}
