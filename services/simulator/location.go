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
	f.Lat, f.Lon = w.degrees(w.blur(m.point, errorM))
	if moving {
		f.SpeedMPS = new(round(m.speedMPS*w.between(0.95, 1.05), 10))
	}
	if m.speedMPS > 0 {
		f.HeadingDeg = new(round(m.headingDeg, 1))
	}
	return f
}

func (d random) blur(p point, errorM float64) point {
	return point{p.x + d.NormFloat64()*errorM, p.y + d.NormFloat64()*errorM}
}

// locate gives a day of one person's positions, and of what their phone makes of their movements.
func (w *world) locate(d day, p *person) {
	switch {
	case p.phone == nil:
		w.trackSteadily(d, p, p.watch, 40*time.Second)
	case d.tidy():
		w.trackSteadily(d, p, p.phone, 15*time.Second)
		w.reportPromptly(p)
	default:
		p.tracker.follow(d)
		p.tracker.crossZones()
	}
}

// trackSteadily sends fixes often on the move, and rarely and less exactly indoors.
func (w *world) trackSteadily(d day, p *person, dev *device, interval time.Duration) {
	for t, end := d.at(w.minutes(2, 6)), d.next().at(0); t.Before(end); {
		j, at := p.during(t)
		if j == nil {
			dev.send(t, w.fix(motion{point: at.point}, 16, false))
			t = p.until(t, t.Add(w.minutes(6, 14)))
			continue
		}
		m := j.at(t)
		if j.mode != "flight" && !m.underground {
			dev.send(t, w.fix(m, 7, true))
		}
		t = t.Add(interval + w.seconds(-2, 2))
	}
}

// reportPromptly has a phone notice each journey rightly, a little after it starts and ends.
func (w *world) reportPromptly(p *person) {
	for _, j := range p.journeys {
		mode := j.mode
		if mode == "bus" {
			mode = "transit"
		}
		sure := event.Certainty{Confidence: new(round(w.between(0.7, 1), 100))}
		p.phone.send(j.start().Add(w.seconds(10, 40)), &event.MotionActivity{Mode: mode, Certainty: sure})
		p.phone.send(j.end().Add(w.seconds(20, 60)), &event.MotionActivity{Mode: "still", Certainty: sure})
		p.phone.send(j.start().Add(w.seconds(40, 80)), &event.LocationTransition{Place: j.from.name, Direction: "leave"})
		p.phone.send(j.end().Add(w.seconds(-10, 20)), &event.LocationTransition{Place: j.to.name, Direction: "enter"})
	}
}
