package simulator

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// sensor is a Home Assistant entity.
type sensor struct{ domain, room, name, kind, unit string }

var (
	frontDoor  = sensor{"binary_sensor", "hall", "front door", "door", ""}
	fridge     = sensor{"binary_sensor", "kitchen", "fridge door", "door", ""}
	kettle     = sensor{"switch", "kitchen", "kettle", "outlet", ""}
	stove      = sensor{"sensor", "kitchen", "stove power", "power", "W"}
	dishwasher = sensor{"binary_sensor", "kitchen", "dishwasher", "running", ""}
	shower     = sensor{"binary_sensor", "bathroom", "shower", "moisture", ""}
	television = sensor{"media_player", "living room", "television", "tv", ""}
	thermostat = sensor{"sensor", "living room", "temperature", "temperature", "°C"}
)

func (s sensor) entity() string { return s.domain + "." + strings.ReplaceAll(s.name, " ", "_") }

func (s sensor) reading(state string) *event.SensorState {
	return &event.SensorState{Entity: s.entity(), State: state, Name: s.name, Room: s.room, Kind: s.kind, Unit: s.unit}
}

func (w *world) state(t time.Time, s sensor, state string) { w.hub.send(t, s.reading(state)) }

// thing is something that the hall camera can recognise.
type thing struct{ label, name string }

var sportsBag = thing{"bag", "Ethan's blue bag"}

func (w *world) see(it thing, t time.Time, present bool) {
	w.camera.send(t, &event.VisionDetection{Label: it.label, Name: it.name, Zone: "by the front door",
		Present: &present, Certainty: event.Certainty{Confidence: new(round(w.between(0.85, 0.96), 100))}})
}

func (w *world) use(s sensor, t time.Time, length time.Duration) {
	w.state(t, s, "on")
	w.state(t.Add(length), s, "off")
}

// movements collects when someone stirs in each room, since one sensor sees everyone there.
type movements map[string][]time.Time

// occupy keeps a person in a room for as much of a stretch as they are at home, and returns its end.
func (w *world) occupy(m movements, p *person, room string, t time.Time, length time.Duration) time.Time {
	end := t.Add(length)
	for ; t.Before(end); t = t.Add(w.minutes(0.7, 4)) {
		if w.atHome(p, t) {
			m[room] = append(m[room], t)
		}
	}
	return end
}

// inhabit gives a day of the home's sensors.
func (w *world) inhabit(d day) {
	m := movements{}
	for _, p := range w.family() {
		t := w.occupy(m, p, p.bedroom, p.wake, w.minutes(2, 4))
		w.occupy(m, p, "bathroom", t, w.minutes(4, 8))
		t = w.occupy(m, p, "bathroom", p.sleep.Add(-15*time.Minute), w.minutes(5, 9))
		w.occupy(m, p, p.bedroom, t, 4*time.Minute)
		w.passDoor(m, p)
	}
	if w.mei.origin == w.home {
		w.morning(m)
	}
	if d.weekend() {
		w.occupy(m, w.jun, "living room", d.at(15*time.Hour), w.minutes(60, 150))
	}
	w.occupy(m, w.ethan, w.ethan.bedroom, d.at(16*time.Hour+40*time.Minute), w.minutes(30, 45))
	if w.mei.destination() == w.home {
		w.evening(d, m)
	}

	for t, end := d.at(w.minutes(2, 10)), d.next().at(0); t.Before(end); t = t.Add(30 * time.Minute) {
		warmth := 21.5 - 1.5*math.Cos(float64(t.Hour()-4)*math.Pi/12) + w.NormFloat64()*0.1
		w.state(t, thermostat, strconv.FormatFloat(warmth, 'f', 1, 64))
	}
	w.senseMotion(m)
}

func (w *world) morning(m movements) {
	w.use(shower, w.mei.wake.Add(4*time.Minute), w.minutes(4, 7))
	breakfast := w.mei.wake.Add(w.minutes(25, 35))
	w.use(kettle, breakfast.Add(time.Minute), w.minutes(2, 3))
	w.cook(m, w.mei, breakfast, w.minutes(8, 14))
}

func (w *world) evening(d day, m movements) {
	t := d.at(w.dinner + w.minutes(-10, 10))
	if d.training() {
		t = d.at(trainingEnd + w.minutes(0, 10))
	}
	for !w.atHome(w.jun, t.Add(-5*time.Minute)) || !w.atHome(w.jun, t) {
		t = t.Add(5 * time.Minute)
	}
	t = w.cook(m, w.jun, t, w.minutes(28, 40))
	t = w.occupy(m, w.jun, "dining room", t, w.minutes(20, 30))
	t = w.occupy(m, w.jun, "kitchen", t, w.minutes(5, 10))
	w.use(dishwasher, t, w.minutes(55, 65))

	length := w.mei.sleep.Sub(t) - w.minutes(25, 40)
	if w.chance(0.7) {
		w.use(television, t.Add(2*time.Minute), length)
	}
	w.occupy(m, w.mei, "living room", t.Add(time.Minute), length)
}

func (w *world) cook(m movements, p *person, t time.Time, length time.Duration) time.Time {
	w.use(fridge, t.Add(w.seconds(20, 60)), w.seconds(6, 25))
	w.use(fridge, t.Add(length/2), w.seconds(6, 25))
	for heat := 2 * time.Minute; heat < length-time.Minute; heat += w.minutes(2, 5) {
		w.state(t.Add(heat), stove, strconv.Itoa(800+w.IntN(1400)))
	}
	w.state(t.Add(length-time.Minute), stove, "0")
	w.today.note(spell{sensor: stove, span: span{t.Add(2 * time.Minute), t.Add(length - time.Minute)}})
	return w.occupy(m, p, "kitchen", t, length)
}

// passDoor shows a person's comings and goings to the door, the hall and its camera.
func (w *world) passDoor(m movements, p *person) {
	pass := func(j *journey, t time.Time) {
		m["hall"] = append(m["hall"], t.Add(w.seconds(-8, 8)))
		// The door opens once for those who travel together, and Mei is always among them.
		if p == w.mei || !slices.Contains(w.mei.journeys, j) {
			w.use(frontDoor, t, w.seconds(6, 18))
		}
		seen := event.VisionDetection{Label: "person", Zone: "hall", Certainty: event.Certainty{Confidence: new(round(w.between(0.7, 0.98), 100))}}
		if w.chance(0.85) {
			seen.Name = p.name
		}
		w.camera.send(t.Add(w.seconds(-5, 5)), &seen)
	}
	for _, j := range p.journeys {
		if j.from == w.home {
			pass(j, j.start().Add(-70*time.Second))
		}
		if j.to == w.home {
			pass(j, j.end().Add(60*time.Second))
		}
	}
}

// senseMotion turns movements into states. A sensor stays on until its room has been still a while.
func (w *world) senseMotion(m movements) {
	const hold = time.Minute
	for _, room := range slices.Sorted(maps.Keys(m)) {
		times := m[room]
		slices.SortFunc(times, time.Time.Compare)
		for first, i := 0, 0; i < len(times); i++ {
			if i+1 == len(times) || times[i+1].Sub(times[i]) > hold {
				w.use(sensor{"binary_sensor", room, room + " motion", "motion", ""}, times[first], times[i].Sub(times[first])+hold)
				first = i + 1
			}
		}
	}
}
