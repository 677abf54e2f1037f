package alerttest

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/alert"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// cadences does what store.Cadences does, and a test compares the two.
type cadences map[dayKey]*day

type dayKey struct {
	source, entity string
	day            int64
}

type day struct {
	events []*model.Evidence
	// whole is the cadence of all of them, or nil.
	whole *reading.Cadence
}

func (c *cadences) add(e *model.Evidence) {
	if !slices.Contains(reading.Observations, e.Type) && !event.IsCustom(e.Type) {
		return
	}
	if *c == nil {
		*c = cadences{}
	}
	entities := []string{""}
	if sensor, ok := e.Data.(*event.SensorState); ok && reading.Of(e).Numeric {
		entities = append(entities, sensor.Entity)
	}
	for _, entity := range entities {
		key := dayKey{e.Source, entity, e.Time.Truncate(24 * time.Hour).Unix()}
		var events []*model.Evidence
		if held := (*c)[key]; held != nil {
			events = held.events
		}
		(*c)[key] = &day{events: insert(events, e)}
	}
}

// Cadences is those within alert.CadenceReach of a time.
func (h *Household) Cadences(at time.Time) (all []reading.Cadence) {
	from := at.Add(-alert.CadenceReach).UnixNano()
	keys := slices.SortedFunc(maps.Keys(h.cadences), func(a, b dayKey) int {
		return cmp.Or(cmp.Compare(a.source, b.source), cmp.Compare(a.entity, b.entity), cmp.Compare(a.day, b.day))
	})
	for _, key := range keys {
		d := h.cadences[key]
		events := d.events[model.FirstAt(d.events, from):model.FirstAt(d.events, at.UnixNano()+1)]
		switch {
		case len(events) == 0:
		case len(events) < len(d.events):
			all = append(all, cadenceOf(key, events))
		default:
			if d.whole == nil {
				d.whole = new(cadenceOf(key, events))
			}
			all = append(all, *d.whole)
		}
	}
	return all
}

func cadenceOf(key dayKey, events []*model.Evidence) reading.Cadence {
	last := events[len(events)-1]
	c := reading.Cadence{Source: key.source, Entity: key.entity, Reports: 1, First: events[0].Time.UTC(), Last: last.Time.UTC(), ID: last.ID, Person: last.Person}
	if sensor, ok := last.Data.(*event.SensorState); ok {
		c.Name = sensor.Name
	}
	c.Received = last.Received()
	var arrivals []time.Time
	for i, e := range events {
		if e.Received().Truncate(24*time.Hour).Unix() == key.day {
			arrivals = append(arrivals, e.Received())
		}
		if i > 0 && e.At != events[i-1].At {
			c.Reports++
			c.LongestGap = max(c.LongestGap, e.Time.Sub(events[i-1].Time))
		}
	}
	slices.SortFunc(arrivals, time.Time.Compare)
	for i, at := range arrivals {
		c.FirstHeard, c.LastHeard = arrivals[0], at
		c.LongestWait = max(c.LongestWait, at.Sub(arrivals[max(i-1, 0)]))
	}
	return c
}
