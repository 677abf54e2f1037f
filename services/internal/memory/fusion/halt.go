package fusion

import (
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// Standstills that are too short to be stays. Most are traffic; arrival.go finds those that end a trip.

const (
	// shortestHalt is longer than most red lights, and still lets an arrival be announced within a minute.
	shortestHalt = 50 * second
	// shortestPark is the least time in park that is more than a change of gear.
	shortestPark = 40 * second

	gearPath, parkGear = "Vehicle.Powertrain.Transmission.SelectedGear", 126
)

// halt is a time for which a device did not move, or a car was parked.
type halt struct {
	part
	parked bool
}

// halts finds the standstills of a path that overlap a time.
func (p path) halts(during part) []halt {
	// The radius lets someone who has got out take a few steps.
	const creepMPS, standstillMPS, radiusM = 2, 0.7, 40

	var all []halt
	for i := 0; i+1 < len(p) && p[i].at <= during.to; i++ {
		if p[i+1].mps > creepMPS {
			continue
		}
		j := i
		for j+1 < len(p) && apart(p[i], p[j+1]) <= radiusM && !p[j+1].repeats(p[j]) {
			j++
		}
		if p[j].at-p[i].at < shortestHalt || !slices.ContainsFunc(p[i+1:j+1], func(at point) bool { return at.mps < standstillMPS }) {
			continue
		}
		if p[j].at >= during.from {
			all = append(all, halt{part: part{from: p[i].at, to: p[j].at}})
		}
		i = j - 1
	}
	return all
}

// repeats reports whether a point that is no satellite's only repeats the one before, as a phone does in a tunnel.
func (p point) repeats(before point) bool {
	return p.lat == before.lat && p.lon == before.lon && p.slackM > besideM/4
}

// parks reports whether a signal says that a car was put in park, or switched off. An engine that stops says
// nothing, since many do at every red light.
func parks(d *event.VehicleSignal) bool {
	switch d.Path {
	case gearPath:
		return d.Value == float64(parkGear)
	case "Vehicle.LowVoltageSystemState":
		return d.Value == "OFF" || d.Value == "LOCK"
	}
	return false
}

// parkings finds when a car was parked, among the events of a piece. Each lasts until the car is driven
// again, or else for as long as a stay.
func (w window) parkings(slots []slot, s *settings.Household) []halt {
	var all []halt
	for _, sl := range slots {
		if sl.parked == 0 {
			continue
		}
		h := halt{part: part{from: sl.parked, to: sl.parked + shortestStay(s)}, parked: true}
		for _, e := range w.events[model.FirstAt(w.events, h.from+thinning):model.FirstAt(w.events, h.to)] {
			if ShowsDriving(e) {
				h.to = e.At
				break
			}
		}
		if h.length() >= shortestPark {
			all = append(all, h)
		}
	}
	return all
}
