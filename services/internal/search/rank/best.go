package rank

import (
	"cmp"
	"math"
	"slices"
)

// best lists the n allowed slots with the highest positive values, best first.
func (s *search) best(values signal, n int) []slot {
	return s.bestOf(values, n, func(i slot) bool { return s.allowed[i] })
}

func (s *search) bestOf(values signal, n int, keep func(slot) bool) []slot {
	top := s.newShortlist(values, n)
	for i, value := range values {
		if value >= top.floor && keep(slot(i)) {
			top.add(slot(i))
		}
	}
	return top.cut()
}

// bestDerived is bestOf the units of one granularity, allowed or not.
func (s *search) bestDerived(values signal, n int, g Granularity) []slot {
	top := s.newShortlist(values, n)
	for _, i := range s.derived[g] {
		if values[i] >= top.floor && s.entries[i].live {
			top.add(i)
		}
	}
	return top.cut()
}

// shortlist keeps the best n of the slots that are added. A value under floor cannot be among them.
type shortlist struct {
	order  func(a, b slot) int
	values signal
	n      int
	slots  []slot
	floor  float32
}

func (s *search) newShortlist(values signal, n int) *shortlist {
	order := func(a, b slot) int { return s.byScore(values, a, b) }
	return &shortlist{order: order, values: values, n: n, slots: make([]slot, 0, 2*n), floor: math.SmallestNonzeroFloat32}
}

func (l *shortlist) add(i slot) {
	l.slots = append(l.slots, i)
	if len(l.slots) == 2*l.n {
		l.cut()
	}
}

func (l *shortlist) cut() []slot {
	slices.SortFunc(l.slots, l.order)
	if len(l.slots) >= l.n {
		l.slots = l.slots[:l.n]
		l.floor = l.values[l.slots[l.n-1]]
	}
	return l.slots
}

func (s *search) byScore(values signal, a, b slot) int {
	if values[a] != values[b] {
		return cmp.Compare(values[b], values[a])
	}
	return s.newestFirst(a, b)
}

// floorOfBest gives a share of the highest value or, if more than n values are above that, a floor that about n
// are above. It counts them in bands, which needs no sort and never parts equal values.
func floorOfBest(values signal, share float32, n int) float32 {
	const bands = 1024
	var most float32
	for _, value := range values {
		if value > most {
			most = value
		}
	}
	if most == 0 {
		return 0
	}

	var counts [bands + 1]int
	for _, value := range values {
		counts[int(max(value, 0)/most*bands)]++
	}
	band := bands
	for above := counts[band]; band > 0 && above < n; above += counts[band] {
		band--
	}
	// One band lower, since the floor itself is left out.
	return most * max(share, float32(band-1)/bands)
}
