package present

import (
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/travel"
)

// followStay keeps someone where a scene has or left them, unless their latest fixes agree that they have gone.
func (f *Frame) followStay(p *Position, stay *model.Scene, fixes []*model.Evidence) {
	f.put(p, stay.Place, slices.MinFunc([]time.Time{stay.End, f.At}, time.Time.Compare), stay.First)
	from := arrivalOf(stay)
	fixes = since(fixes, from)
	kept := believable(fixes)
	near := len(kept)
	for near > 0 && !isNear(kept[near-1], p.Point) {
		near--
	}
	switch {
	case near > 0:
		p.sure = kept[near-1].Time
	// Fixes from before the evidence's reach may have borne out a stay that ended then.
	case p.Point.Located() && f.At.Sub(stay.End) < EvidenceReach:
		p.sure = from
	}
	if len(fixes) == 0 {
		return
	}

	// A vague fix can bear out that they have gone, but not that they are back.
	last, away := kept[len(kept)-1], 0
	if near < len(kept) {
		away = len(model.Filter(since(fixes, kept[near].Time), func(e *model.Evidence) bool { return !isNear(e, p.Point) }))
	}
	switch {
	case away == 0 && last.Time.After(p.Seen):
		p.Seen, p.Evidence = last.Time, last.Ref
	case away == 0, p.Seen.Sub(last.Time) > travel.LongestStop, leaptFromRest(p, last):
	// One fix is enough from a phone that has slept.
	case away > 1 || last.Time.Sub(stay.End) > asleepAfter:
		// Had they stopped anywhere, that would be the last scene.
		p.SetOff = p.Point.Located() && f.At.Sub(last.Time) < leavingFor
		f.moveTo(p, last)
	// The stay took this fix in as a stray, but it does not show that they are still there.
	case p.Seen.Sub(last.Time) < Call:
		p.Seen = p.sure
	}
}

// arrivalOf is when a scene brought its people to its place.
func arrivalOf(s *model.Scene) time.Time {
	if s.IsTrip() {
		return s.End
	}
	return s.Start
}

func isNear(fix *model.Evidence, place event.Place) bool {
	return travel.Within(place, fix.Where(), wanderM+accuracyOf(fix))
}
