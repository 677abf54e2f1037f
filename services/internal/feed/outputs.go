package feed

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/store"
)

const (
	// pageRows is how many outputs a follower holds at a time.
	pageRows = 500
	// maxRemembered bounds the outputs that are remembered between catch-ups, and the hints.
	maxRemembered = 4096
)

// delivered is the last form of an output that the subscriber has. It is kept while the output is open, or ahead
// of the cursor. A fact never counts as open, since the clock does not close it.
type delivered struct {
	position   event.Position
	open, live bool
}

// follows reports whether one form of an output is later than another. A closing by the clock has no new position.
func (d delivered) follows(last delivered) bool {
	return d.position > last.position || d.position == last.position && last.open && !d.open
}

func (d delivered) form(key memory.Key) form { return formOf(key, d.position, d.open) }

// hint is what a message said that the store does not, for the catch-up that delivers its change.
type hint struct {
	action string
	live   bool
	at     time.Time
}

func (w *follower) forwardOutput(ctx context.Context, a announcement) error {
	key := memory.Key{Class: memory.Class(strings.TrimSuffix(a.topic, "s")), ID: a.data.Get("id").Str}
	ready := w.outputs != nil && len(w.outputs) < maxRemembered && !w.listing
	// A removal may only say that the output has moved to another subject.
	if !ready || a.action == removed || a.viewer != "" || w.ownView {
		w.prompt(key, a)
		return nil
	}
	var people []string
	for _, person := range a.data.Get("people").Array() {
		people = append(people, person.Str)
	}
	now := delivered{a.position, a.data.Get("open").Bool(), a.live}
	last, known := w.outputs[key]
	if !known {
		last.position = w.place.Outputs
	}
	if !w.concerns(people...) || !now.follows(last) {
		return nil
	}
	// Coming to another person's subject opens nothing for one who has them all.
	if a.action == opened && last.open {
		a.action = updated
		w.prompt(key, a)
		return nil
	}
	if err := w.send(ctx, a.Message, w.place.withRecent(now.form(key)).withOpen(key, now.open)); err != nil {
		return err
	}
	w.outputs[key] = now
	w.ahead = true
	return nil
}

func (w *follower) prompt(key memory.Key, a announcement) {
	w.due |= outputsPart
	earlier, hinted := w.hints[key]
	if earlier.action == opened && a.action == updated {
		a.action = opened
	}
	if hinted || len(w.hints) < maxRemembered {
		w.hints[key] = hint{a.action, a.live, time.Now()}
	}
}

// catchUpOnOutputs delivers the closings and changes up to a backlog, which was asked for when the catch-up began.
func (w *follower) catchUpOnOutputs(ctx context.Context, backlog store.Backlog, began time.Time) error {
	w.listing = w.listing && w.place.Outputs == 0
	w.reach = backlog.Position
	if len(w.classes()) > 0 {
		if err := w.catchUpOnClosings(ctx, backlog); err != nil {
			return err
		}
		if err := w.catchUpOnChanges(ctx, backlog); err != nil {
			return err
		}
	}
	w.place.Outputs = max(w.place.Outputs, w.reach)
	w.listing = false
	w.place.Closed = began.UnixNano()
	w.pruneOutputs()
	maps.DeleteFunc(w.hints, func(_ memory.Key, h hint) bool { return h.at.Before(began) })
	return nil
}

func (w *follower) pruneOutputs() {
	maps.DeleteFunc(w.outputs, func(_ memory.Key, d delivered) bool { return !d.open && d.position <= w.place.Outputs })
}

func (w *follower) changeFilter() store.ChangeFilter {
	return store.ChangeFilter{Classes: w.classes(), Person: w.Person, After: w.place.Outputs, Limit: pageRows}
}

// catchUpOnClosings delivers what the clock has closed. The first time, it also learns what the subscriber has open.
func (w *follower) catchUpOnClosings(ctx context.Context, backlog store.Backlog) error {
	if w.outputs != nil && len(w.outputs) == 0 {
		return nil
	}
	filter, since := w.changeFilter(), time.Unix(0, w.place.Closed)
	var found store.Page
	err := w.read(ctx, func() (err error) {
		found, err = w.feed.cfg.Store.Unchanged(ctx, backlog, filter, since)
		return err
	})
	if err != nil {
		return err
	}
	if w.outputs == nil {
		w.outputs = map[memory.Key]delivered{}
		for _, row := range found.Rows {
			w.outputs[row.Key] = delivered{position: row.Version, open: true}
		}
	}
	for _, row := range found.Rows {
		last := w.outputs[row.Key]
		if !last.open || last.position > filter.After {
			continue
		}
		// After a takeover, the store may have the same form at an earlier position than was announced.
		last.position = row.Version
		w.outputs[row.Key] = last
		if err := w.sendRow(ctx, found, row, w.place); err != nil {
			return err
		}
	}
	return nil
}

func (w *follower) catchUpOnChanges(ctx context.Context, backlog store.Backlog) error {
	var page store.Page
	for more := w.place.Outputs < backlog.Position; more; more = page.Next != nil {
		filter := w.changeFilter()
		err := w.read(ctx, func() (err error) {
			page, err = w.feed.cfg.Store.Changed(ctx, backlog, filter, page.Next)
			return err
		})
		if err != nil {
			return err
		}
		for i, row := range page.Rows {
			if w.listing && row.Removed {
				continue
			}
			if page.Next == nil && w.leavesToTopics(row) {
				w.reach = min(w.reach, row.Version-1)
				continue
			}
			next := w.place
			next.Outputs = min(coveredBy(page, i), w.reach)
			if err := w.sendRow(ctx, page, row, next); err != nil {
				return err
			}
		}
		w.pruneOutputs()
	}
	return nil
}

// leavesToTopics reports whether a stored form opens or closes a scene that is still in doubt, which the topics
// may be holding back. The cursor then stays before it, so that a later catch-up delivers it if they do not.
func (w *follower) leavesToTopics(row store.Row) bool {
	scene, isScene := row.Output.(*model.Scene)
	_, hinted := w.hints[row.Key]
	if !isScene || hinted || !w.current || w.listing || len(w.outputs) >= maxRemembered {
		return false
	}
	last, known := w.outputs[row.Key]
	doubt := time.Until(scene.Doubted)
	return doubt > 0 && doubt <= model.FarthestDoubt && (!known || last.open != time.Now().Before(scene.Closes))
}

// mayBeHeld reports whether a stored form is of a scene under way that the topics may be holding back. It is then
// news, since their message will come too late to say so.
func (w *follower) mayBeHeld(row store.Row, at time.Time) bool {
	const recent = 15 * time.Minute

	scene, isScene := row.Output.(*model.Scene)
	return isScene && w.current && !w.listing && !scene.Doubted.IsZero() && at.Sub(scene.End) < recent
}

// coveredBy is the position up to which a page's rows, as far as the one at i, have every change.
func coveredBy(page store.Page, i int) event.Position {
	version, endsPage := page.Rows[i].Version, i+1 == len(page.Rows)
	if endsPage && page.Next == nil || !endsPage && page.Rows[i+1].Version > version {
		return version
	}
	return version - 1
}

// sendRow delivers a stored form, unless the subscriber has it or a later one.
func (w *follower) sendRow(ctx context.Context, from store.Page, row store.Row, next place) error {
	at := time.Now()
	last, known := w.outputs[row.Key]
	hint, hinted := w.hints[row.Key]
	now := delivered{position: row.Version, live: hint.live || !hinted && last.live}
	if !row.Removed {
		now.open = at.Before(memory.HeadOf(row.Output).Closes)
	}
	now.live = now.live || !hinted && now.open && w.mayBeHeld(row, at)
	if known && !now.follows(last) {
		return nil
	}
	if !slices.Contains(w.place.recent, now.form(row.Key)) {
		d, err := w.draftOf(from, row, now.live, at)
		if err != nil {
			return err
		}
		// The positions cannot say that one closing has been delivered, and not yet the next.
		if row.Version <= w.place.Outputs {
			next = next.withRecent(now.form(row.Key))
		}
		if err := w.sendDraft(ctx, d, next.withOpen(row.Key, now.open)); err != nil {
			return err
		}
	}
	w.outputs[row.Key] = now
	w.forwardAlerts(ctx)
	return nil
}

func (w *follower) draftOf(from store.Page, row store.Row, live bool, at time.Time) (d draft, err error) {
	var (
		head   memory.Head
		data   any
		action = removed
	)
	if row.Removed {
		data = map[string]any{"id": row.ID, "position": row.Version, "replaced_by": append([]string{}, row.ReplacedBy...)}
	} else {
		head = memory.HeadOf(row.Output)
		from.Renderer.Now = at
		data = from.Renderer.Render(row.Output, row.Version, nil)
		action = w.actionOf(head, at)
	}
	raw, err := json.Marshal(data)
	if err != nil {
		return d, err
	}
	// As on the topics, the data says too whether it is live.
	raw = append(raw[:len(raw)-1], `,"live":`+strconv.FormatBool(live)+"}"...)
	return draft{
		id: row.ID + "-" + row.Version.String() + "-" + action, eventType: string(row.Class) + "." + action, about: row.ID,
		subject: w.subject(topicOf(row.Class), head.Kind, head.People...), position: row.Version, live: live, data: json.RawMessage(raw),
	}, nil
}

// actionOf says what a stored form is to this subscriber.
func (w *follower) actionOf(head memory.Head, at time.Time) string {
	open := at.Before(head.Closes)
	if head.Class == memory.Fact {
		open = head.End.IsZero() || head.End.After(at)
	}
	wasOpen, hint := w.outputs[head.Key].open || w.place.hasOpen(head.Key), w.hints[head.Key]
	switch {
	case open && wasOpen:
		return updated
	// The topic knew that it had been there before, which is all that can be known of a fact or of what is over.
	case hint.action == updated && !wasOpen && (!open || head.Class == memory.Fact):
		return updated
	case open:
		return opened
	}
	return closed
}
