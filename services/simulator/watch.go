package simulator

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// wear gives a day of one person's watch.
func (w *world) wear(d day, p *person) {
	w.sleep(p)
	for t, end := d.at(w.minutes(2, 5)), d.next().at(0); t.Before(end); {
		pace, workout := w.effort(d, p, t)
		pulse := round(p.pulse+pace.pulse+w.NormFloat64()*3, 1)
		p.watch.send(t, &event.HealthSample{Metric: "heart_rate", Value: pulse, Unit: "bpm"})
		if workout {
			t = t.Add(30 * time.Second)
		} else {
			t = p.until(t, t.Add(w.minutes(4, 7)))
		}
	}

	const bucket = 10 * time.Minute
	for start := p.wake; start.Add(bucket).Before(p.sleep); start = start.Add(bucket) {
		steps, end := 0.0, start.Add(bucket)
		for t := start; t.Before(end); t = t.Add(time.Minute) {
			pace, _ := w.effort(d, p, t)
			steps += pace.stepsPerS * 60
		}
		if w.chance(0.5) {
			steps += w.between(5, 120) // About the house or the office.
		}
		if steps > 0 {
			p.watch.sendAfter(start, end, &event.HealthSample{Metric: "steps", Value: round(steps, 1), Unit: "count", End: p.watch.clock(end)})
		}
	}

	for _, j := range p.journeys {
		if j.logged {
			p.watch.sendAfter(j.start(), j.end(), &event.HealthSession{Kind: j.mode, End: p.watch.clock(j.end()),
				DistanceM:  new(round(j.distanceM*w.between(0.97, 1.03), 1)),
				EnergyKcal: new(round(j.end().Sub(j.start()).Minutes()*paces[j.mode].pulse/8, 1))})
		}
	}
}

// effort says how hard a person is working at t, and whether the watch is recording a workout.
func (w *world) effort(d day, p *person, t time.Time) (effort pace, workout bool) {
	j, at := p.during(t)
	switch {
	case j != nil:
		return paces[j.mode], j.logged
	case at == w.gym && p == w.ethan && t.After(d.at(trainingStart)) && t.Before(d.at(trainingEnd)):
		return pace{pulse: 70, stepsPerS: 1.2}, true
	case t.Before(p.wake) || t.After(p.sleep):
		return pace{pulse: -5}, false
	}
	return pace{pulse: 12}, false
}

// sleep reports last night, once the wearer is up.
func (w *world) sleep(p *person) {
	known := p.wake.Add(w.minutes(1, 5))
	p.watch.sendAfter(p.asleep, known, &event.HealthSession{Kind: "sleep", End: p.watch.clock(p.wake)})
	cycle := []string{"light", "deep", "light", "rem"}
	for i, start := 0, p.asleep; start.Before(p.wake); i++ {
		end := start.Add(w.minutes(12, 35))
		if end.After(p.wake) {
			end = p.wake
		}
		p.watch.sendAfter(start, known, &event.HealthSample{Metric: "sleep_stage", Value: cycle[i%len(cycle)], End: p.watch.clock(end)})
		start = end
	}
}
