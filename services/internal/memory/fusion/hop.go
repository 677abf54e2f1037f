package fusion

import (
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// Trips that nothing saw.

// hop is a trip that nothing saw.
type hop struct {
	part
	// by is the piece that it leads to, and there is where that begins.
	by    *Piece
	there point
	// hurried says that its ends leave it too little time, so that its speed says nothing.
	hurried bool
}

// leave ends the sojourn, and accounts for the time until the next stint.
func (so *sojourn) leave(next stint, s *settings.Household) {
	so.over = true
	h := &hop{part: part{from: so.to, to: next.from}, by: next.piece}
	here := so.anchor.stay
	if j := next.journey; j != nil {
		so.endDoubted = j.doubted(s)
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
			if h.by.Start-so.to <= int64(Overnight) {
				so.to = max(so.to, j.from)
			}
			return
		}
	} else {
		h.there = next.piece.stay.centre
		so.endDoubted = next.piece.Start + longestDoubt
	}
	if h.length() < 0 || h.length() > int64(MaxReach) {
		return
	}
	if !here.located || next.piece != nil && !next.piece.stay.located {
		// Two visits with different names are two places, wherever those are.
		if here.name != "" && next.piece.stay.name != "" && h.length() > 0 {
			so.onward = h
		}
		return
	}

	metres := apart(here.centre, h.there)
	if so.length() == 0 && so.flownM > metres/2 && so.flownM < 2*metres {
		return // The flight that just ended is this trip, and its last fix was wrong.
	}
	if metres > seconds(h.length())*doorToDoorMPS(metres, true) && !so.makeRoom(h, metres) {
		return
	}
	if metres <= wakeM && h.length() <= int64(Overnight) && next.piece != nil && so.wakesAs(next.piece) {
		h.from = max(h.from, h.to-int64(metres/slowestLeadMPS)*second)
		so.to = h.from
	}
	so.onward = h
}

// wakesAs reports whether the sojourn's phone fell asleep there, and woke to give a piece of dense fixes. It is moving
// that wakes a phone, so its person had only just left.
func (so *sojourn) wakesAs(p *Piece) bool {
	last := so.pieces[len(so.pieces)-1]
	dense := p.length() > 0 && p.length() <= int64(p.count)*denseStep/2
	return last.track == p.track && last.stay.silentAfter && dense
}

// makeRoom starts a hop earlier, since with no time to get there it is the sojourn's last positions that were
// stale. It takes a silence that is long enough, or else up to half of the sojourn, if that has any length.
func (so *sojourn) makeRoom(h *hop, metres float64) bool {
	needs := func(atBest bool) int64 { return int64(metres/doorToDoorMPS(metres, atBest)+1) * second }
	middle := so.from + so.length()/2
	switch {
	case so.silence.length() >= needs(true) && h.to-so.silence.to <= 2*longestStale:
		h.from = so.silence.from
	case h.to-needs(false) >= middle:
		h.from = h.to - needs(false)
	case so.length() > 0:
		h.from, h.hurried = min(middle, h.from), true
	default:
		return false
	}
	so.to = h.from
	return true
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

// hopScene writes the trip that must have followed a sojourn. Passed is the fixes of one too short to be a stay.
func hopScene(so *sojourn, passed []*Piece, around Around, s *settings.Household) *model.Scene {
	h := so.onward
	d := newDraft("", holdingOr(passed, h.by), s)
	d.start, d.end, d.Inferred = h.from, h.to, true
	d.doubted = h.to + longestDoubt
	d.People = []string{}
	d.addPerson(so.anchor.person())
	d.addSource(so.anchor.source())

	d.Origin = so.place(s)
	if h.by.stay != nil {
		d.Place = h.by.stay.refine(d.Place, s)
	} else {
		d.Place = placeAt(h.there, s)
	}
	if d.Origin.Located() && d.Place.Located() {
		d.Figures.DistanceM = round(apart(so.anchor.stay.centre, h.there), 1)
	}
	m := guessMode(d.Figures.DistanceM, h.length())
	if h.hurried {
		m = mode{kind: m.kind, confidence: 0.4}
	}
	if d.Figures.DistanceM > seconds(h.length())*m.fastestMPS() {
		d.Figures.DistanceM = 0
	}
	d.Kind, d.Activity, d.ModeConfidence = m.kind, m.activity, m.confidence
	d.Why = list(d.Sources) + " was in one place and then in another, and nothing saw the way"
	d.link(event.Causal, so.pieces[len(so.pieces)-1].last, "the last that was seen of the place that was left")
	d.link(event.Causal, h.by.first, "the first that was seen of the place that was reached")

	purpose := ""
	if h.length() <= int64(usualReach) {
		d.nameEnds(h.part, around)
		purpose = d.explain(nil, true, around)
	}
	d.Summary = d.sayTrip(m, shapeLine) + purpose
	return d.finish(0)
}
