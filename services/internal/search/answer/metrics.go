package answer

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// metricTable has a row for each sample or, of a metric that adds up, for each person's day.
func (c *computation) metricTable() (*table, error) {
	if c.query.Name == "weight" {
		c.query.Name = "body_mass"
	}
	metric := c.query.Name
	if _, known := event.Metrics[metric]; !known && !strings.HasPrefix(metric, "x.") || metric == "sleep_stage" {
		metrics := slices.DeleteFunc(slices.Sorted(maps.Keys(event.Metrics)), func(name string) bool { return name == "sleep_stage" })
		return nil, mistake("name", "%s is not one of %s, or a metric of your own that starts with x.; sleep is a kind of scene", quoted(metric), strings.Join(metrics, ", "))
	}
	c.measure = "value"
	filter := reading.Filter{Types: []string{event.TypeHealthSample}, Entities: []string{metric}, Source: c.query.Source, People: c.persons}
	if len(c.persons) > 0 && c.concerns(c.whose(nil)) {
		filter.People = append(slices.Clone(c.persons), "")
	}
	name, adds := reading.MetricName(metric), strings.HasPrefix(metric, "x.")
	if r, field := c.types.FieldOf(metric); field != nil {
		filter.Types = []string{r.Type}
		name, adds = nameWithin(r, field, metric), field.Adds
	}
	if measure.IsCumulative(metric) {
		return c.totalTable(filter)
	}
	if c.query.Op == "sum" && !adds {
		return nil, mistake("op", "%s does not add up: use mean, least, most, first, last, count or list", metric)
	}

	t, err := c.readingTable(filter, nounOfReadings(name))
	if err != nil {
		return nil, err
	}
	if people := peopleIn(t.rows); len(people) > 1 && c.query.GroupBy != "person" && c.query.Op != "list" {
		t.caveats = append(t.caveats, "these are the readings of "+c.names(people, "")+" together")
	}
	return t, nil
}

func peopleIn(rows []*row) (people []string) {
	for _, r := range rows {
		people = addNew(people, r.people...)
	}
	slices.Sort(people)
	return people
}

// summaryPicks gives the reading that can stand for a Grain's under each op.
var summaryPicks = map[string]reading.Pick{
	"count": reading.Latest, "any": reading.Latest, "sum": reading.Latest, "mean": reading.Latest,
	"first": reading.Earliest, "last": reading.Latest, "least": reading.Lowest, "most": reading.Highest,
}

// readingTable has a row for each numeric reading, or for each summary of them where that gives the same result.
func (c *computation) readingTable(filter reading.Filter, noun noun) (*table, error) {
	q := c.query
	filter.From, filter.To = c.window.reach(c.at)
	byEach := c.needsPlaces() || q.Above != nil || q.Below != nil || q.After != nil || !c.window.summarisable()
	if !byEach {
		filter.Pick = summaryPicks[q.Op]
		filter.Daily = c.window.alignedTo(daySeconds)
	}
	if c.window.moment {
		filter.To = min(c.instantOf(c.owner()).UnixNano(), c.at.UnixNano())
		filter.From, filter.Pick = filter.To-int64(longestGap), reading.Latest
	}
	readings, err := c.Archive.Readings(filter)
	if err != nil {
		return nil, err
	}

	t, rows, clock := newTable(noun), make([]row, len(readings)), c.newReadingClock()
	counts := func(one *reading.Reading, start time.Time) bool {
		return one.Numeric && (c.window.moment || c.window.holds(start))
	}
	for _, one := range slices.Backward(readings) {
		if counts(&one, clock.local(one)) {
			t.unit = conversionOf(filter.Entities[0], one.Unit).unit
			break
		}
	}
	otherUnits := 0
	for i, one := range readings {
		start, convert := clock.local(one), conversionOf(filter.Entities[0], one.Unit)
		if !counts(&one, start) {
			continue
		}
		if convert.unit != t.unit {
			otherUnits += one.Count
			continue
		}
		r := &rows[i]
		*r = row{
			stretch: stretch{start, start.Add(time.Duration(one.Length))}, date: measure.DateOf(start), kind: filter.Entities[0],
			people: clock.people(one, c.whose), ref: event.Ref{Source: one.Source, ID: one.ID},
			measured: true, value: convert.apply(one.Number, 1), sum: convert.apply(one.Sum, one.Count), count: one.Count,
		}
		t.recorded, t.seen[r.date] = true, true
		c.locate(r)
		if c.covers(c.place, r.place, r.people, start) {
			t.rows = append(t.rows, r)
		}
	}
	if otherUnits > 0 {
		t.caveats = append(t.caveats, "that leaves out "+model.SayCount(otherUnits, "reading")+" in another unit")
	}
	if c.window.moment {
		c.keepLatest(t)
	}
	return t, nil
}

// longestGap is how long before a moment a metric's reading still says what it was then.
const longestGap = time.Hour

// keepLatest leaves the one reading that was in force at a moment.
func (c *computation) keepLatest(t *table) {
	if n := len(t.rows); n > 0 {
		t.rows = t.rows[n-1:]
		t.rows[0].count = 1
		t.rows[0].sum = t.rows[0].value
	}
}

// readingClock gives readings their local times and people. It shares what they have in common, as they are many.
type readingClock struct {
	*Memory
	zones map[int32]*time.Location
	lists map[string][]string
}

func (m *Memory) newReadingClock() *readingClock {
	return &readingClock{m, map[int32]*time.Location{}, map[string][]string{}}
}

func (c *readingClock) local(r reading.Reading) time.Time {
	t := time.Unix(0, r.At)
	if r.Offset == 0 {
		return c.published(t.UTC(), r.Person)
	}
	if c.zones[r.Offset] == nil {
		c.zones[r.Offset] = time.FixedZone("", int(r.Offset))
	}
	return t.In(c.zones[r.Offset])
}

func (c *readingClock) people(r reading.Reading, whose func([]string) []string) []string {
	people, ok := c.lists[r.Person]
	if !ok {
		people = whose(addNew(nil, r.Person))
		c.lists[r.Person] = people
	}
	return people
}
