package episode

import (
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// planner holds one day while it is planned.
type planner struct {
	homes        homes
	rules        *strategy.Episodes
	own, carried []Outline
	timelines    []*timeline
	runs         []*run // In the order that they were opened.
	home         *run   // The latest stretch at home, which everyone who is there shares.
}

// timeline follows one person through the day. It holds their latest runs.
type timeline struct {
	*planner
	person                 string
	outing, night, moments *run
}

func (p *planner) open(kind, person string) *run {
	r := &run{kind: kind, people: []string{person}, scenes: make([]*Outline, 0, 8)}
	p.runs = append(p.runs, r)
	return r
}

func (p *planner) timelineOf(person string) *timeline {
	for _, t := range p.timelines {
		if t.person == person {
			return t
		}
	}
	t := &timeline{planner: p, person: person}
	p.timelines = append(p.timelines, t)
	return t
}

// next ends a run, if there is one, and opens its successor.
func (t *timeline) next(previous *run, kind string) *run {
	finish(previous)
	return t.open(kind, t.person)
}

func finish(r *run) {
	if r != nil {
		r.over = true
	}
}

func (t *timeline) place(o *Outline, kind string) {
	if r := t.outing; kind == Home && r != nil && o.Start-r.end <= int64(timeStep) && t.isLastStretch(o) {
		kind = Outing
	}
	switch kind {
	case Outing:
		t.goOut(o)
	case Home:
		t.stayHome(o)
	case Night:
		t.sleep(o)
	}
}

func (t *timeline) goOut(o *Outline) {
	comingIn := o.kind == "arriving" && t.homes.endsAtHome(o)
	if r := t.outing; r != nil && o.Start-r.end <= slack && !comingIn && t.crossesElsewhere(o) {
		r.strayed = true
		r.add(o) // A phone notices the edge of a place late, even once it is home again.
		return
	}
	if !t.continuesOuting(o, comingIn) {
		if r := t.unclaimedOuting(); comingIn && r != nil {
			r.add(o)
			r.people = append(r.people, t.person)
			r.over = true
			return
		}
		if comingIn {
			finish(t.home)
			t.stayHome(o)
			return
		}
		t.outing = t.next(t.outing, Outing)
		t.outing.origin = o.origin
	}
	finish(t.home)
	r := t.outing
	r.add(o)
	if known(o.place) {
		r.last = o.place
	}
	// Without a known home, an outing ends where it began.
	back := t.homes.endsAtHome(o) || t.homes.none() && isJourney(o.kind) && near(r.origin, o.place, samePlaceM)
	r.strayed = r.strayed || o.distanceM > distanceStepM || !back && o.kind != "leaving"
	r.over = comingIn || back && r.strayed
}

// crossesElsewhere reports whether a scene is at the edge of a place other than home.
func (t *timeline) crossesElsewhere(o *Outline) bool {
	return isCrossing(o.kind) && known(o.place) && !t.homes.holdPlace(o)
}

// unclaimedOuting returns an outing that only the door saw begin, if it has not ended.
func (t *timeline) unclaimedOuting() *run {
	if r := t.timelineOf("").outing; r != nil && !r.over && !r.strayed && len(r.scenes) > 0 {
		return r
	}
	return nil
}

func (t *timeline) continuesOuting(o *Outline, comingIn bool) bool {
	r := t.outing
	if r == nil {
		return false
	}
	gap := o.Start - r.end
	if r.over {
		return (comingIn || t.isLastStretch(o)) && gap <= slack || gap < -slack
	}
	// They may have been anywhere in a long silence, so what follows it is another outing.
	if o.untimed && o.End-o.Start > seconds(t.rules.OutingGapS) && !t.homes.endsAtHome(o) {
		return false
	}
	// A parked car is silent, and so is a home that everyone has left.
	resumes := near(r.last, o.origin, samePlaceM) && !t.homes.contain(r.last, o.Start, t.person)
	return comingIn || resumes || gap <= seconds(t.rules.OutingGapS)
}

// isLastStretch reports whether a scene finishes a journey that has only come near home, as the walk from a bus
// stop does.
func (t *timeline) isLastStretch(o *Outline) bool {
	return t.outing.strayed && o.kind == "walk" && o.distanceM <= distanceStepM && t.homes.endsAtHome(o)
}

func (t *timeline) stayHome(o *Outline) {
	if night := t.nightAround(o); night != nil {
		night.add(o)
		return
	}
	if r := t.outing; r != nil && o.Start >= r.end-slack {
		wentNowhere := !r.strayed && !r.over && o.Start-r.end <= slack
		if wentNowhere && t.home != nil && r.start-t.home.end <= stillBusy {
			// The door opened, but the stretch at home went on.
			t.home.absorb(r)
			t.home.over = false
			t.outing = nil
		}
		r.over = true
	}
	if !t.continuesAtHome(o) {
		t.home = t.next(t.home, Home)
	}
	r := t.home
	if !slices.Contains(r.scenes, o) {
		r.add(o)
	}
	r.over = false
	if !slices.Contains(r.people, t.person) {
		r.people = append(r.people, t.person)
	}
	if o.place.Located() {
		r.last = o.place
	}
}

// stillBusy is how soon after one person leaves or goes to bed a sensor shows that others are still up.
const stillBusy = int64(30 * time.Minute)

func (t *timeline) continuesAtHome(o *Outline) bool {
	r := t.home
	if r == nil || apart(r.last, o.place) {
		return false
	}
	gap := o.Start - r.end
	switch {
	case gap < 0 || slices.Contains(r.scenes, o):
		return true
	case r.over:
		return o.people == "" && o.kind == "activity" && gap <= stillBusy
	}
	return gap <= seconds(t.rules.HomeGapS) && !movesOn(r, o)
}

// minPartOfDay is how long a run must have lasted for a new part of the day to end it.
const minPartOfDay = int64(2 * time.Hour)

// movesOn reports whether a scene begins a new part of the day, after a pause and a run
// that is long enough.
func movesOn(r *run, o *Outline) bool {
	return o.Start-r.end >= slack && o.Start-r.start >= minPartOfDay && partOfDay(o.hour(o.Start)) != partOfDay(o.hour(r.start))
}

func (t *timeline) sleep(o *Outline) {
	if !t.continuesNight(o) {
		t.night = t.next(t.night, Night)
	} else if r := t.home; r != nil && r.start >= t.night.start && r.isBriefWaking() {
		// What happened between two sleeps was a waking in the night.
		t.night.absorb(r)
		t.home = nil
	}
	t.night.add(o)
	finish(t.home)
	finish(t.outing)
}

// continuesNight allows twice the usual waking to someone who stays in and falls asleep again before morning.
func (t *timeline) continuesNight(o *Outline) bool {
	if t.night == nil {
		return false
	}
	longest := seconds(t.rules.NightGapS)
	wentOut := t.outing != nil && t.outing.start >= t.night.end
	if !wentOut && o.hour(o.Start) < latestSleepHour {
		longest *= 2
	}
	return o.Start-t.night.end <= longest
}

// smallHoursEnd is the hour until which a sensor that names nobody is taken to see a sleeper.
const smallHoursEnd = 6

// nightAround returns the night that a scene at home interrupts, if any.
func (t *timeline) nightAround(o *Outline) *run {
	interrupts := func(start, end int64, theirs bool) bool {
		return start <= o.Start && o.End < end && o.kind != "stay" &&
			(theirs || t.person == "" && o.hour(o.Start) < smallHoursEnd)
	}
	for _, other := range t.timelines {
		if r := other.night; r != nil && interrupts(r.start, r.end, other == t) {
			return r
		}
	}
	// The night itself belongs to yesterday, so these scenes can only be kept together.
	for i := range t.carried {
		if c := &t.carried[i]; c.kind != "sleep" || !interrupts(c.Start, c.End, c.has(t.person)) {
			continue
		}
		if t.night == nil {
			t.night = t.next(nil, Night)
		}
		return t.night
	}
	return nil
}
