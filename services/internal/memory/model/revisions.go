package model

import "cmp"

// ItemKey names an item: a thing that is edited at its source.
type ItemKey struct{ Source, Item string }

// ItemKey names the item of which e is a revision.
func (e *Evidence) ItemKey() ItemKey { return ItemKey{e.Source, e.Item} }

// Revisions holds the winning revision of each item: the highest, and of equals the one with the
// greatest id, so that the order of arrival does not matter. A deletion wins like any other revision,
// and is kept so that an older one cannot bring the item back.
//
// The store's SQL and the view weft.evidence apply the same rule; a test in package store compares them.
type Revisions map[ItemKey]*Evidence

// Wins reports whether e is a later revision than any that is held of its item.
func (r Revisions) Wins(e *Evidence) bool {
	held := r[e.ItemKey()]
	return held == nil || cmp.Or(cmp.Compare(e.Revision, held.Revision), cmp.Compare(e.ID, held.ID)) > 0
}

// Add keeps e, which must have an item, if it wins. It returns the revision that e replaced, or nil.
func (r Revisions) Add(e *Evidence) (replaced *Evidence, won bool) {
	if !r.Wins(e) {
		return nil, false
	}
	replaced = r[e.ItemKey()]
	r[e.ItemKey()] = e
	return replaced, true
}
