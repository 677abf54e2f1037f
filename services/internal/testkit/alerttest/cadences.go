package alerttest

import (
	"cmp"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/alert"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// cadences does what store.Cadences does, and a test compares the two.
type cadences struct {
	days map[dayKey]*day
	// keys is those of days, in order.
	keys []dayKey
}

type dayKey struct {
	source, entity string
	day            int64
}

func (k dayKey) compare(o dayKey) int {
	return cmp.Or(cmp.Compare(k.source, o.source), cmp.Compare(k.entity, o.entity), cmp.Compare(k.day, o.day))
}

type day struct {
	events []*model.Evidence
	// cadence is that of events[from:to], which were last asked about.
	cadence  reading.Cadence
	from, to int
}

func (c *cadences) add(e *model.Evidence) {
	if !slices.Contains(reading.Observations, e.Type) && !event.IsCustom(e.Type) {
		return
	}
	if c.days == nil {
		c.days = map[dayKey]*day{}
	}
	entities := []string{""}
	if sensor, ok := e.Data.(*event.SensorState); ok && reading.Of(e).Numeric {
		entities = append(entities, sensor.Entity)
	}
	for _, entity := range entities {
		key := dayKey{e.Source, entity, e.Time.Truncate(24 * time.Hour).Unix()}
		i, known := slices.BinarySearchFunc(c.keys, key, dayKey.compare)
		if !known {
			c.keys = slices.Insert(c.keys, i, key)
			c.days[key] = &day{}
		}
		c.days[key] = &day{events: insert(c.days[key].events, e)}
	}
}

// Cadences is those within alert.CadenceReach of a time.
func (h *Household) Cadences(at time.Time) (all []reading.Cadence) {
	earliest := at.Add(-alert.CadenceReach)
	firstDay := earliest.Truncate(24 * time.Hour).Unix()
	for _, key := range h.cadences.keys {
		if key.day < firstDay {
			continue
		}
		d := h.cadences.days[key]
		from, to := model.FirstAt(d.events, earliest.UnixNano()), model.FirstAt(d.events, at.UnixNano()+1)
		if from == to {
			continue
		}
		if from != d.from || to != d.to {
			d.cadence = cadenceOf(key, d.events[from:to])
			d.from, d.to = from, to
		}
		all = append(all, d.cadence)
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
