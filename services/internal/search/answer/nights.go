package answer

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// nightTable has a row for each person's night, however often they woke in it.
func (c *computation) nightTable() (*table, error) {
	if c.origin != nil {
		return nil, mistake("origin", "applies only to trips")
	}
	type key struct {
		sleepers string
		morning  measure.Date
	}
	t, nights := newTable(nounOfKind("sleep")), map[key]*row{}
	for _, s := range c.scenes() {
		if s.Kind != "sleep" || measure.IsNap(&s.Scene.Scene) || s.End.After(c.at) || !c.fromSource(s.Sources...) {
			continue
		}
		people := c.whose(s.People)
		if !c.concerns(people) {
			continue
		}
		k := key{strings.Join(people, " "), measure.Morning(&s.Scene.Scene)}
		if nights[k] == nil {
			nights[k] = &row{stretch: stretchOf(s), date: k.morning, kind: "sleep", people: people, place: &s.place}
			t.rows = append(t.rows, nights[k])
		}
		c.addSleep(nights[k], s)
		t.recorded, t.seen[k.morning] = true, true
	}
	t.rows = slices.DeleteFunc(t.rows, func(r *row) bool {
		c.locate(r)
		return !c.holdsNight(r) || !c.accompanied(r) || !c.covers(c.place, r.place, r.people, r.start)
	})
	if asksStage(c.query) {
		return t, c.measureStage(t)
	}
	return t, nil
}

func (c *computation) addSleep(night *row, s *scene) {
	night.scenes = append(night.scenes, s)
	if s.End.After(night.end) {
		night.end = s.End
	}
	value, parts := c.measureOf(s), float64(len(night.scenes))
	switch {
	case value == 0:
	case c.measure == "heart_rate" && night.measured:
		night.measure(night.value + (value-night.value)/parts)
	default:
		night.measure(night.value + value)
	}
	if parts > 1 {
		night.said = func() string {
			var asleep float64
			for _, part := range night.scenes {
				asleep += part.Figures.AsleepS
			}
			return "Asleep for " + model.SayDuration(time.Duration(asleep)*time.Second) + " in " + model.SayCount(len(night.scenes), "part")
		}
	}
}

// holdsNight goes by the night's morning if the window is whole dates, and otherwise by any of its time.
func (c *computation) holdsNight(r *row) bool {
	if c.window.wholeDays() {
		return c.window.holds(r.date.Midnight())
	}
	return c.sharesOf(nil, r.stretch, c.owner()) != nil
}
