// Package topics announces changes to scenes, episodes and facts on NATS.
//
// Topics are core NATS, so nothing rests there. A subscriber that was away catches up through the
// changes route.
package topics

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
)

const (
	// Coalesce is the least time between two updates of one item. The latest form is never lost.
	Coalesce = time.Second
	// releaseEvery and closeEvery are how late a held update and a closing may be.
	releaseEvery, closeEvery = 50 * time.Millisecond, time.Second
	// maxWaiting is the updates that may wait before deriving has to.
	maxWaiting = 4096
)

// Gazetteers names places, by viewer.
type Gazetteers map[string]*graph.Gazetteer

// Update is what one step changed in a household.
type Update struct {
	Household  string
	Position   event.Position
	Changes    []memory.Change
	Gazetteers Gazetteers
	// Live says that the step's evidence is fresh, not backfill.
	Live bool
	// Announced says that subscribers know of the changes. Only their closing is still to be told.
	Announced bool

	disowned func(household string) bool
}

// Publisher sends updates in the order that it gets them.
type Publisher struct {
	conn    *nats.Conn
	logger  *slog.Logger
	updates chan Update
	warned  time.Time

	// watched is the items that are open, or were announced less than Coalesce ago.
	watched map[watchKey]*notice
	holds   []hold // Oldest first.
	message bytes.Buffer
}

// hold is the time after a message in which its item's updates are kept back.
type hold struct {
	*notice
	since time.Time
}

type watchKey struct {
	household, viewer string
	memory.Key
}

// notice is the latest form of an item.
type notice struct {
	watchKey
	output    memory.Output
	position  event.Position
	gazetteer *graph.Gazetteer
	live      bool

	closes time.Time // Zero once subscribers know that it is closed.
	sentAt time.Time
	unsent bool
}

// New makes a publisher, which sends nothing until it is run.
func New(conn *nats.Conn, logger *slog.Logger) *Publisher {
	return &Publisher{conn: conn, logger: logger, updates: make(chan Update, maxWaiting), watched: map[watchKey]*notice{}}
}

// Publish queues an update, unless ctx ends first.
func (p *Publisher) Publish(ctx context.Context, u Update) {
	select {
	case p.updates <- u:
	case <-ctx.Done():
	}
}

// Disown stops watching some households, after the updates so far, since another worker has them.
// This one would otherwise announce the closing of scenes that have gone on growing.
func (p *Publisher) Disown(ctx context.Context, households func(string) bool) {
	p.Publish(ctx, Update{disowned: households})
}

func (p *Publisher) disown(households func(string) bool, now time.Time) {
	for key, n := range p.watched {
		if households(key.household) {
			if delete(p.watched, key); n.unsent {
				p.send(n, updated, now)
			}
		}
	}
}

// Run sends until ctx ends, and then whatever was held back.
func (p *Publisher) Run(ctx context.Context) {
	releasing, closing := time.Tick(releaseEvery), time.Tick(closeEvery)
	for {
		select {
		case u := <-p.updates:
			p.update(u, time.Now())
		case <-releasing:
			p.release(time.Now(), Coalesce)
		case <-closing:
			p.announceClosed(time.Now())
		case <-ctx.Done():
			for len(p.updates) > 0 {
				p.update(<-p.updates, time.Now())
			}
			p.announceClosed(time.Now())
			p.release(time.Now(), 0)
			return
		}
	}
}

func (p *Publisher) update(u Update, now time.Time) {
	if u.disowned != nil {
		p.disown(u.disowned, now)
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

func (p *Publisher) change(u Update, c memory.Change, now time.Time) {
	key := watchKey{u.Household, c.Viewer, c.Key}
	before, after := key.subjects(c.Before), key.subjects(c.After)
	if !u.Announced {
		left := slices.DeleteFunc(slices.Clone(before), func(subject string) bool { return slices.Contains(after, subject) })
		p.sendRemoval(key, left, u, c.ReplacedBy, now)
	}
	if c.After == nil {
		delete(p.watched, key)
		return
	}

	n := p.watched[key]
	if n == nil {
		n = &notice{watchKey: key}
	}
	wasOpen, open := !n.closes.IsZero(), isOpen(c.After, now)
	if c.Class == memory.Fact {
		wasOpen = c.Before != nil && isOpen(c.Before, now)
	}
	n.output, n.position, n.gazetteer, n.closes = c.After, u.Position, u.Gazetteers[c.Viewer], time.Time{}
	// Fresh evidence can also revise the past, which is no news to act on.
	n.live = u.Live && (open || wasOpen || memory.HeadOf(c.After).End.After(now.Add(-recent)))
	if open {
		n.closes = memory.HeadOf(c.After).Closes
	}

	switch {
	case u.Announced:
		n.live = true
		if n.closes.IsZero() {
			delete(p.watched, key)
			return
		}
	case open && !wasOpen:
		p.send(n, opened, now)
	case !open && (wasOpen || c.Before == nil):
		p.send(n, closed, now)
	case now.Sub(n.sentAt) >= Coalesce || !slices.Equal(before, after):
		p.send(n, updated, now)
	default:
		n.unsent = true
	}
	p.watched[key] = n
}

// recent is how long after its end a change to a closed scene still counts as live.
const recent = 15 * time.Minute

func isOpen(output memory.Output, now time.Time) bool {
	h := memory.HeadOf(output)
	if h.Class == memory.Fact {
		return h.End.IsZero() || h.End.After(now)
	}
	return now.Before(h.Closes)
}

// announceClosed announces the items that the clock has closed.
func (p *Publisher) announceClosed(now time.Time) {
	for _, n := range p.watched {
		if !n.closes.IsZero() && !now.Before(n.closes) {
			n.closes, n.live = time.Time{}, true
			p.send(n, closed, now)
		}
	}
}

// release ends the holds that have lasted long enough, and sends the updates that they kept back.
func (p *Publisher) release(now time.Time, length time.Duration) {
	for len(p.holds) > 0 && now.Sub(p.holds[0].since) >= length {
		h := p.holds[0]
		p.holds[0], p.holds = hold{}, p.holds[1:]
		switch {
		case p.watched[h.watchKey] != h.notice || !h.sentAt.Equal(h.since):
		case h.unsent:
			p.send(h.notice, updated, now)
		case h.closes.IsZero():
			delete(p.watched, h.watchKey)
		}
	}
}
