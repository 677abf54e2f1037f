// Package present says where a household's people are, what they are doing and what is next.
// Like the rest of the core it has no clock: the caller says when now is.
package present

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

const (
	// SceneReach and EvidenceReach are how far back Now needs scenes and evidence.
	SceneReach    = 36 * time.Hour
	EvidenceReach = 3 * time.Hour
	// lookahead is how far ahead the next appointment is looked for.
	lookahead = 7 * 24 * time.Hour

	// fresh is how recent a scene's last evidence must be for it to outrank a broader scene.
	fresh = 15 * time.Minute
	// maxNameRunes bounds a name from users' text.
	maxNameRunes = 80
)

// view is what the present is read from.
type view struct {
	at       time.Time
	scenes   []*model.Scene
	recent   []*model.Evidence
	upcoming []calendar.Occurrence
	name     func(event.Place) string
	clocks   *memory.Clocks
}

// Now describes the household at a time, from the scenes within SceneReach before it and the
// sorted evidence within EvidenceReach. Name gives a place's known name, or "".
func Now(at time.Time, scenes []*model.Scene, recent []*model.Evidence, cal *calendar.Calendar,
	name func(event.Place) string, s *settings.Household) event.Now {
	v := &view{at: at, name: name, upcoming: cal.Between(at.Add(-time.Hour).UnixNano(), at.Add(lookahead).UnixNano())}
	people := map[string]bool{}
	for _, scene := range scenes {
		if !scene.Start.After(at) {
			v.scenes = append(v.scenes, scene)
			for _, person := range scene.People {
				people[person] = true
			}
		}
	}
	for _, e := range recent {
		if !e.Time.After(at) {
			v.recent = append(v.recent, e)
			people[e.Person] = true
		}
	}
	for _, o := range v.upcoming {
		people[o.Entry.Person] = true
	}
	people[""] = true

	v.clocks = memory.NewClocks(s, v.scenes...)
	local, _ := v.clocks.Local(at, "")
	now := event.Now{At: local, People: []event.Presence{}}
	for _, person := range slices.Sorted(maps.Keys(people)) {
		// Nobody in particular is listed only for a scene under way, or if there is nobody else.
		if p := v.presence(person); person != "" || p.Scene != nil || len(people) == 1 && len(p.Evidence) > 0 {
			now.People = append(now.People, p)
		}
	}
	return now
}

func (v *view) presence(person string) event.Presence {
	p := event.Presence{Person: person, Evidence: []event.Ref{}}
	current := v.current(person)
	v.locate(&p, current)
	if current != nil {
		p.Scene = v.render(current)
		cite(&p, current.First)
		for _, link := range current.Links {
			cite(&p, link.Event)
		}
	}

	if o, served := v.next(person, current); o != nil {
		p.Next = &event.Upcoming{Title: o.Title, Place: o.Place, Start: o.Start, End: o.End, Entry: o.Entry.Ref}
		cite(&p, o.Entry.Ref)
		if served {
			v.estimate(&p, current)
		}
	}
	p.Summary = v.say(&p)
	return p
}

func cite(p *event.Presence, ref event.Ref) {
	if !slices.Contains(p.Evidence, ref) {
		p.Evidence = append(p.Evidence, ref)
	}
}

func includes(scene *model.Scene, person string) bool {
	return slices.Contains(scene.People, person) || person == "" && len(scene.People) == 0
}

// kindPriority ranks the kinds of scene by how much they say about what someone is doing.
// A moment says nothing of it.
var kindPriority = map[string]int{
	"charging": 1, "stay": 2, "conversation": 3, "appointment": 4, "activity": 5, "arriving": 5, "leaving": 5,
	"call": 6, "sleep": 7, "walk": 8, "ride": 8, "transit": 8, "drive": 8, "workout": 9,
}

// current is the person's scene under way: the fresh one of the highest priority, or else the latest.
func (v *view) current(person string) *model.Scene {
	rank := func(scene *model.Scene) int {
		if v.at.Sub(scene.End) > fresh {
			return 0
		}
		return kindPriority[scene.Kind]
	}
	var best *model.Scene
	for _, scene := range v.scenes {
		if !includes(scene, person) || kindPriority[scene.Kind] == 0 || !v.at.Before(scene.Closes) && v.at.After(scene.End) {
			continue
		}
		// Nothing says at what time within it an inferred trip was made.
		if scene.Inferred {
			continue
		}
		if best == nil || cmp.Or(cmp.Compare(rank(scene), rank(best)), scene.End.Compare(best.End), cmp.Compare(scene.ID, best.ID)) > 0 {
			best = scene
		}
	}
	return best
}

// locate finds where a person was last known to be. A scene under way has already weighed its
// devices against each other, so it comes before any single report.
func (v *view) locate(p *event.Presence, current *model.Scene) {
	var from event.Ref
	offer := func(place event.Place, seen time.Time, ref event.Ref) {
		if seen.After(v.at) {
			seen = v.at
		}
		if !seen.Before(p.Seen) {
			p.Seen, _ = v.clocks.Local(seen, p.Person)
			p.Place, from = place, ref
		}
	}

	// When now is in the past, a scene may go on beyond it, and its last point is not where they were then.
	if current != nil && current.Place != (event.Place{}) && (!current.IsTrip() || !current.End.After(v.at)) {
		offer(current.Place, current.End, current.First)
	} else {
		for _, scene := range v.scenes {
			if includes(scene, p.Person) && scene.Place != (event.Place{}) && scene.Kind != "leaving" && !scene.End.After(v.at) {
				offer(scene.Place, scene.End, scene.First)
			}
		}
		for _, e := range v.recent {
			if place, ok := reportedPlace(e); ok && e.Person == p.Person && (p.Person != "" || current != nil && slices.Contains(current.Sources, e.Source)) {
				offer(place, e.Time, e.Ref)
			}
		}
	}
	if !p.Seen.IsZero() {
		p.Place = v.named(p.Place)
		cite(p, from)
	}
}

// reportedPlace is where an event puts its person. Leaving a place puts them nowhere known.
func reportedPlace(e *model.Evidence) (event.Place, bool) {
	switch d := e.Data.(type) {
	case *event.LocationFix:
		return event.Place{Lat: d.Lat, Lon: d.Lon}, d.Lat != 0 || d.Lon != 0
	case *event.LocationTransition:
		if d.Direction == "enter" {
			return event.Place{Name: text.Clip(d.Place, maxNameRunes)}, true
		}
		return event.Place{}, true
	}
	return event.Place{}, false
}

func (v *view) named(place event.Place) event.Place {
	place.Name = cmp.Or(v.name(place), place.Name)
	return towns.Locate(place)
}

var noNames = graph.NewGazetteer(nil)

func (v *view) render(stored *model.Scene) *event.Scene {
	named := *stored
	named.Place, named.Origin = v.named(stored.Place), v.named(stored.Origin)
	scene := memory.Renderer{Gazetteer: noNames, Now: v.at}.Scene(&named)
	return &scene
}

// next is the appointment that the person's trip serves or, failing that, their next one.
func (v *view) next(person string, current *model.Scene) (next *calendar.Occurrence, served bool) {
	for i := range v.upcoming {
		o := &v.upcoming[i]
		if o.AllDay {
			continue
		}
		if current != nil && current.IsTrip() && o.Start.Sub(current.Start) < SceneReach/2 &&
			slices.ContainsFunc(current.Links, func(l event.Link) bool { return l.Event == o.Entry.Ref }) {
			return o, true
		}
		if next == nil && o.Start.After(v.at) && fusion.Attends(person, *o) {
			next = o
		}
	}
	return next, false
}

func (v *view) say(p *event.Presence) string {
	var said []string
	switch {
	case p.Scene != nil:
		said = append(said, p.Scene.Summary)
	case p.Place != (event.Place{}):
		said = append(said, "Last seen "+towns.AtPlace(p.Place)+", "+model.SayDuration(v.at.Sub(p.Seen))+" ago")
	default:
		said = append(said, "Whereabouts unknown")
	}
	switch {
	case p.Trip != nil:
		said = append(said, sayProgress(p.Trip, p.Next))
	case p.Next != nil:
		said = append(said, "Next: “"+text.Clip(p.Next.Title, maxNameRunes)+"” in "+model.SayDuration(p.Next.Start.Sub(v.at)))
	}
	return strings.Join(said, ". ") + "."
}
