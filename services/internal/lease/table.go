package lease

import (
	"cmp"
	"maps"
	"slices"
)

// table is who shares a service, and who owns each of its slots. It is one value in the bucket, so
// a single compare-and-set renews a worker's leases, expels the dead and takes their slots.
type table struct {
	// Beats counts each worker's renewals.
	Beats map[string]uint64 `json:"beats"`
	// Owners is empty for a free slot.
	Owners []string `json:"owners"`
}

// expel removes a worker, and frees its slots.
func (t *table) expel(worker string) {
	delete(t.Beats, worker)
	for slot, owner := range t.Owners {
		if owner == worker {
			t.Owners[slot] = ""
		}
	}
}

func (t *table) slotsOf(worker string) (slots []int) {
	for slot, owner := range t.Owners {
		if owner == worker {
			slots = append(slots, slot)
		}
	}
	return slots
}

// share is how many slots a worker should own. The odd ones go to those that own most already,
// which moves the fewest.
func (t *table) share(worker string) int {
	owned := map[string]int{}
	for _, owner := range t.Owners {
		owned[owner]++
	}
	workers := slices.SortedFunc(maps.Keys(t.Beats), func(a, b string) int { return cmp.Or(owned[b]-owned[a], cmp.Compare(a, b)) })
	share := len(t.Owners) / len(workers)
	if slices.Index(workers, worker) < len(t.Owners)%len(workers) {
		share++
	}
	return share
}

// balance moves a worker towards its share, and returns the slots that it should work on. One
// that it must give up stays its own for as long as it is busy there.
func (t *table) balance(worker string, busy func(slot int) bool) (keep []int) {
	share := t.share(worker)
	owned := t.slotsOf(worker)
	if len(owned) > share {
		for _, slot := range owned[share:] {
			if !busy(slot) {
				t.Owners[slot] = ""
			}
		}
		return owned[:share]
	}
	free := t.slotsOf("")
	for _, slot := range free[:min(len(free), share-len(owned))] {
		t.Owners[slot] = worker
	}
	return t.slotsOf(worker)
}
