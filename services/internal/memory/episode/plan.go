package episode

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// Part is one part of a day's plan: the scenes of one episode or, for a conversation, of several.
type Part struct {
	// Scenes is ids, in time order.
	Scenes []string
	Kind   string

	homes    homes
	keywords []string
	// gist is the best headline among its scenes' texts.
	gist string
	// cameIn is those in a stretch at home who were seen to arrive and not to leave.
	cameIn []string
	// over says that its people have moved on, so that it closes with its last scene.
	over bool
}

// Equal reports whether two parts would give the same episodes of the same scenes.
func (part *Part) Equal(other *Part) bool {
	return slices.Equal(part.Scenes, other.Scenes) && part.Kind == other.Kind && part.gist == other.gist && part.over == other.over &&
		slices.Equal(part.keywords, other.keywords) && slices.Equal(part.cameIn, other.cameIn) && part.homes.equal(other.homes)
}

// run is a part in the making.
type run struct {
	kind       string
	people     []string // The empty handle stands for whoever the home's sensors saw.
	scenes     []*Outline
	start, end int64
	over       bool

	// An outing began at origin and has reached last. It has strayed once it is clear of both home and origin.
	origin, last event.Place
	strayed      bool
}

func (r *run) add(o *Outline) {
	if len(r.scenes) == 0 {
		r.start, r.end = o.Start, o.End
	}
	r.scenes = append(r.scenes, o)
	r.start, r.end = min(r.start, o.Start), max(r.end, o.End)
}

// maxWaking is the longest that someone can be up and about within a night.
const maxWaking = int64(45 * time.Minute)

// isBriefWaking reports whether a run is a few brief activities at home, as when someone gets up at night.
func (r *run) isBriefWaking() bool {
	return r.kind == Home && len(r.scenes) > 0 && r.end-r.start <= maxWaking &&
		!slices.ContainsFunc(r.scenes, func(o *Outline) bool { return o.kind != "activity" })
}

// isUnseenAt reports whether an instant is within one of a run's untimed trips, and so may not be within the run.
func (r *run) isUnseenAt(at int64) bool {
	return slices.ContainsFunc(r.scenes, func(o *Outline) bool { return o.untimed && o.Start < at && at < o.End })
}

// absorb moves another run's scenes into r.
func (r *run) absorb(other *run) {
	for _, o := range other.scenes {
		if !slices.Contains(r.scenes, o) {
			r.add(o)
		}
	}
	r.people = append(r.people, other.people...)
	r.over = r.over && other.over
	other.scenes = nil
}

// Plan groups the scenes that start on a day (own), and summarises the day. Earlier scenes that
// reach into it (carried) are context. Both are sorted by start and id. It may modify both,
// and keeps neither.
func Plan(day int, own, carried []Outline, known settings.Landmarks, s *settings.Household) ([]Part, *event.Day) {
	// A day that lies wholly within a silence has nothing to tell.
	if len(own) == 0 && !slices.ContainsFunc(carried, func(o Outline) bool { return !o.inferred }) {
		return nil, nil
	}
	nameWorkplaces(own, known.Workplaces)
	nameWorkplaces(carried, known.Workplaces)
	p := planner{homes: findHomes(own, carried, known.Homes, s), rules: &s.Strategy.Episodes, own: own, carried: carried}
	runs := p.plan()

	parts := make([]Part, len(runs))
	for i, r := range runs {
		part := Part{Kind: r.kind, homes: p.homes, over: r.over, gist: gistOf(r.scenes), cameIn: p.cameIn(r)}
		part.Scenes = make([]string, len(r.scenes))
		for j, o := range r.scenes {
			part.Scenes[j] = o.ID
		}
		if r.kind != Topic && r.kind != Moments {
			part.keywords = p.keywords(r)
		}
		parts[i] = part
	}
	return parts, p.summariseDay(day, runs)
}

func (p *planner) plan() []*run {
	var unplaced []*Outline
	for i := range p.own {
		o := &p.own[i]
		switch kind := p.kindInContext(o); kind {
		case Topic:
			p.open(Topic, "").add(o)
		case Moments:
			unplaced = append(unplaced, o)
		default:
			if o.people == "" && kind == Outing {
				o.people = p.traveller(o)
			}
			for person := range strings.SplitSeq(o.people, " ") {
				p.timelineOf(person).place(o, kind)
			}
		}
	}
	for _, r := range p.runs {
		if r.isBriefWaking() && r.scenes[0].hour(r.end) < smallHoursEnd && r.scenes[0].hour(r.start) < smallHoursEnd {
			r.kind = Night // Nothing saw the sleep around it.
		}
	}
	p.joinCompanions()
	for _, o := range unplaced {
		p.attach(o)
	}

	// A scene that people shared before they parted stays with the run that began first.
	taken := make(map[*Outline]bool, len(p.own))
	for _, r := range p.runs {
		all := r.scenes
		r.scenes = all[:0]
		for _, o := range all {
			if !taken[o] {
				taken[o] = true
				r.add(o)
			}
		}
		slices.SortFunc(r.scenes, compareOutlines)
	}
	runs := slices.DeleteFunc(p.runs, func(r *run) bool { return len(r.scenes) == 0 })
	slices.SortFunc(runs, func(a, b *run) int { return compareOutlines(a.scenes[0], b.scenes[0]) })
	return runs
}

func compareOutlines(a, b *Outline) int {
	if a.Start != b.Start {
		return cmp.Compare(a.Start, b.Start)
	}
	return cmp.Compare(a.ID, b.ID)
}

// kindInContext is kindFor, except that a scene with no place is taken to be wherever its person
// has been staying since yesterday, and a short walk from the door begins the journey that it leads to.
func (p *planner) kindInContext(o *Outline) string {
	kind := p.homes.kindFor(o)
	if kind != Outing && o.kind == "walk" && p.leadsToLeg(o) {
		return Outing
	}
	if kind != Moments {
		return kind
	}
	for i := range p.carried {
		if stay := &p.carried[i]; isStop(stay.kind) && o.Start < stay.End && o.people != "" && stay.has(o.people) {
			return p.homes.kindFor(stay)
		}
	}
	return Moments
}

// traveller guesses the people of a scene from a door or a car, which cannot tell who used them:
// whoever was out and about closest to that time.
func (p *planner) traveller(o *Outline) (people string) {
	closest := slack
	for i := range p.own {
		other := &p.own[i]
		if gap := max(other.Start-o.End, o.Start-other.End, 0); gap < closest && other.people != "" && p.adjoins(o, other) {
			people, closest = other.people, gap
		}
	}
	return people
}

// adjoins reports whether a scene with no people can be part of the same outing as another near in time.
func (p *planner) adjoins(o, other *Outline) bool {
	if !isJourney(o.kind) {
		return isJourney(other.kind) || isStop(o.kind) && near(o.place, other.place, samePlaceM)
	}
	// It cannot be theirs if they were somewhere else all the while.
	if overlap := min(o.End, other.End) - max(o.Start, other.Start); overlap > slack/2 {
		return false
	}
	return isJourney(other.kind) || isStop(other.kind) && !p.homes.holdPlace(other) &&
		(near(other.place, o.origin, samePlaceM) || near(other.place, o.place, samePlaceM))
}

// joinCompanions merges the runs of people who were together.
func (p *planner) joinCompanions() {
	for i, r := range p.runs {
		for _, later := range p.runs[i+1:] {
			if len(r.scenes) > 0 && len(later.scenes) > 0 && r.kind == later.kind && together(r, later) {
				r.absorb(later)
			}
		}
	}
}

func together(a, b *run) bool {
	if b.start > a.end+slack || a.kind == Topic || a.kind == Home || a.people[0] == b.people[0] {
		return false
	}
	if a.kind == Night && b.people[0] == "" {
		return true // A bed that saw the same sleep as a watch.
	}
	// Companions share most of their time. A lift to school does not make two days one.
	var shared, total time.Duration
	for _, o := range slices.Concat(a.scenes, b.scenes) {
		if o.untimed {
			continue
		}
		total += o.length() + timeStep
		if slices.Contains(a.scenes, o) && slices.Contains(b.scenes, o) || overlapsAtPlace(o, a, b) {
			shared += o.length() + timeStep
		}
	}
	return 2*shared > total
}

// overlapsAtPlace reports whether both runs were at the place of a stay while it lasted.
func overlapsAtPlace(stay *Outline, a, b *run) bool {
	there := func(o *Outline) bool {
		return isStop(o.kind) && o.Start < stay.End && stay.Start < o.End && near(o.place, stay.place, samePlaceM)
	}
	return isStop(stay.kind) && slices.ContainsFunc(a.scenes, there) && slices.ContainsFunc(b.scenes, there)
}

func apart(a, b event.Place) bool { return a.Located() && b.Located() && !near(a, b, 2*samePlaceM) }

// attach puts a scene with no place into what its person was doing at the time, or else with
// the other such scenes around it.
func (p *planner) attach(o *Outline) {
	person, _, _ := strings.Cut(o.people, " ")
	var best *run
	for _, r := range p.runs {
		covers := len(r.scenes) > 0 && r.start <= o.Start && o.Start <= r.end+int64(timeStep) && o.End <= r.end+2*slack
		// The latest to begin is the most specific: a night within a stay at home.
		if covers && !r.isUnseenAt(o.Start) && r.kind != Topic && r.kind != Moments && slices.Contains(r.people, person) {
			best = r
		}
	}
	if best == nil {
		t := p.timelineOf(person)
		if t.moments == nil || o.Start-t.moments.end > seconds(p.rules.MomentsGapS) || movesOn(t.moments, o) {
			t.moments = t.next(t.moments, Moments)
		}
		best = t.moments
	}
	best.add(o)
}
