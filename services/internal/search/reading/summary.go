package reading

import (
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory/portable"
)

// Summarise gives one reading for each Grain or date of one device's and one person's numbers, which are in order.
// A change of unit or offset begins another. With Each it returns what it was given.
func (f Filter) Summarise(readings []Reading) []Reading {
	if f.Pick == Each || len(readings) == 0 {
		return readings
	}
	var summaries []Reading
	var held *Reading
	for i := range readings {
		r := &readings[i]
		if !r.Numeric {
			continue
		}
		if held == nil || f.periodOf(held) != f.periodOf(r) || held.Unit != r.Unit || held.Offset != r.Offset {
			summaries = append(summaries, *r)
			held = &summaries[len(summaries)-1]
			continue
		}
		count, sum := held.Count+r.Count, held.Sum+r.Sum
		if f.Pick.prefers(r.Number, held.Number) {
			*held = *r
		}
		held.Count, held.Sum = count, sum
	}
	return summaries
}

// periodOf numbers the time that a reading's summary stands for. An offset of zero says nothing of the local date.
func (f *Filter) periodOf(r *Reading) int64 {
	if f.Daily && r.Offset != 0 {
		return portable.FloorDiv(portable.FloorDiv(r.At, time.Second)+int64(r.Offset), 24*60*60)
	}
	return portable.FloorDiv(r.At, Grain)
}

// prefers reports whether a later reading takes an earlier one's place.
func (p Pick) prefers(later, earlier float64) bool {
	return p == Latest || p == Lowest && later <= earlier || p == Highest && later >= earlier
}

// Merge joins lists that are each in order. The result may be one of them.
func Merge(lists [][]Reading) []Reading {
	if len(lists) == 1 {
		return lists[0]
	}
	// Readings are large, so their addresses are sorted.
	count := 0
	for _, list := range lists {
		count += len(list)
	}
	order := make([]*Reading, 0, count)
	for _, list := range lists {
		for i := range list {
			order = append(order, &list[i])
		}
	}
	slices.SortFunc(order, (*Reading).compare)
	merged := make([]Reading, len(order))
	for i, r := range order {
		merged[i] = *r
	}
	return merged
}
