package alert

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/present"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// saySensor begins a sentence with a sensor's name, and its room unless the name has that.
func saySensor(s *event.State) string {
	name := text.Capital(present.Clip(s.Name))
	if s.Room == "" || strings.Contains(text.Fold(s.Name), text.Fold(s.Room)) {
		return name
	}
	return name + " (" + present.Clip(s.Room) + ")"
}

// sayTime gives the day too, unless it is today.
func (c *check) sayTime(t time.Time, person string) string {
	local, known := c.Local(t, person)
	clock := model.SayClock(local, !known)
	if local.Format(time.DateOnly) == c.At.In(local.Location()).Format(time.DateOnly) {
		return clock
	}
	return clock + local.Format(" on Monday 2 January")
}

func (c *check) sayStart(r *run, person string) string {
	if r.isOlder {
		return "long ago"
	}
	return c.sayTime(r.since, person)
}

// sayPeople puts some people before a verb.
func (c *check) sayPeople(people []string, one, many string) string {
	names := make([]string, len(people))
	for i, person := range people {
		names[i] = cmp.Or(c.CallOf(person), "Somebody")
	}
	if len(names) == 1 {
		return names[0] + " " + one
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1] + " " + many
}

// sayMinutes is to the minute, so that a summary does not change every second.
func sayMinutes(d time.Duration) string {
	return model.SayDuration(max(d.Round(time.Minute), time.Minute))
}

func (c *check) sayAppointment(a *event.Upcoming, person string) string {
	return present.Quote(a.Title) + " at " + c.sayTime(a.Start.UTC(), person)
}

func sayState(r strategy.Rule, bound *strategy.Bound, unit string) string {
	if bound == nil {
		if word := reading.Word(strings.TrimSpace(r.State)); word.IsPlain() {
			return string(word)
		}
		return present.Quote(r.State)
	}
	side := "below "
	if bound.Above {
		side = "above "
	}
	if bound.OrEqual {
		side = "at or " + side
	}
	return strings.TrimSpace(side + strconv.FormatFloat(bound.Limit, 'f', -1, 64) + " " + present.Clip(unit))
}
