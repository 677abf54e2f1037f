package topics

import (
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
)

// recent is how long after its end a change to a closed scene still counts as live.
const recent = 15 * time.Minute

type watchKey struct {
	household, viewer string
	memory.Key
}

// watch is the latest form of an output that is open, or was announced less than Coalesce ago.
// Of any other, the publisher keeps nothing.
type watch struct {
	watchKey
	output    memory.Output
	position  event.Position
	gazetteer *graph.Gazetteer
	live      bool

	closes time.Time // Zero once subscribers know that it is closed.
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
		p.change(u, c, now)
	}
}

// change decides what to say of one output, and whether to say it now.
func (p *Publisher) change(u Update, c memory.Change, now time.Time) {
	key := watchKey{u.Household, c.Viewer, c.Key}
	subjectsBefore, subjects := key.subjects(c.Before), key.subjects(c.After)
	if !u.Announced {
		left := slices.DeleteFunc(slices.Clone(subjectsBefore), func(subject string) bool { return slices.Contains(subjects, subject) })
		p.sendRemoval(key, left, u, c.ReplacedBy, now)
	}
	if c.After == nil {
		delete(p.watched, key)
		return
	}

	w := p.watched[key]
	if w == nil {
		w = &watch{watchKey: key}
	}
	open := isOpen(c.After, now)
	wasOpen := !w.closes.IsZero()
	if c.Class == memory.Fact { // It has no time of closing, so it is not watched while it is open.
		wasOpen = c.Before != nil && isOpen(c.Before, now)
	}
	w.output = c.After
	w.position = u.Position
	w.gazetteer = u.Gazetteers[c.Viewer]
	// Fresh evidence can also revise the past, which is no news to act on.
	w.live = u.Live && (open || wasOpen || memory.HeadOf(c.After).End.After(now.Add(-recent)))
	w.closes = time.Time{}
	if open {
		w.closes = memory.HeadOf(c.After).Closes
	}

	switch {
	case u.Announced && w.closes.IsZero():
		delete(p.watched, key)
		return
	case u.Announced:
		w.live = true
	case open && !wasOpen:
		p.send(w, opened, now)
	case !open && (wasOpen || c.Before == nil):
		p.send(w, closed, now)
	case now.Sub(w.sentAt) >= Coalesce || !slices.Equal(subjectsBefore, subjects):
		p.send(w, updated, now)
	default:
		w.unsent = true
	}
	p.watched[key] = w
}

func isOpen(output memory.Output, now time.Time) bool {
	h := memory.HeadOf(output)
	if h.Class == memory.Fact {
		return h.End.IsZero() || h.End.After(now)
	}
	return now.Before(h.Closes)
}

// announceClosed announces the outputs that the clock has closed.
func (p *Publisher) announceClosed(now time.Time) {
	for _, w := range p.watched {
		if !w.closes.IsZero() && !now.Before(w.closes) {
			w.closes = time.Time{}
			w.live = true
			p.send(w, closed, now)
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
		if p.watched[w.watchKey] != w || !w.sentAt.Equal(since) {
			continue
		}
		if w.unsent {
			p.send(w, updated, now)
		} else if w.closes.IsZero() {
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
		delete(p.watched, key)
		if w.unsent {
			p.send(w, updated, now)
		}
	}
}
