package fusion

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// aroundDrive is how long before and after moving a car's doors and ignition are part of the drive.
const aroundDrive = 2 * minute

// drivingMPS is more speed than a parked car's receiver reports.
const drivingMPS = 3

// carSpeed reads the speed signal, which VSS gives in km/h.
func carSpeed(d *event.VehicleSignal) (mps float64, ok bool) {
	const fastestCarMPS = 120

	value, ok := d.Value.(float64)
	if !ok || d.Path != "Vehicle.Speed" {
		return 0, false
	}
	switch d.Unit {
	case "m/s":
	case "mph":
		value *= 0.44704
	default:
		value /= 3.6
	}
	return value, value >= 0 && value < fastestCarMPS
}

// ShowsDriving reports whether an event says that its device is going at the pace of a vehicle.
func ShowsDriving(e *model.Evidence) bool {
	switch d := e.Data.(type) {
	case *event.MotionActivity:
		return confidence(e) >= 0.5 && moves(d.Mode) && d.Mode != modeWalk
	case *event.LocationFix:
		return positive(d.SpeedMPS) > drivingMPS
	case *event.VehicleSignal:
		if mps, ok := carSpeed(d); ok && mps > 1 || d.Path == "Vehicle.IsMoving" && d.Value == true {
			return true
		}
		// Some logs have only the engine, which idles well below this, or the gear.
		const busyRPM, neutral = 1300, 0
		value, _ := d.Value.(float64)
		return d.Path == "Vehicle.Powertrain.CombustionEngine.Speed" && value > busyRPM ||
			d.Path == gearPath && value != neutral && value != parkGear
	}
	return false
}

// readCar gives a piece for each time of unbroken driving. A car has no stays: where it is parked says
// nothing about where anyone is.
func readCar(w window, points path, paces []pace, s *settings.Household) []*Piece {
	var pieces []*Piece
	taken := w.lo
	for _, b := range w.driving(points, paces, s) {
		from, to := b.from-aroundDrive, b.to+aroundDrive+1
		lo, hi := max(model.FirstAt(w.events, from), taken), min(model.FirstAt(w.events, to), w.hi)
		if lo >= hi {
			continue
		}
		taken = hi
		events := w.events[lo:hi]
		p := w.moving(lo, hi, points[points.step(from):points.step(to)])
		p.move.sure = slices.ContainsFunc(events, ShowsDriving)
		p.move.halts = append(p.move.halts, w.parkings(p.move.slots, s)...)
		if p.move.path == nil {
			p.move.distanceM = driven(events)
		}
		if i := slices.IndexFunc(events, func(e *model.Evidence) bool { return e.Person != "" }); i >= 0 {
			p.driver = events[i].Person
		}
		pieces = append(pieces, p.withPeriod(s))
	}
	return pieces
}

// driving is when a car's path or its signals show it moving.
func (w window) driving(points path, paces []pace, s *settings.Household) []part {
	pause := shortestStay(s)
	extend := func(all []part, pt part) []part {
		if n := len(all) - 1; n >= 0 && pt.from-all[n].to < pause {
			all[n].to = max(all[n].to, pt.to)
			return all
		}
		return append(all, pt)
	}

	var traced, signalled []part
	for i, pace := range paces {
		// Until it has been parked for as long as a stay, a car's fixes are not yet marked as still.
		if pace == paceMoving && points[i].mps > 1 {
			traced = extend(traced, part{from: points[i-1].at, to: points[i].at})
		}
	}
	near := w.events[model.FirstAt(w.events, w.events[w.lo].At-pause):model.FirstAt(w.events, w.events[w.hi-1].At+pause)]
	for i, e := range near {
		// A signal just after one that counted, and just before another event, adds nothing.
		if n := len(signalled); n > 0 && i+1 < len(near) && near[i+1].At-signalled[n-1].to < 2*thinning {
			continue
		}
		if ShowsDriving(e) {
			signalled = extend(signalled, part{from: e.At, to: e.At})
		}
	}

	all := append(traced, signalled...)
	slices.SortStableFunc(all, func(a, b part) int { return cmp.Compare(a.from, b.from) })
	var merged []part
	for _, pt := range all {
		merged = extend(merged, pt)
	}
	return merged
}

// driven adds up a car's speed signals to a distance.
func driven(events []*model.Evidence) (metres float64) {
	var lastMPS float64
	var lastAt int64
	for _, e := range events {
		signal, ok := e.Data.(*event.VehicleSignal)
		if !ok {
			continue
		}
		if mps, ok := carSpeed(signal); ok {
			if lastAt != 0 {
				metres += float64((mps + lastMPS) / 2 * seconds(e.At-lastAt))
			}
			lastMPS, lastAt = mps, e.At
		}
	}
	return metres
}
