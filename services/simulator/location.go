package simulator

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
)

const (
	zoneRadiusM = 120
	// outlierChance is how often a fix is hundreds of metres off. Only half of those admit it.
	outlierChance = 0.004
)

// fix is what a receiver with the given typical error makes of a true position.
func (w *world) fix(m motion, errorM float64, moving bool) *event.LocationFix {
	accuracy := errorM * w.between(1.2, 2.2)
	if w.chance(outlierChance) {
		errorM = w.between(200, 900)
		if w.chance(0.5) {
			accuracy = errorM * 1.5
		}
	}
	f := &event.LocationFix{AccuracyM: new(round(accuracy, 1))}
	f.Lat, f.Lon = w.degrees(point{m.x + w.NormFloat64()*errorM, m.y + w.NormFloat64()*errorM})
	if moving {
		f.SpeedMPS = new(round(m.speedMPS*w.between(0.95, 1.05), 10))
	}
	if m.speedMPS > 0 {
		f.HeadingDeg = new(round(m.headingDeg, 1))
	}
	return f
}

// locate tracks a person: often on the move, and rarely and less exactly indoors.
func (w *world) locate(d day, p *person) {
	tracker, interval := p.phone, 15*time.Second
	if tracker == nil {
		tracker, interval = p.watch, 40*time.Second
	}
	for t, end := d.at(w.minutes(2, 6)), d.next().at(0); t.Before(end); {
		j, at := p.during(t, w.home)
		if j != nil {
			tracker.send(t, w.fix(j.at(t), 7, true))
			t = t.Add(interval + w.seconds(-2, 2))
			continue
		}
		tracker.send(t, w.fix(motion{point: at.point}, 16, false))
		t = p.until(t, t.Add(w.minutes(6, 14)))
	}
	if p.phone == nil {
		return
	}
	for _, j := range p.itinerary {
		// A phone notices a change a little after it happens.
		sure := event.Certainty{Confidence: new(round(w.between(0.7, 1), 100))}
		p.phone.send(j.start().Add(w.seconds(10, 40)), &event.MotionActivity{Mode: j.mode, Certainty: sure})
		p.phone.send(j.end().Add(w.seconds(20, 60)), &event.MotionActivity{Mode: "still", Certainty: sure})
		p.phone.send(j.start().Add(w.seconds(40, 80)), &event.LocationTransition{Place: j.from.name, Direction: "leave"})
		p.phone.send(j.end().Add(w.seconds(-10, 20)), &event.LocationTransition{Place: j.to.name, Direction: "enter"})
	}
}
