package fusion

import (
	"slices"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// RouteLead is how long before a trip its route may have been set.
const RouteLead = 15 * time.Minute

// movement is what a piece of a trip or workout shows.
type movement struct {
	pace pace
	// mode is what the device itself said, if anything.
	mode    string
	session *event.HealthSession

	// from and to are its ends, if it has a path. The path goes on a little into the neighbouring
	// blocks, so that a short piece can still be compared with another device's.
	from, to point
	path     path
	// sparse says that its fixes are too far apart to show its speed or its true length.
	sparse bool

	distanceM, topMPS float64
	// sure says that the device reported moving, so that distance need not prove it.
	sure bool
	// route is the latest navigation target.
	route *model.Evidence
	// waking is the fix that broke a silence just before this piece. It belongs to the trip, unless it ends
	// a stay.
	waking *Piece
}

// stillness is what a piece of a stay shows.
type stillness struct {
	centre  point
	located bool
	name    string
	// A silence beside it may be more of the same stay.
	silentBefore, silentAfter bool
	// opens says that the stillness begins in this piece.
	opens bool
	// edge marks the end of a trip that borders on a silence. It counts as a stay only if it joins a piece
	// on the other side of that silence.
	edge bool
}

func visited(v *event.LocationVisit) *stillness {
	still := &stillness{name: v.Place, opens: true}
	if v.Lat != nil && v.Lon != nil {
		still.centre, still.located = point{lat: *v.Lat, lon: *v.Lon}, true
	}
	return still
}

// scratchPath is room for a block's path, which is drawn again for every fix. Pieces keep only
// copies of it.
type scratchPath [512]point

var scratchPaths = sync.Pool{New: func() any { return new(scratchPath) }}

// readMovement reads one device's fixes and reports of motion.
func readMovement(w window, s *settings.Household) []*Piece {
	scratch := scratchPaths.Get().(*scratchPath)
	defer scratchPaths.Put(scratch)
	points := trace(scratch[:0], w, s)
	paces := points.paces(s)
	if fromCar(w.events[w.lo]) || len(points) < 2 && w.reportsMotion() {
		return readReports(w, points, paces, s)
	}

	var pieces []*Piece
	var waking *Piece
	// A run is the legs of one pace from points[lo] to points[hi]; a point between silences is a run too.
	for lo, hi := 0, 0; lo < len(points); lo = hi {
		silentBefore := paces[lo] == paceNone
		pace := paceStill
		if lo+1 < len(points) && paces[lo+1] != paceNone {
			pace = paces[lo+1]
		}
		for hi+1 < len(points) && paces[hi+1] == pace {
			hi++
		}
		silentAfter := hi+1 == len(points) || paces[hi+1] == paceNone

		// Each fix goes with the leg that it ends. Those that thinning dropped go with their slot.
		from, to := model.FirstAt(w.events, points[lo].at+1), model.FirstAt(w.events, points[hi].at+1)
		if silentAfter {
			to = model.FirstAt(w.events, points[hi].at+thinning)
		}
		if opening := model.FirstAt(w.events, points[lo].at); silentBefore && pace == paceStill {
			from = opening
		} else if silentBefore && w.lo <= opening && opening < w.hi {
			waking = w.edge(opening, from, points[lo], s)
			waking.stay.silentBefore = true
			pieces = append(pieces, waking)
		}

		if first, end := max(from, w.lo), min(to, w.hi); first < end {
			run := points[lo : hi+1]
			if pace == paceStill {
				p := w.still(first, end, run)
				p.stay.silentBefore, p.stay.silentAfter = silentBefore && first == from, silentAfter && end == to
				p.stay.opens = first == from && !silentBefore
				pieces = append(pieces, p.withPeriod(s))
			} else {
				p := w.moving(first, end, run, pace)
				p.move.waking = waking
				pieces = append(pieces, p.withPeriod(s))
			}
			if silentAfter && pace != paceStill && end == to {
				arrival := w.edge(end-1, end, points[hi], s)
				arrival.count, arrival.stay.silentAfter, arrival.stay.opens = 0, true, true
				pieces = append(pieces, arrival)
			}
		}
		waking = nil
		if silentAfter {
			hi++
		}
	}
	return pieces
}

func (w window) edge(lo, hi int, at point, s *settings.Household) *Piece {
	p := w.piece(laneStay, lo, hi)
	p.stay = &stillness{centre: at, located: true, edge: true}
	return p.withPeriod(s)
}

// legsOf is the part of a run whose legs end among a piece's events.
func (p path) legsOf(piece *Piece) path {
	lo := max(p.leg(piece.first.At)-1, 0)
	return p[lo:max(p.leg(piece.last.At+1), lo+1)]
}

func (w window) still(lo, hi int, run path) *Piece {
	p := w.piece(laneStay, lo, hi)
	own := run.legsOf(p)
	p.Start = w.within(min(p.Start, own[0].at))
	p.stay = &stillness{centre: own.centre(), located: true}
	return p
}

// within keeps a piece's start inside the margin.
func (w window) within(at int64) int64 { return max(at, w.events[w.lo].At-longestLeg) }

// moving makes a piece of events[lo:hi], which lie on a run. The run may be empty.
func (w window) moving(lo, hi int, run path, pace pace) *Piece {
	const shoulder = 5 * minute

	p := w.piece(laneMove, lo, hi)
	m := &movement{pace: pace}
	p.move = m
	if len(run) > 1 {
		own := run.legsOf(p)
		m.from, m.to = own[0], own[len(own)-1]
		m.distanceM, m.topMPS = own.measure()
		m.sparse = m.to.at-m.from.at > int64(len(own)-1)*2*minute
		m.path = run[run.leg(m.from.at-shoulder):run.leg(m.to.at+shoulder)].sketch()
		p.Start = w.within(min(p.Start, m.from.at))
	}
	m.addReports(w.events[lo:hi])
	if m.route == nil && (len(run) == 0 || run[0].at >= p.Start-shoulder) {
		m.route = w.routeBefore(lo)
	}
	return p
}

// routeBefore is a route that was set shortly before an event, and has not run its course.
func (w window) routeBefore(i int) *model.Evidence {
	at := w.events[i].At
	for _, e := range slices.Backward(w.events[model.FirstAt(w.events, at-int64(RouteLead)):i]) {
		if route, ok := e.Data.(*event.VehicleRoute); ok {
			if route.ETA.IsZero() || route.ETA.After(w.events[i].Time) {
				return e
			}
			break
		}
	}
	return nil
}
