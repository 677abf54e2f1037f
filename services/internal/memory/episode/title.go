package episode

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

func (part *Part) title(ep *model.Episode, scenes []*model.Scene) string {
	switch part.Kind {
	case Outing:
		return part.outingTitle(ep, scenes)
	case Home:
		return part.homeTitle(ep, scenes)
	case Night:
		if !slices.ContainsFunc(scenes, func(sc *model.Scene) bool { return sc.Kind == "sleep" }) {
			return "Up in the night"
		}
		if hour := ep.Start.Hour(); hour >= latestSleepHour && hour < 18 {
			return "Daytime sleep"
		}
		title := ep.Start.Add(-latestSleepHour*time.Hour).Weekday().String() + " night"
		if known(ep.Place) && !part.homes.isHome(ep.Place, ep.Start.UnixNano(), strings.Join(ep.People, " ")) {
			title += " at " + model.PlaceMark
		}
		return title
	}
	main := highlights(scenes, 1)[0]
	if part.gist != "" && (main.Kind == "moment" || main.Kind == "appointment" || main.Kind == "call") {
		return part.gist
	}
	what := cmp.Or(modeOf(main), "trip")
	if main.Kind == "call" && len(scenes) > 1 {
		what = "calls"
	}
	title := text.Capital(partOfDay(ep.Start.Hour()) + " " + text.Clip(what, maxNameRunes))
	if known(ep.Place) {
		title += " at " + model.PlaceMark
	}
	return title
}

// wholeDayHours is the length from which an episode that starts in the morning is "the day".
const wholeDayHours = 7

// minEveningHours is the length from which an afternoon at home can take in the evening too.
const minEveningHours = 4

// timeOfDay names the time that an episode at one place takes up.
func timeOfDay(ep *model.Episode) string {
	when, hours := partOfDay(ep.Start.Hour()), ep.End.Sub(ep.Start).Hours()
	switch {
	case hours >= 36:
		when = model.SayCount(int(hours/24+0.5), "day")
	case when == "morning" && spansNight(ep.Start, ep.End):
		when = "day and night"
	case when == "night" && hours >= 2*wholeDayHours:
		when = "night and day"
	case hours >= wholeDayHours && when == "morning":
		when = "day"
	case when == "evening" && hours >= 3*wholeDayHours:
		when += ", night and day"
	case when == "afternoon" && spansNight(ep.Start, ep.End):
		when += ", evening and night"
	case spansNight(ep.Start, ep.End) && when != "night":
		when += " and night"
	case when == "afternoon" && hours >= minEveningHours && ep.End.Add(-time.Hour).Hour() >= 18:
		when += " and evening"
	}
	return when
}

func (part *Part) homeTitle(ep *model.Episode, scenes []*model.Scene) string {
	when := timeOfDay(ep)
	title := text.Capital(when) + " at home"
	if ep.Place.Name != "" && !namedHome(ep.Place) || part.homes.isLodging(ep.Place) {
		title = text.Capital(when) + " at " + model.PlaceMark
	}
	var spent tally
	for _, sc := range scenes {
		if sc.Kind == "activity" && notable(sc.Activity) {
			spent.add(text.Clip(sc.Activity, maxNameRunes), 1+sc.End.Sub(sc.Start).Minutes())
		}
	}
	if len(spent) > 0 {
		title += ": " + prose(spent.top(2))
	}
	return title
}

// notable reports whether an activity at home is one to remember a morning by.
func notable(activity string) bool {
	return activity != "" && activity != "using the toilet" && activity != "using the front door"
}

// keywords returns a run's places, activities and the keywords of its texts, by weight.
func (p *planner) keywords(r *run) []string {
	var words tally
	var gists []string
	for i, o := range r.scenes {
		weight := 1 + min(o.length().Hours(), 1)
		if !namedHome(o.place) && !r.isChange(i) {
			words.add(text.Clip(o.place.Name, maxNameRunes), 2*weight)
		}
		switch o.kind {
		case "moment", "stay", "leaving", "arriving", "appointment":
		case "activity":
			words.add(text.Clip(o.room, maxNameRunes), weight/5)
			if notable(o.activity) {
				words.add(text.Clip(o.activity, maxNameRunes), weight)
			}
		default:
			words.add(text.Clip(cmp.Or(o.mode, "trip"), maxNameRunes), weight)
		}
		if o.gist != "" && len(gists) < gistTexts {
			gists = append(gists, o.gist)
		}
	}
	for _, keyword := range text.Keywords(gists, p.rules.Keywords) {
		words.add(keyword, 1.5)
	}
	if len(words) == 0 {
		words.add(r.kind, 1)
	}
	return words.top(p.rules.Keywords)
}

// gistOf returns the gist of the longest appointment or, with none, of the longest scene with text.
func gistOf(scenes []*Outline) string {
	var best *Outline
	planned := func(o *Outline) bool { return o.kind == "appointment" }
	for _, o := range scenes {
		if o.gist != "" && (best == nil || planned(o) && !planned(best) || planned(o) == planned(best) && o.length() > best.length()) {
			best = o
		}
	}
	if best == nil {
		return ""
	}
	return best.gist
}

// maxKeywordTexts is how many of the first texts of a run of moments give its keywords.
const maxKeywordTexts = 16

// momentKeywords reads the texts themselves, since they are all that such an episode has.
// It would be too slow for an outing, which is written again with every fix.
func momentKeywords(scenes []*model.Scene, n int) []string {
	var texts []string
	for _, sc := range scenes {
		texts = append(texts, bodies(sc.Texts[:min(len(sc.Texts), maxKeywordTexts-len(texts))])...)
	}
	if keywords := text.Keywords(texts, n); len(keywords) > 0 || n == 0 {
		return keywords
	}
	return []string{text.Clip(cmp.Or(scenes[0].Activity, scenes[0].Kind), maxNameRunes)}
}
