package fusion

import "sync"

// scratch is room for the courses of one group, which is fused again for every fix. No scene refers to it.
type scratch struct {
	points []point
	ticks  []tick
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (sc *scratch) release() {
	clear(sc.ticks) // The next course expects zeros, and old ticks would keep their pieces alive.
	sc.points, sc.ticks = sc.points[:0], sc.ticks[:0]
	scratches.Put(sc)
}

// lend takes n elements from the free end of some room. If that is too short, it starts a larger one.
func lend[T any](room *[]T, n int) []T {
	if cap(*room)-len(*room) < n {
		*room = make([]T, 0, 2*(len(*room)+n))
	}
	from := len(*room)
	*room = (*room)[:from+n]
	return (*room)[from : from+n : from+n]
}
