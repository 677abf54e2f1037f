package query

import "testing"

// A forget invalidates the cache while a reader may still be loading what was forgotten.
func TestAViewThatWasInvalidatedWhileLoadingStaysOut(t *testing.T) {
	r := New(Config{})
	home, other := viewKey{household: "home"}, viewKey{household: "other"}
	kept := r.views.get(other)
	r.views.update(kept)

	loading := r.views.get(home)
	r.Invalidate("home")
	r.views.update(loading)

	if r.CachedUnits() != viewOverhead || r.views.get(home) == loading {
		t.Errorf("the view came back: %d units are cached", r.CachedUnits())
	}
	if r.views.get(other) != kept {
		t.Error("another household's view was dropped")
	}
}
