package fusion

import (
	"cmp"
	"math"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/settings"
)

// When a person was on the move. Trips lie within these times and stays outside them, and both lanes work them
// out here from the same pieces, which is why a person's scenes never overlap. A lane that sees fewer pieces
// than the other finds as much movement or more, so a stay errs only by giving way.

const (
	// venueM is how far from a visit's position its venue may stretch.
	venueM = 1000
)

// journey is a time for which one person, or one car, was on the move with no stop as long as a stay.
type journey struct {
	part
	pieces []*Piece
	// origin is where it began, if that was before its first fix.
	origin *Piece
}

// journeysOf finds the journeys of some pieces of movement. All is everything that their owner's devices
// showed in that time, sorted.
func journeysOf(moving, all []*Piece, s *settings.Household) []*journey {
	stints := make([]journey, 0, len(moving))
	for i, p := range moving {
		for _, pt := range p.believed(all, s) {
			stints = append(stints, journey{part: pt, pieces: moving[i : i+1 : i+1]})
		}
	}
	slices.SortStableFunc(stints, func(a, b journey) int { return cmp.Compare(a.from, b.from) })

	var journeys []*journey
	for i := range stints {
		c := &stints[i]
		if len(journeys) == 0 || !journeys[len(journeys)-1].goesOnAt(c.from, all, s) {
			journeys = append(journeys, c)
			continue
		}
		j := journeys[len(journeys)-1]
		j.to = max(j.to, c.to)
		if !slices.Contains(j.pieces, c.pieces[0]) {
			j.pieces = append(j.pieces, c.pieces[0])
		}
	}
	return journeys
}

// goesOnAt reports whether movement that begins at a time is more of the journey.
func (j *journey) goesOnAt(at int64, all []*Piece, s *settings.Household) bool {
	visit := func(q *Piece) bool { return q.isVisit() && q.overlap(j.to, at) > 0 }
	return at <= j.to || at-j.to < shortestStay(s) && !slices.ContainsFunc(all, visit)
}

func (p *Piece) isVisit() bool { return p.stay != nil && p.track == "" }

// believed is the times at which a piece of movement is believed.
func (p *Piece) believed(all []*Piece, s *settings.Household) []part {
	m := p.move
	if m.session != nil && (!moves(m.mode) || m.vague) {
		return nil // Yoga can be done during a stay.
	}
	open := []part{{from: p.Start, to: p.End}}
	for _, q := range all {
		switch {
		case q.Start > p.End:
			return open
		case q.End < p.Start:
		case m.vague && q.Start > p.Start+longestStep && q.Start < p.End-longestStep:
			return nil // Something saw what was really done meanwhile.
		case m.sparse && q.move != nil && q.track != p.track && q.dense() && q.overlap(p.Start, p.End) > 0:
			return nil
		case q.stay != nil && q.overrules(p, s):
			open = without(open, q.Start, q.End)
		}
	}
	return open
}

// dense reports whether a piece of movement has dense fixes.
func (p *Piece) dense() bool { return p.move.path != nil && !p.move.sparse }

// overrules reports whether a piece of a stay is believed over one of movement.
func (p *Piece) overrules(moving *Piece, s *settings.Household) bool {
	// A device that lies still may have been left behind, which counts against it.
	const carried = 0.8

	m, other := moving.move, p.source() != moving.source()
	switch {
	case p.stay.edge():
		return false
	case p.isVisit() && moving.track != "" && !moving.fromCar():
		// A visit includes a walk round the venue, and knows its own ends better than rare fixes do.
		return m.sparse || m.path == nil || p.stay.located && m.path.farthestFrom(p.stay.centre) <= venueM
	case p.isVisit() && m.vague:
		return true
	case other && m.session != nil:
		// It may have been a treadmill, unless it covered ground while the phone lay at home.
		outdoors := m.distanceM > s.Strategy.Fusion.TripDistanceM && (s.Home == nil || atHome(p.stay.centre, s))
		if !outdoors {
			return true
		}
	}
	return other && carried*weight(p.first, s) > weight(moving.first, s)
}

// happened tells a journey from a receiver's drift, or a few steps about the house. More pieces never make
// it false.
func (j *journey) happened(s *settings.Household) bool {
	const shortestWalk, shortestDrive = 8 * minute, 3 * minute

	var reach bounds
	var walked, driven int64
	for _, p := range j.pieces {
		m := p.move
		if p.track == "" || m.sure && (m.path == nil && p.count > 1 || m.path != nil && m.to.alongM > besideM) {
			return true
		}
		for _, at := range m.path {
			if reach.add(at) > s.Strategy.Fusion.TripDistanceM || j.wentOnTo(at, s) {
				return true
			}
		}
		switch {
		case m.path != nil || m.reports == nil || m.halted:
		case slices.ContainsFunc(m.reports, func(r report) bool { return moves(r.mode) && !onFoot(r.mode) }):
			driven += p.length()
		default:
			walked += p.length()
		}
	}
	return walked >= shortestWalk || driven >= shortestDrive
}

// bounds is the least box that comes within each point's doubt.
type bounds struct {
	first                    point
	west, east, south, north float64
}

// add takes in a point, and returns the box's diagonal.
func (b *bounds) add(p point) float64 {
	doubtM := p.doubtM()
	if b.first.at == 0 {
		*b = bounds{p, doubtM, -doubtM, doubtM, -doubtM}
	}
	x, y := offset(b.first, p)
	b.west, b.east = min(b.west, x+doubtM), max(b.east, x-doubtM)
	b.south, b.north = min(b.south, y+doubtM), max(b.north, y-doubtM)
	wide, high := max(b.east-b.west, 0), max(b.north-b.south, 0)
	return math.Sqrt(float64(wide*wide) + float64(high*high))
}

// flownM is how far a device says that the journey went by air.
func (j *journey) flownM() (metres float64) {
	for _, p := range j.pieces {
		if p.move.mode == modeFly {
			metres = max(metres, p.move.distanceM)
		}
	}
	return metres
}

// start is the piece whose path begins first, or nil.
func (j *journey) start() *Piece {
	for _, p := range j.pieces {
		if p.move.path != nil {
			return p
		}
	}
	return nil
}

// piecesOf is the pieces that say where an owner was in a time, sorted.
func piecesOf(owner string, from, to int64, around Around) []*Piece {
	return slices.DeleteFunc(around.Pieces(whereaboutsOf(owner), from, to), func(p *Piece) bool { return p.owner() != owner })
}

// lookaheads are how far ahead the next piece is sought, in turn. The engine makes a scene again whenever what
// it read changes, so it reads little more than it needs.
var lookaheads = [...]int64{0, longestStep, int64(usualReach), int64(Overnight), int64(MaxReach)}

// nextAfter is an owner's first piece that ends after a time, or nil.
func nextAfter(owner string, at int64, around Around) *Piece {
	for _, lookahead := range lookaheads {
		for _, p := range piecesOf(owner, at, at+lookahead, around) {
			if p.End > at {
				return p
			}
		}
	}
	return nil
}

// among reports whether a piece, or the one that it is a copy of, is one of some sorted pieces of another lane.
func (p *Piece) among(pieces []*Piece) bool {
	_, found := slices.BinarySearchFunc(pieces, p, compareInLane)
	return found
}
