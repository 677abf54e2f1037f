package store

import (
	"context"
	"fmt"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// Cadences sums up the selected events within a range, by source, entity and day, in that order. A sensor that
// says that it is unavailable has not reported, though its hub has.
func (s *Store) Cadences(ctx context.Context, household string, f EvidenceFilter, in memory.Interval) ([]reading.Cadence, error) {
	w := f.where(household)
	w.and("time >= %s AND time <= %s AND NOT deleted", instant(in.From), instant(in.To))
	w.and("has(%s, type) OR startsWith(type, 'x.')", texts(reading.Observations))
	query := fmt.Sprintf(`SELECT source, sensor, uniqExact(at), min(at), max(at), minIf(received, sameDay), maxIf(received, sameDay), argMax(received, (at, id)),
			arrayMax(arrayDifference(arraySort(groupArray(at)))), arrayMax(arrayDifference(arraySort(groupArrayIf(received, sameDay)))),
			argMax(id, (at, id)), argMax(toString(person), (at, id)), argMax(toString(sensor_name), (at, id))
		FROM (SELECT source, id, person, sensor_name, received, toUnixTimestamp64Nano(time) AS at, toDate32(time) AS day,
			toDate32(fromUnixTimestamp64Nano(received, 'UTC')) = day AS sameDay,
			arrayJoin(if(type = %s AND value_number IS NOT NULL, ['', toString(entity)], [''])) AS sensor
			FROM weft_store.evidence WHERE %s)
		GROUP BY source, sensor, day ORDER BY source, sensor, day`, text(event.TypeSensorState), w)
	var (
		all       []reading.Cadence
		c         reading.Cadence
		reports   uint64
		times     [5]int64
		gap, wait int64
	)
	into := []any{&c.Source, &c.Entity, &reports, &times[0], &times[1], &times[2], &times[3], &times[4], &gap, &wait, &c.ID, &c.Person, &c.Name}
	err := s.each(ctx, query, into, func() error {
		at := func(i int) time.Time { return time.Unix(0, times[i]).UTC() }
		c.First, c.Last, c.Received = at(0), at(1), at(4)
		c.FirstHeard, c.LastHeard = time.Time{}, time.Time{}
		if times[2] != 0 {
			c.FirstHeard, c.LastHeard = at(2), at(3)
		}
		c.Reports, c.LongestGap, c.LongestWait = int(reports), time.Duration(gap), time.Duration(wait)
		all = append(all, c)
		return nil
	})
	return all, err
}
