package answer

import (
	"maps"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// longestSample is how long before the window a sample that reaches into it is looked for.
const longestSample = model.MaxInterval

// counter is one person's samples of a metric that adds up.
type counter struct {
	people  []string
	samples []measure.Sample
	// days has a row for each date on which a sample began.
	days map[measure.Date]*row
}

// totalTable has a row for each person's day, with what several devices saw counted once.
func (c *computation) totalTable(filter reading.Filter) (*table, error) {
	switch {
	case placeParts[c.query.GroupBy] != nil:
		return nil, mistake("group_by", "a day's total has no one place: ask about each place in turn")
	case c.window.moment:
		return nil, mistake("to", "a total needs a range, so it cannot be the same as from")
	}
	filter.From, filter.To = c.window.reach(c.at)
	filter.From = max(filter.From, math.MinInt64+int64(longestSample)) - int64(longestSample)
	filter.To = min(filter.To, c.at.UnixNano()-1)
	readings, err := c.Archive.Readings(filter)
	if err != nil {
		return nil, err
	}

	metric := c.query.Name
	t := newTable(nounOfTotals(metric))
	t.daily, t.unit = true, conversionOf(metric, event.Metrics[metric]).unit
	counters, coarse := c.countersOf(readings), false
	for _, key := range slices.Sorted(maps.Keys(counters)) {
		own := counters[key]
		within := c.within(key, own)
		for _, total := range measure.TotalsWithin(own.samples, within) {
			r := own.rowOf(total.Date)
			r.kind = metric
			r.measure(total.Value)
			if t.unit == "" {
				r.measure(math.Round(total.Value))
			}
			t.rows = append(t.rows, r)
			t.seen[total.Date] = true
		}
		// A day may have been recorded, though not in the hours or at the place that are asked about.
		for date := range own.days {
			t.recorded, t.seen[date] = true, true
		}
		coarse = coarse || slices.ContainsFunc(own.samples, func(s measure.Sample) bool {
			return s.Coarse() && within(s.From, s.To) > 0 && within(s.From, s.To) < s.To-s.From
		})
	}
	if coarse && (!c.window.wholeDays() || c.place != nil) {
		t.caveats = append(t.caveats, "a device gave only totals for whole days, which are spread evenly over them")
	}
	return t, nil
}

func (c *computation) countersOf(readings []reading.Reading) map[string]*counter {
	counters, clock := map[string]*counter{}, c.newReadingClock()
	for _, one := range readings {
		if !one.Numeric {
			continue
		}
		people, start := clock.people(one, c.whose), clock.local(one)
		key := strings.Join(people, "")
		if counters[key] == nil {
			counters[key] = &counter{people: people, days: map[measure.Date]*row{}}
		}
		own, from := counters[key], measure.Wall(start)
		own.samples = append(own.samples, measure.Sample{Source: one.Source, From: from, To: from + measure.WallSeconds(time.Duration(one.Length)), Value: one.Number})
		own.cite(start, event.Ref{Source: one.Source, ID: one.ID})
	}
	return counters
}

// cite keeps each device's first sample of a day.
func (own *counter) cite(start time.Time, ref event.Ref) {
	date := measure.DateOf(start)
	r := own.days[date]
	switch {
	case r == nil:
		midnight := start.Truncate(time.Second).Add(-time.Duration(measure.Wall(start)-date.Wall()) * time.Second)
		own.days[date] = &row{stretch: stretch{midnight, midnight.AddDate(0, 0, 1)}, date: date, people: own.people, ref: ref}
	case ref.Source != r.ref.Source && !slices.ContainsFunc(r.more, func(cited event.Ref) bool { return cited.Source == ref.Source }):
		r.more = append(r.more, ref)
	}
}

// rowOf cites an earlier day's sample for a date that one only reaches into.
func (own *counter) rowOf(date measure.Date) *row {
	began := date
	for own.days[began] == nil {
		began--
	}
	r, later := *own.days[began], int(date-began)
	r.date, r.stretch = date, stretch{r.start.AddDate(0, 0, later), r.end.AddDate(0, 0, later)}
	return &r
}

// within says how many of some wall-clock seconds count: those in the window, and at the query's place.
func (c *computation) within(person string, own *counter) func(from, to int64) int64 {
	w := *c.window
	wallAt := func(second int64) int64 {
		t := time.Unix(second, 0)
		if day := own.days[measure.DateOf(t.UTC())]; day != nil {
			t = t.In(day.start.Location())
		} else {
			t = t.UTC()
		}
		return measure.Wall(c.Local(t, person))
	}
	if w.instants.from != -never {
		w.wall.from = max(w.wall.from, wallAt(w.instants.from))
	}
	if w.instants.to != never {
		w.wall.to = min(w.wall.to, wallAt(w.instants.to))
	}
	w.wall.to = min(w.wall.to, (measure.DateOf(c.at) + 2).Wall())
	if c.place == nil {
		return w.secondsOf
	}

	visits := c.visitsThere(person)
	return func(from, to int64) (seconds int64) {
		i := sort.Search(len(visits), func(i int) bool { return measure.Wall(visits[i].end) > from })
		for ; i < len(visits) && measure.Wall(visits[i].start) < to; i++ {
			seconds += w.secondsOf(max(from, measure.Wall(visits[i].start)), min(to, measure.Wall(visits[i].end)))
		}
		return seconds
	}
}
