package memory

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// Reconcile lists the changes that turn stored outputs, by viewer, into the state. They are
// compared as JSON, which is all that the store has of them.
func Reconcile(stored map[string][]Output, state *State) []Change {
	derived := map[string][]Output{}
	for viewer, view := range state.Views() {
		derived[viewer] = view.Outputs()
	}
	return ReconcileOutputs(stored, derived)
}

// ReconcileOutputs is Reconcile for some outputs of each view, of which the household's must be one.
func ReconcileOutputs(stored, derived map[string][]Output) []Change {
	viewers := slices.Concat(slices.Collect(maps.Keys(stored)), slices.Collect(maps.Keys(derived)))
	slices.Sort(viewers)
	sharedOutputs := map[Key]Output{}
	for _, output := range derived[""] {
		sharedOutputs[HeadOf(output).Key] = output
	}

	shared := diff(stored[""], derived[""], sameJSON)
	all := shared
	for _, viewer := range slices.Compact(viewers)[1:] {
		changes := diff(stored[viewer], derived[viewer], sameJSON)
		MarkOwn(viewer, changes, shared, func(key Key, _ Output) Output { return sharedOutputs[key] })
		all = append(all, changes...)
	}
	return all
}

func sameJSON(a, b Output) bool {
	x, errX := json.Marshal(a)
	y, errY := json.Marshal(b)
	return errX == nil && errY == nil && bytes.Equal(x, y)
}
