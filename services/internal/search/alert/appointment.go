package alert

import (
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/present"
)

const (
	// Setting off is remembered for a while, by asking about each step of the time before.
	setOffMemory, step = 3 * time.Minute, 20 * time.Second
	// closeSlack is the time to spare under which every move counts.
	closeSlack = 10 * time.Minute
	// staleAfter is the age at which a summary says when someone was last seen.
	staleAfter = time.Hour
)

// goer is someone who has yet to reach an appointment.
type goer struct {
	person string
	*present.Approach
	// kind is the alert that they need, or "".
	kind string
	// standsIn says that it is anybody's appointment, and that they are only the best placed.
	standsIn bool
}

func (c *check) checkAppointments() {
	notice := present.Minutes(c.settings.FarthestMinutes + c.settings.LeaveMinutes)
	for i := range c.Upcoming {
		o := &c.Upcoming[i]
		switch {
		case !present.HasPlace(o) || !c.At.Before(givenUp(o)):
		case o.Start.Sub(c.At) > notice:
			c.wakeAt(o.Start.Add(-notice))
		default:
			c.checkAppointment(o)
		}
	}
}

// givenUp is when an appointment is no longer worth going to.
func givenUp(o *calendar.Occurrence) time.Time {
	if length := o.End.Sub(o.Start); length > 0 && length < present.GivenUp {
		return o.End
	}
	return o.Start.Add(present.GivenUp)
}

func (c *check) checkAppointment(o *calendar.Occurrence) {
	goers, named := c.goersOf(o)
	// Anybody can keep an appointment that names nobody.
	if !named && slices.ContainsFunc(c.people, func(person string) bool { return c.Reached(person, o) }) {
		return
	}
	if !named && len(goers) > 1 {
		best := slices.MinFunc(goers, func(a, b goer) int { return a.ETA.Compare(b.ETA) })
		best.standsIn = true
		goers = []goer{best}
	}
	if len(goers) == 0 {
		// A route or a first fix may yet say how far it is.
		c.outlook.FollowsPeople = c.outlook.FollowsPeople || o.Start.Sub(c.At) < time.Hour
		c.wakeAt(o.Start.Add(-time.Hour + time.Second))
	}
	for i := range goers {
		goers[i].kind = c.needOf(goers[i], o)
	}
	for _, kind := range []string{event.AlertLate, event.AlertLeaveNow} {
		if group := model.Filter(goers, func(g goer) bool { return g.kind == kind }); len(group) > 0 {
			c.raiseAppointment(kind, o, group)
		}
	}
}

// goersOf lists the tracked people whose appointment it is. If it is only for people whom nothing follows, they
// are taken to be on whichever trip serves it.
func (c *check) goersOf(o *calendar.Occurrence) (goers []goer, named bool) {
	attendees := c.Attendees(o)
	named = len(attendees) > 0
	if !named {
		attendees = c.people
	}
	rode := slices.ContainsFunc(attendees, func(person string) bool { return c.MayHaveRidden(person, o) })
	attendees = model.Filter(attendees, func(person string) bool { return c.isFollowed(person, o) })
	if len(attendees) == 0 {
		attendees = model.Filter(c.people, func(person string) bool {
			return slices.Contains(c.Purposes(person), o) && !c.MayHaveRidden(person, o)
		})
	}
	if (len(attendees) == 0 || rode) && c.Served("") == o {
		attendees = append(attendees, "")
	}
	for _, person := range attendees {
		if c.mayBeAnywhere(person) {
			continue
		}
		approach := c.Approach(person, o)
		if approach != nil && approach.Takes <= present.Minutes(c.settings.FarthestMinutes) {
			goers = append(goers, goer{person: person, Approach: approach})
		}
	}
	return goers, named
}

// isFollowed reports whether a person's own devices say how they stand against an appointment.
func (c *check) isFollowed(person string, o *calendar.Occurrence) bool {
	return c.IsTracked(person) && !c.MayHaveRidden(person, o)
}

func (c *check) needOf(g goer, o *calendar.Occurrence) string {
	slack := time.Duration(g.SpareS)*time.Second - present.Minutes(c.settings.LeaveMinutes)
	if slack < closeSlack {
		c.followClosely()
	} else {
		// Someone who goes the wrong way loses time twice as fast.
		c.wakeAt(c.At.Add(slack / 2))
	}

	position := c.Locate(g.person)
	switch {
	// Whoever has not been seen for long may have gone unseen. A reminder does no harm then, but a reproach would.
	case (position.SetOff || c.At.Sub(position.Heard()) <= staleAfter) && c.isLate(g, o):
		return event.AlertLate
	case slack <= 0 && c.At.Before(o.Start) && !c.hasSetOff(g.person):
		return event.AlertLeaveNow
	}
	return ""
}

// hasSetOff reports whether someone is on their way, or was within the last minutes and has not come home.
func (c *check) hasSetOff(person string) bool {
	position := c.Locate(person)
	if position.SetOff || c.IsHome(position.Point) {
		return position.SetOff
	}
	for at := c.At.Truncate(step); c.At.Sub(at) < setOffMemory; at = at.Add(-step) {
		if c.Earlier(at).Locate(person).SetOff {
			return true
		}
	}
	return false
}

// raiseAppointment speaks for a group by whichever of them will arrive last.
func (c *check) raiseAppointment(kind string, o *calendar.Occurrence, group []goer) {
	last := slices.MaxFunc(group, func(a, b goer) int { return a.ETA.Compare(b.ETA) })
	a := event.Alert{Kind: kind, Appointment: present.UpcomingOf(o), Trip: &last.Progress, Live: arrivedLive(o.Entry)}
	for _, g := range group {
		a.People = append(a.People, g.person)
		a.Evidence = present.Cite(a.Evidence, g.Evidence...)
	}
	c.restOn(&a, a.People)
	position := c.Locate(last.person)
	if !position.SetOff {
		a.LeaveBy, _ = c.Local(o.Start.Add(-last.Takes).UTC().Truncate(time.Second), last.person)
	}

	who := a.People
	a.People = append(slices.Clone(who), model.Filter(c.Attendees(o), func(person string) bool { return !c.isFollowed(person, o) })...)
	if last.standsIn {
		who, a.People = []string{""}, nil
	}
	appointment := c.sayAppointment(a.Appointment, last.person)
	switch late := sayMinutes(last.ETA.Sub(o.Start)); {
	case kind == event.AlertLeaveNow && a.LeaveBy.After(c.At):
		a.Summary = c.sayPeople(who, "should", "should") + " leave by " + c.sayTime(a.LeaveBy, last.person) + " for " + appointment +
			". The way takes about " + sayMinutes(last.Takes)
	case kind == event.AlertLeaveNow:
		a.Summary = c.sayPeople(who, "should", "should") + " leave at once for " + appointment + ". The way takes about " + sayMinutes(last.Takes)
	case last.SpareS >= 0:
		a.Summary = c.sayPeople(who, "may", "may") + " still be late for " + appointment + ". The latest estimate is " + c.sayTime(last.ETA, last.person)
	case !position.SetOff && last.standsIn:
		a.Summary = "Nobody has set off for " + appointment + ", and leaving now would be about " + late + " late"
	case !position.SetOff:
		a.Summary = c.sayPeople(who, "has", "have") + " not set off for " + appointment + ", and leaving now would be about " + late + " late"
	default:
		a.Summary = c.sayPeople(who, "will", "will") + " be about " + late + " late for " + appointment + ", arriving at " + c.sayTime(last.ETA, last.person)
	}
	a.Summary += ", going by " + last.Basis + "."
	if !position.Seen.IsZero() && c.At.Sub(position.Seen) > staleAfter {
		a.Summary += " They were last seen at " + c.sayTime(position.Seen, last.person) + "."
	}
	c.raise(a, occurrenceKey(o)...)
}

// occurrenceKey outlasts an edit of the entry, unless that moves it. One appointment in two calendars has one key.
func occurrenceKey(o *calendar.Occurrence) []string { return []string{o.Title, instant(o.Start)} }
