package memory

import (
	"cmp"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/pkg/tz"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// GlobalTypes are the event types that make a household's setting, calendar and custom types. Their effect is not
// bounded in time.
var GlobalTypes = []string{
	event.TypeStrategyChosen, event.TypeFactStated, event.TypeLocationZone, event.TypeCalendarEntry, event.TypeFeedback, event.TypeRegistration,
}

// Governs reports whether the event may change the setting.
func Governs(e *model.Evidence) bool {
	switch d := e.Data.(type) {
	case *event.StrategyChosen:
		return !e.Private
	case *event.FactStated:
		return d.Entity == "household" && d.Property == "timezone"
	case *event.LocationZone:
		return true
	case *event.Feedback:
		return d.Changes(string(Scene))
	case *event.Inference:
		return d.Verdict != nil
	}
	return false
}

// SettingOf finds the setting in one view's sorted evidence. The latest usable value of each
// part wins, and governs all history, except that a zone holds for its own time.
func SettingOf(evidence []*model.Evidence) *settings.Household {
	s := settings.Default()
	var stated *time.Location
	places := map[string]int{}
	for _, e := range evidence {
		if !Governs(e) {
			continue
		}
		switch d := e.Data.(type) {
		case *event.StrategyChosen:
			if chosen, err := strategy.Parse(d.Strategy); err == nil {
				s.Strategy = chosen
			}
		case *event.FactStated:
			stated = cmp.Or(StatedZone(e), stated)
		case *event.LocationZone:
			if NamesHome(d) {
				stateHome(s, e, d)
			} else {
				statePlace(s, places, e.At, d)
			}
		case *event.Feedback, *event.Inference:
			s.Corrections = append(s.Corrections, e)
		}
	}
	if stated != nil {
		s.Zone = stated
	} else if s.Home != nil {
		s.Zone = cmp.Or(settings.ZoneAt(event.Place{Lat: s.Home.Lat, Lon: s.Home.Lon}), s.Zone)
	}
	return s
}

// NamesHome reports whether a zone is the household's home.
func NamesHome(zone *event.LocationZone) bool {
	return strings.EqualFold(zone.Place, "home") || zone.Place == "家"
}

// statePlace takes in a zone that is not home. It ends the latest of its name, whose index is in latest, unless it
// only repeats that.
func statePlace(s *settings.Household, latest map[string]int, at int64, zone *event.LocationZone) {
	if i, found := latest[zone.Place]; found {
		if s.Places[i].LocationZone == *zone {
			return
		}
		s.Places[i].To = at
	}
	latest[zone.Place] = len(s.Places)
	s.Places = append(s.Places, settings.StatedPlace{LocationZone: *zone, From: at, To: settings.Forever})
}

// StatedZone returns the time zone that an event states for the household, or nil.
func StatedZone(e *model.Evidence) *time.Location {
	d, ok := e.Data.(*event.FactStated)
	if !ok || !Governs(e) {
		return nil
	}
	name, _ := d.Value.(string)
	zone, _ := tz.Load(name) // An unknown name states none.
	return zone
}
