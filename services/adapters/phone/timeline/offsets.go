package timeline

import (
	"sort"
	"time"
)

// longestGap is the longest time between two segments of one offset in which it is taken to hold.
const longestGap = 24 * time.Hour

// offsets is the stretches in which an export's visits and journeys kept one offset, in time order. Only they
// give the local offset. Points are written in UTC on iOS, and on Android in the offset of the place where the
// export was made.
type offsets []stretch

// stretch has both its times in its offset.
type stretch struct{ from, to time.Time }

func offsetOf(t time.Time) int {
	_, offset := t.Zone()
	return offset
}

// add takes in the ends of a segment, and ignores what goes back in time.
func (o *offsets) add(ends ...time.Time) {
	for i, t := range ends {
		var last *stretch
		if len(*o) > 0 {
			last = &(*o)[len(*o)-1]
		}
		switch {
		case last != nil && t.Before(last.to):
		case last != nil && offsetOf(t) == offsetOf(last.to) && (i > 0 || t.Sub(last.to) <= longestGap):
			last.to = t
		default:
			*o = append(*o, stretch{t, t})
		}
	}
}

// local gives a point's time the offset of the segments around it. Outside them, an offset that the segment
// before did not have is dropped, which leaves the point's position to decide.
func (o *offsets) local(t time.Time) time.Time {
	begun := sort.Search(len(*o), func(i int) bool { return (*o)[i].from.After(t) })
	if begun == 0 {
		return t
	}
	before := (*o)[begun-1]
	if !t.After(before.to) || offsetOf(t) == offsetOf(before.to) {
		return t.In(time.FixedZone("", offsetOf(before.to)))
	}
	return t.UTC()
}
