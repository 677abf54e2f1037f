package present

import (
	"cmp"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/travel"
)

// fresh is how recent a scene's last evidence must be for it to outrank a broader scene.
const fresh = 15 * time.Minute

// Position is where a person was last known to be.
type Position struct {
	// Place is empty if all that is known is that they left one, whose name is Left.
	Place event.Place
	Left  string
	// Point is the last place with coordinates.
	Point    event.Place
	Seen     time.Time
	Evidence event.Ref
	// Journey is the one under way, or nil. It outlasts a short stop.
	Journey travel.Journey

	scene *model.Scene
}

// Locate finds a person, or with "" whatever is nobody's. A scene under way has already weighed their
// devices against each other, so it comes before any single report.
func (m *Moment) Locate(person string) *Position {
	if known := m.positions[person]; known != nil {
		return known
	}
	p := &Position{scene: m.current(person)}
	m.positions[person] = p

	current := p.scene
	// When now is in the past, a trip may go on beyond it, and its last point is not where they were then.
	trusted := current != nil && current.Place != (event.Place{}) && current.Kind != "leaving" && (!current.IsTrip() || !current.End.After(m.At))
	if trusted {
		m.offer(p, current.Place, "", current.End, current.First)
	} else {
		m.offerScenes(p, person)
	}
	for _, e := range m.Recent {
		ofScene := current != nil && slices.Contains(current.Sources, e.Source)
		if e.Person != person || person == "" && !ofScene {
			continue
		}
		switch d := e.Data.(type) {
		case *event.LocationFix:
			if m.isSharp(d) && (!trusted || ofScene && current.IsTrip()) {
				m.offer(p, e.Where(), "", e.Time, e.Ref)
			}
		case *event.LocationTransition:
			switch {
			case trusted && current.IsTrip():
			case d.Direction == "enter":
				m.offer(p, event.Place{Name: Clip(d.Place)}, "", e.Time, e.Ref)
			default:
				m.offer(p, event.Place{}, Clip(d.Place), e.Time, e.Ref)
			}
		}
	}
	p.Journey = m.underWay(person)
	return p
}

func (m *Moment) isSharp(fix *event.LocationFix) bool {
	return (fix.Lat != 0 || fix.Lon != 0) && (fix.AccuracyM == nil || *fix.AccuracyM <= m.Setting.Strategy.Fusion.WorstAccuracyM)
}

func (m *Moment) offerScenes(p *Position, person string) {
	for _, scene := range m.Scenes {
		switch {
		case !travel.Includes(scene, person) || scene.Place == (event.Place{}) || scene.End.After(m.At):
		case scene.Kind == "leaving":
			m.offer(p, event.Place{}, scene.Place.Name, scene.End, scene.First)
		default:
			m.offer(p, scene.Place, "", scene.End, scene.First)
		}
	}
}

// offer moves a position, unless it is newer.
func (m *Moment) offer(p *Position, place event.Place, left string, seen time.Time, ref event.Ref) {
	if seen.After(m.At) {
		seen = m.At
	}
	if seen.Before(p.Seen) {
		return
	}
	p.Place, p.Left, p.Seen, p.Evidence = place, left, seen, ref
	if place.Located() {
		p.Point = place
	} else if known := m.Find(place.Name, p.Point); known != nil {
		p.Point = known.Place()
	} else if place.Name != "" {
		p.Point = event.Place{}
	}
}

// kindPriority ranks the kinds of scene by how much they say about what someone is doing.
// A moment says nothing of it.
var kindPriority = map[string]int{
	"charging": 1, "stay": 2, "conversation": 3, "appointment": 4, "activity": 5, "arriving": 5, "leaving": 5,
	"call": 6, "sleep": 7, "walk": 8, "ride": 8, "transit": 8, "drive": 8, "workout": 9,
}

func (m *Moment) isOpen(scene *model.Scene) bool {
	return m.At.Before(scene.Closes) || !m.At.After(scene.End)
}

// current is the person's scene under way: the fresh one of the highest priority, or else the latest.
func (m *Moment) current(person string) *model.Scene {
	rank := func(scene *model.Scene) int {
		if m.At.Sub(scene.End) > fresh {
			return 0
		}
		return kindPriority[scene.Kind]
	}
	var best *model.Scene
	for _, scene := range m.Scenes {
		// Nothing says at what time within it an inferred trip was made.
		if !travel.Includes(scene, person) || kindPriority[scene.Kind] == 0 || !m.isOpen(scene) || scene.Inferred {
			continue
		}
		if best == nil || cmp.Or(cmp.Compare(rank(scene), rank(best)), scene.End.Compare(best.End), cmp.Compare(scene.ID, best.ID)) > 0 {
			best = scene
		}
	}
	return best
}

func (m *Moment) underWay(person string) travel.Journey {
	journeys := travel.JourneysOf(person, m.Scenes)
	if len(journeys) == 0 {
		return nil
	}
	j := journeys[len(journeys)-1]
	last := j.Last()
	waiting := slices.ContainsFunc(m.Scenes, func(s *model.Scene) bool {
		return s.Activity == "waiting" && travel.Includes(s, person) && m.isOpen(s) && !s.Start.Before(last.Start)
	})
	stopped := m.At.Sub(last.End) < travel.LongestStop && !m.IsHome(last.Place)
	if m.isOpen(last) || stopped || waiting {
		return j
	}
	return nil
}
