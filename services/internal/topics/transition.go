package topics

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/memory/model"
)

// How long a transition of a trip or a stay may be held back. One that is undone meanwhile is never announced.
const (
	// doubtHold is longer than a phone keeps to a wrong position.
	doubtHold = 3 * time.Minute
	// uploadHold lets the rest of a late upload arrive, since its first events alone tell another story.
	uploadHold = 2 * time.Second
	// lateAfter is how long after its last event an upload is late.
	lateAfter = time.Minute
)

// transition is a change that is more than an update.
type transition uint8

const (
	none      transition = iota
	appearing            // Subscribers have not heard of it.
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
	case len(w.told) == 0:
		return appearing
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
	if w.doubted.IsZero() || doubt > model.FarthestDoubt {
		return w.pendingSince
	}
	reverses := w.pending == reopening || w.pending == vanishing || w.pending == moving && !w.toldOfNobody()
	var wait time.Duration
	switch {
	case w.late:
		wait = uploadHold
	// Taking back what subscribers were told is always in doubt, and so is a new reading of old evidence.
	case w.fresh && (reverses || w.pending == appearing && w.reread):
		wait = doubtHold
	}
	if w.pending != vanishing {
		wait = max(wait, min(doubt, doubtHold))
	}
	return w.pendingSince.Add(wait)
}

// isLate reports whether an update is part of a late upload: it, or one of its household just before, has only old events.
func (p *Publisher) isLate(u Update, now time.Time) bool {
	n := len(u.Evidence)
	if !u.Live || n > 0 && now.Sub(u.Evidence[n-1].End()) > lateAfter {
		p.lateAt[u.Household] = now
	}
	return now.Sub(p.lateAt[u.Household]) < uploadHold
}

// subjectsNow is where the output belongs. Whether a trip by road is a drive or transit is often a guess that changes
// with every fix, so it keeps to the subjects on which it opened until it is sure, or closes after the guess has lasted.
func (w *watch) subjectsNow(open bool, now time.Time) []string {
	byRoad := func(kind string) bool { return kind == "drive" || kind == "transit" }
	scene, isScene := w.output.(*model.Scene)
	if !isScene || !w.toldOpen || !scene.ModeGuessed() || !open && now.Sub(w.kindSince) >= doubtHold {
		return w.subjects(w.output)
	}
	toldKind := w.told[0][strings.LastIndexByte(w.told[0], '.')+1:]
	if !byRoad(toldKind) && byRoad(scene.Kind) {
		return w.subjects(w.output)
	}
	return w.subjectsOf(scene.People, toldKind)
}

// toldOfNobody reports whether subscribers do not yet know whose the output is.
func (w *watch) toldOfNobody() bool {
	return w.viewer == "" && strings.Contains(w.told[0], "."+nobody+".")
}
