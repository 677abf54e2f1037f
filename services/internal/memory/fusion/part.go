package fusion

import (
	"cmp"
	"slices"
)

// part is a range of time, perhaps with an amount of something that was counted in it.
type part struct {
	from, to int64
	amount   float64
}

func (pt part) length() int64 { return pt.to - pt.from }

// overlap is how long the part shares with a range; if negative, it is the gap between them.
func (pt part) overlap(from, to int64) int64 { return min(pt.to, to) - max(pt.from, from) }

// union merges, in place, the parts that are within a gap of each other.
func union(parts []part, gap int64) []part {
	slices.SortFunc(parts, func(a, b part) int { return cmp.Compare(a.from, b.from) })
	merged := parts[:0]
	for _, pt := range parts {
		if n := len(merged) - 1; n >= 0 && pt.from-merged[n].to <= gap {
			merged[n].to = max(merged[n].to, pt.to)
		} else {
			merged = append(merged, pt)
		}
	}
	return merged
}

// without takes a range out of some parts. It returns them as they are if it overlaps none.
func without(parts []part, from, to int64) []part {
	touched := func(pt part) bool { return from < to && pt.from < to && from < pt.to }
	if !slices.ContainsFunc(parts, touched) {
		return parts
	}
	var left []part
	for _, pt := range parts {
		if !touched(pt) {
			left = append(left, pt)
			continue
		}
		if pt.from < from {
			left = append(left, part{from: pt.from, to: from})
		}
		if to < pt.to {
			left = append(left, part{from: to, to: pt.to})
		}
	}
	return left
}

// uncovered is the share of a part that lies outside some disjoint parts.
func uncovered(pt part, covered []part) float64 {
	share := 1.0
	for _, c := range covered {
		switch shared := pt.overlap(c.from, c.to); {
		case shared == pt.length():
			return 0
		case shared > 0:
			share -= float64(shared) / float64(pt.length())
		}
	}
	return share
}
