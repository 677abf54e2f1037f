package fusion

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// tripWriter writes the scenes of one group of movement.
type tripWriter struct {
	group   []*Piece
	around  Around
	setting *settings.Household
}

// write gives each event that is read alone to the trip that it best describes. A workout that no leg follows
// is a scene of its own, with whatever movement there was in it.
func (w *tripWriter) write(trips []*trip) []*model.Scene {
	trips = slices.DeleteFunc(trips, func(t *trip) bool { return t.length() < 0 })
	for _, p := range w.group {
		if p.track != "" {
			continue
		}
		if t := p.described(trips); t != nil {
			t.singles = append(t.singles, p)
		} else if p.move.session != nil {
			trips = w.withWorkout(trips, p)
		}
	}
	nameTrips(trips, w.setting)
	scenes := make([]*model.Scene, len(trips))
	for i, t := range trips {
		scenes[i] = w.scene(t, trips)
	}
	return scenes
}

// described is the trip that an event is about, or nil.
func (p *Piece) described(trips []*trip) (best *trip) {
	var most int64
	for _, t := range trips {
		for _, share := range t.shares {
			shared := share.overlap(p.Start, p.End)
			switch {
			case share.owner != p.owner() || shared < 0:
				continue
			case share.stated == p:
				shared += p.length() + 1
			case p.move.session != nil && (share.session() == nil || 2*shared < min(p.length(), share.length()) || shared == 0):
				continue
			}
			if best == nil || shared > most {
				best, most = t, shared
			}
		}
	}
	return best
}

// withWorkout makes one workout of a session and its person's trips within it. One that was left paused
// takes the journey that it began with.
func (w *tripWriter) withWorkout(trips []*trip, session *Piece) []*trip {
	j := &journey{part: part{from: session.Start, to: session.End}, pieces: []*Piece{session}}
	own := &leg{part: j.part, course: &course{journey: j, owner: session.owner(), person: session.person()}, stated: session}
	workout := &trip{part: j.part, way: j.part, host: own, shares: []*leg{own}, singles: j.pieces, apart: true}

	trips = slices.DeleteFunc(trips, func(t *trip) bool {
		l := t.host
		within := 2*t.overlap(session.Start, session.End) > t.length() && (l.gait != gaitMotor || l.journey.pieces[0].source() == session.source())
		if session.move.vague {
			within = l.gait != gaitMotor && max(l.journey.from-session.Start, session.Start-l.journey.from) < shortestStay(w.setting)
		}
		if !within || len(t.shares) > 1 || l.owner != own.owner || l.car || l.session() != nil {
			return false
		}
		workout.shares, workout.singles = append(workout.shares, t.shares...), append(workout.singles, t.singles...)
		if session.move.vague {
			workout.to = max(workout.to, t.to)
			workout.way = workout.part
		}
		return true
	})
	return append(trips, workout)
}

// held is the pieces, or the parts of them, whose events a trip holds.
func (w *tripWriter) held(t *trip) []*Piece {
	pieces := slices.Clone(t.singles)
	for _, share := range t.shares {
		from := share.from
		// A slot includes its end, so the journey's first instant needs taking in.
		if from == share.journey.from && (share.length() > 0 || share.journey.length() == 0) {
			from--
		}
		var last *Piece
		for _, p := range share.journey.pieces {
			if p.track == "" || p.fromCar() != share.car {
				continue
			}
			if waking := p.move.waking; waking != nil && from < waking.Start && waking.Start <= share.to && w.holdsWaking(waking, share.journey) {
				pieces = append(pieces, waking)
			}
			if held := p.slice(from, share.to); held != nil {
				pieces = append(pieces, held)
			}
			last = p
		}
		// A halt that the journey takes in has no stay to hold its fixes.
		if last != nil && !share.car {
			for _, q := range piecesOf(share.owner, share.from, share.to, w.around) {
				if q.stay != nil && !q.stay.edge() && share.from < q.End && q.End <= share.to && q.within(share.journey.part) && share.journey.sees(q.track) {
					pieces = append(pieces, q)
				}
			}
		}
	}
	slices.SortFunc(pieces, func(a, b *Piece) int { return model.Compare(a.first, b.first) })
	return pieces
}

// within reports whether a piece lies inside a time, and does not only touch an end of it.
func (p *Piece) within(pt part) bool {
	return pt.from <= p.Start && p.End <= pt.to && pt.from < p.End && p.Start < pt.to
}

// sees reports whether a dense track is one of the journey's.
func (j *journey) sees(track string) bool {
	return track != "" && slices.ContainsFunc(j.pieces, func(p *Piece) bool { return p.track == track })
}

// holdsWaking reports whether a trip holds the fix that broke a silence. It does unless that may end a stay.
func (w *tripWriter) holdsWaking(waking *Piece, j *journey) bool {
	if waking.within(j.part) && !j.wokeBy(waking) {
		return true
	}
	return !slices.ContainsFunc(piecesOf(waking.owner(), waking.Start-int64(Overnight), waking.Start, w.around), func(q *Piece) bool {
		return q.stay != nil && q.Start < waking.Start
	})
}

func (w *tripWriter) scene(t *trip, trips []*trip) *model.Scene {
	s := w.setting
	pieces := holdingOr(w.held(t), t.host.journey.pieces[0])
	d := newDraft("", pieces, s)
	d.start, d.end, d.People = t.from, t.to, []string{}
	for _, share := range t.shares {
		d.addPerson(share.person)
	}
	d.ID, d.doubted = t.id, t.doubted(trips, s)

	course := t.course()
	if t.isWait() {
		d.doubted = t.to + longestDoubt
		return d.finishWait(course, w.around)
	}
	session, m, way := t.session(s), t.mode(), course.shape(s)
	d.Inferred = session == nil && t.unseen()
	if d.Inferred {
		m = m.guessed()
	}
	d.Kind, d.Activity, d.ModeConfidence = m.kind, m.activity, round(m.confidence, 100)
	if session != nil {
		exercise := name(strings.TrimPrefix(session.move.session.Kind, "x."))
		// A watch also records the way to work.
		if t.apart || way != shapeLine || exercise != m.kind {
			d.Kind, d.Activity, d.ModeConfidence = "workout", exercise, 0
		}
		d.Figures.EnergyKcal = round(positive(session.move.session.EnergyKcal), 1)
	}
	if record := t.record(s); record != nil && d.Kind == "workout" {
		d.start, d.end = max(d.start, record.Start), min(d.end, record.End)
	}

	followed := d.findEnds(t, course, w.around)
	arrived := followed || t.closes != 0
	d.measure(t, m)
	d.Why = "one device's unbroken movement"
	switch {
	case d.Inferred:
		d.Why = list(d.Sources) + " gave its ends, and nothing saw the way"
	case len(d.Sources) > 1:
		d.Why = list(d.Sources) + " moved together"
	}
	d.addVitals(w.around, d.Kind != "drive" && d.Kind != "transit")
	d.nameEnds(t.travelling(), w.around)
	purpose := d.explain(t.route(), arrived, w.around)
	d.Summary = d.sayTrip(m, way) + purpose
	if session != nil && session.move.vague {
		d.Summary += "; the recording was left on for " + sayDuration(session.first.End().UnixNano()-session.Start)
	}

	switch {
	case session != nil || t.host.stated != nil:
		d.doubted = d.start
		return d.finish(0)
	case t.closes != 0:
		// A phone often takes a slow bus or a train in a tunnel for a walk.
		if t.alighted && (m.kind != modeDrive || !m.sure()) {
			d.doubted = t.to + longestDoubt
		}
		return d.finish(max(t.closes-d.end, 0))
	case followed:
		d.doubted = t.to + longestDoubt
		return d.finish(0)
	case !slices.ContainsFunc(pieces, func(p *Piece) bool { return p.move != nil && !p.move.sparse }):
		return d.finish(longestStep)
	}
	return d.finish(2 * shortestStay(s))
}

// finishWait completes the scene of a wait between two legs.
func (d *draft) finishWait(course path, around Around) *model.Scene {
	d.Kind, d.Activity, d.Why = "stay", "waiting", list(d.Sources)+" kept still between two legs"
	where := ""
	if course != nil {
		d.Place = placeAt(course.centre(), d.setting)
		d.Place.Name = cmp.Or(d.Place.Name, d.crossed(arriving, d.about(d.start), around))
		where = " at " + model.PlaceMark
	}
	d.Summary = d.sentence("waited" + where + " for " + d.duration())
	return d.finish(0)
}
