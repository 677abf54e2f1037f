package episode

import (
	"cmp"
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

// longDate is the layout of the date that opens a summary.
const longDate = "Monday 2 January 2006"

// summariseDay tells the day: last night, the outings, time at home, what was planned and
// talked about, and bedtime. A place that no scene named goes by its town: unlike an episode, a day has
// no place of its own for a placeholder to stand for.
func (p *planner) summariseDay(day int, runs []*run) *event.Day {
	date := time.Unix(int64(day)*settings.DaySeconds, 0).UTC()
	d := &event.Day{Date: date.Format(time.DateOnly), People: p.peopleOfDay(runs)}
	d.Start, d.End = p.bounds(date)

	told := append(make([]string, 0, 24), date.Format(longDate), p.tellWaking(), p.tellCarried(d.End.UnixNano()))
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
	told = append(told, p.tellHome(runs, d.Start.UnixNano(), d.End.UnixNano()), p.tellExercise(),
		p.tellGists("appointment", "Appointments: "), p.tellGists("conversation", "Talked about: "),
		p.tellGists("moment", "On the phone: "), p.tellPhotos(), p.tellCalls(), tellBedtime(day, runs))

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
		case o.inferred, kind != Home && kind != Outing, kind == Home && o.End < dayEnd && len(p.own) > 0:
			continue
		case kind == Home && !p.homes.isLodging(o.place):
			where = "at home"
		case isJourney(o.kind):
			where = "travelling"
		case o.place.Name != "" && !namedHome(o.place):
			where = "at " + text.Clip(o.place.Name, maxNameRunes)
		case o.place.Located():
			where = towns.Where(o.place)
		case kind == Home:
			where = "in one place"
		}
		if o.End >= dayEnd {
			told.add(who("someone", o)+" stayed "+where+" all day", 0)
		} else {
			told.add(who("someone", o)+" began the day "+where, 0)
		}
	}
	return strings.Join(told.top(maxDayEntries), "; ")
}

// tellHome tells in which parts of the day anyone was at home, or at a lodging.
func (p *planner) tellHome(runs []*run, dayStart, dayEnd int64) string {
	// Of a stay that began yesterday, the first hours are only the end of the night.
	const restOfNight = int64(4 * time.Hour)

	var parts, activities tally
	lead := "Stayed in during the "
	// A part of the day counts once an hour of it is spent there. The night goes without saying.
	spend := func(o *Outline, from int64) {
		for at := from; at+int64(time.Hour) <= min(o.End, dayEnd); at += int64(time.Hour) {
			if part := partOfDay(o.hour(at)); part != "night" {
				parts.add(part, 0)
			}
		}
		if !p.homes.isLodging(o.place) {
			lead = "At home in the "
		}
	}

	for i := range p.carried {
		if o := &p.carried[i]; o.End < dayEnd && p.homes.kindFor(o) == Home {
			spend(o, dayStart+restOfNight)
		}
	}
	for _, r := range runs {
		if r.kind != Home {
			continue
		}
		for _, o := range r.scenes {
			parts.add(partOfDay(o.hour(o.Start)), 0)
			spend(o, o.Start)
			if o.kind == "activity" && notable(o.activity) {
				activities.add(text.Clip(o.activity, maxNameRunes), 1+o.length().Minutes())
			}
		}
	}
	if len(parts) == 0 {
		return ""
	}
	s := lead + prose(parts.top(len(parts)))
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
			what += " at " + o.clock(o.Start)
			if o.length() > 0 {
				what += " (" + model.SayDuration(o.length()) + ")"
			}
			told = append(told, what)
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
