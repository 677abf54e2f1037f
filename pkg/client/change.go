package client

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/weftlog/weft/pkg/event"
)

// Class is a kind of derived memory.
type Class string

// The classes.
const (
	Scene   Class = "scene"
	Episode Class = "episode"
	Fact    Class = "fact"
	// These are watched only if WatchConfig.Classes names them.
	State Class = "state"
	Alert Class = "alert"
)

// Action is what happened in a Change.
type Action string

// The actions. After catching up, the first that is seen of a scene may be Updated or Closed,
// and a closed scene can reopen.
const (
	Opened  Action = "opened"
	Updated Action = "updated"
	Closed  Action = "closed"
	Removed Action = "removed"
	// Changed says that a state has another value.
	Changed Action = "changed"
	// An alert is Raised, Updated and Cleared. Those in force are raised when watching begins.
	Raised  Action = "raised"
	Cleared Action = "cleared"
	// Reset says that the server no longer knows what changed. Discard all that was kept: the
	// whole of memory follows.
	Reset Action = "reset"
)

// Change is the new form of one scene, episode, fact, state or alert.
type Change struct {
	Class    Class          `json:"class,omitempty"`
	Action   Action         `json:"action"`
	ID       string         `json:"id,omitempty"`
	Position event.Position `json:"position,omitzero"`
	// Live is false for backfill and for what was caught up on: record it, but do not react.
	Live bool `json:"live"`

	// Of these three, the one that matches Class is set. None is set for a removal.
	Scene      *event.Scene   `json:"scene,omitempty"`
	Episode    *event.Episode `json:"episode,omitempty"`
	Fact       *event.Fact    `json:"fact,omitempty"`
	ReplacedBy []string       `json:"replaced_by,omitempty"`
	// State is set in place of those and of ID. If it was removed, it has only its source, type, entity and person.
	State *event.State `json:"state,omitempty"`
	// Alert is set for that class. If it was cleared, it is the last form that was handled.
	Alert *event.Alert `json:"alert,omitempty"`

	// Resume is a safe WatchConfig.After for the next run, once this change has been handled.
	// Position is not: an earlier change may still be on its way.
	Resume event.Position `json:"resume"`
}

func stretchChange(class Class, s *event.Stretch) Change {
	c := Change{Class: class, Action: Closed, ID: s.ID, Position: s.Position}
	if s.Open {
		c.Action = Updated
	}
	return c
}

func sceneChange(s event.Scene) Change {
	c := stretchChange(Scene, &s.Stretch)
	c.Scene = &s
	return c
}

func episodeChange(e event.Episode) Change {
	c := stretchChange(Episode, &e.Stretch)
	c.Episode = &e
	return c
}

func factChange(f event.Fact) Change {
	return Change{Class: Fact, Action: Updated, ID: f.ID, Position: f.Position, Fact: &f}
}

func removalChange(r Removal) Change {
	return Change{Class: r.Class, Action: Removed, ID: r.ID, Position: r.Position, ReplacedBy: r.ReplacedBy}
}

func (c Change) open() bool {
	return c.Scene != nil && c.Scene.Open || c.Episode != nil && c.Episode.Open
}

// rank decides between two changes to one id at one position: a scene closes by the clock, with
// no new position, and one that moves to another subject is removed from the first.
func (c Change) rank() int {
	switch {
	case c.Action == Removed:
		return 0
	case c.open():
		return 1
	}
	return 2
}

// list flattens a page of changes.
func (cs Changes) list() (all []Change) {
	for _, r := range cs.Removed {
		all = append(all, removalChange(r))
	}
	for _, s := range cs.Scenes {
		all = append(all, sceneChange(s))
	}
	for _, e := range cs.Episodes {
		all = append(all, episodeChange(e))
	}
	for _, f := range cs.Facts {
		all = append(all, factChange(f))
	}
	return all
}

// parseChange reads a topic's message. A class that is newer than this package gives an empty change.
func parseChange(raw []byte) (c Change, err error) {
	e, err := event.Decode(raw)
	if err != nil {
		return c, fmt.Errorf("decode a topic's message: %w", err)
	}
	class, action, _ := strings.Cut(e.Type, ".")
	switch {
	case Action(action) == Removed:
		c, err = decodeAs(e.Data, removalChange)
	case Class(class) == Scene:
		c, err = decodeAs(e.Data, sceneChange)
	case Class(class) == Episode:
		c, err = decodeAs(e.Data, episodeChange)
	case Class(class) == Fact:
		c, err = decodeAs(e.Data, factChange)
	case Class(class) == Alert:
		c, err = decodeAs(e.Data, alertChange)
	case Class(class) == State:
		c, err = decodeAs(e.Data, stateChange)
		err = cmp.Or(err, json.Unmarshal(e.Extensions["position"], &c.Position))
	}
	if err != nil {
		return c, fmt.Errorf("decode %s: %w", e.Type, err)
	}
	c.Class = Class(class)
	c.Action = Action(action)
	c.Live = string(e.Extensions["live"]) == "true"
	return c, nil
}

func decodeAs[T any](data []byte, change func(T) Change) (Change, error) {
	var v T
	err := json.Unmarshal(data, &v)
	return change(v), err
}
