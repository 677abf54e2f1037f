package fusion

import (
	"slices"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// From a person's timeline to their stays, and to the trips between those that nothing saw. A silence belongs
// to the group that has the last stint before it.

// longestDrift is the longest break in a stay that needs no silence to explain it.
const longestDrift = 20 * minute

// sojourn is one unbroken time of one person at one place. It may be too short to be a stay.
type sojourn struct {
	part
	// anchor is the piece that best says where it is, and pieces is all that it was made from.
	anchor *Piece
	pieces []*Piece
	// anchorBefore is the one before the last piece was added, or nil.
	anchorBefore *Piece
	// silence is the latest long one within it, and flownM the length of a flight that led straight to it.
	silence part
	flownM  float64
	// over says that the person was next seen somewhere else, and onward is where, if nothing saw them go.
	over   bool
	onward *hop
	// latest says that nothing is known of its person after it.
	latest bool
	// endDoubted is until when it is in doubt that it is over.
	endDoubted int64
	// repeat counts the earlier sojourns that have the same origin.
	repeat int
}

// sojourns walks the stints in order.
func (tl *timeline) sojourns(s *settings.Household) []*sojourn {
	var (
		all []*sojourn
		// current may go on. Paused was ended by a journey with no positions, which may have come back.
		current, paused *sojourn
		// last is the stint that has got furthest.
		last stint
	)
	for i, c := range tl.stints {
		there := current != nil && c.piece != nil && current.takes(c.piece, s)
		if there && max(c.from, c.pieceStart())-current.to > int64(Overnight) {
			current, there = nil, false // In so long a silence, they may have been out.
		}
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
				next.repeat = len(model.Filter(all, func(so *sojourn) bool { return so.origin() == next.origin() }))
				all = append(all, next)
			}
		}
		if i == 0 || c.to >= last.to {
			last = c
		}
	}
	if current != nil && last.own && tl.window.to-current.to > int64(Overnight) {
		current.latest = true
		current.doubtLastFix()
	}
	return all
}

// pieceStart is when a stint's evidence begins, which is after the stint for a phone that woke late.
func (c stint) pieceStart() int64 {
	if c.piece == nil {
		return c.from
	}
	return c.piece.Start
}

// begin starts a sojourn with a stint, if that is the group's own. Someone who is where they were before a
// journey with no positions was there until it began, and since it ended.
func begin(c, last stint, paused *sojourn, s *settings.Household) *sojourn {
	if !c.own {
		return nil
	}
	so := &sojourn{part: c.part, anchor: c.piece, pieces: []*Piece{c.piece}}
	if last.piece != nil || last.journey != nil {
		so.from = min(max(so.from, last.to), so.to)
	}
	if last.journey != nil && last.to == c.from {
		so.flownM = last.journey.flownM()
	}
	if paused != nil && last.journey != nil && paused.takes(c.piece, s) && c.pieceStart()-paused.to <= int64(Overnight) {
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

func (so *sojourn) add(c stint) {
	if c.from-so.to > longestStep {
		so.silence = part{from: so.to, to: c.from}
	}
	so.to = max(so.to, c.to)
	p, best := c.piece, so.anchor
	if so.pieces[len(so.pieces)-1] != p {
		so.pieces = append(so.pieces, p)
		so.anchorBefore = best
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

// doubtLastFix keeps a sojourn where it was, if the latest that is known is one fix after a silence. A phone wakes
// with such a fix when it is already on its way.
func (so *sojourn) doubtLastFix() {
	if so.anchorBefore != nil && so.anchorBefore.stay.located && so.anchor.lone() && so.anchor == so.pieces[len(so.pieces)-1] {
		so.anchor = so.anchorBefore
	}
}

// isStay reports whether a sojourn lasted long enough, or was reported as a visit.
func (so *sojourn) isStay(s *settings.Household) bool {
	return so.length() >= shortestStay(s) ||
		slices.ContainsFunc(so.pieces, func(p *Piece) bool { return p.isVisit() && 2*so.length() >= min(p.length(), 2*minute) })
}
