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
	if err := w.send(ctx, a.Message, w.place.withRecent(now.form(key))); err != nil {
		return err
	}
	w.states[key] = now
	w.ahead = true
	return nil
}

// catchUpOnStates delivers the states whose values the subscriber may lack. The first time, those are the ones that
// have been reported since its cursor, or all after a forget, which can bring back an earlier value.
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
	if w.states == nil {
		w.states = map[uint64]deliveredState{}
		for i, state := range states {
			key, d := describeState(state, positions[i])
			if d.position <= w.place.States && w.lastForget() <= w.place.States || slices.Contains(w.place.recent, d.form(key)) {
				w.states[key] = d
			}
		}
	}
	listed := map[uint64]bool{}
	for i, state := range states {
		key, now := describeState(state, positions[i])
		listed[key] = true
		last, known := w.states[key]
		if known && (last.position > backlog.Position || last.value == now.value) {
			continue
		}
		if err := w.sendDraft(ctx, w.draftOfState(state, now), w.place.withRecent(now.form(key))); err != nil {
			return err
		}
		w.states[key] = now
		w.forwardAlerts(ctx)
	}
	maps.DeleteFunc(w.states, func(key uint64, d deliveredState) bool { return !listed[key] && d.position <= backlog.Position })
	w.place.States = max(w.place.States, backlog.Position)
	return nil
}

func (w *follower) draftOfState(state event.State, d deliveredState) draft {
	id := topics.StateID(state)
	return draft{
		id: fmt.Sprintf("%s-%s-%s", id, d.position, changed), eventType: "state." + changed, about: id,
		subject: w.subject(States, topics.StateKind(state), state.Person), position: d.position, data: state,
	}
}
