package event

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// The types of the lifecycle events, by which people and assistants correct, use and consolidate memory.
const (
	TypeFeedback       = "memory.feedback"
	TypeMemoryUsed     = "memory.use"
	TypeDream          = "memory.dream"
	TypeSectionWritten = "memory.section"
	TypeSkillWritten   = "memory.skill"
	TypeSkillReleased  = "memory.release"
	TypeTrajectory     = "memory.trajectory"
)

// The actions of a Feedback.
const (
	Correct = "correct"
	Confirm = "confirm"
	Retract = "retract"
	Pin     = "pin"
)

// The scopes of a Feedback.
const (
	ThisTask = "task"      // It never becomes a rule.
	Scenario = "scenario"  // It applies only under its condition.
	LongTerm = "long_term" // It always holds.
)

// Anchor names an event, and so whichever scene or episode holds it. Unlike their ids, it cannot
// be changed by evidence that comes late.
type Anchor struct {
	Ref
	// Time and Track place an event of a dense stream, which scenes hold by stretches of time.
	Time  time.Time `json:"time,omitzero"`
	Track string    `json:"track,omitempty"`
}

func refsOf(anchors []Anchor) []Ref {
	refs := make([]Ref, len(anchors))
	for i, a := range anchors {
		refs[i] = a.Ref
	}
	return refs
}

// Feedback corrects, confirms, retracts or pins a memory or, with only a text, tells assistants
// what to do from now on.
type Feedback struct {
	Action string `json:"action" rule:"oneof=correct|confirm|retract|pin"`
	Text   string `json:"text,omitempty"`                                       // In the person's words.
	Scope  string `json:"scope,omitempty" rule:"oneof=task|scenario|long_term"` // By default, read from the text.
	When   string `json:"when,omitempty"`                                       // A scenario's condition.

	Target  string   `json:"target,omitempty" rule:"oneof=fact|scene|episode|event"` // What it is about.
	Anchors []Anchor `json:"anchors,omitempty"`                                      // The target's evidence.
	Query   string   `json:"query,omitempty"`                                        // A question that the target answers, for judging strategies.

	Entity   string `json:"entity,omitempty"`   // Of a fact.
	Property string `json:"property,omitempty"` // Of a fact.
	Was      any    `json:"was,omitempty"`      // The value that is corrected, confirmed or retracted.
	Value    any    `json:"value,omitempty"`    // The right value.

	Kind     string   `json:"kind,omitempty" rule:"format=handle"`   // The scene's right kind.
	Activity string   `json:"activity,omitempty"`                    // The scene's right activity.
	People   []string `json:"people,omitempty" rule:"format=handle"` // Who was really in the scene.
	Certainty
}

func (f *Feedback) check() *FieldError {
	fact, correct := f.Target == "fact", f.Action == Correct
	switch {
	case fact && (strings.TrimSpace(f.Entity) == "" || strings.TrimSpace(f.Property) == ""):
		return refuse("property", "feedback on a fact needs its entity and property")
	case !fact && (f.Entity != "" || f.Property != "" || f.Value != nil || f.Was != nil):
		return refuse("target", "entity, property, was and value are only for a fact")
	case f.Target != "scene" && (f.Kind != "" || f.Activity != "" || len(f.People) > 0):
		return refuse("target", "kind, activity and people are only for a scene")
	case f.Target == "" && !correct:
		return refuse("target", "say which memory to %s", f.Action)
	case f.Target != "" && !fact && len(f.Anchors) == 0:
		return refuse("anchors", "name at least one event of the %s", f.Target)
	case fact && correct && f.Value == nil:
		return refuse("value", "a correction of a fact needs the right value; without one, retract it")
	case fact && f.Action == Confirm && f.Was == nil:
		return refuse("was", "say which value is confirmed")
	case !fact && correct && strings.TrimSpace(f.Text) == "":
		return refuse("text", "a correction must say what is right")
	case f.Scope == Scenario && strings.TrimSpace(f.When) == "":
		return refuse("when", "a scenario needs its condition")
	case f.When != "" && f.Scope != "" && f.Scope != Scenario:
		return refuse("when", "only a scenario has a condition")
	}
	return nil
}

// Changes reports whether the feedback changes the kind of memory that target names. What holds
// only for one task or scenario leaves memory as it is.
func (f *Feedback) Changes(target string) bool {
	return f.Target == target && f.Action != Pin && f.When == "" && f.Scope != ThisTask
}

// ValueOf reads a fact's value as someone typed it. It is a number or a boolean if Go would print one
// that way ("7", but not "007"), nil if it is empty, and otherwise text.
func ValueOf(typed string) any {
	n, err := strconv.ParseFloat(typed, 64)
	switch {
	case err == nil && !math.IsNaN(n) && !math.IsInf(n, 0) && strconv.FormatFloat(n, 'f', -1, 64) == typed:
		return n
	case typed == "true" || typed == "false":
		return typed == "true"
	case typed == "":
		return nil
	}
	return typed
}

// MemoryUsed is an assistant's report that a memory or a skill helped it.
type MemoryUsed struct {
	Anchors      []Anchor `json:"anchors,omitempty"` // The memory's evidence.
	Skill        string   `json:"skill,omitempty" rule:"format=handle"`
	Conversation string   `json:"conversation,omitempty"`
	Certainty
}

// Dream consolidates all memory from before its time. It holds no results: they are derived.
type Dream struct {
	// EveryDays makes it repeat as evidence moves on, and zero ends that. If absent, the schedule stays.
	EveryDays *int `json:"every_days,omitempty" rule:"min=0,max=365"`
	Certainty
}

// SectionWritten is a new version of one section of a pinned document.
type SectionWritten struct {
	Document string `json:"document" rule:"format=handle"`
	Heading  string `json:"heading"`
	Text     string `json:"text,omitempty"`                                    // Without one, the section is removed.
	Display  string `json:"display,omitempty" rule:"oneof=expanded|collapsed"` // By default, as the question and budget allow.
	Certainty
}

// Procedure is how to do one kind of task.
type Procedure struct {
	Trigger     string   `json:"trigger"` // The tasks that it is for.
	Steps       []string `json:"steps"`
	Constraints []string `json:"constraints,omitempty"`
	Check       string   `json:"check,omitempty"` // How to tell that it worked.
}

// SkillWritten is a version of a skill. It guides no one until it is released.
type SkillWritten struct {
	Skill  string `json:"skill" rule:"format=handle"`
	Parent string `json:"parent,omitempty"` // The version that it revises.
	Procedure
	Evidence []Ref `json:"evidence,omitempty"` // What it was drafted from.
	Certainty
}

// SkillReleased publishes a version of a skill. The latest by event time governs.
type SkillReleased struct {
	Skill   string `json:"skill" rule:"format=handle"`
	Version string `json:"version,omitempty"` // Without one, the skill is withdrawn.
	Certainty
}

// Trajectory is one run of a skill.
type Trajectory struct {
	Skill        string   `json:"skill" rule:"format=handle"`
	Version      string   `json:"version"` // The one that ran.
	Task         string   `json:"task,omitempty"`
	Conversation string   `json:"conversation,omitempty"`
	Steps        []Step   `json:"steps,omitempty"`
	Error        string   `json:"error,omitempty"`                    // Why the run failed, if it did.
	Score        *float64 `json:"score,omitempty" rule:"min=0,max=1"` // By default 1, or 0 after an error.
	Certainty
}

// Step is one thing that a run did.
type Step struct {
	Action string `json:"action"`
	Error  string `json:"error,omitempty"`
}

// Cites lists the events that it refers to. Forgetting any of them forgets this one too.
func (f *Feedback) Cites() []Ref { return refsOf(f.Anchors) }

// Cites lists the events that it refers to. Forgetting any of them forgets this one too.
func (u *MemoryUsed) Cites() []Ref { return refsOf(u.Anchors) }

// Cites lists the events that it refers to. Forgetting any of them forgets this one too.
func (s *SkillWritten) Cites() []Ref { return s.Evidence }

// EventType implements Payload.
func (*Feedback) EventType() string { return TypeFeedback }

// EventType implements Payload.
func (*MemoryUsed) EventType() string { return TypeMemoryUsed }

// EventType implements Payload.
func (*Dream) EventType() string { return TypeDream }

// EventType implements Payload.
func (*SectionWritten) EventType() string { return TypeSectionWritten }

// EventType implements Payload.
func (*SkillWritten) EventType() string { return TypeSkillWritten }

// EventType implements Payload.
func (*SkillReleased) EventType() string { return TypeSkillReleased }

// EventType implements Payload.
func (*Trajectory) EventType() string { return TypeTrajectory }
