package steward

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/mention"
)

func evidenceOf(e *event.Event) *model.Evidence { return model.NewEvidence(*e, 0, time.Time{}) }

func (m *matcher) inRange(e *event.Event) (mention.Match, error) {
	if e.Type == event.TypeCalendarEntry {
		return m.takesPlaceInRange(e)
	}
	if m.overlaps(e) {
		return mention.Match{Level: mention.Sure, Why: "it is within the range"}, nil
	}
	return mention.Match{}, nil
}

// overlaps must agree with the filter of GET evidence.
func (m *matcher) overlaps(e *event.Event) bool {
	switch {
	case !m.To.IsZero() && !e.Time.Before(m.To):
		return false
	case !e.Time.Before(m.From):
		return true
	}
	// Decoding the data is slow, and most events end too early to need it.
	return m.From.Sub(e.Time) <= model.MaxInterval && evidenceOf(e).End().After(m.From)
}

// takesPlaceInRange matches a calendar entry by when it takes place. The event's own time is only when
// it was written, which an import makes the same for a whole calendar. An entry that also covers days
// outside the range is doubtful.
func (m *matcher) takesPlaceInRange(e *event.Event) (mention.Match, error) {
	schedule, err := m.schedule()
	if err != nil {
		return mention.Match{}, err
	}
	timing, readable := schedule.timingOf(evidenceOf(e))
	found := mention.Match{Level: mention.Doubtful}
	switch {
	case !readable || !timing.Overlaps(m.From, m.To):
		if !m.overlaps(e) {
			return mention.Match{}, nil
		}
		found.Why = "it was written within the range, but does not take place then"
	case schedule.outdated[e.Ref()]:
		found.Why = "it was to take place within the range, but has since been edited"
	case timing.Cancelled():
		found.Why = "it was to take place within the range, but is cancelled"
	case !timing.Recurs() && m.outlastedBy(timing):
		found.Why = "it takes place within the range, but goes on for days outside it"
	case timing.Recurs() && (timing.Start().Before(m.From) || !m.To.IsZero() && timing.Overlaps(m.To, time.Time{})):
		found.Why = "its series takes place within the range, but at other times too"
	default:
		found = mention.Match{Level: mention.Sure, Why: "it takes place within the range"}
	}
	return found, nil
}

// outlastedBy is false for an entry of one day, which may be longer by a change of the clocks.
func (m *matcher) outlastedBy(timing calendar.Timing) bool {
	reachesOut := timing.Start().Before(m.From) || !m.To.IsZero() && timing.End().After(m.To)
	return reachesOut && timing.End().Sub(timing.Start()) > day+time.Hour
}

// When is the time by which people know an event. For a calendar entry that is its start.
func When(e *event.Event) time.Time {
	if e.Type != event.TypeCalendarEntry {
		return e.Time
	}
	start, _, readable := calendar.ParseTime(field(e, "start").Str, time.UTC)
	if !readable {
		return e.Time
	}
	return start
}
