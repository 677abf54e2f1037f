package question

import "slices"

// mayAnswer reports whether a text is worth parsing.
func (a Asking) mayAnswer(question string) (bool, error) {
	if may := mayBeAnswered(question); may || a.Types == nil {
		return may, nil
	}
	types, err := a.Types()
	return namesRegistered(types, question), err
}

// mayBeAnswered goes by the lexicon alone. It spares most texts the cost of arranging memory for queries.
func mayBeAnswered(question string) bool {
	var p parse
	for atoms := atomsOf(question); len(atoms) > 0; {
		t, length := longest(lexicon(), atoms)
		p.tokens = append(p.tokens, &t)
		atoms = atoms[max(length, 1):]
	}
	hasAny := func(parts ...part) bool {
		return slices.ContainsFunc(parts, func(part part) bool { return p.has(part) })
	}
	switch {
	case hasAny(partMetric, partMeasure, partUnit, partThing, partState, partOp, partWay, partStage), p.has(partKind, "sleep"):
		return true
	case !hasAny(partAsk, partAux):
		return false
	case hasAny(partKind, partRecord, partVerb, partSort, partPlace, partGroup):
		return true
	}
	// What is left is about a place or an appointment by its name, or asks what "how warm" does.
	specific := func(t *token) bool { return !t.is(partAsk, "what", "when", "who", "which", "how") }
	return slices.ContainsFunc(p.all(partAsk), specific) || p.has(partLink, "at", "to") && !p.has(partAsk, "what")
}
