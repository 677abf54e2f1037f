package reading

import (
	"slices"

	"github.com/weftlog/weft/services/internal/memory/portable"
)

// Summarise gives one reading for each Grain of one device's and one person's numbers, which are in order.
// A change of unit or offset begins another. With Each it returns what it was given.
func Summarise(readings []Reading, pick Pick) []Reading {
	if pick == Each || len(readings) == 0 {
		return readings
	}
	grains := readings[len(readings)-1].grain() - readings[0].grain() + 1
	summaries := make([]Reading, 0, min(len(readings), int(grains)))
	var held *Reading
	for i := range readings {
		r := &readings[i]
		if !r.Numeric {
			continue
		}
		if held == nil || held.grain() != r.grain() || held.Unit != r.Unit || held.Offset != r.Offset {
			summaries = append(summaries, *r)
			held = &summaries[len(summaries)-1]
			continue
		}
		count, sum := held.Count+r.Count, held.Sum+r.Sum
		if pick.prefers(r.Number, held.Number) {
			*held = *r
		}
		held.Count, held.Sum = count, sum
	}
	return summaries
}

func (r *Reading) grain() int64 { return portable.FloorDiv(r.At, int64(Grain)) }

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
