package fusion

import "slices"

// Same reports whether two pieces show the same of the same events, so that either can stand for
// the other.
func Same(a, b *Piece) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	return a.Lane == b.Lane && a.Start == b.Start && a.End == b.End && a.count == b.count &&
		a.first == b.first && a.last == b.last && a.previous == b.previous &&
		a.track == b.track && a.period == b.period && a.driver == b.driver &&
		samePointee(a.stay, b.stay) && samePointee(a.beat, b.beat) && samePointee(a.battery, b.battery) &&
		sameMovement(a.move, b.move) && sameGist(a.gist, b.gist) &&
		slices.Equal(a.pulses, b.pulses) && slices.Equal(a.texts, b.texts) && slices.EqualFunc(a.parts, b.parts, Same)
}

func samePointee[T comparable](a, b *T) bool { return a == b || a != nil && b != nil && *a == *b }

func sameMovement(a, b *movement) bool {
	return a == b || a != nil && b != nil &&
		a.mode == b.mode && a.session == b.session && a.distanceM == b.distanceM && a.vague == b.vague &&
		a.from == b.from && a.to == b.to && a.sparse == b.sparse && a.sure == b.sure && a.halted == b.halted && a.route == b.route &&
		slices.Equal(a.path, b.path) && slices.Equal(a.sketch, b.sketch) && slices.Equal(a.slots, b.slots) &&
		slices.Equal(a.reports, b.reports) && slices.Equal(a.halts, b.halts) && Same(a.waking, b.waking)
}

func sameGist(a, b *gist) bool {
	return a == b || a != nil && b != nil && a.with == b.with && a.app == b.app && a.due == b.due &&
		slices.Equal(a.terms, b.terms) && slices.Equal(a.withTerms, b.withTerms)
}
