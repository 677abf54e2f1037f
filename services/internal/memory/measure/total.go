package measure

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/memory/portable"
)

// IsCumulative reports whether a metric's samples add up, as steps do and heart rates do not.
func IsCumulative(metric string) bool {
	switch metric {
	case "steps", "floors", "distance", "active_energy", "basal_energy", "exercise_time", "stand_time":
		return true
	}
	return false
}

// Sample is one device's count over an interval of wall-clock seconds, or at an instant.
type Sample struct {
	Source   string
	From, To int64
	Value    float64
}

// WallSeconds is how long a sample lasted by the wall clock. One of whole days is an hour longer when the clocks go back,
// and must not reach into the next.
func WallSeconds(length time.Duration) int64 {
	seconds := int64(length / time.Second)
	if over := seconds % daySeconds; seconds > daySeconds && over <= hourSeconds {
		return seconds - over
	}
	return seconds
}

// coarseSeconds is the length beyond which a sample is taken for a total of its day, which says nothing of any hour.
const coarseSeconds = 6 * hourSeconds

// Coarse reports whether the sample is a total of its day.
func (s Sample) Coarse() bool { return s.To-s.From > coarseSeconds }

// Total is one person's count for one date.
type Total struct {
	Date  Date
	Value float64
}

// Totals adds up one person's samples for each date that has any, counting once what several devices saw.
//
// In each hour one device is believed: a wearable before a phone before any other, and of equals the one that
// counted most. So a phone fills in the hours when the watch was off. A device's total for the day replaces all
// that if it is higher, or if the device is of a better sort.
func Totals(samples []Sample) []Total {
	return TotalsWithin(samples, func(from, to int64) int64 { return to - from })
}

// TotalsWithin is Totals for a part of the time. Within says how many of the seconds from one to another count.
func TotalsWithin(samples []Sample, within func(from, to int64) int64) []Total {
	hours, days := tally{}, tally{}
	for device := range byDevice(samples) {
		fine, coarse := map[int64]float64{}, map[int64]float64{}
		for _, s := range device {
			if s.Coarse() {
				spread(coarse, s, daySeconds, within)
			} else {
				spread(fine, s, hourSeconds, within)
			}
		}
		hours.offer(fine, device[0].Source)
		days.offer(coarse, device[0].Source)
	}

	sums := tally{}
	for _, hour := range sortedKeys(hours) {
		date, believed := portable.FloorDiv(hour, 24), hours[hour]
		sums[date] = count{max(sums[date].rank, believed.rank), sums[date].value + believed.value}
	}
	for date, whole := range days {
		if sum, ok := sums[date]; !ok || whole.rank > sum.rank || whole.value > sum.value {
			sums[date] = whole
		}
	}

	totals := make([]Total, 0, len(sums))
	for _, date := range sortedKeys(sums) {
		totals = append(totals, Total{Date(date), sums[date].value})
	}
	return totals
}

// byDevice yields each device's samples in time order. Of those that it sent for one interval only the highest
// is kept, since the others are repeats or earlier drafts.
func byDevice(samples []Sample) func(yield func([]Sample) bool) {
	devices := map[string][]Sample{}
	// A run of one device's samples is copied at once, since a day is added up again for each new sample.
	for len(samples) > 0 {
		source, n := samples[0].Source, 1
		for n < len(samples) && samples[n].Source == source {
			n++
		}
		devices[source] = append(devices[source], samples[:n]...)
		samples = samples[n:]
	}
	return func(yield func([]Sample) bool) {
		for _, source := range sortedKeys(devices) {
			own := devices[source]
			slices.SortFunc(own, func(a, b Sample) int {
				return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(b.Value, a.Value))
			})
			if !yield(slices.CompactFunc(own, func(a, b Sample) bool { return a.From == b.From && a.To == b.To })) {
				return
			}
		}
	}
}

// spread shares a sample among the hours or days that it overlaps.
func spread(into map[int64]float64, s Sample, size int64, within func(from, to int64) int64) {
	end := max(s.To, s.From+1)
	for n := portable.FloorDiv(s.From, size); n*size < end; n++ {
		if seconds := within(max(s.From, n*size), min(end, (n+1)*size)); seconds > 0 {
			into[n] += float64(max(s.Value, 0)*float64(seconds)) / float64(end-s.From)
		}
	}
}

// count is what one device counted, with the rank of its sort.
type count struct {
	rank  int
	value float64
}

// tally holds the count that is believed for each hour or day.
type tally map[int64]count

func (t tally) offer(counts map[int64]float64, source string) {
	rank := rankOf(source)
	for n, value := range counts {
		offered := count{rank, value}
		if value == 0 {
			offered.rank = 0 // A watch on the bedside table counts nothing, and says so.
		}
		if held, ok := t[n]; !ok || cmp.Or(cmp.Compare(offered.rank, held.rank), cmp.Compare(value, held.value)) > 0 {
			t[n] = offered
		}
	}
}

func rankOf(source string) int {
	switch family, _, _ := strings.Cut(source, "/"); family {
	case "wearable":
		return 3
	case "phone":
		return 2
	}
	return 1
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K {
	keys := make([]K, 0, len(m))
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}
