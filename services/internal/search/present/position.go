package present

import (
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/travel"
)

const (
	// fresh is how recent a scene's last evidence must be for it to outrank a broader scene, or another device.
	fresh = 15 * time.Minute
	// leavingFor is how long someone who has left a place counts as on their way, before any trip shows it.
	leavingFor = 10 * time.Minute
	// asleepAfter is the silence that shows that a phone gives few fixes.
	asleepAfter = 3 * time.Minute
	// wanderM is how far from a stay its fixes may lie, beyond their accuracy.
	wanderM = 70
	// fastestMPS is the speed beyond which a fix has leapt, unless the trip itself was nearly as fast.
	fastestMPS = 45
	// A return from over unseenM away is doubted for staleFor.
	unseenM, staleFor = 600, 8 * time.Minute
)

// Position is where a person was last known to be.
type Position struct {
	// Place is empty if all that is known is that they left one.
	Place event.Place
	// Left names the place whose geofence or door they last went out of, if nothing has put them anywhere since.
	Left string
	// Point is the last place with coordinates.
	Point    event.Place
	Seen     time.Time
	Evidence event.Ref
	// Journey is the one under way, or nil. It outlasts a short stop, and may be provisional.
	Journey travel.Journey
	// SetOff says that they are on a journey, or have just left for one that no fix shows yet.
	SetOff bool

	// track is the fixes that bear on it, in order.
	track []*model.Evidence
	// sure is when they were surely at Point. Seen may be later, since a stay runs on over coarse and stray fixes
	// until a trip cuts it back.
	sure time.Time
	// stayed says that they have been at Point for longer than a stop on a journey.
	stayed bool
}

// Heard is when a device last gave their position, whether or not that was believed.
func (p *Position) Heard() time.Time {
	if n := len(p.track); n > 0 && p.track[n-1].Time.After(p.Seen) {
		return p.track[n-1].Time
	}
	return p.Seen
}

// Locate finds a person, or with "" whatever is nobody's. A scene has weighed their devices against each other and
// dropped bad fixes, so it comes first. But it trails the evidence, so their own reports then carry it on.
func (f *Frame) Locate(person string) *Position {
	if known := f.positions[person]; known != nil {
		return known
	}
	p := &Position{Journey: f.underWay(person)}
	f.positions[person] = p

	base := f.lastPlaced(person)
	sharp, crossing := f.reportsOf(person, base)
	fixes := believable(sharp)
	p.track = fixes
	// A phone that wakes on the way gives an inferred trip, which ends there for now.
	woke := base != nil && base.IsTrip() && base.Inferred && f.mayGoOn(base)
	switch {
	case base == nil && len(fixes) > 0:
		f.moveTo(p, fixes[len(fixes)-1])
	case base == nil:
	case base.IsTrip() && f.isOpen(base), woke:
		f.followTrip(p, base, fixes, endsInDoubt(base, sharp, fixes))
	default:
		f.followStay(p, base, sharp)
	}
	if p.Journey != nil {
		f.doubtReturn(p, p.Journey[0].Origin, fixes)
	}
	if home := f.Find(HomeName, p.Point); home != nil {
		f.doubtReturn(p, home.Place(), fixes)
	}
	f.cross(p, person, base, crossing)
	p.SetOff = p.SetOff || p.Journey != nil || woke || f.isMoving(fixes) && !f.IsHome(p.Point)
	p.stayed = !p.SetOff && (base == nil || f.At.Sub(arrivalOf(base)) >= travel.LongestStop)
	if p.SetOff && p.Journey == nil && base != nil {
		origin := base.Place
		if woke {
			origin = base.Origin
		}
		p.Journey = provisional(p, person, origin)
	}
	return p
}

// lastPlaced is the latest of a person's scenes that says where they were.
func (f *Frame) lastPlaced(person string) (last *model.Scene) {
	// What a home's sensors put down to someone is less sure than their own devices' word.
	reach := func(s *model.Scene) time.Time {
		end := slices.MinFunc([]time.Time{s.End, f.At}, time.Time.Compare)
		if !s.IsTrip() && s.Kind != "stay" && s.Kind != "appointment" && s.Kind != "workout" {
			return end.Add(-travel.LongestStop)
		}
		return end
	}
	for _, s := range f.Scenes {
		// Nothing says at what time within it an inferred trip was made.
		unknown := s.Place == (event.Place{}) || s.Kind == "leaving" || s.Inferred && s.End.After(f.At)
		if !unknown && travel.Includes(s, person) && (last == nil || !reach(s).Before(reach(last))) {
			last = s
		}
	}
	return last
}

// followTrip goes on from a trip's end or, if that is no guide to where they are now, from its start.
func (f *Frame) followTrip(p *Position, trip *model.Scene, fixes []*model.Evidence, doubtfulEnd bool) {
	if trip.End.After(f.At) || doubtfulEnd {
		f.put(p, trip.Origin, trip.Start, trip.First)
	} else {
		f.put(p, trip.Place, trip.End, trip.First)
	}
	fastest := max(fastestMPS, 2*trip.Figures.MaxSpeedMPS)
	for _, e := range fixes[model.FirstAt(fixes, p.Seen.UnixNano()):] {
		leapt := p.Point.Located() && !travel.Within(p.Point, e.Where(), 2*wanderM+fastest*e.Time.Sub(p.Seen).Seconds())
		if !leapt {
			f.moveTo(p, e)
		}
	}
}

// endsInDoubt reports whether a trip ends with a fix that was not kept.
func endsInDoubt(trip *model.Scene, all, kept []*model.Evidence) bool {
	isAtEnd := func(e *model.Evidence) bool { return e.Time.Equal(trip.End) }
	return slices.ContainsFunc(all, isAtEnd) && !slices.ContainsFunc(kept, isAtEnd)
}

// doubtReturn keeps someone on their way, for a while, if they are back at an earlier place with no fix on the way
// there. A phone that loses the sky repeats where it last knew a Wi-Fi network, and a scene can tell only later.
func (f *Frame) doubtReturn(p *Position, origin event.Place, fixes []*model.Evidence) {
	if !travel.Within(p.Point, origin, 2*wanderM) {
		return
	}
	back := len(fixes)
	for back > 0 && travel.Within(fixes[back-1].Where(), origin, 2*wanderM) {
		back--
	}
	if back == 0 || travel.Within(fixes[back-1].Where(), origin, unseenM) {
		return
	}
	away := fixes[back-1]
	if f.At.Sub(away.Time) <= staleFor || leaptBack(fixes[:back], fixes[back:]) {
		f.moveTo(p, away)
	}
}

// leaptBack reports whether the last few fixes came faster than anyone travels from where more of them agreed.
// A phone that then falls asleep never puts that right.
func leaptBack(earlier, last []*model.Evidence) bool {
	if len(last) == 0 {
		return false
	}
	away := earlier[len(earlier)-1]
	reachM := unseenM + fastestMPS*last[len(last)-1].Time.Sub(away.Time).Seconds()
	agreeing := model.Filter(since(earlier, away.Time.Add(-staleFor)), func(e *model.Evidence) bool {
		return travel.Within(e.Where(), away.Where(), unseenM)
	})
	return len(agreeing) > len(last) && !travel.Within(away.Where(), last[0].Where(), reachM)
}

// isMoving reports whether the last few minutes' fixes have gained ground. A stay that is that new may yet be undone.
func (f *Frame) isMoving(fixes []*model.Evidence) bool {
	fixes = fixes[model.FirstAt(fixes, f.At.Add(-travel.LongestStop).UnixNano()):]
	if len(fixes) < 3 {
		return false
	}
	first, middle, last := fixes[0].Where(), fixes[len(fixes)/2].Where(), fixes[len(fixes)-1].Where()
	// One leap is no way, so the middle must lie apart from both ends.
	return !travel.Within(first, last, 2*wanderM) && !travel.Within(first, middle, wanderM/2) && !travel.Within(middle, last, wanderM/2)
}

// leaptFromRest reports whether a fix is farther than anyone gets in the first minutes of a trip.
func leaptFromRest(p *Position, fix *model.Evidence) bool {
	const townMPS = 20

	since := fix.Time.Sub(p.Seen)
	return p.Point.Located() && since > 0 && since < staleFor && !travel.Within(p.Point, fix.Where(), 2*wanderM+townMPS*since.Seconds())
}

// cross applies the last crossing of a geofence or of the front door, unless a trip says more.
func (f *Frame) cross(p *Position, person string, base *model.Scene, crossing *model.Evidence) {
	var (
		at   time.Time
		name string
		ref  event.Ref
		left = true
	)
	for _, s := range f.Scenes {
		if s.Kind == "leaving" && person != "" && travel.Includes(s, person) && !s.End.After(f.At) && s.End.After(at) {
			at, name, ref = s.End, s.Place.Name, s.First
		}
	}
	seen := p.Seen
	if crossing != nil && at.Sub(crossing.Time) < travel.LongestStop {
		seen = p.sure
		d := crossing.Data.(*event.LocationTransition)
		at, name, ref, left = crossing.Time, Clip(d.Place), crossing.Ref, d.Direction == "leave"
	}
	if at.IsZero() || base != nil && base.IsTrip() && at.Sub(base.End) < travel.LongestStop {
		return
	}

	switch justLeft := left && f.At.Sub(at) < leavingFor; {
	case !left && !at.Before(p.Seen):
		p.SetOff = false
		f.put(p, event.Place{Name: name}, at, ref)
	case left && !at.Before(seen):
		p.Place, p.Seen, p.Evidence = event.Place{}, at, ref
		p.sure = at
		p.Left, p.SetOff = name, true
		// To leave a place they must have been there, wherever they were seen before.
		if place := f.Find(name, p.Point); place != nil && p.Point.Located() && !travel.Within(p.Point, place.Place(), place.RadiusM+unseenM) {
			p.Point = place.Place()
		}
	case justLeft && (base == nil || base.Start.Before(at)):
		// The next few fixes may still be of the place.
		if !p.SetOff {
			p.sure = at
		}
		p.Left, p.SetOff = name, true
	case justLeft:
		p.SetOff = p.SetOff || likeness(f.Name(p.Point), name) == 0
	}
}

func (f *Frame) moveTo(p *Position, fix *model.Evidence) { f.put(p, fix.Where(), fix.Time, fix.Ref) }

func (f *Frame) put(p *Position, place event.Place, seen time.Time, ref event.Ref) {
	p.Place, p.Seen, p.Evidence = place, seen, ref
	p.sure = seen
	if place.Located() {
		p.Point = place
	} else if known := f.Find(place.Name, p.Point); known != nil {
		p.Point = known.Place()
	} else {
		p.Point = event.Place{}
	}
}
