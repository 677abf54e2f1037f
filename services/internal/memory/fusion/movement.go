package fusion

import (
	"slices"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// From one block of a device's track to pieces of movement and stillness.

// RouteLead is how long before a trip its route may have been set.
const RouteLead = 15 * time.Minute

// movement is what a piece of a trip or workout shows.
type movement struct {
	// mode and session are what an event that is read alone says, and distanceM how far it or a car's
	// speedometer says that it went.
	mode      string
	session   *event.HealthSession
	distanceM float64
	// vague says that such an event lasted far longer than its distance could take.
	vague bool

	// path goes from and to. The sketch goes on a little into the neighbouring blocks, so that a short
	// piece can still be compared with another device's.
	path, sketch path
	from, to     point
	// sparse says that its fixes are too far apart to show its speed or its true length.
	sparse bool

	slots   []slot
	reports []report
	halts   []halt
	// halted says that it is only a report, during which the fixes showed no movement.
	halted bool
	// sure says that a car reported moving, so that distance need not prove it.
	sure bool
	// route is a navigation target that was set before the piece.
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
	// opens says that the stillness begins in this piece, or just before it.
	opens bool
	// shown is when the piece's fixes had lasted as long as a stay, or zero.
	shown int64
	// edgeM, if not zero, marks the end of a movement that borders on a silence. The device may have been
	// still anywhere within this distance.
	edgeM float64
}

func (still *stillness) edge() bool { return still.edgeM > 0 }

func visited(v *event.LocationVisit, at int64) *stillness {
	still := &stillness{centre: point{at: at}, name: v.Place, opens: true}
	if v.Lat != nil && v.Lon != nil {
		still.centre.lat, still.centre.lon, still.located = *v.Lat, *v.Lon, true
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
	if fromCar(w.events[w.lo]) {
		return readCar(w, points, paces, s)
	}
	return w.withReports(w.readPath(points, paces, s), s)
}

// readPath gives a piece for each stretch of one pace.
func (w window) readPath(points path, paces []pace, s *settings.Household) []*Piece {
	var pieces []*Piece
	var waking *Piece
	// A stretch goes from points[lo] to points[hi]. A point between two silences is one too.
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
		stretch := points[lo : hi+1]

		// Each fix goes with the step that it ends. Those that thinning dropped go with the one that it kept.
		from, to := model.FirstAt(w.events, points[lo].at+1), model.FirstAt(w.events, points[hi].at+1)
		if silentAfter {
			to = model.FirstAt(w.events, (points[hi].at/thinning+1)*thinning)
		}
		if opening := model.FirstAt(w.events, points[lo].at); silentBefore && pace == paceStill {
			from = opening
		} else if silentBefore && w.lo <= opening && opening < w.hi {
			waking = w.edge(opening, from, points[lo], stretch.wakingM(), s)
			waking.stay.silentBefore = true
			pieces = append(pieces, waking)
		}

		if first, end := max(from, w.lo), min(to, w.hi); first < end {
			if pace == paceStill {
				p := w.still(first, end, stretch, s)
				p.stay.silentBefore, p.stay.silentAfter = silentBefore && first == from, silentAfter && end == to
				// The block before may not have seen far enough to know that its last minutes were a stay.
				p.stay.opens = first == from && !silentBefore || first != from && p.Start-points[lo].at < shortestStay(s)
				pieces = append(pieces, p.withPeriod(s))
			} else {
				p := w.moving(first, end, stretch)
				p.move.waking = waking
				pieces = append(pieces, p.withPeriod(s))
			}
			if silentAfter && pace != paceStill && end == to {
				arrival := w.edge(end-1, end, points[hi], stretch.fadingM(), s)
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

// wakingM is how far a phone may have come before the first fix of a stretch. It takes some minutes to notice
// that it has set off, and so wakes farther away in a car.
func (p path) wakingM() float64 {
	const glimpse, wakeS, farthestM = 3 * minute, 360, 6000

	later := p.at(p[0].at + glimpse)
	return min(max(wakeS*speed(p[0], later), wakeM), farthestM)
}

// fadingM is how far a device may have gone on after the last fix of a stretch, such as into a garage.
func (p path) fadingM() float64 {
	const fadeS, farthestM = 120, 1500

	last := p[len(p)-1]
	return min(max(fadeS*speed(p.at(last.at-minute), last), wakeM), farthestM)
}

// edge marks where a movement meets a silence.
func (w window) edge(lo, hi int, at point, withinM float64, s *settings.Household) *Piece {
	p := w.piece(laneStay, lo, hi)
	p.stay = &stillness{centre: at, located: true, edgeM: withinM}
	return p.withPeriod(s)
}

// stepsOf is the part of a stretch whose steps end among a piece's events.
func (p path) stepsOf(piece *Piece) path {
	lo := min(max(p.step(piece.first.At)-1, 0), len(p)-1)
	return p[lo:max(p.step(piece.last.At+1), lo+1)]
}

func (w window) still(lo, hi int, stretch path, s *settings.Household) *Piece {
	p := w.piece(laneStay, lo, hi)
	own := stretch.stepsOf(p)
	p.Start = w.within(min(p.Start, own[0].at))
	p.stay = &stillness{centre: own.centre(), located: true}
	if i := stretch.step(stretch[0].at + shortestStay(s)); i < len(stretch) && stretch[i].at <= p.End {
		p.stay.shown = stretch[i].at
	}
	return p
}

// within keeps a piece's start inside the margin.
func (w window) within(at int64) int64 { return max(at, w.events[w.lo].At-longestStep) }

// moving makes a piece of events[lo:hi], which lie on a stretch. The stretch may be empty.
func (w window) moving(lo, hi int, stretch path) *Piece {
	const shoulder = 5 * minute

	p := w.piece(laneMove, lo, hi)
	m := &movement{slots: slotsOf(w.events[lo:hi])}
	p.move = m
	if len(stretch) > 1 {
		own := stretch.stepsOf(p)
		own.measure()
		m.addTopSpeeds(own)
		// A car's path need only show who was in it, and a person's must show their halts.
		interval := tickLength
		if p.fromCar() {
			interval = 2 * tickLength
		}
		m.path, m.from, m.to = own.thinned(interval), own[0], own[len(own)-1]
		m.sparse = m.to.at-m.from.at > int64(len(own)-1)*denseStep
		m.sketch = stretch[stretch.step(m.from.at-shoulder):stretch.step(m.to.at+shoulder)].thinned(minute)
		m.halts = stretch[stretch.step(m.from.at-shoulder):].halts(part{from: m.from.at, to: m.to.at})
		p.Start = w.within(min(p.Start, m.from.at))
	}
	if len(stretch) == 0 || stretch[0].at >= p.Start-shoulder {
		m.route = w.routeBefore(lo)
	}
	return p
}

// travelled is the part of a time that a piece of movement covers, with the distance that it covered then.
func (p *Piece) travelled(during part) part {
	pt := part{from: max(p.Start, during.from), to: min(p.End, during.to)}
	switch m := p.move; {
	case pt.length() < 0:
	case m.path != nil:
		pt.amount = m.path.at(pt.to).alongM - m.path.at(pt.from).alongM
	// A device's total is for its whole trip, whose very ends a stay may have taken.
	case 10*pt.length() >= 9*p.length():
		pt.amount = m.distanceM
	default:
		pt.amount = m.distanceM * float64(pt.length()) / float64(p.length())
	}
	return pt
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
