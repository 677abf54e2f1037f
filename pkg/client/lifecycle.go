package client

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// Writing has the options of every request that is recorded as a lifecycle event, such as feedback or a use.
type Writing struct {
	// ID makes the request safe to repeat. By default it is random.
	ID string `json:"id,omitempty"`
	// Time is when it was said. By default it is now.
	Time time.Time `json:"time,omitzero"`
	// Private keeps it to the viewer. It is private anyway if the memory that it is about is private.
	Private bool `json:"private,omitempty"`
}

// Written says which event recorded a request. Undo takes its source and id.
type Written struct {
	// Stored is false for feedback that is for one task only.
	Stored   bool           `json:"stored"`
	Source   string         `json:"source,omitempty"`
	ID       string         `json:"id,omitempty"`
	Private  bool           `json:"private,omitempty"`
	Position event.Position `json:"position,omitzero"`
	// Scope and When are those of feedback, and Version that of a skill.
	Scope   string `json:"scope,omitempty"`
	When    string `json:"when,omitempty"`
	Version string `json:"version,omitempty"`
}

// String says what became of the request.
func (w Written) String() string {
	if !w.Stored && w.Scope == event.ThisTask {
		return "Not stored: it is for this task only."
	} else if !w.Stored {
		return "Nothing was stored."
	}
	notes := slices.DeleteFunc([]string{strings.TrimSuffix(w.Scope+": "+w.When, ": "), w.Version}, func(s string) bool { return s == "" })
	if w.Private {
		notes = append(notes, "private")
	}
	return strings.TrimSuffix("Recorded as "+w.Source+" "+w.ID+" ("+strings.Join(notes, ", ")+")", " ()") + "."
}

// Feedback is about the memory that it cites, or about an entity's property, or is an instruction.
type Feedback struct {
	// Action is correct (the default), confirm, retract or pin.
	Action string `json:"action,omitempty"`
	// Memory is a citation from a context, such as "event phone/mei 17", or a fact's, scene's or episode's id.
	Memory string `json:"memory,omitempty"`
	// Text is the person's words. For a scene, it is the right summary.
	Text string `json:"text,omitempty"`
	// Scope is task, scenario or long_term, and When a scenario's condition. By default both are read from Text.
	Scope string `json:"scope,omitempty"`
	When  string `json:"when,omitempty"`
	// Query is a question that the memory answers. Strategies are then judged on it.
	Query string `json:"query,omitempty"`

	Entity   string `json:"entity,omitempty"`
	Property string `json:"property,omitempty"`
	// Value is a fact's right value, and Was the value in question if no Memory names it.
	Value any `json:"value,omitempty"`
	Was   any `json:"was,omitempty"`

	// These correct a scene.
	Kind     string   `json:"kind,omitempty"`
	Activity string   `json:"activity,omitempty"`
	People   []string `json:"people,omitempty"`
	Writing
}

// Feedback corrects, confirms, retracts or pins, as the viewer, who may be "".
func (h *Household) Feedback(ctx context.Context, viewer string, f Feedback) (Written, error) {
	return call[Written](ctx, h, http.MethodPost, "feedback", Query{Viewer: viewer}.Values(), f)
}

// Use is an assistant's report of what helped it.
type Use struct {
	// Memories are citations from a context, those of skills too.
	Memories     []string `json:"memories"`
	Conversation string   `json:"conversation,omitempty"`
	Writing
}

// Used restores the momentum of memories, and keeps skills in a conversation's context.
func (h *Household) Used(ctx context.Context, viewer string, u Use) (Written, error) {
	return call[Written](ctx, h, http.MethodPost, "use", Query{Viewer: viewer}.Values(), u)
}

// Run records one run of a skill. It is safe for concurrent use.
type Run struct {
	// Person is for whom it runs, and Private keeps its record to them. Set them before Finish.
	Person  string
	Private bool

	household *Household
	source    string

	mu         sync.Mutex
	trajectory event.Trajectory
}

// StartRun begins a trajectory. Give it the skill and version that the context cited, so that the
// run counts for that version even if another is published meanwhile.
func (h *Household) StartRun(source string, t event.Trajectory) *Run {
	return &Run{household: h, source: source, trajectory: t}
}

// Step wraps a tool call: it calls do, notes the action and any error, and returns that error.
func (r *Run) Step(action string, do func() error) error {
	err := do()
	step := event.Step{Action: action}
	if err != nil {
		step.Error = err.Error()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.trajectory.Steps = append(r.trajectory.Steps, step)
	return err
}

// Score rates the run from 0 to 1. Without one, it has 1 if it succeeds and 0 if it fails.
func (r *Run) Score(score float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.trajectory.Score = &score
}

// Finish publishes the trajectory, with the error that ended the run, if any.
func (r *Run) Finish(ctx context.Context, outcome error) error {
	r.mu.Lock()
	if outcome != nil {
		r.trajectory.Error = outcome.Error()
	}
	e := event.New(r.source, rand.Text(), time.Now().UTC(), &r.trajectory)
	r.mu.Unlock()
	e.Person = r.Person
	if r.Private {
		e.Visibility = event.Private
	}
	result, err := r.household.Publish(ctx, e)
	return errors.Join(err, result.Err())
}
