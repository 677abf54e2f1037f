package present

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// Now describes each person.
func (f *Frame) Now() event.Now {
	local, _ := f.Local(f.At, "")
	now := event.Now{At: local, People: []event.Presence{}}
	people := f.People()
	// Nobody in particular is listed only for a scene under way, or if there is nobody else.
	if p := f.presence(""); p.Scene != nil || len(people) == 0 && len(p.Evidence) > 0 {
		now.People = append(now.People, p)
	}
	for _, person := range people {
		now.People = append(now.People, f.presence(person))
	}
	return now
}

func (f *Frame) presence(person string) event.Presence {
	p := event.Presence{Person: person, Evidence: []event.Ref{}}
	position := f.Locate(person)
	if !position.Seen.IsZero() {
		p.Seen, _ = f.Local(position.Seen, person)
		p.Place = f.named(position.Place)
		p.Evidence = Cite(p.Evidence, position.Evidence)
	}
	if current := f.current(person); current != nil {
		p.Scene = f.render(current)
		p.Evidence = Cite(p.Evidence, current.First)
		for _, link := range current.Links {
			p.Evidence = Cite(p.Evidence, link.Event)
		}
	}

	served := f.Served(person)
	next := served
	if next == nil {
		next = f.next(person)
	}
	if next != nil {
		p.Next = UpcomingOf(next)
		p.Evidence = Cite(p.Evidence, next.Entry.Ref)
	}
	if approach := f.Approach(person, served); approach != nil {
		p.Trip = &approach.Progress
		p.Evidence = Cite(p.Evidence, approach.Evidence...)
	}
	p.Summary = f.say(&p)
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

func (f *Frame) render(stored *model.Scene) *event.Scene {
	named := *stored
	named.Place, named.Origin = f.named(stored.Place), f.named(stored.Origin)
	scene := memory.Renderer{Gazetteer: noNames, Now: f.At}.Scene(&named)
	return &scene
}

func (f *Frame) next(person string) *calendar.Occurrence {
	for i, o := range f.Upcoming {
		if !o.AllDay && o.Start.After(f.At) && (o.Entry.Person == "" || f.IsFor(person, &o)) {
			return &f.Upcoming[i]
		}
	}
	return nil
}

func (f *Frame) say(p *event.Presence) string {
	// A stay is open through its phone's silence, which must not pass for news.
	const longSilence = time.Hour

	var said []string
	switch {
	case p.Scene != nil && !p.Seen.IsZero() && f.At.Sub(p.Seen) > longSilence:
		said = append(said, p.Scene.Summary, "Last seen "+model.SayDuration(f.At.Sub(p.Seen))+" ago")
	case p.Scene != nil:
		said = append(said, p.Scene.Summary)
	case p.Place != (event.Place{}):
		said = append(said, "Last seen "+towns.AtPlace(p.Place)+", "+model.SayDuration(f.At.Sub(p.Seen))+" ago")
	default:
		said = append(said, "Whereabouts unknown")
	}
	switch {
	case p.Trip != nil:
		said = append(said, sayProgress(p.Trip, p.Next))
	case p.Next != nil && p.Next.Start.Before(f.At):
		said = append(said, Quote(p.Next.Title)+" began "+model.SayDuration(f.At.Sub(p.Next.Start))+" ago")
	case p.Next != nil:
		said = append(said, "Next: "+Quote(p.Next.Title)+" in "+model.SayDuration(p.Next.Start.Sub(f.At)))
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
