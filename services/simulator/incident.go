package simulator

import (
	"slices"
	"strconv"
	"time"
)

// incidents is the part of the world that Config.Incidents adds.
type incidents struct {
	airMonitor *device

	hazards  deck[hazard]
	leftOpen deck[sensor]
	dying    deck[*device]

	meiErrands, junErrands, eveningErrands, weekendErrands deck[errand]
	timings                                                map[string]*deck[timing] // By mode.
	forgets, navigates                                     deck[bool]
	bookings                                               []booking // For the next day that is planned.
}

// deck deals every card before it repeats one, so that a month is sure to have each.
type deck[T any] struct{ cards, left []T }

func deckOf[T any](cards ...T) deck[T] { return deck[T]{cards: cards} }

func (k *deck[T]) draw(r random) T {
	if len(k.left) == 0 {
		k.left = slices.Clone(k.cards)
	}
	i := r.IntN(len(k.left))
	card := k.left[i]
	k.left = slices.Delete(k.left, i, i+1)
	return card
}

// eventful says whether things may go wrong on a day.
func (d day) eventful() bool { return !d.tidy() && !d.holiday() }

func (w *world) prepareIncidents(first day) {
	monitor := w.newDevice("home/air-monitor", "", 2)
	w.incidents = &incidents{
		airMonitor: monitor,
		hazards:    deckOf(hazards...),
		leftOpen:   deckOf(garage, garage, backDoor, patioDoor, kitchenWindow, stove),
		dying:      deckOf(monitor, monitor, w.mei.watch, w.jun.watch),
	}
	w.listErrands()
	for _, s := range switches() {
		w.state(first.at(time.Minute), s, s.word(false))
	}
}

// planPower decides when devices are off today: each watch on its charger, and now and then one that dies.
func (w *world) planPower(d day) {
	for _, dev := range w.devices {
		dev.off = slices.DeleteFunc(dev.off, func(s span) bool { return s.end.Before(d.at(0)) })
	}
	w.today.charging = map[*device]span{}
	for _, p := range w.family() {
		charging := lasting(p.sleep.Add(-w.minutes(70, 80)), w.minutes(45, 65))
		p.watch.off = append(p.watch.off, charging)
		w.today.charging[p.watch] = charging
	}
	if d.eventful() && d.number%4 == 1 {
		dev := w.incidents.dying.draw(w.random)
		dev.off = append(dev.off, lasting(d.at(w.minutes(8*60, 16*60)), w.minutes(4*60, 10*60)))
	}
}

// playIncidents gives a day of the added sensors, once the journeys and the cooking are known.
func (w *world) playIncidents(d day) {
	w.sampleAir(d)
	if d.eventful() && d.number%3 == 0 {
		w.endanger(d, w.incidents.hazards.draw(w.random))
	}
	if d.eventful() && d.number%2 == 0 {
		w.leaveOpen(d, w.incidents.leftOpen.draw(w.random))
	}
	if !d.holiday() {
		w.useGarage()
		w.airBedroom(d)
		w.leaveHarmlessThings(d)
	}
	w.loseContact(d)
	w.book(d)
}

func (w *world) sampleAir(d day) {
	empty := w.emptyHome(d)
	for t := d.at(time.Minute); d.whole().holds(t); t = t.Add(5 * time.Minute) {
		ppm := 750 + w.IntN(120)
		if anyHolds(empty, t) {
			ppm = 430 + w.IntN(30)
		}
		w.incidents.airMonitor.send(t, carbonDioxide.reading(strconv.Itoa(ppm)))
	}
}
