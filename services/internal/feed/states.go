package feed

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/topics"
)

// deliveredState is the last value of a state that the subscriber has.
type deliveredState struct {
	position event.Position
	seen     time.Time
	value    uint64 // A hash.
}

// describeState gives a state's key, and what to remember of it.
func describeState(s event.State, position event.Position) (key uint64, d deliveredState) {
	// Through JSON, so that a value from the store equals one from a topic.
	var value any
	raw, _ := json.Marshal(s.Value) // It came from JSON.
	_ = json.Unmarshal(raw, &value)
	return hash(topics.StateID(s)), deliveredState{position, s.Seen, hash(value, s.Unit)}
}

func (d deliveredState) form(key uint64) form { return formOf(key, d.value, d.seen.UnixNano()) }

func (w *follower) forwardState(ctx context.Context, a announcement) error {
	var state event.State
	if w.states == nil || json.Unmarshal([]byte(a.data.Raw), &state) != nil {
		w.due |= statesPart
		return nil
	}
	key, now := describeState(state, a.position)
	last, known := w.states[key]
	stale := known && (now.seen.Before(last.seen) || now.seen.Equal(last.seen) && now.value == last.value)
	if stale || !w.concerns(state.Person) {
		return nil
	}
	next := w.place.withRecent(now.form(key))
	if !known {
		next.Series += uint32(key)
	}
	if err := w.send(ctx, a.Message, next); err != nil {
		return err
	}
	w.states[key] = now
	w.ahead = true
	return nil
}

// catchUpOnStates delivers the states whose values the subscriber may lack, unless it finds that it must be reset.
func (w *follower) catchUpOnStates(ctx context.Context, backlog store.Backlog) error {
	if w.states != nil && w.place.States == backlog.Position {
		return nil
	}
	var (
		states    []event.State
		positions []event.Position
	)
	err := w.read(ctx, func() (err error) {
		states, positions, err = w.feed.cfg.Reader.BacklogStates(ctx, backlog, w.Viewer, w.Person)
		return err
	})
	if err != nil {
		return err
	}
	keys, listed := make([]uint64, len(states)), map[uint64]deliveredState{}
	for i, state := range states {
		key, d := describeState(state, positions[i])
		keys[i], listed[key] = key, d
	}
	if err := w.compareStates(ctx, backlog, listed); err != nil || w.mustReset {
		return err
	}
	for i, state := range states {
		key := keys[i]
		last, now := w.states[key], listed[key]
		if last.position > backlog.Position || last.value == now.value {
			continue
		}
		if err := w.sendDraft(ctx, w.draftOfState(state, now), w.place.withRecent(now.form(key))); err != nil {
			return err
		}
		w.states[key] = now
		w.forwardAlerts(ctx)
	}
	w.place.States = max(w.place.States, backlog.Position)
	return nil
}

// compareStates makes w.states have each listed state, with the value that the subscriber has of it, if any.
//
// A state that is gone leaves no tombstone, and a cursor has only the sum of their keys. So if readings have been withdrawn
// and the states may be fewer, the subscriber must be reset.
func (w *follower) compareStates(ctx context.Context, backlog store.Backlog, listed map[uint64]deliveredState) error {
	isGone := func(key uint64, d deliveredState) bool {
		_, exists := listed[key]
		return !exists && d.position <= backlog.Position
	}
	resuming := w.states == nil
	mayBeFewer := resuming && w.place.Series != 0 && w.place.Series != sumOfKeys(listed)
	for key, d := range w.states {
		mayBeFewer = mayBeFewer || isGone(key, d)
	}
	withdrawn := false
	if mayBeFewer || resuming && w.place.States != 0 {
		var err error
		withdrawn, err = w.readingsWithdrawn(ctx, backlog)
		if err != nil {
			return err
		}
	}
	if mayBeFewer && withdrawn {
		w.mustReset = true
		return nil
	}

	if resuming {
		w.states = map[uint64]deliveredState{}
	}
	maps.DeleteFunc(w.states, isGone)
	for key, d := range listed {
		// Withdrawing a reading brings back an earlier one, whose position the cursor has passed.
		delivered := d.position <= w.place.States && !withdrawn || slices.Contains(w.place.recent, d.form(key))
		if resuming && delivered {
			w.states[key] = d
		} else if _, known := w.states[key]; !known {
			w.states[key] = deliveredState{}
		}
	}
	w.place.Series = sumOfKeys(w.states)
	return nil
}

// readingsWithdrawn reports whether any may have been, between the cursor and a backlog.
func (w *follower) readingsWithdrawn(ctx context.Context, backlog store.Backlog) (withdrawn bool, err error) {
	after := w.place.States
	if w.lastForget() > after {
		return true, nil
	}
	if after >= backlog.Position {
		return false, nil
	}
	err = w.read(ctx, func() (err error) {
		withdrawn, err = w.feed.cfg.Store.RevisesReadings(ctx, backlog, after)
		return err
	})
	return withdrawn, err
}

func sumOfKeys(states map[uint64]deliveredState) (sum uint32) {
	for key := range states {
		sum += uint32(key)
	}
	return sum
}

func (w *follower) draftOfState(state event.State, d deliveredState) draft {
	id := topics.StateID(state)
	return draft{
		id: fmt.Sprintf("%s-%s-%s", id, d.position, changed), eventType: "state." + changed, about: id,
		subject: w.subject(States, topics.StateKind(state), state.Person), position: d.position, data: state,
	}
}
