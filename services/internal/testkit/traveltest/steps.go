package traveltest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// Walker is a Traveller whose household counts steps in every way: at instants and over minutes, days or a week, on
// several devices, mostly in UTC, in private, and as items that are revised, moved or deleted. The samples begin
// some days before the scenes and end some days after. Under an odd seed the household states no zone.
func Walker(seed uint64) []event.Event {
	const samples, margin = 900, 4 * 24 * time.Hour
	events, stopovers := Traveller(seed)
	events = events[seed%2:]
	from := stopovers[0].From.Add(-margin)
	span := stopovers[len(stopovers)-1].To.Add(margin).Sub(from)

	r := rand.New(rand.NewPCG(seed, 2))
	for i := range samples {
		at := from.Add(time.Duration(r.Int64N(int64(span)))).Truncate(pick(r, time.Millisecond, time.Minute, time.Hour))
		at = at.In(pick(r, time.UTC, time.UTC, time.UTC, pick(r, stopovers...).Zone))
		sample := &event.HealthSample{Metric: "steps", Value: pick[any](r, 0.0, 250.0, 900*r.Float64(), 9000*r.Float64(), nil)}
		length := pick(r, 0, time.Minute, time.Minute, 10*time.Minute, time.Hour, 5*time.Hour, 24*time.Hour)
		if r.IntN(samples/3) == 0 {
			length = 7 * 24 * time.Hour
		}
		if length > 0 {
			sample.End = at.Add(length)
		}

		e := event.New(pick(r, "wearable/watch", "phone/ana", "home/treadmill"), fmt.Sprint("steps-", i), at, sample)
		e.Person = pick(r, "ana", "ana", "ana", "ben", "")
		if e.Person != "" && r.IntN(8) == 0 {
			e.Visibility = event.Private
		}
		if r.IntN(4) == 0 {
			// Most revisions stay within a few days of the last.
			e.Item = fmt.Sprint("count-", pick(r, at.Unix()/200_000, at.Unix()/200_000, r.Int64N(3)))
			e.Revision, e.Deleted = r.Int64N(5), r.IntN(5) == 0
		}
		events = append(events, e)
	}
	slices.SortStableFunc(events, func(a, b event.Event) int { return a.Time.Compare(b.Time) })
	return events
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }
