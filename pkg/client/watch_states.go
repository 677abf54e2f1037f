package client

import (
	"context"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// stateKey is a state's identity. A car's signal is one state whoever drives, but a shared scale has one for each person.
type stateKey struct{ source, eventType, entity, person string }

func stateKeyOf(s *event.State) stateKey {
	key := stateKey{source: s.Source, eventType: s.Type, entity: s.Entity}
	if s.Type == event.TypeHealthSample {
		key.person = s.Person
	}
	return key
}

func stateChange(s event.State) Change { return Change{Class: State, Action: Changed, State: &s} }

// lastState is the last form of a state that is known.
type lastState struct {
	event.State
	position event.Position // Zero if it came from a list.
}

func (l lastState) hasValueOf(s *event.State) bool {
	return l.Unit == s.Unit && reflect.DeepEqual(l.Value, s.Value)
}

// receiveState hands on a topic's message, unless it is a repeat or older than the last of its state.
func (w *watcher) receiveState(ctx context.Context, c Change) {
	s := c.State
	if !slices.Contains(w.cfg.Classes, State) || w.cfg.Person != "" && s.Person != w.cfg.Person {
		return
	}
	last, known := w.states[stateKeyOf(s)]
	if known && s.Seen.Before(last.Seen) {
		return
	}
	w.states[stateKeyOf(s)] = lastState{*s, c.Position}
	if !known || !last.hasValueOf(s) {
		w.emit(ctx, c)
	}
}

// catchUpOnStates hands on, unless quiet, how the list of states differs from what was handled. That includes what
// the topics do not say: an earlier value that a forget has brought back, and a state that is gone.
func (w *watcher) catchUpOnStates(ctx context.Context, quiet bool) error {
	if !slices.Contains(w.cfg.Classes, State) || time.Since(w.statesListed) < checkInterval/2 {
		return nil
	}
	listed, err := Collect(w.household.States(ctx, StateQuery{Query: w.query()}))
	if err != nil && asProblem(err).Status != http.StatusNotFound {
		return err
	}
	w.statesListed = time.Now()
	// What came meanwhile goes first, or the list would deliver it as not live.
	w.receiveBuffered(ctx)

	exists := map[stateKey]bool{}
	for _, s := range listed {
		key := stateKeyOf(&s)
		exists[key] = true
		last, known := w.states[key]
		if known && (last.position > w.resume || last.hasValueOf(&s)) {
			continue
		}
		w.states[key] = lastState{State: s}
		if !quiet {
			w.emit(ctx, stateChange(s))
		}
	}
	for key, last := range w.states {
		if exists[key] || last.position > w.resume {
			continue
		}
		delete(w.states, key)
		gone := event.State{Source: key.source, Type: key.eventType, Entity: key.entity, Person: key.person}
		w.emit(ctx, Change{Class: State, Action: Removed, State: &gone})
	}
	return nil
}
