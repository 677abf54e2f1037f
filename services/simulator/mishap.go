package simulator

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

var (
	garage        = sensor{"cover", "garage", "garage door", "garage_door", ""}
	backDoor      = sensor{"binary_sensor", "kitchen", "back door", "door", ""}
	patioDoor     = sensor{"binary_sensor", "living room", "patio door", "door", ""}
	kitchenWindow = sensor{"binary_sensor", "kitchen", "kitchen window", "window", ""}
	bedroomWindow = sensor{"binary_sensor", "bedroom", "bedroom window", "window", ""}
	bedroomDoor   = sensor{"binary_sensor", "bedroom", "bedroom door", "door", ""}
	pantryDoor    = sensor{"binary_sensor", "kitchen", "pantry door", "door", ""}
	carbonDioxide = sensor{"sensor", "living room", "carbon dioxide", "carbon_dioxide", "ppm"}

	// outerOpenings lead outdoors.
	outerOpenings = []sensor{garage, backDoor, patioDoor, kitchenWindow, bedroomWindow}

	umbrella = thing{"umbrella", "black umbrella"}
)

// hazard is an alarm, with the hours between which it may go off, and the minutes that it may last.
type hazard struct {
	sensor
	hours, minutes [2]float64
}

var hazards = []hazard{
	{sensor{"binary_sensor", "kitchen", "smoke alarm", "smoke", ""}, [2]float64{19, 20}, [2]float64{2, 9}},
	{sensor{"binary_sensor", "kitchen", "gas detector", "gas", ""}, [2]float64{7, 21}, [2]float64{8, 30}},
	{sensor{"binary_sensor", "utility room", "boiler co alarm", "carbon_monoxide", ""}, [2]float64{1, 6}, [2]float64{15, 45}},
	{sensor{"binary_sensor", "utility room", "floor water sensor", "moisture", ""}, [2]float64{5, 20}, [2]float64{30, 180}},
}

// switches gives the added sensors that are either on or off.
func switches() []sensor {
	all := append(slices.Clone(outerOpenings), bedroomDoor, pantryDoor)
	for _, h := range hazards {
		all = append(all, h.sensor)
	}
	return all
}

func (s sensor) word(on bool) string {
	words := map[bool]string{true: "on", false: "off"}
	if s.domain == "cover" {
		words = map[bool]string{true: "open", false: "closed"}
	}
	return words[on]
}

// play notes a spell, and has the hub report it.
func (w *world) play(s spell) {
	const coverTakes = 12 * time.Second
	w.today.note(s)
	switch s.sensor {
	case stove:
		for t := s.start; t.Before(s.end); t = t.Add(w.minutes(2, 12)) {
			w.state(t, stove, strconv.Itoa(500+w.IntN(500)))
		}
		w.state(s.end, stove, "0")
	case garage:
		w.state(s.start, garage, "opening")
		w.state(s.start.Add(coverTakes), garage, "open")
		w.state(s.end.Add(-coverTakes), garage, "closing")
		w.state(s.end, garage, "closed")
	default:
		w.use(s.sensor, s.start, s.length())
	}
}

// endanger sets an alarm off. It repeats itself while it sounds.
func (w *world) endanger(d day, h hazard) {
	sounds := lasting(d.at(w.minutes(h.hours[0]*60, h.hours[1]*60)), w.minutes(h.minutes[0], h.minutes[1]))
	w.play(spell{sensor: h.sensor, span: sounds})
	for t := sounds.start.Add(5 * time.Minute); sounds.holds(t); t = t.Add(w.minutes(5, 20)) {
		w.state(t, h.sensor, "on")
	}
}

// longestAbsence is the longest time of a day at home for which nobody is in. Each such day has one.
func (w *world) longestAbsence(d day) span {
	return slices.MaxFunc(w.emptyHome(d), func(a, b span) int { return cmp.Compare(a.length(), b.length()) })
}

// leaveOpen has something stay open, or on, until the first person is back.
func (w *world) leaveOpen(d day, s sensor) {
	empty := w.longestAbsence(d)
	open := span{empty.start.Add(-w.minutes(3, 25)), empty.end.Add(w.minutes(2, 5))}
	if s == garage {
		// Mei forgets it as she drives off, which may be before the others go.
		open.start = w.mei.journeys[0].start().Add(-time.Minute)
	}
	for _, breakfast := range intersect([]span{open}, w.today.spellsOf(s)) {
		if breakfast.start.Before(empty.start) {
			open.start = breakfast.end.Add(time.Second)
		}
	}
	w.play(spell{sensor: s, span: open})
}

// useGarage lets the car out and in, unless the door is open already.
func (w *world) useGarage() {
	pass := func(t time.Time) {
		open := span{t.Add(-w.seconds(30, 60)), t.Add(w.seconds(25, 50))}
		if open.covered(w.today.spellsOf(garage)) == 0 {
			w.play(spell{sensor: garage, span: open, passing: true})
		}
	}
	for _, j := range w.mei.journeys {
		if j.mode == "drive" && j.from == w.home {
			pass(j.start())
		}
		if j.mode == "drive" && j.to == w.home {
			pass(j.end())
		}
	}
}

// airBedroom opens a window for some hours of the afternoon or evening, through others' comings and goings.
func (w *world) airBedroom(d day) {
	if w.chance(0.6) {
		opened := w.longestAbsence(d).end.Add(w.minutes(5, 40))
		w.play(spell{sensor: bedroomWindow, span: lasting(opened, w.minutes(30, 200))})
	}
}

// leaveHarmlessThings leaves what matters to nobody: inner doors open, the fridge ajar, an umbrella in the hall.
func (w *world) leaveHarmlessThings(d day) {
	empty := w.longestAbsence(d)
	throughout := func() span { return span{empty.start.Add(-w.minutes(2, 6)), empty.end.Add(w.minutes(1, 4))} }
	for _, s := range []sensor{bedroomDoor, pantryDoor, fridge} {
		if w.chance(0.25) {
			w.play(spell{sensor: s, span: throughout()})
		}
	}
	if w.chance(0.2) {
		lies := throughout()
		w.see(umbrella, lies.start, true)
		w.see(umbrella, lies.end, false)
	}
}

// loseContact has the hub lose a sensor for a while, and then report its true state again.
func (w *world) loseContact(d day) {
	s := pick(w.random, switches())
	lost := lasting(d.at(w.minutes(10, 23*60)), w.minutes(0.5, 40))
	w.state(lost.start, s, "unavailable")
	w.state(lost.end, s, s.word(anyHolds(w.today.spellsOf(s), lost.end)))
}
