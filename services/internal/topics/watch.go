package topics

import (
	"cmp"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// recent is how long after its end a change to a closed scene still counts as live.
const recent = 15 * time.Minute

type watchKey struct {
	household, viewer string
	memory.Key
}

// watch is the latest form of an output that is open, is held back, or was announced less than Coalesce ago.
// Of any other, the publisher keeps nothing.
type watch struct {
	watchKey
	// output is nil if it was removed, and heirs then took its events.
	output    memory.Output
	heirs     []string
	position  event.Position
	gazetteer *graph.Gazetteer
	// fresh says that a live step gave this form, live that it is news to act on, and late that a late upload did.
	fresh, live, late bool
	closes, doubted   time.Time

	// reread says that it appeared long after the events that show it.
	reread bool

	// It has been of a kind since a time.
	kind      string
	kindSince time.Time

	// told is the subjects whose subscribers have it, and toldOpen whether they take it to be open.
	told     []string
	toldOpen bool
	// pending is the transition that is being held back, if any, since a time.
	pending      transition
	pendingSince time.Time

	sentAt time.Time
	unsent bool // Whether this form is being held back.
}

// hold is the time after a message in which its output's updates are held back.
type hold struct {
	watch *watch
	since time.Time
}

// Apply announces an update at a time. Run calls it for each that was published.
func (p *Publisher) Apply(u Update, now time.Time) {
	p.applyStates(&u, now)
	if u.unwatch != nil {
		p.unwatch(u.unwatch, now)
	}
	// A correction or a setting revises the past too, and no later fix will undo that.
	late := p.watermarks.advance(u, now) || u.Live && slices.ContainsFunc(u.Evidence, memory.Governs)
	for _, c := range u.Changes {
		if c.Class != memory.Scene && c.Class != memory.Episode && c.Class != memory.Fact {
			continue
		}
		// A person's own topics carry only what the household's do not.
		if c.Viewer != "" && !c.OwnBefore {
			c.Before = nil
		}
		if c.Viewer != "" && !c.OwnAfter {
			c.After = nil
		}
		if c.Before != nil || c.After != nil {
			p.change(u, c, late, now)
		}
	}
	if u.Reconciled {
		p.announcePending(u.Household, now)
	}
}

// announcePending holds back nothing more of a household. A removal that waits may be of what has now been forgotten.
func (p *Publisher) announcePending(household string, now time.Time) {
	for key, w := range p.watched {
		if key.household == household && w.pending != none {
			p.review(w, now, true)
		}
	}
}

// change notes an output's new form, and announces it unless it must wait.
func (p *Publisher) change(u Update, c memory.Change, late bool, now time.Time) {
	key := watchKey{u.Household, c.Viewer, c.Key}
	w := p.watched[key]
	if w == nil {
		w = &watch{watchKey: key, told: key.subjects(c.Before)}
		p.watched[key] = w
	}
	if c.Class == memory.Fact { // It has no time of closing, so it is not watched while it is open.
		w.toldOpen = isOpen(c.Before, now)
	}
	open, head := isOpen(c.After, now), memory.HeadOf(cmp.Or(c.After, c.Before))
	w.output, w.heirs = c.After, c.ReplacedBy
	if scene, ok := cmp.Or(c.After, c.Before).(*model.Scene); ok {
		w.doubted = scene.Doubted
	}
	if c.Before == nil && len(u.Evidence) > 0 {
		w.reread = u.Evidence[0].Time.Sub(w.doubted) > doubtHold
	}
	w.position = u.Position
	w.gazetteer = u.Gazetteers[c.Viewer]
	w.fresh, w.late = u.Live, late
	// Fresh evidence can also revise the past, which is no news to act on.
	w.live = u.Live && (open || w.toldOpen || head.End.After(now.Add(-recent)))
	w.closes = head.Closes
	if head.Kind != w.kind {
		w.kind, w.kindSince = head.Kind, now
	}

	switch {
	case u.Announced && (!open || w.closes.IsZero()):
		delete(p.watched, key)
	case u.Announced:
		w.told, w.toldOpen, w.pending = key.subjects(c.After), true, none
	default:
		p.review(w, now, u.Reconciled)
	}
}

func isOpen(output memory.Output, now time.Time) bool {
	if output == nil {
		return false
	}
	h := memory.HeadOf(output)
	if h.Class == memory.Fact {
		return h.End.IsZero() || h.End.After(now)
	}
	return now.Before(h.Closes)
}

// review decides whether to announce an output's form now. With atOnce, no transition is held back.
func (p *Publisher) review(w *watch, now time.Time, atOnce bool) {
	open := isOpen(w.output, now)
	subjects := w.subjectsNow(open, now)
	next := w.transitionTo(subjects, open)
	if next != w.pending {
		w.pending, w.pendingSince = next, now
	}
	switch {
	case next == none && w.output == nil:
		delete(p.watched, w.watchKey)
	case next == none && now.Sub(w.sentAt) < Coalesce:
		w.unsent = true
	case next == none || atOnce || !now.Before(w.due()):
		// What was news when it changed may have been held back for longer than that lasts.
		if now.Sub(w.pendingSince) > recent && next != none {
			w.live = false
		}
		p.announce(w, subjects, open, now)
		if !open && !slices.Equal(subjects, w.subjects(w.output)) {
			p.review(w, now, atOnce)
		}
	default:
		w.unsent = false
	}
}

// announce brings every subject's subscribers up to date, and starts a hold.
func (p *Publisher) announce(w *watch, subjects []string, open bool, now time.Time) {
	var left, kept, joined []string
	for _, subject := range w.told {
		if !slices.Contains(subjects, subject) {
			left = append(left, subject)
		}
	}
	for _, subject := range subjects {
		if slices.Contains(w.told, subject) {
			kept = append(kept, subject)
		} else {
			joined = append(joined, subject)
		}
	}
	p.sendRemoval(w, left, now)
	if w.output == nil {
		delete(p.watched, w.watchKey)
		return
	}

	switch {
	case open && !w.toldOpen:
		p.send(w, subjects, opened, now)
	case open:
		p.send(w, joined, opened, now)
		p.send(w, kept, updated, now)
	case w.toldOpen:
		p.send(w, kept, closed, now)
		p.sendOver(w, joined, now)
	default:
		p.send(w, kept, updated, now)
		p.sendOver(w, joined, now)
	}
	w.told, w.toldOpen, w.pending = subjects, open, none
	w.sentAt, w.unsent = now, false
	p.holds = append(p.holds, hold{w, now})
}

// sendOver announces an output that is over, on subjects that have not had it.
func (p *Publisher) sendOver(w *watch, subjects []string, now time.Time) {
	// Backfill was never under way for anyone, and a fact does not say whether it is open.
	if w.fresh && w.Class != memory.Fact {
		p.send(w, subjects, opened, now)
	}
	p.send(w, subjects, closed, now)
}

// announceDue announces the outputs that the clock has closed, and the transitions that have waited long enough.
func (p *Publisher) announceDue(now time.Time, atOnce bool) {
	for _, w := range p.watched {
		expired := w.toldOpen && !w.closes.IsZero() && !now.Before(w.closes)
		if expired && w.pending == none {
			w.live = true
		}
		if expired || w.pending != none {
			p.review(w, now, atOnce)
		}
	}
}

// releaseHolds ends the holds that have lasted for length, and sends the updates that they held back.
func (p *Publisher) releaseHolds(now time.Time, length time.Duration) {
	for len(p.holds) > 0 && now.Sub(p.holds[0].since) >= length {
		w, since := p.holds[0].watch, p.holds[0].since
		p.holds[0] = hold{}
		p.holds = p.holds[1:]

		// The output may have been removed since, or announced again with a hold of its own.
		if p.watched[w.watchKey] != w || !w.sentAt.Equal(since) || w.pending != none {
			continue
		}
		if w.unsent {
			p.announce(w, w.told, w.toldOpen, now)
		} else if !w.toldOpen || w.closes.IsZero() {
			delete(p.watched, w.watchKey)
		}
	}
}

// unwatch drops the watches of some households, and sends what they held back.
func (p *Publisher) unwatch(households func(string) bool, now time.Time) {
	for key, w := range p.watched {
		if !households(key.household) {
			continue
		}
		if w.unsent || w.pending != none {
			p.announce(w, w.subjects(w.output), isOpen(w.output, now), now)
		}
		delete(p.watched, key)
	}
}
