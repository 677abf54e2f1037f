package fusion

import (
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// What a phone or a watch says of its own motion: from moment to moment, or of a whole trip or workout.

// The modes of a motion.activity.
const (
	modeStill   = "still"
	modeWalk    = "walk"
	modeRun     = "run"
	modeRide    = "ride"
	modeDrive   = "drive"
	modeTransit = "transit"
	modeFly     = "fly"
)

// speeds gives, for each mode that moves, the slowest that a whole trip of it can be and the fastest, in m/s.
var speeds = map[string]struct{ slowest, fastest float64 }{
	modeWalk: {0.3, 3.5}, modeRun: {0.8, 7}, modeRide: {1, 18}, modeDrive: {2, 70}, modeTransit: {1.5, 100}, modeFly: {20, topSpeedMPS},
}

func moves(mode string) bool { return speeds[mode].fastest > 0 }

func onFoot(mode string) bool { return mode == modeWalk || mode == modeRun }

// report is a time for which a device gave one mode.
type report struct {
	from, to int64
	mode     string
}

// reports lists what the device said. Most devices speak only when the mode changes, so each report holds
// until the next. The last one holds for as long as the device goes on sending anything.
func (w window) reports() []report {
	var all []report
	for _, e := range w.events {
		d, ok := e.Data.(*event.MotionActivity)
		if !ok || confidence(e) < 0.5 || !moves(d.Mode) && d.Mode != modeStill {
			continue
		}
		if n := len(all) - 1; n >= 0 && e.At-all[n].to <= longestStep {
			all[n].to = e.At
			if all[n].mode == d.Mode {
				continue
			}
		}
		all = append(all, report{e.At, e.At, d.Mode})
	}
	return all
}

// withReports gives each piece of movement the reports of its time. Where the device says that it moved and
// its fixes do not, it adds a piece that has only the report.
func (w window) withReports(pieces []*Piece, s *settings.Household) []*Piece {
	all := w.reports()
	if all == nil {
		return pieces
	}
	traced := len(pieces)
	// A block answers for the time since the event before it, as its steps do.
	from, to := w.within(w.events[max(w.lo-1, 0)].At), w.events[w.hi-1].At
	taken := w.lo
	for _, r := range all {
		if !moves(r.mode) || r.to < w.events[w.lo].At || r.from > to {
			continue
		}
		for _, pt := range r.unexplained(part{from: max(r.from, from), to: min(r.to, to)}, pieces[:traced]) {
			lo := min(max(model.FirstAt(w.events, pt.from), w.lo), w.hi-1)
			p := w.piece(laneMove, lo, lo+1)
			p.move, p.count = &movement{}, 0
			// Beside fixes, the events are held by the pieces that those make.
			if hi := min(model.FirstAt(w.events, pt.to+1), w.hi); traced == 0 && max(lo, taken) < hi {
				p = w.moving(max(lo, taken), hi, nil)
				taken = hi
			}
			p.Start, p.End = pt.from, pt.to
			p.move.halted = slices.ContainsFunc(pieces[:traced], func(q *Piece) bool { return q.overlap(pt.from, pt.to) > 0 })
			if p.length() > 0 || p.count > 0 {
				pieces = append(pieces, p.withPeriod(s))
			}
		}
	}

	last := &all[len(all)-1]
	last.to = max(last.to, min(to, last.from+longestStep))
	for _, p := range pieces {
		if p.move != nil {
			p.move.reports = model.Filter(all, func(r report) bool { return p.overlap(r.from, r.to) >= 0 })
		}
	}
	return pieces
}

// unexplained is the parts of a report's time that the device's fixes leave open. Walking about one place is
// a stay, but sitting in a train at a station is not.
func (r report) unexplained(during part, traced []*Piece) []part {
	open := []part{during}
	for _, p := range traced {
		if p.length() > 0 && (p.move != nil || onFoot(r.mode) || r.to-r.from >= longestStep) {
			open = without(open, p.Start, p.End)
		}
	}
	return open
}

// readActivity reads a device's own account of a whole trip.
func (p *Piece) readActivity(d *event.MotionActivity) {
	p.Lane = laneMove
	p.move = &movement{mode: d.Mode, distanceM: positive(d.DistanceM)}
	p.move.vague = p.outlasts(d.Mode)
}

// readWorkout reads a session. One that was left paused or running tells only when it began.
func (p *Piece) readWorkout(d *event.HealthSession) {
	p.Lane = laneMove
	p.move = &movement{session: d, mode: sessionModes[d.Kind], distanceM: positive(d.DistanceM)}
	if p.outlasts(p.move.mode) {
		p.move.vague, p.End = true, p.Start
	}
}

// sessionModes is how the workouts that go somewhere get there.
var sessionModes = map[string]string{"walk": modeWalk, "hike": modeWalk, "run": modeRun, "ride": modeRide}

// outlasts reports whether an event of a mode, which may be none, is too long to have been under way throughout.
func (p *Piece) outlasts(mode string) bool {
	const longestWorkout, longestRoadTrip = 12 * hour, 24 * hour

	breaks := 30 * minute
	if p.move.session != nil {
		breaks = 90 * minute
	}
	if p.move.distanceM > 0 && moves(mode) {
		return seconds(p.length()-breaks) > p.move.distanceM/speeds[mode].slowest
	}
	if slices.Contains([]string{modeDrive, modeTransit, modeFly}, mode) {
		return p.length() > longestRoadTrip
	}
	return p.length() > longestWorkout
}
