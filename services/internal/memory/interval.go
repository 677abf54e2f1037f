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

// Empty reports whether it holds no time.
func (a Interval) Empty() bool { return a.From > a.To }

// Overlaps reports whether some time is in both.
func (a Interval) Overlaps(b Interval) bool { return !a.Intersect(b).Empty() }

// Contains reports whether all of b is in a.
func (a Interval) Contains(b Interval) bool { return b.Empty() || a.From <= b.From && b.To <= a.To }

// Union covers both, and any gap between them.
func (a Interval) Union(b Interval) Interval { return Interval{min(a.From, b.From), max(a.To, b.To)} }

// Intersect is the time that is in both.
func (a Interval) Intersect(b Interval) Interval {
	return Interval{max(a.From, b.From), min(a.To, b.To)}
}

// Length is how long it lasts, or the longest duration if that overflows.
func (a Interval) Length() time.Duration {
	if n := a.To - a.From; n >= 0 {
		return time.Duration(n)
	}
	return math.MaxInt64
}

// Pad widens both ends, stopping at the ends of time.
func (a Interval) Pad(by time.Duration) Interval {
	if a.Empty() {
		return a
	}
	d := int64(by)
	return Interval{max(a.From, math.MinInt64+d) - d, min(a.To, math.MaxInt64-d) + d}
}
