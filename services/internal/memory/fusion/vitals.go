package fusion

import (
	"math"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// longestSample is the longest sample that says anything about a scene. A day's total does not.
const longestSample = 2 * hour

// pulse is the heart rate and steps of a minute, or of one sample's interval.
type pulse struct {
	from, to         int64
	rates            int
	rateSum, rateTop float64
	steps            float64
}

func isVital(d *event.HealthSample) bool {
	_, numeric := d.Value.(float64)
	return numeric && (d.Metric == "heart_rate" || d.Metric == "steps")
}

// IsVital reports whether an event is a heart rate or a count of steps, which never makes a scene.
func IsVital(e *model.Evidence) bool {
	d, ok := e.Data.(*event.HealthSample)
	return ok && isVital(d)
}

func (v *pulse) add(d *event.HealthSample) {
	value, _ := d.Value.(float64)
	value = positive(&value)
	if d.Metric == "steps" {
		v.steps += value
	} else if value > 0 {
		v.rates, v.rateSum, v.rateTop = v.rates+1, v.rateSum+value, max(v.rateTop, value)
	}
}

func readVitals(w window, _ *settings.Household) []*Piece {
	p := w.piece(laneVitals, w.lo, w.hi)
	for _, e := range w.events[w.lo:w.hi] {
		if n := len(p.pulses); n == 0 || e.At/minute != p.pulses[n-1].from/minute {
			p.pulses = append(p.pulses, pulse{from: e.At})
		}
		v := &p.pulses[len(p.pulses)-1]
		v.to = e.At
		v.add(e.Data.(*event.HealthSample))
	}
	return []*Piece{p}
}

// addVitals adds the heart rate, and perhaps the steps, of the scene's person. The samples stay
// outside the scene, since they are as much part of any other at that time.
func (d *draft) addVitals(around Around, withSteps bool) {
	var all pulse
	var steps tallies
	var wearer *Piece
	for _, p := range around.Pieces(laneVitals, d.start, d.end) {
		if !d.concerns(p) && (p.person() != "" || len(d.People) > 0) {
			continue
		}
		// Two people's hearts have no mean, so a shared scene shows the first one's.
		if wearer == nil {
			wearer = p
		}
		for _, v := range p.pulses {
			share := 1 - uncovered(part{from: v.from, to: v.to}, []part{{from: d.start, to: d.end}})
			if share == 0 {
				continue
			}
			if v.rates > 0 {
				d.addSource(p.source())
			}
			if p.person() != wearer.person() {
				continue
			}
			all.rates, all.rateSum, all.rateTop = all.rates+v.rates, all.rateSum+v.rateSum, max(all.rateTop, v.rateTop)
			if withSteps && v.steps > 0 {
				steps = steps.add(p, weight(p.first, d.setting), part{max(v.from, d.start), min(v.to, d.end), v.steps * share})
			}
		}
	}

	if all.rates > 0 {
		d.Figures.MeanHeartRate = round(all.rateSum/float64(all.rates), 10)
		d.Figures.MaxHeartRate = round(all.rateTop, 10)
	}
	d.Figures.Steps = math.Round(steps.total(0))
	for i, t := range steps {
		d.addSource(t.first.Source)
		best := steps[0]
		rivals := slices.ContainsFunc(t.parts, func(pt part) bool {
			return pt.to >= best.parts[0].from && pt.from <= best.parts[len(best.parts)-1].to
		})
		if i > 0 && rivals && t.first.Source != best.first.Source {
			d.conflict("steps", best.first, t.first, best.first.Source+" counted "+whole(best.total)+
				" steps and "+t.first.Source+" "+whole(t.total)+", which are not added")
		}
	}
}
