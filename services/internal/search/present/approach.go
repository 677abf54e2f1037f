package present

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/travel"
)

const (
	// arrivedM is the least distance from a place at which someone has reached it, since they must park somewhere.
	arrivedM = 150
	// earlyBy is how early someone can come to an appointment and go again, as to drop a child off.
	earlyBy = 45 * time.Minute
	// GivenUp is how long after an appointment's start nobody is taken to be going any more.
	GivenUp = 30 * time.Minute
	// Call is the shortest time at a place that is more than passing it.
	Call = 45 * time.Second
	// unseenFor is how long ago someone may have set off without their phone having woken.
	unseenFor = 5 * time.Minute
	// paceReach is how far back fixes show the pace of a trip.
	paceReach = 20 * time.Minute
)

// Approach is how someone stands against an appointment that they have not reached.
type Approach struct {
	event.Progress
	// Earliest is when a good run would arrive. For someone who has not been seen since, it may be past.
	Earliest time.Time
	// Navigated says that the navigation gave the time, and so that it does not waver.
	Navigated bool
	// Takes is how long the rest of the way is likely to take.
	Takes    time.Duration
	Evidence []event.Ref
}

// HasPlace reports whether an occurrence is one to travel to.
func HasPlace(o *calendar.Occurrence) bool {
	// Outlook keeps a meeting that is called off, under such a title.
	first, _, marked := strings.Cut(strings.ReplaceAll(text.Fold(o.Title), "：", ":"), ":")
	return !o.AllDay && !fusion.IsRemote(o.Place) && (!marked || !calledOff[first])
}

var calledOff = text.WordSet("canceled cancelled declined abgesagt annule geannuleerd 已取消")

// opensAt is the earliest that someone can come for an appointment and go again. Nobody is fetched early.
func opensAt(o *calendar.Occurrence) time.Time {
	title := spaced(o.Title)
	if slices.ContainsFunc([]string{" pick ", " pickup ", " collect ", " fetch ", " 接 "}, func(word string) bool { return strings.Contains(title, word) }) {
		return o.Start.Add(-earlyBy / 3)
	}
	return o.Start.Add(-earlyBy)
}

// destination is where an occurrence takes place, or nil. An entry with no place may be named after one.
func (f *Frame) destination(o *calendar.Occurrence, near event.Place) *event.Entity {
	if o.Place != "" {
		return f.Find(o.Place, near)
	}
	if place := f.Find(o.Title, near); place != nil && isSameName(place.Name, o.Title) {
		return place
	}
	return nil
}

// Reached reports whether a person is at an appointment's place, or has been there for it.
func (f *Frame) Reached(person string, o *calendar.Occurrence) bool {
	p := f.Locate(person)
	there := f.placeTest(o, p.Point)
	if there(p.Place) || there(p.Point) || f.calledAt(person, there, opensAt(o)) {
		return true
	}
	return slices.ContainsFunc(f.Scenes, func(s *model.Scene) bool {
		if !travel.Includes(s, person) {
			return false
		}
		if s.IsTrip() || s.Kind == "arriving" {
			// A trip that has only just ended is where its latest fix is, which Locate has weighed.
			goesOn := s.IsTrip() && s.Place.Located() && f.At.Sub(s.End) < vagueFor
			return !goesOn && !s.End.After(f.At) && s.End.After(opensAt(o)) && there(s.Place)
		}
		attended := s.Kind == "appointment" && serves(s, o)
		return (attended || there(s.Place)) && !f.At.Before(o.Start) && !s.End.Before(o.Start)
	})
}

// calledAt reports whether a person's fixes show them come to a place since a time, and stop there. A short call may
// be in the middle of a trip.
func (f *Frame) calledAt(person string, there func(event.Place) bool, from time.Time) bool {
	// Until it is clear whether they stop or pass, fixes may wander in and out.
	const unclearFor = 2 * time.Minute

	j := f.Locate(person).Journey
	fixes := model.Filter(since(f.Recent, from), func(e *model.Evidence) bool {
		carries := j != nil && isCar(e.Source) && !e.Time.Before(j[0].Start) && isSourceOf(e, j.Last())
		return (e.Person == person && person != "" || carries) && f.isSharpFix(e)
	})
	came := map[string]time.Time{} // By device. It is zero while that is elsewhere.
	for _, e := range believable(fixes) {
		switch at, wasElsewhere := came[e.Source]; {
		case !there(e.Where()):
			came[e.Source] = time.Time{}
		case !wasElsewhere:
		case f.At.Sub(e.Time) < unclearFor:
			return true
		case at.IsZero():
			came[e.Source] = e.Time
		case e.Time.Sub(at) >= Call:
			return true
		}
	}
	// A device that came and then fell silent has stopped there.
	for _, at := range came {
		if !at.IsZero() {
			return true
		}
	}
	return false
}

// placeTest tells whether a place is an occurrence's: by distance if that is on the map, and else by name.
func (f *Frame) placeTest(o *calendar.Occurrence, near event.Place) func(event.Place) bool {
	to := f.destination(o, near)
	return func(p event.Place) bool {
		if to != nil && p.Located() {
			return travel.Within(p, to.Place(), max(to.RadiusM, arrivedM))
		}
		return p.Name != "" && likeness(p.Name, o.Place) > 0
	}
}

func serves(scene *model.Scene, o *calendar.Occurrence) bool {
	// Every occurrence of a series has the same entry.
	return o.Start.Sub(scene.Start).Abs() < SceneReach/3 && slices.ContainsFunc(scene.Links, func(l event.Link) bool { return l.Event == o.Entry.Ref })
}

// Approach is nil if there is no occurrence, the person has reached it, or nothing says how far it is.
func (f *Frame) Approach(person string, o *calendar.Occurrence) *Approach {
	if o == nil || f.Reached(person, o) {
		return nil
	}
	p := f.Locate(person)
	a := &Approach{Progress: event.Progress{Destination: o.Place}, Evidence: Cite(nil, o.Entry.Ref, p.Evidence)}
	way := travel.Way{Person: person, From: p.Point, At: f.At, Journey: p.Journey, Fixes: f.fixes(p)}
	if to := f.destination(o, p.Point); to != nil {
		way.To = to.Place()
	}
	if !f.navigate(a, p, &way, o) {
		if !way.From.Located() || !way.To.Located() {
			return nil
		}
		f.depart(a, p, f.History().Estimate(way))
	}

	if a.ETA.Before(f.At) {
		a.ETA = f.At
	}
	a.Takes = a.ETA.Sub(f.At)
	a.ETA, _ = f.Local(a.ETA.Round(time.Second).UTC(), person)
	a.SpareS = o.Start.Sub(a.ETA).Round(time.Second).Seconds()
	if p.Journey != nil {
		// They go back, and then come this far again.
		again := 2*way.Came() + Minutes(f.Setting.Strategy.Alerts.FetchMinutes)
		a.TurnBackETA = a.ETA.Add(again).Round(time.Second)
		a.CanTurnBack = !a.TurnBackETA.After(o.Start)
	}
	return a
}

// depart times a way from where the person was last seen. On a journey they have gone on since; otherwise
// they set off now.
func (f *Frame) depart(a *Approach, p *Position, e travel.Estimate) {
	likely, earliest := p.Seen, p.Seen
	if !p.SetOff {
		likely = f.At
		earliest = slices.MaxFunc([]time.Time{p.sure, f.At.Add(-unseenFor)}, time.Time.Compare)
	} else if p.Journey == nil {
		// Their fixes may still be those of the place that they left.
		earliest = p.sure.Add(-unseenFor / 2)
	}
	a.ETA, a.Earliest, a.Basis = likely.Add(e.Likely), earliest.Add(e.Least), e.Basis
}

// fixes is the latest of one device of the trip under way.
func (f *Frame) fixes(p *Position) []*model.Evidence {
	if p.Journey == nil {
		return nil
	}
	trip := p.Journey.Last()
	from := max(p.Journey[0].Start.UnixNano(), f.At.Add(-paceReach).UnixNano())
	var fixes []*model.Evidence
	source := ""
	for _, e := range slices.Backward(f.Recent[model.FirstAt(f.Recent, from):]) {
		if f.isSharpFix(e) && isSourceOf(e, trip) && cmp.Or(source, e.Source) == e.Source {
			source = e.Source
			fixes = append(fixes, e)
		}
	}
	slices.Reverse(fixes)
	return believable(fixes)
}
