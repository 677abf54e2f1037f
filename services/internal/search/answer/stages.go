package answer

import (
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// sleepStages are those that a query's state may keep a night to.
var sleepStages = []string{"light", "deep", "rem", "awake"}

func asksStage(q *event.Query) bool { return q.Of == "scenes" && q.Kind == "sleep" && q.State != "" }

// measureStage measures each night by its time in the query's stage, and drops those that no device staged.
func (c *computation) measureStage(t *table) error {
	if len(t.rows) == 0 {
		return nil
	}
	t.sort()
	stages, err := c.Archive.Readings(reading.Filter{
		Types: []string{event.TypeHealthSample}, Entities: []string{"sleep_stage"}, Source: c.query.Source,
		From: t.rows[0].start.UnixNano(), To: c.at.UnixNano(),
	})
	t.rows = slices.DeleteFunc(t.rows, func(night *row) bool {
		first := sort.Search(len(stages), func(i int) bool { return stages[i].At >= night.start.UnixNano() })
		end := sort.Search(len(stages), func(i int) bool { return stages[i].At >= night.end.UnixNano() })
		seconds, staged := c.secondsInStage(stages[first:end], night.people)
		night.measure(seconds)
		if !staged {
			delete(t.seen, night.date)
		}
		return !staged
	})
	return err
}

// secondsInStage believes the one device that staged most of a night, since two never agree.
func (c *computation) secondsInStage(stages []reading.Reading, sleepers []string) (seconds float64, staged bool) {
	all, wanted := map[string]int64{}, map[string]int64{}
	best := ""
	for _, one := range stages {
		stage, _ := strconv.Unquote(one.State)
		if !slices.Contains(sleepStages, stage) || !slices.Equal(c.whose(addNew(nil, one.Person)), sleepers) {
			continue
		}
		if stage != "awake" {
			all[one.Source] += one.Length
		}
		if stage == c.query.State {
			wanted[one.Source] += one.Length
		}
		if all[one.Source] > all[best] {
			best = one.Source
		}
	}
	return time.Duration(wanted[best]).Seconds(), best != ""
}
