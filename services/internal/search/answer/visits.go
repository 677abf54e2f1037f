package answer

import (
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// visitTable has a row for each visit or, by kind, for its arrival or its departure.
func (c *computation) visitTable(kind string) (*table, error) {
	switch {
	case c.origin != nil:
		return nil, mistake("origin", "applies only to trips; for leaving a place, use kind departure with place")
	case c.measure != "" && !isTimeOfDay(c.measure) && (c.measure != "duration" || kind != "visit"):
		return nil, mistake("measure", "a %s has no %s; a visit has a duration, and a trip a distance", kind, c.measure)
	}
	t, sources := newTable(nounOfKind(kind)), set{}
	people := c.everyoneAsked()
	var visits []*visit
	for _, person := range people {
		own := c.visitsOf(person, nil)
		for _, v := range own {
			sources.add(v.scenes[0].Sources...)
		}
		visits = append(visits, c.inCompany(c.visitsThere(person))...)
		// Nobody is known to be away from a home or a workplace that is itself unknown.
		t.recorded = t.recorded || len(own) > 0 && (c.place == nil || c.place.role == "" || len(c.visitsThere(person)) > 0)
	}
	if !c.window.moment {
		c.seeScenesOf(t, sources)
	} else if slices.ContainsFunc(people, c.placed) {
		t.see(c.window.first, c.window.first)
	}
	if c.window.moment && kind == "visit" {
		// Or merging would add those who had left.
		visits = model.Filter(visits, func(v *visit) bool { return c.visitRow(v, kind) != nil })
	}
	if len(people) > 1 && c.query.GroupBy != "person" && c.query.Give != "person" {
		visits = c.merged(visits)
	}
	for _, v := range visits {
		if r := c.visitRow(v, kind); r != nil {
			t.rows = append(t.rows, r)
			t.seen[r.date] = true
		}
		if c.measure == "duration" && c.place != nil && c.with == nil && !c.inArea() {
			t.unseenS += c.unseenOf(v)
		}
	}
	if len(t.rows) == 0 && c.inArea() && slices.ContainsFunc(c.events(), c.isPhotoThere) {
		t.recorded = false
		t.caveats = append(t.caveats, "a photo was taken there")
	}
	return t, nil
}

// isPhotoThere finds what may be a visit that nothing tracked.
func (c *computation) isPhotoThere(e *model.Evidence) bool {
	if e.Type != event.TypePhotoTaken || !c.window.holds(c.localTime(e)) {
		return false
	}
	people := c.whose(addNew(nil, e.Person))
	return (len(people) == 0 || c.concerns(people)) && c.covers(c.place, new(placeOfPhoto(e, c.gazetteer)), people, e.Time)
}

// unseenOf counts the seconds of the window in which someone may have been at a visit's place, though nothing saw them.
func (c *computation) unseenOf(v *visit) (seconds float64) {
	note := func(from, to time.Time) {
		if to.Sub(from) > longestPause {
			seconds += secondsIn(c.sharesOf(nil, stretch{from, to}, c.owner()))
		}
	}
	seenUntil := v.start
	for _, s := range v.times(false) {
		note(seenUntil, s.start)
		seenUntil = latest(seenUntil, s.end)
	}
	// Whoever was not seen to leave may have stayed until they were next seen. Over a longer silence, the days
	// count as not recorded.
	until := v.end
	if !v.left && v.nextSeen.Sub(v.end) <= fusion.MaxReach {
		until = latest(until, v.nextSeen)
	}
	note(seenUntil, until)
	return seconds
}

// placed reports whether anything says where a person was at the query's moment.
func (c *computation) placed(person string) bool {
	moment := c.instantOf(person)
	travelling := func(s *scene) bool {
		return !s.Inferred && isKnown(&s.origin) && !s.Start.After(moment) && !moment.After(latest(s.End, s.Closes)) && c.isOf(s, person)
	}
	return slices.ContainsFunc(c.visitsOf(person, nil), func(v *visit) bool { return v.holds(moment) }) || slices.ContainsFunc(c.scenes(), travelling)
}

// holds takes someone to be still there for as long as more evidence of the stay is expected.
func (v *visit) holds(t time.Time) bool {
	until := v.end
	if !v.left {
		until = latest(until, v.scenes[len(v.scenes)-1].Closes)
	}
	return !t.Before(v.start.Truncate(time.Second)) && !t.After(until)
}

func (c *computation) inArea() bool { return c.place != nil && c.place.area }

// visitsThere lists a person's visits to the query's place.
func (c *computation) visitsThere(person string) []*visit {
	if c.inArea() {
		return c.visitsOf(person, c.place)
	}
	return model.Filter(c.visitsOf(person, nil), func(v *visit) bool {
		// A workplace dates from the first stay there, which the trip to it may end just short of.
		return c.covers(c.place, v.place, v.people, v.times(false)[0].start)
	})
}

// times is when a visit counts: all of it in an area, and otherwise its stays. Where there is none, it is the time
// between two trips, unless that is so long that they may have been out.
func (v *visit) times(inArea bool) []stretch {
	switch {
	case inArea, len(v.stays) == 0 && v.length() <= fusion.Overnight:
		return []stretch{v.stretch}
	case len(v.stays) == 0:
		return []stretch{{v.start, v.start}}
	}
	return v.stays
}

// inCompany cuts visits down to when the query's company was there too, as people at home share no scene.
func (c *computation) inCompany(visits []*visit) (together []*visit) {
	if c.with == nil {
		return visits
	}
	for _, companion := range c.people().members {
		if !c.with[keyOf(companion)] {
			continue
		}
		theirs := c.visitsOf(companion, nil)
		if c.inArea() {
			theirs = c.visitsOf(companion, c.place)
		}
		for _, v := range visits {
			if shared := c.shared(v, theirs); shared != nil && !slices.Contains(v.people, companion) {
				shared.people = addNew(slices.Clone(v.people), companion)
				together = append(together, shared)
			}
		}
	}
	return together
}

// shared is the part of a visit that another person's visits cover, or nil.
func (c *computation) shared(v *visit, theirs []*visit) *visit {
	part := *v
	part.stays = nil
	first, _ := slices.BinarySearchFunc(theirs, v.start, func(other *visit, t time.Time) int { return other.end.Compare(t) })
	for _, other := range theirs[first:] {
		if other.start.After(v.end) {
			break
		}
		for _, own := range v.times(c.inArea()) {
			both := stretch{latest(own.start, other.start), earliest(own.end, other.end)}
			if both.length() >= 0 && (c.inArea() || samePlace(v.place, other.place)) {
				part.stays = append(part.stays, both)
				part.left = v.left || other.left
			}
		}
	}
	if len(part.stays) == 0 {
		return nil
	}
	part.stretch = stretch{part.stays[0].start, part.stays[len(part.stays)-1].end}
	return &part
}

func earliest(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// merged makes one visit of those that several people made to one place at once.
func (c *computation) merged(visits []*visit) (all []*visit) {
	slices.SortStableFunc(visits, func(a, b *visit) int { return a.start.Compare(b.start) })
	var open []*visit
	for _, v := range visits {
		open = slices.DeleteFunc(open, func(o *visit) bool { return o.end.Before(v.start) })
		i := slices.IndexFunc(open, func(o *visit) bool { return c.inArea() || samePlace(o.place, v.place) })
		if i < 0 {
			own := *v
			open, all = append(open, &own), append(all, &own)
			continue
		}
		o := open[i]
		o.stays = union(slices.Concat(o.times(false), v.times(false)))
		o.people, o.scenes = addNew(slices.Clone(o.people), v.people...), slices.Concat(o.scenes, v.scenes)
		if v.end.After(o.end) {
			o.end, o.left, o.awaited, o.nextSeen = v.end, v.left, v.awaited, v.nextSeen
		}
	}
	return all
}

func union(stretches []stretch) (joined []stretch) {
	slices.SortFunc(stretches, func(a, b stretch) int { return a.start.Compare(b.start) })
	for _, s := range stretches {
		if n := len(joined); n > 0 && !s.start.After(joined[n-1].end) {
			joined[n-1].end = latest(joined[n-1].end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// visitRow is nil if the visit, or the end of it that is asked about, is not in the window.
func (c *computation) visitRow(v *visit, kind string) *row {
	r := &row{stretch: v.stretch, kind: kind, people: v.people, place: v.place}
	in := false
	switch kind {
	case "arrival":
		r.end = r.start
		in, r.rough = v.arrived && c.window.holds(r.start), v.scenes[0].Inferred
	case "departure":
		r.start = r.end
		in, r.rough = v.left && c.window.holds(r.end), v.scenes[len(v.scenes)-1].Inferred
	default:
		in = c.addShares(r, v)
	}
	if !in {
		return nil
	}
	r.date = measure.DateOf(r.start)
	// Its stays say most of it, so they are cited first.
	isStay := func(s *scene) bool { return s.Kind == "stay" || s.Kind == "appointment" }
	r.scenes = append(model.Filter(v.scenes, isStay), model.Filter(v.scenes, func(s *scene) bool { return !isStay(s) })...)
	r.with = c.others(v.people)
	if len(r.with) == 0 {
		r.with = c.others(r.scenes[0].People)
	}
	r.said = func() string { return c.sayVisit(r) }
	return r
}

// addShares measures the time of a visit that is in the window, and reports whether the visit is in it at all.
func (c *computation) addShares(r *row, v *visit) bool {
	person := c.owner()
	if len(v.people) > 0 {
		person = v.people[0]
	}
	for _, s := range v.times(c.inArea() && c.with == nil) {
		r.shares = c.sharesOf(r.shares, s, person)
	}
	if c.measure == "duration" && r.shares != nil {
		r.measure(secondsIn(r.shares))
	}
	if !c.window.moment {
		return r.shares != nil || c.window.holds(v.start)
	}
	moment := c.instantOf(person)
	return v.holds(moment) && !moment.After(c.at)
}

func secondsIn(shares []share) (seconds float64) {
	for _, s := range shares {
		seconds += float64(s.seconds)
	}
	return seconds
}

func (c *computation) sayVisit(r *row) string {
	who, where := text.Capital(c.names(r.people, "someone")), towns.AtPlace(*r.place)
	if c.inArea() {
		where = "in " + c.place.label
	}
	switch {
	case r.kind == "arrival":
		return who + " arrived " + where
	case r.kind == "departure" && c.inArea():
		return who + " left " + c.place.label
	case r.kind == "departure":
		return who + " left " + towns.Label(*r.place)
	case r.length() == 0:
		return who + " stopped " + where
	}
	return who + " stayed " + where + " for " + model.SayDuration(r.length())
}
