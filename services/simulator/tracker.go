package simulator

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// handset is how a kind of phone tracks its owner. The figures are rounded from the iPhone and the
// Android phone of MobilityNet (K. Shankari and the e-mission project, UC Berkeley).
type handset struct {
	gapsS              [2]float64 // The least and the most between fixes, while awake.
	wakeM              [2]float64 // How far it is carried before it wakes.
	satelliteShare     float64    // Of the spells in the open. Only these give a speed.
	wifiAccuraciesM    []float64  // What it claims for a position from Wi-Fi.
	repeatChance       float64    // That it sends its last position again, as if it were new.
	checksIn           bool       // It sends a fix now and then while asleep.
	guessesUnderground bool       // With no signal it sends its last position, with a poor accuracy.
}

var (
	densePhone  = handset{gapsS: [2]float64{6, 10}, wakeM: [2]float64{150, 550}, satelliteShare: 0.22, wifiAccuraciesM: []float64{65, 65, 65, 65, 65, 65, 30, 165}}
	sparsePhone = handset{gapsS: [2]float64{15, 34}, wakeM: [2]float64{120, 330}, satelliteShare: 0.55, wifiAccuraciesM: []float64{16, 17, 23, 45, 110},
		repeatChance: 0.1, checksIn: true, guessesUnderground: true}
)

// guesses is what a phone may report for each true mode, each as likely as the others. It knows no
// buses or trains, and takes a smooth ride for standing still.
var guesses = map[string][]string{
	"still": {"still"},
	"walk":  {"walk", "walk", "walk", "walk", "walk", "walk", "walk", "walk", "still", "run"},
	"run":   {"run", "run", "run", "walk"},
	"ride":  {"ride", "ride", "ride", "ride", "walk", "walk", "still", "drive"},
	"drive": {"drive", "drive", "drive", "drive", "drive", "drive", "drive", "still", "still", "ride"},
	"bus":   {"drive", "drive", "drive", "drive", "drive", "drive", "drive", "still", "still", "walk"},
	"train": {"drive", "drive", "drive", "drive", "drive", "drive", "still", "still", "still", "walk"},
}

// tracker is a duty-cycled phone. It falls asleep when still, and wakes some way down the road.
type tracker struct {
	random
	handset
	world *world
	owner *person

	asleep    bool
	sleptAt   point
	wakesM    float64   // From sleptAt.
	sleepTime time.Time // When it falls asleep, unless it moves.

	signal      signal
	signalUntil time.Time
	movedRouter point // Where an access point near its owner is wrongly listed.
	last        *event.LocationFix

	reported   string // The latest mode.
	reportTime time.Time
}

func (w *world) chooseTrackers(r random) {
	handsets := []handset{densePhone, sparsePhone}
	for i, choice := range r.Perm(len(handsets)) {
		p := w.family()[i]
		p.tracker = &tracker{random: w.random, handset: handsets[choice], world: w, owner: p, reported: "still",
			movedRouter: w.home.toward(r.bearing(), r.between(2000, 6000))}
	}
}

// follow sends a day's fixes and motion reports.
func (k *tracker) follow(d day) {
	for t, end := d.at(k.minutes(2, 6)), d.next().at(0); t.Before(end); {
		j, at := k.owner.during(t)
		switch {
		case j == nil:
			t = k.stay(t, at)
		case j.mode == "flight":
			t = k.switchOff(j)
		default:
			t = k.move(t, j)
		}
	}
}

// stay plays an instant at a place, and returns the next.
func (k *tracker) stay(t time.Time, at *place) time.Time {
	const noticedM = 500
	here := motion{point: at.point}
	switch {
	case !k.asleep:
		k.sendFix(t, here)
		k.reportMotion(t, "still")
		if t.Before(k.sleepTime) {
			return t.Add(k.seconds(k.gapsS[0], k.gapsS[1]))
		}
		k.fallAsleep(at.point)
	case at.distance(k.sleptAt) > noticedM:
		// It slept through a whole journey, and finds out some time after.
		k.fallAsleep(at.point)
		t = k.owner.until(t, t.Add(k.minutes(5, 30)))
		k.sendFix(t, here)
		return t
	case k.checksIn:
		k.sendFix(t, here)
	}
	return k.owner.until(t, t.Add(k.minutes(15, 60)))
}

// move plays an instant of a journey, and returns the next.
func (k *tracker) move(t time.Time, j *journey) time.Time {
	m := j.at(t)
	if k.asleep && m.distance(k.sleptAt) > k.wakesM {
		k.asleep = false
		k.reportTime = t.Add(k.seconds(0, 60))
	}
	if !k.asleep {
		k.sleepTime = t.Add(k.minutes(3, 7))
		k.sendFix(t, m)
		if m.speedMPS == 0 {
			k.reportMotion(t, "still")
		} else {
			k.reportMotion(t, j.mode)
		}
	}
	return t.Add(k.seconds(k.gapsS[0], k.gapsS[1]))
}

func (k *tracker) fallAsleep(at point) {
	const oversleepChance = 0.05
	k.asleep = true
	k.sleptAt = at
	k.wakesM = k.between(k.wakeM[0], k.wakeM[1])
	if k.chance(oversleepChance) {
		k.wakesM = k.between(1000, 8000)
	}
}

// switchOff returns when the phone is on again. Its first fixes are of the airport that it left.
func (k *tracker) switchOff(flight *journey) time.Time {
	on := flight.end().Add(k.minutes(1, 4))
	k.asleep = false
	k.sleptAt = flight.from.point
	k.sleepTime = on.Add(k.minutes(3, 7))
	k.signal = staleWifi
	k.signalUntil = on.Add(k.seconds(5, 30))
	return on
}

// reportMotion sends the phone's guess at a true mode, if it is new. It guesses only now and then,
// so reports are late, and miss what is short.
func (k *tracker) reportMotion(t time.Time, mode string) {
	if t.Before(k.reportTime) {
		return
	}
	k.reportTime = t.Add(k.seconds(45, 170))
	guess := pick(k.random, guesses[mode])
	if guess != k.reported {
		k.reported = guess
		k.owner.phone.send(t, &event.MotionActivity{Mode: guess})
	}
}

// crossZones reports entering and leaving the places that the phone knows: late, and not always.
func (k *tracker) crossZones() {
	const noticeChance = 0.85
	cross := func(t time.Time, at *place, direction string) {
		if at.zoned && k.chance(noticeChance) {
			k.owner.phone.send(t, &event.LocationTransition{Place: at.name, Direction: direction})
		}
	}
	for _, j := range k.owner.journeys {
		cross(j.start().Add(k.seconds(40, 200)), j.from, "leave")
		cross(j.end().Add(k.seconds(-10, 90)), j.to, "enter")
	}
}
