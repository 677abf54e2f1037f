package fusion

import (
	"slices"

	"github.com/weftlog/weft/services/internal/memory/settings"
)

// From a person's timeline to their stays, and to the trips between those that nothing saw. A silence belongs
// to the group that has the last claim before it.

// longestDrift is the longest break in a stay that needs no silence to explain it.
const longestDrift = 20 * minute

// sojourn is one unbroken time of one person at one place. It may be too short to be a stay.
type sojourn struct {
	part
	// anchor is the piece that best says where it is, and pieces is all that it was made from.
	anchor *Piece
	pieces []*Piece
	// over says that the person was next seen somewhere else, and onward is where, if nothing saw them go.
	over   bool
	onward *hop
}

// hop is a trip that nothing saw.
type hop struct {
	part
	// by is the piece that it leads to, and there is where that begins.
	by    *Piece
	there point
}

// sojourns walks the claims in order.
func (tl *timeline) sojourns(s *settings.Household) []*sojourn {
	var (
		all []*sojourn
		// current may go on. Paused was ended by a journey with no positions, which may have come back.
		current, paused *sojourn
		// last is the claim that has got furthest.
		last claim
	)
	for i, c := range tl.claims {
		if current != nil && max(c.from, c.pieceStart())-current.to > int64(MaxReach) {
			current = nil // Nothing is said of so long a silence.
		}
		there := current != nil && c.piece != nil && current.takes(c.piece, s)
		switch {
		case there && c.own && (last.own || c.from <= current.to):
			current.add(c)
		case i > 0 && c.to < last.to, c.length() == 0 && !c.own && current != nil && c.from <= current.to:
			// It adds nothing to what is known of that time.
		default:
			if current != nil && last.own && !there {
				current.leave(c, s)
			}
			next := begin(c, last, paused, s)
			paused = nil
			if c.journey != nil && c.journey.start() == nil && last.own && !c.journey.pieces[0].move.vague {
				paused = current
			}
			current = next
			if next != nil {
				all = append(all, next)
			}
		}
		if i == 0 || c.to >= last.to {
			last = c
		}
	}
	return all
}

// pieceStart is when a claim's evidence begins, which is after the claim for a phone that woke late.
func (c claim) pieceStart() int64 {
	if c.piece == nil {
		return c.from
	}
	return c.piece.Start
}

// begin starts a sojourn with a claim, if that is the group's own. Someone who is where they were before a
// journey with no positions was there until it began, and since it ended.
func begin(c, last claim, paused *sojourn, s *settings.Household) *sojourn {
	if !c.own {
		return nil
	}
	so := &sojourn{part: c.part, anchor: c.piece, pieces: []*Piece{c.piece}}
	if last.piece != nil || last.journey != nil {
		so.from = min(max(so.from, last.to), so.to)
	}
	if paused != nil && last.journey != nil && paused.takes(c.piece, s) && c.pieceStart()-paused.to <= int64(MaxReach) {
		paused.to, so.from = last.from, last.to
	}
	return so
}

func (so *sojourn) takes(p *Piece, s *settings.Household) bool {
	if so.anchor.isVisit() && p.isVisit() && so.anchor.stay.name != "" && p.stay.name != "" && !SamePlace(so.anchor.stay.name, p.stay.name) {
		return false
	}
	return samePlace(so.anchor, p, s)
}

func (so *sojourn) add(c claim) {
	so.to = max(so.to, c.to)
	p, best := c.piece, so.anchor
	if so.pieces[len(so.pieces)-1] != p {
		so.pieces = append(so.pieces, p)
	}
	// The longest piece gives the position. A mean would move with every fix, and a place should not.
	switch {
	case !p.stay.located:
	case best.stay.located && p.stay.centre.slackM > 2*best.stay.centre.slackM+besideM:
	case !best.stay.located, p.isVisit() && !best.isVisit(), best.stay.edge() && !p.stay.edge(),
		best.stay.centre.slackM > 2*p.stay.centre.slackM+4*besideM,
		p.isVisit() == best.isVisit() && !p.stay.edge() && p.length() > best.length()+best.length()/2:
		so.anchor = p
	}
}

// leave ends the sojourn, and accounts for the time until the next claim.
func (so *sojourn) leave(next claim, s *settings.Household) {
	so.over = true
	h := &hop{part: part{from: so.to, to: next.from}, by: next.piece}
	here := so.anchor.stay
	if j := next.journey; j != nil {
		h.by = j.start()
		// Where a journey's fixes begin late, its start is unknown.
		if h.by == nil || h.by.Start-j.from > longestLead && j.pieces[0].track == "" || !here.located {
			if h.length() <= longestDrift {
				so.to = max(so.to, j.from)
			}
			return
		}
		h.there = h.by.move.from
		withinM := max(wakeM+h.there.doubtM()+here.centre.doubtM(), here.edgeM)
		if waking := h.by.move.waking; waking != nil {
			withinM = max(withinM, waking.stay.edgeM)
		}
		if j.origin != nil && samePlace(so.anchor, j.origin, s) || apart(here.centre, h.there) <= withinM || h.length() < shortestStay(s) && h.by.move.waking == nil {
			so.to = max(so.to, j.from)
			return
		}
	} else {
		h.there = next.piece.stay.centre
	}
	if h.length() < 0 {
		return
	}
	if !here.located || next.piece != nil && !next.piece.stay.located {
		// Two visits with different names are two places, wherever those are.
		if here.name != "" && next.piece.stay.name != "" && h.length() > 0 {
			so.onward = h
		}
		return
	}

	// With no time to get there, it is the stay's last positions that were stale.
	metres := apart(here.centre, h.there)
	if metres > seconds(h.length())*doorToDoorMPS(metres, true) {
		h.from = h.to - int64(metres/doorToDoorMPS(metres, false)+1)*second
		if h.from < so.from+so.length()/2 {
			h.from = h.to - int64(metres/doorToDoorMPS(min(metres, shortestFlightM-1), true)+1)*second
		}
		if h.from < so.from+so.length()/2 {
			return
		}
		so.to = h.from
	}
	so.onward = h
}

// doorToDoorMPS is the mean speed over a straight distance: at best, or at a good pace on the ground.
func doorToDoorMPS(metres float64, atBest bool) float64 {
	switch {
	case metres <= longestWalkM && !atBest:
		return 1.4
	case metres < 2000:
		return 10
	case metres < 20000:
		return 22
	case metres < shortestFlightM:
		return 45
	case atBest:
		return 280
	}
	return 60
}

// isStay reports whether a sojourn lasted long enough, or was reported as a visit.
func (so *sojourn) isStay(s *settings.Household) bool {
	return so.length() >= shortestStay(s) ||
		slices.ContainsFunc(so.pieces, func(p *Piece) bool { return p.isVisit() && 2*so.length() >= min(p.length(), 2*minute) })
}
