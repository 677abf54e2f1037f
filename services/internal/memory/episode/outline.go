// Package episode groups a day's scenes into outings, stretches at home, nights and runs of
// moments, splits conversations into topics, and summarises each of those and the day.
//
// Plan decides what belongs together from coarse outlines, so it seldom runs. Build writes
// the episodes from the scenes themselves.
package episode

import (
	"math"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// The kinds of episode.
const (
	Outing  = "outing"
	Home    = "home"
	Night   = "night"
	Moments = "moments" // Calls, messages and other scenes that nothing places.
	Topic   = "topic"
)

const (
	// timeStep and distanceStepM are how far a scene grows before its outline changes.
	timeStep      = 5 * time.Minute
	distanceStepM = 500
	// Coordinates are rounded to these fractions of a degree: about 20 m, and about 220 m.
	placeSteps, journeySteps = 5000, 500
)

// Outline is what planning needs of a scene. It is comparable, and most growth leaves it unchanged.
type Outline struct {
	ID string
	// Start and End are in Unix nanoseconds. The length is rounded to timeStep.
	Start, End int64

	offset         int // Seconds east of UTC at the start.
	endOffset      int // It differs after travel, or if the clocks changed meanwhile.
	zoneUnknown    bool
	kind, activity string
	room           string
	people         string // Handles, separated by spaces.
	place, origin  event.Place
	distanceM      float64
	gist           string
	// mode is modeOf the scene. An untimed trip is inferred, in a silence too long to say when.
	mode              string
	inferred, untimed bool
	slumber
}

// OutlineOf outlines a scene.
func OutlineOf(sc *model.Scene) Outline {
	o := Outline{
		ID: sc.ID, Start: sc.Start.UnixNano(), End: sc.Start.Add(sc.End.Sub(sc.Start).Round(timeStep)).UnixNano(),
		offset: model.Offset(sc.Start), endOffset: model.Offset(sc.End), zoneUnknown: sc.ZoneUnknown,
		kind: sc.Kind, activity: sc.Activity, room: sc.Room, people: strings.Join(sc.People, " "),
		place: coarse(sc.Place, placeSteps), origin: coarse(sc.Origin, placeSteps),
		distanceM: math.Round(sc.Figures.DistanceM/distanceStepM) * distanceStepM,
		mode:      modeOf(sc), inferred: sc.Inferred, untimed: isUntimed(sc),
	}
	if sc.Kind == "sleep" {
		o.slumber = slumberOf(sc)
	}
	if isJourney(sc.Kind) && !namedHome(sc.Place) {
		o.place = coarse(sc.Place, journeySteps) // The end of a journey moves with every fix.
	}
	if sc.Kind == "moment" || sc.Kind == "conversation" || sc.Kind == "appointment" {
		o.gist = gist(sc)
	}
	return o
}

func coarse(p event.Place, steps float64) event.Place {
	p.Lat, p.Lon = math.Round(p.Lat*steps)/steps, math.Round(p.Lon*steps)/steps
	return p
}

func (o *Outline) length() time.Duration { return time.Duration(o.End - o.Start) }

func (o *Outline) has(person string) bool {
	for handle := range strings.FieldsSeq(o.people) {
		if handle == person {
			return true
		}
	}
	return o.people == person
}

// addPeople adds its people to a sorted set.
func (o *Outline) addPeople(set []string) []string {
	for handle := range strings.FieldsSeq(o.people) {
		set = insert(set, handle)
	}
	return set
}

// isStop reports whether a kind of scene is time spent at one place.
func isStop(kind string) bool { return kind == "stay" || kind == "appointment" }

func isCrossing(kind string) bool { return kind == "leaving" || kind == "arriving" }

func isJourney(kind string) bool {
	return kind == "drive" || kind == "walk" || kind == "ride" || kind == "transit"
}

// Days numbers the first and last local days, since 1970, that a scene touches, each end by its own clock. The
// scene is a member of the first only. Every instant of day d lies within d*24h-14h .. d*24h+42h.
func Days(sc *model.Scene, s *settings.Household) (first, last int) {
	dayOf := func(t time.Time, startHour int) int {
		offset := max(-settings.MaxOffsetS, min(model.Offset(t), settings.MaxOffsetS))
		return settings.DayNumber(t.Unix()+int64(offset), startHour)
	}
	startHour := s.Strategy.Episodes.DayStartHour
	first, last = dayOf(sc.Start, startHour), dayOf(sc.End, startHour)
	if sc.Kind == "sleep" {
		if night := dayOf(sc.Start, slumberOf(sc).nightEndsHour()); sc.Start.Unix() < int64(night)*settings.DaySeconds+settings.DayReachS {
			first = night
		}
	}
	return first, max(first, last)
}

func seconds(n int) int64 { return int64(n) * int64(time.Second) }
