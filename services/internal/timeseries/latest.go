package timeseries

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/reading"
	"github.com/weftlog/weft/services/internal/store"
)

// seriesKey tells series apart. A car's signal is one series whoever drives, but a shared scale has one for each person.
type seriesKey struct{ source, entity, person, eventType string }

func keyOf(l *store.Labels) seriesKey {
	key := seriesKey{source: l.Source, entity: l.Entity, eventType: l.Type}
	if l.Type == event.TypeHealthSample {
		key.person = l.Person
	}
	return key
}

func (k seriesKey) compare(o seriesKey) int {
	return cmp.Or(cmp.Compare(k.source, o.source), cmp.Compare(k.entity, o.entity), cmp.Compare(k.person, o.person), cmp.Compare(k.eventType, o.eventType))
}

// Series lists them by source, entity and person.
func (a *Archive) Series(f reading.Filter) ([]reading.Series, error) {
	c, err := a.catalog()
	if err != nil {
		return nil, err
	}
	latest := map[seriesKey]reading.Reading{}
	err = a.walkBack(c, f, a.selectFrom(c, f), func(key seriesKey, r *reading.Reading) bool {
		latest[key] = *r
		return false
	})
	if err != nil {
		return nil, err
	}
	events, err := a.cache.eventsOf(a.ctx, c.origin, slices.Collect(maps.Values(latest)))
	if err != nil {
		return nil, err
	}

	var all []reading.Series
	for _, key := range slices.SortedFunc(maps.Keys(latest), seriesKey.compare) {
		e := events[latest[key].Position]
		if e != nil && event.IsCustom(e.Type) {
			e = c.types.Reading(e, key.entity)
		}
		if e != nil {
			all = append(all, reading.Series{Entity: key.entity, Latest: e, Since: e.Time})
		}
	}
	return all, nil
}

// AddSince finds the first report after the last one that differed from the latest.
func (a *Archive) AddSince(f reading.Filter, series []reading.Series) error {
	c, err := a.catalog()
	if err != nil {
		return err
	}
	wanted := map[seriesKey]*reading.Series{}
	for i, s := range series {
		// A fix has no one value to compare.
		if s.Latest.Type != event.TypeLocationFix {
			wanted[keyOf(&store.Labels{Source: s.Latest.Source, Entity: s.Entity, Type: s.Latest.Type, Person: s.Latest.Person})] = &series[i]
		}
	}
	own := slices.DeleteFunc(a.selectFrom(c, f), func(s selected) bool { return wanted[keyOf(s.labels)] == nil })

	earliest := map[seriesKey]*reading.Reading{}
	err = a.walkBack(c, f, own, func(key seriesKey, r *reading.Reading) bool {
		later := earliest[key]
		if later != nil && !later.SameValue(r) {
			return false
		}
		earliest[key] = r
		return true
	})
	for key, r := range earliest {
		wanted[key].Since = model.AtOffset(r.Time(), int(r.Offset))
	}
	return err
}

// longestStride is the most days of one series that are read at once, on the way back.
const longestStride = 32

// walkBack shows each series' readings from the latest back, for as long as visit asks for more of it.
// All series go back together, in strides that double, so that few queries fill an empty cache.
func (a *Archive) walkBack(c *catalog, f reading.Filter, all []selected, visit func(seriesKey, *reading.Reading) (more bool)) error {
	left := map[seriesKey][]selected{}
	for _, s := range all {
		left[keyOf(s.labels)] = append(left[keyOf(s.labels)], s)
	}
	for stride := 1; len(left) > 0; stride = min(2*stride, longestStride) {
		var (
			chunks []listed
			keys   []seriesKey // Of each chunk.
		)
		for key, own := range left {
			taken := takeLast(own, stride)
			if taken == nil {
				delete(left, key)
			}
			chunks = append(chunks, taken...)
			keys = append(keys, slices.Repeat([]seriesKey{key}, len(taken))...)
		}

		var parts [][]reading.Reading
		err := a.scan(c, f, chunks, func(readings []reading.Reading) error {
			key := keys[0]
			keys = keys[1:]
			parts = append(parts, readings)
			if len(keys) > 0 && keys[0] == key {
				return nil
			}
			if !visitBack(key, reading.Merge(parts), visit) {
				delete(left, key)
			}
			parts = nil
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func visitBack(key seriesKey, readings []reading.Reading, visit func(seriesKey, *reading.Reading) bool) (more bool) {
	for i := len(readings) - 1; i >= 0; i-- {
		if !visit(key, &readings[i]) {
			return false
		}
	}
	return true
}

// takeLast removes a series' chunks from some day on, and at most n of any one set of labels.
func takeLast(own []selected, n int) (taken []listed) {
	from := int64(math.MinInt64)
	for _, s := range own {
		if len(s.entries) > 0 {
			from = max(from, s.entries[max(len(s.entries)-n, 0)].day)
		}
	}
	for i, s := range own {
		cut := firstFrom(s.entries, from)
		taken = append(taken, selected{s.labels, s.entries[cut:]}.listed()...)
		own[i].entries = s.entries[:cut]
	}
	return taken
}
