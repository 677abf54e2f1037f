package episode

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// A day's summary tells at most maxDayOutings outings, and maxDayEntries of anything else.
const (
	maxDayOutings = 6
	maxDayEntries = 4
)

// summariseDay tells the day: last night, the outings, time at home, what was planned and
// talked about, and bedtime. A place that no scene named goes by its town: unlike an episode, a day has
// no place of its own for a placeholder to stand for.
func (p *planner) summariseDay(day int, runs []*run) *event.Day {
	date := time.Unix(int64(day)*settings.DaySeconds, 0).UTC()
	d := &event.Day{Date: date.Format(time.DateOnly), People: []string{}}
	for _, outlines := range [][]Outline{p.own, p.carried} {
		for i := range outlines {
			d.People = outlines[i].addPeople(d.People)
		}
	}
	d.Start, d.End = p.bounds(date)

	told := append(make([]string, 0, 24), date.Format("Monday 2 January 2006"), p.tellWaking(), p.tellCarried(d.End.UnixNano()))
	outings := 0
	for _, r := range runs {
		if r.kind != Outing {
			continue
		}
		outings++
		if outings <= maxDayOutings {
			told = append(told, p.tellOuting(r))
		}
	}
	if outings > maxDayOutings {
		told = append(told, model.SayCount(outings-maxDayOutings, "more outing"))
	}
	told = append(told, tellHome(runs), p.tellExercise(),
		p.tellGists("appointment", "Appointments: "), p.tellGists("conversation", "Talked about: "),
		p.tellGists("moment", "On the phone: "), p.tellPhotos(), p.tellCalls(), tellBedtime(runs))

	told = slices.DeleteFunc(told, func(s string) bool { return s == "" })
	if len(told) == 1 && len(runs) > 0 {
		first := runs[0].scenes[0]
		told = append(told, "Little was seen: "+model.SayCount(len(p.own), "scene")+" from "+first.clock(first.Start))
	}
	for i, s := range told {
		told[i] = sentence(text.Capital(s))
	}
	d.Summary = strings.Join(told, " ")
	return d
}

// who names the people of some scenes, or gives fallback.
func who(fallback string, scenes ...*Outline) string {
	var people []string
	for _, o := range scenes {
		people = o.addPeople(people)
	}
	return names(fallback, people)
}

// names lists handles as names, or gives fallback. It overwrites people.
func names(fallback string, people []string) string {
	for i, handle := range people {
		people[i] = text.Capital(handle)
	}
	return cmp.Or(prose(people), fallback)
}

func (p *planner) tellWaking() string {
	var told []string
	for i := range p.carried {
		o := &p.carried[i]
		sleepsAgain := slices.ContainsFunc(p.carried[i+1:], func(c Outline) bool { return c.kind == "sleep" && c.people == o.people })
		if o.kind == "sleep" && !sleepsAgain {
			told = append(told, who("someone", o)+" got up at "+o.roughEnd())
		}
	}
	return prose(told)
}

// tellCarried tells where people began the day, if that was away or is all that there is to tell.
func (p *planner) tellCarried(dayEnd int64) string {
	var told tally
	for i := range p.carried {
		o := &p.carried[i]
		where := "away"
		switch kind := p.homes.kindFor(o); {
		case kind == Home && (o.End >= dayEnd || len(p.own) == 0):
			where = "at home"
		case kind != Outing:
			continue
		case isJourney(o.kind):
			where = "travelling"
		case o.place.Name != "":
			where = "at " + text.Clip(o.place.Name, maxNameRunes)
		case o.place.Town != "":
			where = towns.Where(o.place)
		}
		if o.End >= dayEnd {
			told.add(who("someone", o)+" stayed "+where+" all day", 0)
		} else {
			told.add(who("someone", o)+" began the day "+where, 0)
		}
	}
	return strings.Join(told.top(maxDayEntries), "; ")
}

func tellBedtime(runs []*run) string {
	var told []string
	for _, r := range runs {
		if r.kind != Night {
			continue
		}
		sleeps := slices.DeleteFunc(slices.Clone(r.scenes), func(o *Outline) bool { return o.kind != "sleep" })
		if len(sleeps) == 0 {
			continue
		}
		var slept, until int64
		for _, o := range sleeps {
			slept += max(0, o.End-max(o.Start, until))
			until = max(until, o.End)
		}
		s := who("someone", sleeps...) + " went to bed at " + sleeps[0].clock(sleeps[0].Start)
		if slept > 0 {
			s += " and slept " + model.SayDuration(time.Duration(slept))
		}
		told = append(told, s)
	}
	return strings.Join(told, "; ")
}

var travelled = map[string]string{
	"drive": "by car", "ride": "by bike", "transit": "by public transport", "flight": "by air",
	"walk": "on foot", "run": "on foot", "hike": "on foot",
}

func (p *planner) tellOuting(r *run) string {
	var places, unnamed, ways tally
	var distanceM float64
	for _, o := range r.scenes {
		if !p.homes.contain(o.place) && o.kind != "moment" {
			places.add(text.Clip(o.place.Name, maxNameRunes), 1)
			if o.place.Name == "" && o.place.Town != "" {
				unnamed.add(towns.Where(o.place), 1)
			}
		}
		if isJourney(o.kind) || o.distanceM > 0 {
			ways.add(cmp.Or(travelled[o.activity], travelled[o.kind]), o.distanceM)
		}
		distanceM += o.distanceM
	}
	first := r.scenes[0]
	// Not everyone in its scenes: a passenger who was dropped off has an outing of their own.
	people := insert(nil, r.people...)
	was := " was"
	if len(people) > 1 {
		was = " were"
	}
	s := names("someone", people) + was + " out from " + first.clock(r.start)
	if r.end-r.start >= slack {
		s += " for " + model.SayDuration(time.Duration(r.end-r.start).Round(timeStep))
	}
	where := unnamed.top(maxDayEntries)
	if len(places) > 0 {
		where = slices.Insert(where, 0, "at "+prose(places.top(maxDayEntries)))
	}
	if len(where) > 0 {
		s += ", " + prose(where)
	}
	how := prose(ways.top(maxDayEntries))
	if distanceM > 0 {
		how = strings.TrimSpace(kilometres(distanceM) + " " + how)
	}
	if how != "" {
		s += " (" + how + ")"
	}
	return s
}

func kilometres(m float64) string { return strconv.FormatFloat(m/1000, 'f', -1, 64) + " km" }

func tellHome(runs []*run) string {
	var parts, activities tally
	for _, r := range runs {
		if r.kind != Home {
			continue
		}
		for _, o := range r.scenes {
			parts.add(partOfDay(o.hour(o.Start)), 0)
			if o.kind == "activity" && notable(o.activity) {
				activities.add(text.Clip(o.activity, maxNameRunes), 1+o.length().Minutes())
			}
		}
	}
	if len(parts) == 0 {
		return ""
	}
	s := "At home in the " + prose(parts.top(len(parts)))
	if len(activities) > 0 {
		s += ": " + prose(activities.top(maxDayEntries))
	}
	return s
}

func (p *planner) tellExercise() string {
	var told []string
	for i := range p.own {
		if o := &p.own[i]; o.kind == "workout" && len(told) < maxDayEntries {
			what := strings.TrimPrefix(who("", o)+"'s ", "'s ") + text.Clip(cmp.Or(o.activity, o.kind), maxNameRunes)
			told = append(told, fmt.Sprintf("%s at %s (%s)", what, o.clock(o.Start), model.SayDuration(max(o.length(), timeStep))))
		}
	}
	if len(told) == 0 {
		return ""
	}
	return "Exercise: " + prose(told)
}

// tellGists quotes the longest scenes of a kind.
func (p *planner) tellGists(kind, lead string) string {
	var gists tally
	for i := range p.own {
		if o := &p.own[i]; o.kind == kind && o.gist != "" {
			gists.add("“"+o.gist+"”", o.length().Minutes())
		}
	}
	if len(gists) == 0 {
		return ""
	}
	told := gists.top(maxDayEntries)
	if more := len(gists) - len(told); more > 0 {
		told = append(told, strconv.Itoa(more)+" more")
	}
	return lead + prose(told)
}

// tellPhotos says where photos were taken. Only photos give a moment a place.
func (p *planner) tellPhotos() string {
	var places tally
	for i := range p.own {
		if o := &p.own[i]; o.kind == "moment" && known(o.place) {
			places.add(towns.AtPlace(o.place), 1)
		}
	}
	if len(places) == 0 {
		return ""
	}
	return "Photos " + prose(places.top(maxDayEntries))
}

func (p *planner) tellCalls() string {
	calls := 0
	for i := range p.own {
		if p.own[i].kind == "call" {
			calls++
		}
	}
	if calls == 0 {
		return ""
	}
	return model.SayCount(calls, "call")
}
