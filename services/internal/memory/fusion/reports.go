package fusion

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// What devices say about their own motion: a car's signals, and a phone's or watch's mode.

// aroundDrive is how long before and after moving a car's doors and ignition are part of the drive.
const aroundDrive = 2 * minute

// drivingMPS is more speed than a parked car's receiver reports.
const drivingMPS = 3

// carSpeed reads the speed signal, which VSS gives in km/h.
func carSpeed(d *event.VehicleSignal) (mps float64, ok bool) {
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
	return value, value >= 0 && value < topSpeedMPS
}

// reportedPace is the pace that an event claims, if it claims one.
func reportedPace(e *model.Evidence) pace {
	switch d := e.Data.(type) {
	case *event.MotionActivity:
		if confidence(e) >= 0.5 {
			return paceOf(d.Mode)
		}
	case *event.VehicleSignal:
		if mps, ok := carSpeed(d); ok && mps > 1 || d.Path == "Vehicle.IsMoving" && d.Value == true {
			return paceFast
		}
		// Some logs have only the engine, which idles well below this, or the gear.
		const busyRPM, neutral, park = 1300, 0, 126
		value, _ := d.Value.(float64)
		if d.Path == "Vehicle.Powertrain.CombustionEngine.Speed" && value > busyRPM ||
			d.Path == "Vehicle.Powertrain.Transmission.SelectedGear" && value != neutral && value != park {
			return paceFast
		}
	case *event.LocationFix:
		if positive(d.SpeedMPS) > drivingMPS && fromCar(e) {
			return paceFast
		}
	}
	return paceNone
}

// ShowsDriving reports whether an event says that its device is going at the pace of a vehicle.
func ShowsDriving(e *model.Evidence) bool {
	fix, ok := e.Data.(*event.LocationFix)
	return ok && positive(fix.SpeedMPS) > drivingMPS || reportedPace(e) == paceFast
}

func (w window) reportsMotion() bool {
	return slices.ContainsFunc(w.events[w.lo:w.hi], func(e *model.Evidence) bool { return reportedPace(e) != paceNone })
}

// bout is a time of unbroken motion.
type bout struct {
	from, to int64
	pace     pace
}

// readReports reads a car, or a device that says how it moves but not where. Neither has stays:
// a parked car says nothing about where anyone is.
func readReports(w window, points path, paces []pace, s *settings.Household) []*Piece {
	var pieces []*Piece
	taken := w.lo
	for _, b := range w.bouts(points, paces, s) {
		padding := int64(0)
		if fromCar(w.events[w.lo]) {
			padding = aroundDrive
		}
		lo, hi := max(model.FirstAt(w.events, b.from-padding), taken), min(model.FirstAt(w.events, b.to+padding+1), w.hi)
		if lo >= hi {
			continue
		}
		taken = hi
		run := points[points.leg(b.from-padding):points.leg(b.to+padding+1)]
		p := w.moving(lo, hi, run, b.pace)
		if i := slices.IndexFunc(w.events[lo:hi], func(e *model.Evidence) bool { return e.Person != "" }); i >= 0 {
			p.driver = w.events[lo+i].Person
		}
		pieces = append(pieces, p.withPeriod(s))
	}
	return pieces
}

func (w window) bouts(points path, paces []pace, s *settings.Household) []bout {
	pause := minutes(s.Strategy.Fusion.StayMinutes)
	extend := func(bouts []bout, b bout) []bout {
		if n := len(bouts) - 1; n >= 0 && bouts[n].pace == b.pace && b.from-bouts[n].to < pause {
			bouts[n].to = max(bouts[n].to, b.to)
			return bouts
		}
		return append(bouts, b)
	}

	var traced, reported []bout
	for i, pace := range paces {
		// Until it has been parked for as long as a stay, a car's fixes are not yet marked as still.
		if pace > paceStill && points[i].mps > 1 {
			traced = extend(traced, bout{points[i-1].at, points[i].at, paceFast})
		}
	}
	near := w.events[model.FirstAt(w.events, w.events[w.lo].At-pause):model.FirstAt(w.events, w.events[w.hi-1].At+pause)]
	for i, e := range near {
		// A report just after one that counted, and just before another event, adds nothing.
		if n := len(reported); n > 0 && i+1 < len(near) && near[i+1].At-reported[n-1].to < 2*thinning {
			continue
		}
		if pace := reportedPace(e); pace != paceNone {
			reported = extend(reported, bout{e.At, e.At, pace})
		}
	}

	all := append(traced, reported...)
	slices.SortStableFunc(all, func(a, b bout) int { return cmp.Compare(a.from, b.from) })
	var merged []bout
	for _, b := range all {
		merged = extend(merged, b)
	}
	return merged
}

// addReports notes what a piece's events say beside their positions.
func (m *movement) addReports(events []*model.Evidence) {
	var (
		reportedTop, drivenM, lastMPS float64
		lastAt                        int64
		votes                         int
	)
	for _, e := range events {
		switch d := e.Data.(type) {
		case *event.LocationFix:
			if mps := positive(d.SpeedMPS); mps < topSpeedMPS {
				reportedTop = max(reportedTop, mps)
			}
		case *event.VehicleRoute:
			m.route = e
		case *event.VehicleSignal:
			if mps, ok := carSpeed(d); ok {
				if lastAt != 0 {
					drivenM += float64((mps + lastMPS) / 2 * seconds(e.At-lastAt))
				}
				reportedTop, lastMPS, lastAt = max(reportedTop, mps), mps, e.At
			}
		case *event.MotionActivity:
			// Boyer and Moore's vote finds the mode of the majority.
			switch {
			case reportedPace(e) == paceNone:
			case votes == 0 || d.Mode == m.mode:
				m.mode, votes = d.Mode, votes+1
			default:
				votes--
			}
		}
		m.sure = m.sure || reportedPace(e) == paceFast
	}
	if reportedTop > 0 {
		m.topMPS = reportedTop
	}
	if m.path == nil {
		m.distanceM = drivenM
	}
}
