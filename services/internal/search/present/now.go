package present

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// Now describes each person.
func (m *Moment) Now() event.Now {
	local, _ := m.Local(m.At, "")
	now := event.Now{At: local, People: []event.Presence{}}
	people := m.People()
	// Nobody in particular is listed only for a scene under way, or if there is nobody else.
	if p := m.presence(""); p.Scene != nil || len(people) == 0 && len(p.Evidence) > 0 {
		now.People = append(now.People, p)
	}
	for _, person := range people {
		now.People = append(now.People, m.presence(person))
	}
	return now
}

func (m *Moment) presence(person string) event.Presence {
	p := event.Presence{Person: person, Evidence: []event.Ref{}}
	position := m.Locate(person)
	if !position.Seen.IsZero() {
		p.Seen, _ = m.Local(position.Seen, person)
		p.Place = m.named(position.Place)
		p.Evidence = Cite(p.Evidence, position.Evidence)
	}
	if current := m.current(person); current != nil {
		p.Scene = m.render(current)
		p.Evidence = Cite(p.Evidence, current.First)
		for _, link := range current.Links {
			p.Evidence = Cite(p.Evidence, link.Event)
		}
	}

	served := m.Served(person)
	next := served
	if next == nil {
		next = m.next(person)
	}
	if next != nil {
		p.Next = UpcomingOf(next)
		p.Evidence = Cite(p.Evidence, next.Entry.Ref)
	}
	if approach := m.Approach(person, served); approach != nil {
		p.Trip = &approach.Progress
		p.Evidence = Cite(p.Evidence, approach.Evidence...)
	}
	p.Summary = m.say(&p)
	return p
}

// Cite adds the events that a list lacks.
func Cite(cited []event.Ref, more ...event.Ref) []event.Ref {
	for _, ref := range more {
		if ref != (event.Ref{}) && !slices.Contains(cited, ref) {
			cited = append(cited, ref)
		}
	}
	return cited
}

// UpcomingOf is an occurrence's public form.
func UpcomingOf(o *calendar.Occurrence) *event.Upcoming {
	return &event.Upcoming{Title: o.Title, Place: o.Place, Start: o.Start, End: o.End, Entry: o.Entry.Ref}
}

var noNames = graph.NewGazetteer(nil)

func (m *Moment) render(stored *model.Scene) *event.Scene {
	named := *stored
	named.Place, named.Origin = m.named(stored.Place), m.named(stored.Origin)
	scene := memory.Renderer{Gazetteer: noNames, Now: m.At}.Scene(&named)
	return &scene
}

func (m *Moment) next(person string) *calendar.Occurrence {
	for i, o := range m.Upcoming {
		if !o.AllDay && o.Start.After(m.At) && fusion.Attends(person, o) {
			return &m.Upcoming[i]
		}
	}
	return nil
}

func (m *Moment) say(p *event.Presence) string {
	var said []string
	switch {
	case p.Scene != nil:
		said = append(said, p.Scene.Summary)
	case p.Place != (event.Place{}):
		said = append(said, "Last seen "+towns.AtPlace(p.Place)+", "+model.SayDuration(m.At.Sub(p.Seen))+" ago")
	default:
		said = append(said, "Whereabouts unknown")
	}
	switch {
	case p.Trip != nil:
		said = append(said, sayProgress(p.Trip, p.Next))
	case p.Next != nil && p.Next.Start.Before(m.At):
		said = append(said, Quote(p.Next.Title)+" began "+model.SayDuration(m.At.Sub(p.Next.Start))+" ago")
	case p.Next != nil:
		said = append(said, "Next: "+Quote(p.Next.Title)+" in "+model.SayDuration(p.Next.Start.Sub(m.At)))
	}
	return strings.Join(said, ". ") + "."
}

// Quote sets a user's text apart in a sentence.
func Quote(s string) string { return "“" + Clip(s) + "”" }

// Clip bounds a name from users' text.
func Clip(s string) string { return text.Clip(s, maxNameRunes) }

func sayProgress(p *event.Progress, next *event.Upcoming) string {
	margin := func(arrival time.Time) string {
		spare := next.Start.Sub(arrival)
		if spare < 0 {
			return model.SayDuration(-spare) + " late"
		}
		return "with " + model.SayDuration(spare) + " to spare"
	}
	return "Arriving at " + p.ETA.Format("15:04") + " for " + Quote(next.Title) + ", " + margin(p.ETA) +
		"; turning back would arrive at " + p.TurnBackETA.Format("15:04") + ", " + margin(p.TurnBackETA)
}
