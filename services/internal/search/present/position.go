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
	// Journey is the one under way, or nil. It outlasts a short stop.
	Journey travel.Journey
	// SetOff says that they are on a journey, or have just left for one that no trip shows yet.
	SetOff bool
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
	fixes, crossing := f.reportsOf(person, base)
	switch {
	case base == nil && len(fixes) > 0:
		f.moveTo(p, fixes[len(fixes)-1])
	case base == nil:
	case base.IsTrip() && f.isOpen(base):
		f.followTrip(p, base, fixes)
	default:
		f.followStay(p, base, fixes)
	}
	if p.Journey != nil {
		f.doubtReturn(p, p.Journey[0].Origin, fixes)
	}
	if home := f.Find(HomeName, p.Point); home != nil {
		f.doubtReturn(p, home.Place(), fixes)
	}
	f.cross(p, person, base, crossing)
	p.SetOff = p.SetOff || p.Journey != nil || f.isMoving(fixes) && !f.IsHome(p.Point)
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

// reportsOf is a person's sharp fixes that bear on a scene, in order, and their last crossing of a geofence.
func (f *Frame) reportsOf(person string, base *model.Scene) (fixes []*model.Evidence, crossing *model.Evidence) {
	for _, e := range f.Recent {
		ofScene := base != nil && slices.Contains(base.Sources, e.Source)
		if e.Person != person || person == "" && !ofScene {
			continue
		}
		switch d := e.Data.(type) {
		case *event.LocationFix:
			// A device that the scene left out may lie somewhere else.
			if f.isSharp(d) && (base == nil || ofScene || e.Time.Sub(base.End) > fresh) {
				fixes = append(fixes, e)
			}
		case *event.LocationTransition:
			crossing = e
		}
	}
	return fixes, crossing
}

func (f *Frame) isSharp(fix *event.LocationFix) bool {
	return (fix.Lat != 0 || fix.Lon != 0) && (fix.AccuracyM == nil || *fix.AccuracyM <= f.Setting.Strategy.Fusion.WorstAccuracyM)
}

func (f *Frame) followTrip(p *Position, trip *model.Scene, fixes []*model.Evidence) {
	if trip.End.After(f.At) {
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

// doubtReturn keeps someone on their way, for a while, if they are back at an earlier place with no fix on the way
// there. A phone that loses the sky repeats where it last knew a Wi-Fi network, and a scene can tell only later.
func (f *Frame) doubtReturn(p *Position, origin event.Place, fixes []*model.Evidence) {
	if !travel.Within(p.Point, origin, 2*wanderM) {
		return
	}
	for _, e := range slices.Backward(fixes[model.FirstAt(fixes, f.At.Add(-staleFor).UnixNano()):]) {
		if travel.Within(e.Where(), origin, 2*wanderM) {
			continue
		}
		if !travel.Within(e.Where(), origin, unseenM) {
			f.moveTo(p, e)
		}
		return
	}
}

// followStay keeps someone where a scene has or left them, unless their latest fixes agree that they have gone.
func (f *Frame) followStay(p *Position, stay *model.Scene, fixes []*model.Evidence) {
	f.put(p, stay.Place, slices.MinFunc([]time.Time{stay.End, f.At}, time.Time.Compare), stay.First)
	from := stay.Start
	if stay.IsTrip() {
		from = stay.End
	}
	fixes = fixes[model.FirstAt(fixes, from.UnixNano()):]
	away := 0
	for _, e := range slices.Backward(fixes) {
		reach := float64(wanderM)
		if accuracy := e.Data.(*event.LocationFix).AccuracyM; accuracy != nil {
			reach += *accuracy
		}
		if travel.Within(p.Point, e.Where(), reach) {
			break
		}
		away++
	}
	if len(fixes) == 0 {
		return
	}
	last := fixes[len(fixes)-1]
	switch {
	case away == 0 && last.Time.After(p.Seen):
		p.Seen, p.Evidence = last.Time, last.Ref
	case away == 0, p.Seen.Sub(last.Time) > travel.LongestStop, leaptFromRest(p, last):
	// One fix is enough from a phone that has slept.
	case away > 1 || last.Time.Sub(stay.End) > asleepAfter:
		// Had they stopped anywhere, that would be the last scene.
		p.SetOff = p.Point.Located() && f.At.Sub(last.Time) < leavingFor
		f.moveTo(p, last)
	}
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
	if crossing != nil && at.Sub(crossing.Time) < travel.LongestStop {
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
	case left && !at.Before(p.Seen):
		p.Place, p.Seen, p.Evidence = event.Place{}, at, ref
		p.Left, p.SetOff = name, true
	case justLeft && (base == nil || base.Start.Before(at)):
		// The next few fixes may still be of the place.
		p.Left, p.SetOff = name, true
	case justLeft:
		p.SetOff = p.SetOff || likeness(f.Name(p.Point), name) == 0
	}
}

func (f *Frame) moveTo(p *Position, fix *model.Evidence) { f.put(p, fix.Where(), fix.Time, fix.Ref) }

func (f *Frame) put(p *Position, place event.Place, seen time.Time, ref event.Ref) {
	p.Place, p.Seen, p.Evidence = place, seen, ref
	if place.Located() {
		p.Point = place
	} else if known := f.Find(place.Name, p.Point); known != nil {
		p.Point = known.Place()
	} else {
		p.Point = event.Place{}
	}
}
