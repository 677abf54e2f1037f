package memory

import (
	"math"
	"time"
)

// Interval is a range of event time in Unix nanoseconds, with both ends included.
type Interval struct{ From, To int64 }

var (
	// Always is all of time.
	Always = Interval{math.MinInt64, math.MaxInt64}
	// Never holds no time, and adds nothing to a union.
	Never = Interval{math.MaxInt64, math.MinInt64}
)

func (a Interval) empty() bool { return a.From > a.To }

func (a Interval) overlaps(b Interval) bool { return !a.intersect(b).empty() }

func (a Interval) contains(b Interval) bool { return b.empty() || a.From <= b.From && b.To <= a.To }

func (a Interval) union(b Interval) Interval { return Interval{min(a.From, b.From), max(a.To, b.To)} }

func (a Interval) intersect(b Interval) Interval {
	return Interval{max(a.From, b.From), min(a.To, b.To)}
}

func (a Interval) length() time.Duration {
	if n := a.To - a.From; n >= 0 {
		return time.Duration(n)
	}
	return math.MaxInt64
}

// pad widens both ends, stopping at the ends of time.
func (a Interval) pad(by time.Duration) Interval {
	if a.empty() {
		return a
	}
	d := int64(by)
	return Interval{max(a.From, math.MinInt64+d) - d, min(a.To, math.MaxInt64-d) + d}
}

// floorDiv rounds down, also before 1970.
func floorDiv(t int64, by time.Duration) int64 {
	q := t / int64(by)
	if t%int64(by) < 0 {
		q--
	}
	return q
}
