package episode

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// The limits of what is written, in runes.
const (
	maxTitleRunes = 80
	maxQuoteRunes = 200
	maxNameRunes  = 60
)

// Build writes a part's episodes from its scenes, which are in the order of part.Scenes.
func Build(part Part, scenes []*model.Scene, s *settings.Household) []*model.Episode {
	if len(scenes) == 0 {
		return nil
	}
	if part.Kind == Topic && len(scenes[0].Texts) > 0 {
		return topics(scenes[0], s)
	}

	ep := &model.Episode{}
	ep.ID, ep.Kind = model.NewID("episode", scenes[0].ID), part.Kind
	ep.Start, ep.End = scenes[0].Start, scenes[0].End
	ep.People, ep.Sources, ep.Scenes = []string{}, []string{}, make([]string, len(scenes))
	var atDoor []string
	var spans, refs int
	for _, sc := range scenes {
		spans += len(sc.Spans)
		refs += len(sc.Refs)
	}
	ep.Spans, ep.Refs = slices.Grow(ep.Spans, spans), slices.Grow(ep.Refs, refs)
	for i, sc := range scenes {
		ep.End = later(ep.End, sc.End)
		ep.Closes = later(ep.Closes, sc.Closes)
		ep.Sources = insert(ep.Sources, sc.Sources...)
		ep.Scenes[i] = sc.ID
		if isAtDoor(sc.Kind, sc.Activity) {
			atDoor = insert(atDoor, sc.People...)
		} else {
			ep.People = insert(ep.People, sc.People...)
		}
		ep.Spans = append(ep.Spans, sc.Spans...)
		ep.Refs = append(ep.Refs, sc.Refs...)
	}
	// Using the door does not put someone on another's outing, or into an evening at home.
	ep.People = insert(ep.People, part.cameIn...)
	if part.Kind == Outing && len(ep.People) == 0 {
		ep.People = insert(ep.People, atDoor...)
	}
	slices.Sort(ep.Scenes)
	settleClock(ep, scenes)
	if !part.over {
		ep.Closes = later(ep.Closes, ep.End.Add(time.Duration(part.gap(s))))
	}

	ep.Place, ep.Origin = part.places(scenes)
	ep.Title = part.title(ep, scenes)
	ep.Summary = part.summary(ep, scenes, s.Strategy.Episodes.SummaryItems)
	ep.Keywords = part.keywords
	if part.Kind == Moments {
		ep.Keywords = momentKeywords(scenes, s.Strategy.Episodes.Keywords)
	}
	return []*model.Episode{ep}
}

// gap is the silence that ends the part's episode.
func (part *Part) gap(s *settings.Household) int64 {
	rules := &s.Strategy.Episodes
	switch part.Kind {
	case Outing:
		return seconds(rules.OutingGapS)
	case Home:
		return seconds(rules.HomeGapS)
	case Night:
		return seconds(rules.NightGapS)
	}
	return seconds(rules.MomentsGapS)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// insert adds the values that are not empty to a sorted set.
func insert(set []string, values ...string) []string {
	for _, value := range values {
		if at, found := slices.BinarySearch(set, value); !found && value != "" {
			set = slices.Insert(set, at, value)
		}
	}
	return set
}

// places returns where an episode happened and, for an outing, where it began.
func (part *Part) places(scenes []*model.Scene) (place, origin event.Place) {
	if part.Kind == Outing {
		if i := slices.IndexFunc(scenes, func(sc *model.Scene) bool { return known(sc.Origin) }); i >= 0 {
			origin = scenes[i].Origin
		}
		return part.destination(scenes, origin), origin
	}
	var best float64
	for _, sc := range scenes {
		weight := 2 + sc.End.Sub(sc.Start).Seconds()
		if sc.IsTrip() || sc.Kind == "moment" {
			weight = 1
		}
		if known(sc.Place) && weight > best {
			place, best = sc.Place, weight
		}
	}
	return place, origin
}

// summary quotes the summaries of the scenes that matter most, in time order.
func (part *Part) summary(ep *model.Episode, scenes []*model.Scene, limit int) string {
	const usualBytes = 96 // Of one scene's part.

	var b strings.Builder
	b.Grow(usualBytes * min(len(scenes), limit))
	for _, sc := range highlights(scenes, limit) {
		if b.Len() > 0 {
			b.WriteByte(' ')
		}
		if clock := model.SayClock(sc.Start, sc.ZoneUnknown); len(scenes) > 1 && !isUntimed(sc) && !strings.Contains(sc.Summary, clock) {
			b.WriteString(clock)
			b.WriteByte(' ')
		}
		b.WriteString(sentence(part.quote(ep, sc)))
	}
	if left := len(scenes) - limit; left > 0 {
		b.WriteString(" And " + model.SayCount(left, "other scene") + ".")
	}
	return b.String()
}

// quote returns a scene's summary for use in the episode's. The summary's placeholders (model.PlaceMark
// and model.OriginMark) stand for the scene's places, so each becomes a name, a town or one of the episode's.
func (part *Part) quote(ep *model.Episode, sc *model.Scene) string {
	named := func(p event.Place, at time.Time) event.Place {
		isHome := part.homes.isHome(p, at.UnixNano(), strings.Join(sc.People, " "))
		if namedHome(p) && !isHome {
			p.Name = ""
		}
		switch {
		case p.Name != "":
			p.Name = text.Clip(p.Name, maxNameRunes)
		case isHome && part.Kind == Outing:
			p.Name = "home"
		case near(p, ep.Place, samePlaceM):
			p.Name = placeToBe
		case near(p, ep.Origin, samePlaceM):
			p.Name = originToBe
		case isHome:
			p.Name = "home"
		}
		return p
	}
	place, origin := named(sc.Place, model.PlaceTime(&sc.Stretch)), named(sc.Origin, sc.Start)
	if namedHome(place) && namedHome(origin) && !part.homes.isHome(sc.Origin, sc.End.UnixNano(), strings.Join(sc.People, " ")) {
		origin.Name = "former home"
	}
	// The episode's own place may have no name either: "from a place in Lyon to another place in Lyon".
	if place.Name == "" && isToBe(origin.Name) && towns.Where(place) == towns.Where(origin) {
		place.Name = "another place " + towns.Where(place)
	}
	if origin.Name == "" && isToBe(place.Name) && towns.Where(place) == towns.Where(origin) {
		origin.Name = "another place " + towns.Where(origin)
	}
	return toMarks.Replace(towns.Fill(sc.Summary, place, origin))
}

// These stand for the episode's placeholders while the scene's are filled, which would replace them again.
const placeToBe, originToBe = "\x03", "\x04"

var toMarks = strings.NewReplacer(placeToBe, model.PlaceMark, originToBe, model.OriginMark)

func isToBe(name string) bool { return name == placeToBe || name == originToBe }

// maxCompared is how many of an episode's most salient scenes are checked for repeats.
const maxCompared = 64

// repeats reports whether one scene adds little to another: the same activity, or a companion's stay.
func repeats(a, b *model.Scene) bool {
	return a.Kind == b.Kind && a.Activity == b.Activity &&
		(a.Kind == "activity" || a.Kind == "call" || a.Kind == "stay" && near(a.Place, b.Place, samePlaceM))
}

// highlights picks the scenes that say most.
func highlights(scenes []*model.Scene, limit int) []*model.Scene {
	if len(scenes) <= limit {
		return scenes
	}
	weights, order := make([]float64, len(scenes)), make([]int, len(scenes))
	for i, sc := range scenes {
		weights[i] = salience(sc)
		order[i] = i
	}
	byWeight := func(a, b int) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), a-b) }
	slices.SortFunc(order, byWeight)
	for rank, i := range order[:min(len(order), maxCompared)] {
		if slices.ContainsFunc(order[:rank], func(j int) bool { return repeats(scenes[i], scenes[j]) }) {
			weights[i] /= 20
		}
	}
	slices.SortFunc(order, byWeight)
	slices.Sort(order[:limit])
	picked := make([]*model.Scene, limit)
	for i := range picked {
		picked[i] = scenes[order[i]]
	}
	return picked
}

// salience weighs a scene in minutes: its length, up to an hour, and more for what was planned or written.
func salience(sc *model.Scene) float64 {
	if sc.Inferred || isWait(sc.Kind, sc.Activity) {
		return 2
	}
	weight := 1 + min(sc.End.Sub(sc.Start).Minutes(), 60)
	switch sc.Kind {
	case "appointment", "workout", "sleep":
		return weight + 60
	case "moment":
		return 5 * float64(min(sc.Figures.Events, 6))
	case "activity":
		if !notable(sc.Activity) {
			return weight / 4
		}
	}
	return weight
}
