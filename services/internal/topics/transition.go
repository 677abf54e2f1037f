package topics

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// How long a transition of a scene may be held back. One that is undone meanwhile is never announced.
const (
	// doubtHold is longer than a phone keeps to a wrong position.
	doubtHold = 3 * time.Minute
	// briefHold gives each phone of a party time for another fix or two, which may rename a new trip.
	briefHold = time.Minute
	// changeHold is for a walk or a stay, which may turn out to be part of a change of vehicles.
	changeHold = 5 * time.Minute
	// reopenHold outlasts the 10 minutes after which a trip closes again, if only a few stray fixes prolonged it.
	reopenHold = 12 * time.Minute
	// pastHold is for a new reading of what is over, which nobody needs at once. It outlasts the next leg of most
	// journeys, in whose light the earlier ones are read again.
	pastHold = 30 * time.Minute
	// uploadHold lets the rest of a late upload arrive, since its first events alone tell another story.
	uploadHold = 2 * time.Second
)

// transition is a change that is more than an update.
type transition uint8

const (
	none      transition = iota
	appearing            // Subscribers have not heard of it.
	passing              // Nor have they of this, which is already over.
	joining              // It is on a new subject, and has left none.
	moving               // It has left a subject, as its kind or its people changed.
	closing
	reopening
	vanishing
)

// transitionTo compares what subscribers were told with how the output is now.
func (w *watch) transitionTo(subjects []string, open bool) transition {
	switch {
	case len(w.told) == 0 && len(subjects) == 0:
		return none
	case len(w.told) == 0 && open:
		return appearing
	case len(w.told) == 0:
		return passing
	case len(subjects) == 0:
		return vanishing
	case w.toldOpen && !open:
		return closing
	case !w.toldOpen && open:
		return reopening
	case slices.Equal(w.told, subjects):
		return none
	case slices.ContainsFunc(w.told, func(subject string) bool { return !slices.Contains(subjects, subject) }):
		return moving
	}
	return joining
}

// due is when the pending transition may be announced.
func (w *watch) due() time.Time {
	doubt := w.doubted.Sub(w.pendingSince)
	// Evidence that runs ahead of the clock will not be borne out by waiting.
	if w.Class != memory.Scene || doubt > model.FarthestDoubt {
		return w.pendingSince
	}
	var wait time.Duration
	switch {
	case w.late:
		wait = uploadHold
	case w.fresh && !w.doubted.IsZero():
		wait = w.leastHold()
	}
	return w.pendingSince.Add(max(wait, min(doubt, w.longestDoubt())))
}

// longestDoubt is how long the pending transition waits at most for its scene's doubt to end.
func (w *watch) longestDoubt() time.Duration {
	switch {
	case w.pending == vanishing:
		return 0
	case w.pending == appearing && (w.kind == "walk" || w.kind == "stay"):
		return changeHold
	}
	return doubtHold
}

// leastHold is how long the pending transition must last, however sure its scene is.
func (w *watch) leastHold() time.Duration {
	scene, _ := w.output.(*model.Scene)
	switch {
	case w.pending == passing:
		return passingHold(scene, w.pendingSince)
	// It rests on one far fix, and the next may be long in coming.
	case w.pending == appearing && scene.Inferred:
		return pastHold
	// A phone that wakes dates these back, so their doubt can be over when they are first seen.
	case w.pending == appearing && (w.kind == "walk" || w.kind == "stay" || w.reread):
		return doubtHold
	case w.pending == appearing && scene.ModeGuessed():
		return briefHold
	case w.pending == appearing || w.pending == closing:
		return 0
	case w.pending == reopening:
		return reopenHold
	case !w.toldOpen:
		return pastHold
	// Taking back what subscribers were told is always in doubt.
	case w.pending == vanishing || w.pending == moving && !w.toldOfNobody():
		return doubtHold
	}
	return 0
}

// passingHold is how long a scene must last that was over when it was found.
func passingHold(scene *model.Scene, found time.Time) time.Duration {
	switch {
	case found.Sub(scene.End) > recent:
		return pastHold
	// A device reports a workout or a visit only when it ends.
	case len(scene.Refs) > 0:
		return 0
	// A trip tells of an arrival, and a visit to a room is often over within its doubt.
	case scene.IsTrip() || scene.Kind == "activity":
		return doubtHold
	}
	return pastHold
}

// subjectsNow is where the output belongs. A scene that can be in doubt closes for all who were told of it, even those who now
// seem not to have been there: that is a transition of its own.
func (w *watch) subjectsNow(open bool, now time.Time) []string {
	scene, isScene := w.output.(*model.Scene)
	if !isScene || !w.toldOpen || w.doubted.IsZero() {
		return w.subjects(w.output)
	}
	toldKind := w.told[0][strings.LastIndexByte(w.told[0], '.')+1:]
	if scene.Kind != toldKind && !w.keepsKind(scene, toldKind, open, now) {
		return w.subjects(scene)
	}
	subjects := w.subjectsOf(scene.People, toldKind)
	if open || w.toldOfNobody() {
		return subjects
	}
	return slices.Compact(slices.Sorted(slices.Values(append(subjects, w.told...))))
}

// keepsKind reports whether a scene stays on the subjects of the kind that it was told as. Whether a trip by road is a
// drive or transit is often a guess that changes with every fix, so it stays until it is sure, or closes after the
// guess has lasted.
func (w *watch) keepsKind(scene *model.Scene, toldKind string, open bool, now time.Time) bool {
	const lasting = 10 * time.Minute

	byRoad := func(kind string) bool { return kind == "drive" || kind == "transit" }
	if !scene.ModeGuessed() || byRoad(scene.Kind) && !byRoad(toldKind) {
		return false
	}
	return open || now.Sub(w.kindSince) < lasting
}

// toldOfNobody reports whether subscribers do not yet know whose the output is.
func (w *watch) toldOfNobody() bool {
	return w.viewer == "" && strings.Contains(w.told[0], "."+nobody+".")
}
