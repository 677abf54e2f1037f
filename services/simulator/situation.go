package simulator

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

const (
	// leaveNotice is how long before the last moment to set off someone must leave now.
	leaveNotice = 10 * time.Minute
	// slightTime is how late someone may be, or how long something may last, before it matters.
	slightTime = 2 * time.Minute
)

// Situation is a time for which an alert would have been true. It comes from what really happened,
// so it may be one that the devices showed late, or not at all.
type Situation struct {
	// Kind is that of the alert, such as event.AlertHazard.
	Kind string
	// Start and End are in the household's time zone. One that outlasts the run ends with it.
	Start, End time.Time
	// People is the handles of those it concerns, sorted. It is empty if that is the whole household.
	People []string
	// Source is the device that it is about or that saw it, and Entity that device's sensor.
	Source, Entity string
	// Thing is the camera's name for what was left behind.
	Thing string
	// Title is that of the appointment.
	Title string
	// Slight means that neither an alert nor the lack of one is wrong. Such are lateness of under two minutes,
	// an opening or a need to leave that is as brief, an appointment that falls in a holiday, and a silence
	// of under two hours, or of a phone, or on the first day.
	Slight bool
	// Note says more, for a person who reads a list of misses.
	Note string
}

// Situations returns all that were true while the devices sent Uploads(c), in order of their starts.
// The routine causes some even without c.Incidents.
func Situations(c Config) []Situation {
	d := c.firstDay()
	w, begin := newWorld(c, d), d.at(0)
	reporters := w.reporters(d)
	var all []Situation
	for ; d.number < max(c.Days, 1); d = d.next() {
		w.live(d)
		all = slices.Concat(all, w.homeSituations(d), w.thingsLeftBehind())
		for _, a := range w.today.appointments {
			all = append(all, w.punctuality(d, a)...)
		}
		for _, r := range reporters {
			r.listen(w)
		}
		w.waiting = nil
	}
	for _, r := range reporters {
		all = append(all, r.silences(span{begin, d.at(0)})...)
	}
	all = slices.DeleteFunc(all, func(s Situation) bool { return !s.End.After(s.Start) })
	for i, s := range all {
		all[i].Start, all[i].End = s.Start.In(w.town.zone), s.End.In(w.town.zone)
	}
	slices.SortStableFunc(all, func(a, b Situation) int { return a.Start.Compare(b.Start) })
	return all
}

// homeSituations gives today's hazards, and what was open or on with nobody at home.
func (w *world) homeSituations(d day) (found []Situation) {
	add := func(kind string, s sensor, when span, slight bool) {
		found = append(found, Situation{Kind: kind, Start: when.start, End: when.end, Source: w.hub.source, Entity: s.entity(), Slight: slight})
	}
	for _, s := range w.today.spells {
		switch {
		case slices.ContainsFunc(hazards, func(h hazard) bool { return h.sensor == s.sensor }):
			add(event.AlertHazard, s.sensor, s.span, false)
		case s.sensor == stove || slices.Contains(outerOpenings, s.sensor) && !s.passing:
			for _, unattended := range intersect([]span{s.span}, w.emptyHome(d)) {
				add(event.AlertLeftOpen, s.sensor, unattended, unattended.length() < slightTime)
			}
		}
	}
	return found
}

func (w *world) thingsLeftBehind() (found []Situation) {
	for _, o := range w.today.oversights {
		j := o.journey
		found = append(found, Situation{Kind: event.AlertLeftBehind, Start: j.start(), End: j.end(), People: w.travellers(j),
			Source: w.camera.source, Thing: o.thing.name, Title: o.title, Note: j.manner()})
	}
	return found
}

// punctuality gives when people had to leave for an appointment, and when they were late. Either may have no length.
//
// A jam forms only as they come to it, so it does not bring forward the last moment to set off. They are late
// once it has taken more than the time that they had to spare.
func (w *world) punctuality(d day, a appointment) []Situation {
	setOff, j := a.tripThere()
	if j == nil {
		return w.absence(d, a)
	}
	leaveBy := a.start.Add(setOff.Sub(j.end()) + j.delay)
	spare, lateBy := leaveBy.Sub(setOff), j.end().Sub(a.start)
	note := fmt.Sprintf("%s, set off with %v to spare", j.manner(), spare.Round(time.Second))

	mustLeave := span{leaveBy.Add(-leaveNotice), leaveBy.Add(-max(spare, 0))}
	found := []Situation{a.situation(event.AlertLeaveNow, mustLeave, mustLeave.length() < slightTime, note)}
	if lateBy <= 0 {
		return found
	}
	late := span{leaveBy, j.end()}
	if spare > 0 {
		late.start = j.jammed.start.Add(time.Duration(float64(j.jammed.length()) * spare.Seconds() / j.delay.Seconds()))
	}
	note += fmt.Sprintf(", arrived %v late", lateBy.Round(time.Second))
	return append(found, a.situation(event.AlertLate, late, lateBy < slightTime, note))
}

// tripThere gives when people set off for an appointment, and the leg on which they arrive, which is nil if they never do.
func (a appointment) tripThere() (setOff time.Time, last *journey) {
	const longestDropOff = 2 * time.Minute
	legs := a.people[0].journeys
	for i, j := range slices.Backward(legs) {
		if j.to != a.place || !j.start().Before(a.end) {
			continue
		}
		for i > 0 && legs[i].start().Sub(legs[i-1].end()) <= longestDropOff {
			i--
		}
		return legs[i].start(), j
	}
	return time.Time{}, nil
}

// absence is for an appointment that was left in the calendar over a holiday. It is true that they cannot
// be there, but they do not mean to be.
func (w *world) absence(d day, a appointment) []Situation {
	const note = "on holiday"
	from := a.people[0].origin
	metres := math.Abs(from.x-a.place.x) + math.Abs(from.y-a.place.y)
	leaveBy := a.start.Add(-time.Duration(metres/paces["drive"].lowMPS) * time.Second)
	return []Situation{
		a.situation(event.AlertLeaveNow, span{leaveBy.Add(-leaveNotice), leaveBy}.within(d.whole()), true, note),
		a.situation(event.AlertLate, span{leaveBy, a.end}.within(d.whole()), true, note),
	}
}

func (a appointment) situation(kind string, when span, slight bool, note string) Situation {
	return Situation{Kind: kind, Start: when.start, End: when.end, People: handles(a.people), Title: a.title, Slight: slight, Note: note}
}

func (j *journey) manner() string {
	words := j.mode + " to " + j.to.name
	if j.unguided {
		words += " without navigation"
	}
	if j.delay > 0 {
		words += " through a jam"
	}
	return words
}
