package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/services/internal/feed"
)

const (
	maxDeferred = 1000
	raising     = "alert.raised"
	// redeliveryBudget is how long deferred messages may keep the receiver from new ones, apart from the last attempt.
	redeliveryBudget = 5 * time.Second
	// redeliverWithin bounds their whole turn, or alerts would wait out an outage of the stores.
	redeliverWithin = 30 * time.Second
)

// deferred names the messages that the receiver has refused, and that later ones have overtaken.
// The messages themselves are not kept: the feed gives their latest forms again.
type deferred struct {
	// After is a cursor from before them all.
	After    feed.Cursor       `json:"after"`
	Messages []deferredMessage `json:"messages"`
	// Overflow says that there were too many to name, so all but alerts are sent again.
	Overflow bool `json:"overflow,omitempty"`
}

type deferredMessage struct {
	client.DeferredMessage
	// Key stands for what it is about. A later message about the same thing replaces it.
	Key string `json:"key"`
	// Ending is a removal or a clearing, without content. The feed might not give it again,
	// since at After the receiver may not yet have had what it ends.
	Ending json.RawMessage `json:"ending,omitempty"`
}

func (d *deferred) any() bool { return len(d.Messages) > 0 || d.Overflow }

func (d *deferred) hasType(eventType string) bool {
	return slices.ContainsFunc(d.Messages, func(m deferredMessage) bool { return m.Type == eventType })
}

func (d *deferred) remove(key string) {
	d.Messages = slices.DeleteFunc(d.Messages, func(m deferredMessage) bool { return m.Key == key })
}

// reset drops all but raisings. The feed takes those for delivered, so what follows a reset does not raise them again.
func (d *deferred) reset() {
	d.Messages = slices.DeleteFunc(d.Messages, func(m deferredMessage) bool { return m.Type != raising })
	d.Overflow = false
	if len(d.Messages) == 0 {
		*d = deferred{}
	}
}

// outlasts reports whether a raising is still owed after a later message about its alert, since that is no news to act on.
func (d *deferred) outlasts(key string, later feed.Message) bool {
	owed := slices.ContainsFunc(d.Messages, func(m deferredMessage) bool { return m.Key == key && m.Type == raising })
	return owed && gjson.GetBytes(later.JSON, "live").Type == gjson.False
}

// add reports whether it had to drop another message's name.
func (d *deferred) add(m deferredMessage) (overflowed bool) {
	d.remove(m.Key)
	d.Messages = append(d.Messages, m)
	if len(d.Messages) <= maxDeferred {
		return false
	}
	oldest := max(slices.IndexFunc(d.Messages, func(m deferredMessage) bool { return !isAlert(m.Type) }), 0)
	d.Messages = slices.Delete(d.Messages, oldest, oldest+1)
	d.Overflow = true
	return true
}

func isAlert(eventType string) bool { return strings.HasPrefix(eventType, "alert.") }

func isState(eventType string) bool { return strings.HasPrefix(eventType, "state.") }

// keyOf is the same for all messages about one thing.
func (w registration) keyOf(m feed.Message) string {
	if isState(m.Type) {
		return w.hash(gjson.GetBytes(m.JSON, "data.{source,type,entity,person}").Raw)
	}
	class, _, _ := strings.Cut(m.Type, ".")
	return w.hash(class, gjson.GetBytes(m.JSON, "subject").Str)
}

// deferMessage lets later messages overtake one, which the feed gave after a cursor.
func (d *delivery) deferMessage(m feed.Message, after feed.Cursor) {
	named := deferredMessage{Key: d.keyOf(m)}
	named.Type = m.Type
	// The ids of outputs and alerts are hashes, but a state goes by a name that someone gave.
	if !isState(m.Type) {
		named.Subject = gjson.GetBytes(m.JSON, "subject").Str
	}
	if strings.HasSuffix(m.Type, ".removed") || strings.HasSuffix(m.Type, ".cleared") {
		const withoutContent = `{specversion,id,source,type,subject,time,datacontenttype,position,live,"data":data.{id,kind,position,replaced_by,live}}`
		named.Ending = json.RawMessage(gjson.GetBytes(m.JSON, withoutContent).Raw)
	}
	if !d.Deferred.any() {
		d.Deferred.After = after
	}
	if m.Type == feed.TypeReset {
		d.Deferred.After = feed.Lost
	}
	if d.Deferred.add(named) {
		d.round.overflowed = true
	}
}

// round is one try at each deferred message. A slow receiver makes that take several redeliveries.
type round struct {
	tried      map[string]bool // By the CloudEvent's id.
	overflowed bool
}

// redelivery is a turn of the deferred messages, between others.
type redelivery struct {
	*delivery
	after feed.Cursor
	// wanted has the keys to send, and says of each whether the feed has given it.
	wanted   map[string]bool
	overflow bool
	spent    time.Duration
}

// errTurnOver ends a redelivery whose round is not complete.
var errTurnOver = errors.New("the turn of the deferred messages is over")

// redeliver tries deferred messages again, in the form that they now have.
func (d *delivery) redeliver(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, redeliverWithin, errTurnOver)
	defer cancel()
	r := &redelivery{delivery: d, after: d.Deferred.After, wanted: map[string]bool{}, overflow: d.Deferred.Overflow}
	err := r.run(ctx)
	if err == nil {
		r.completeRound()
	}
	if errors.Is(err, errTurnOver) {
		return nil
	}
	return err
}

func (r *redelivery) run(ctx context.Context) error {
	for _, m := range slices.Clone(r.Deferred.Messages) {
		if m.Ending == nil {
			r.wanted[m.Key] = false
			continue
		}
		if err := r.try(ctx, feed.Message{ID: gjson.GetBytes(m.Ending, "id").Str, Type: m.Type, JSON: m.Ending}); err != nil {
			return err
		}
	}
	if len(r.wanted) == 0 && !r.overflow {
		return nil
	}
	caughtUp := errors.New("caught up")
	err := r.feed.Follow(ctx, r.subscription(), r.after, feed.Subscriber{Deliver: func(ctx context.Context, m feed.Message) error {
		if m.Type == feed.TypeCurrent {
			return caughtUp
		}
		if !r.wants(m) {
			return nil
		}
		return r.try(ctx, m)
	}})
	if errors.Is(err, caughtUp) {
		return nil
	}
	return err
}

func (r *redelivery) wants(m feed.Message) bool {
	key := r.keyOf(m)
	if _, named := r.wanted[key]; named {
		r.wanted[key] = true
		return true
	}
	return r.overflow && !isAlert(m.Type) && m.Type != feed.TypeReset
}

func (r *redelivery) try(ctx context.Context, m feed.Message) error {
	if r.round.tried[m.ID] {
		return nil
	}
	if r.spent >= redeliveryBudget {
		return errTurnOver
	}
	began := time.Now()
	outcome, err := r.attempt(ctx, m)
	r.spent += time.Since(began)
	switch {
	case err != nil:
		return err
	case outcome == unavailable, outcome == accepted && m.Type == feed.TypeReset:
		return errTurnOver
	case outcome == refused:
		r.deferMessage(m, r.after)
	default:
		r.Deferred.remove(r.keyOf(m))
	}
	r.round.tried[m.ID] = true
	return nil
}

// completeRound drops the names that the feed no longer gives, such as those of what was forgotten.
func (r *redelivery) completeRound() {
	for key, given := range r.wanted {
		if !given {
			r.Deferred.remove(key)
		}
	}
	r.Deferred.Overflow = r.round.overflowed
	r.round = round{tried: map[string]bool{}}
}
